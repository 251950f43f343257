"""One triangle of a symmetric matrix, made whole."""

import numpy as np

from pbsc._advice import Argument
from pbsc._types import Floats
from pbsc.io._messages import refusal
from pbsc.io._options import Options
from pbsc.io._tables._grid import EMPTY

Names = list[str] | None


def unfold(
    values: Floats, rows: Names, columns: Names, options: Options
) -> tuple[Floats, Names, Names] | None:
    """Return the whole matrix and its IDs, or None if the EMPTY cells do not leave a triangle."""
    if rows and columns and len(rows) == len(columns) and rows != columns:
        if rows[:-1] == columns[1:]:  # as R prints distances: no first row, no last column
            rows = columns = [columns[0], *rows]
            values = np.pad(values, ((1, 0), (0, 1)), constant_values=EMPTY)
        elif set(rows) == set(columns):
            position = {name: j for j, name in enumerate(columns)}
            values, columns = values[:, [position[name] for name in rows]], rows
    if values.shape[0] == values.shape[1] + 1:
        values = np.pad(values, ((0, 0), (0, 1)), constant_values=EMPTY)
        columns = None if rows and columns == rows[:-1] else columns
    if values.shape[0] != values.shape[1] or (columns and len(columns) != len(values)):
        return None
    values = _right_aligned(values)
    if rows is None and columns is None and _omits_zero_diagonal(values, options):
        padding = ((1, 0), (0, 1)) if values[0, -1] == EMPTY else ((0, 1), (1, 0))
        values = np.pad(values, padding, constant_values=EMPTY)
    whole = mirrored(values, options)
    return None if whole is None else (whole, rows, columns)


def _right_aligned(values: Floats) -> Floats:
    """Move an upper triangle whose rows all start at the left margin to where it belongs."""
    n, filled = len(values), values != EMPTY
    counts = filled.sum(axis=1)
    left_aligned = np.array_equal(filled, np.arange(n) < counts[:, None])
    if not (left_aligned and (np.diff(counts) == -1).all()):
        return values
    moved = np.full_like(values, EMPTY)
    moved[filled[:, ::-1]] = values[filled]
    return moved


def _omits_zero_diagonal(values: Floats, options: Options) -> bool:
    diagonal = values.diagonal()
    return options.kind == "distance" and bool(((diagonal != 0) & (diagonal != EMPTY)).any())


def mirrored(values: Floats, options: Options) -> Floats | None:
    """Complete a square that gives each pair once, or that lacks only its diagonal."""
    filled = values != EMPTY
    has_diagonal = filled.diagonal().copy()
    np.fill_diagonal(filled, False)
    n_pairs = len(values) * (len(values) - 1)
    once = 2 * filled.sum() == n_pairs and not (filled & filled.T).any()
    if not (once or filled.sum() == n_pairs) or has_diagonal.any() != has_diagonal.all():
        return None
    whole = np.where(filled, values, values.T)
    if not has_diagonal.any():
        if options.kind is None:
            raise refusal(
                "It has no diagonal, so it may hold distances or similarities. Pass ",
                Argument("kind", "distance"),
                " or ",
                Argument("kind", "matrix"),
                ".",
            )
        np.fill_diagonal(whole, self_score(values[filled], options.kind))
    return whole


def self_score(scores: Floats, kind: str) -> float:
    """What stands in for an item's missing score against itself."""
    return 0.0 if kind == "distance" else float(scores.max(initial=1.0))
