"""Entries far above all the others, such as 9999 for "missing", which squeeze the rest."""

import numpy as np

from pbsc._advice import warn
from pbsc._inputs import MatrixSource, row_blocks

SQUEEZED_MAGNITUDE = 1e-4  # following the rest further down takes long, and ends in rounding
_NEAR_THE_TOP = 0.1  # of the largest magnitude
_LEAP = 20.0  # from the largest other entry to the least wild one
_MOST_WILD = 0.05  # of the entries


def warn_of_wild_entries(source: MatrixSource) -> bool:
    """Name the first such entry, and return whether there is one."""
    # A sharp similarity's diagonal dwarfs the rest, and rightly so.
    diagonal = np.median(np.abs(source.matrix.diagonal(source.columns))) if source.square else 0
    if diagonal * _LEAP > source.scale:  # nothing is larger than the scale
        return False
    peak, every = source.matrix.largest_magnitude(), np.arange(source.shape[0])
    if diagonal * _LEAP > peak:
        return False
    n_wild, least_wild, rest, first = 0, peak, 0.0, None
    for rows in row_blocks(len(every), source.n_entries // len(every)):
        block = source.raw(every[rows], None)
        block = block.tocoo() if source.is_sparse else block
        sizes = np.abs(block.data if source.is_sparse else block, dtype=np.float64)
        wild = sizes >= _NEAR_THE_TOP * peak
        n_wild += int(wild.sum())
        rest = max(rest, float(sizes.max(where=~wild, initial=0)))
        if n_wild > max(2, _MOST_WILD * source.n_entries) or rest * _LEAP > peak:
            return False
        least_wild = min(least_wild, float(sizes.min(where=wild, initial=peak)))
        if first is None and wild.any():
            down, across = (
                (block.row[wild], block.col[wild]) if source.is_sparse else wild.nonzero()
            )
            first = rows.start + int(down[0]), int(across[0])
    if first is None or not 0 < rest * _LEAP <= least_wild:
        return False
    row, column = (
        repr(ids[place]) if ids else str(place)
        for ids, place in zip((source.row_ids, source.column_ids), first, strict=True)
    )
    others = f", like {n_wild - 1:,} more," if n_wild > 1 else ""
    warn(
        f"The entry in row {row}, column {column}{others} is at least {least_wild / rest:,.0f} "
        "times the size of all the others, which it squeezes together. If it stands for a missing "
        "value or is a mistake, replace it with a value in their range."
    )
    return True
