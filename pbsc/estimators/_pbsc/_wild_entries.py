"""Entries far above all the others, such as 9999 for "missing", which squeeze the rest."""

import numpy as np

from pbsc._advice import Message, warn
from pbsc._inputs import Source, row_blocks
from pbsc._types import Floats

_NEAR_THE_TOP = 0.1  # of the largest magnitude
_LEAP = 20.0  # from the largest other entry to the least wild one
_MOST_WILD = 0.05  # of the entries
_LEAST_MAGNITUDE = 1e-4  # following the others further down takes long, and ends in rounding


def usual_magnitude(K: Floats, source: Source) -> float:
    """Return the largest magnitude among the entries that are not wild, and warn of the others."""
    top = float(max(K.max(), -K.min()))
    distances = source.similarity == "distance"
    if top == 0 or (source.square and not distances and _peaks_on_the_diagonal(K, top)):
        return top or 1.0
    peak = 1 - float(K.min()) if distances else top
    n_wild, least_wild, rest, first = 0, peak, 0.0, None
    for rows in row_blocks(*K.shape):
        sizes = np.abs(1 - K[rows] if distances else K[rows])
        wild = sizes >= _NEAR_THE_TOP * peak
        n_wild += int(wild.sum())
        rest = max(rest, float(sizes.max(where=~wild, initial=0)))
        if n_wild > max(2, _MOST_WILD * K.size) or rest * _LEAP > peak:
            return top
        least_wild = min(least_wild, float(sizes.min(where=wild, initial=peak)))
        if first is None and wild.any():
            first = np.argwhere(wild)[0] + [rows.start, 0]
    if first is None or not 0 < rest * _LEAP <= least_wild:
        return top
    warn(_describe(source, first[0], first[1], n_wild, least_wild / rest))
    return max(rest, _LEAST_MAGNITUDE)


def _peaks_on_the_diagonal(K: Floats, top: float) -> bool:
    """A sharp similarity is far larger there than elsewhere, and rightly so."""
    return bool(np.median(np.abs(K.diagonal())) * _LEAP > top)


def _describe(source: Source, row: int, column: int, n_wild: int, ratio: float) -> Message:
    column_ids = source.row_ids if source.square else getattr(source, "column_ids", None)
    row_name = repr(source.row_ids[row]) if source.row_ids else str(row)
    column_name = repr(column_ids[column]) if column_ids else str(column)
    others = f", like {n_wild - 1:,} more," if n_wild > 1 else ""
    return Message(
        f"The entry in row {row_name}, column {column_name}{others} is at least {ratio:,.0f} times "
        "the size of all the others, which it squeezes together. If it stands for a missing value "
        "or is a mistake, replace it with a value in their range."
    )
