"""The titles, notes and comments above a table."""

import numpy as np

from pbsc._types import Floats
from pbsc.io._tables._grid import Grid

MOST_TITLE_ROWS = 30


def count_titles(grid: Grid, of_numbers: bool) -> int:
    """Count the rows that are narrower than the table. Among numbers, a triangle's are too."""
    if not of_numbers:
        usual = np.bincount(grid.widths[len(grid) // 2 :]).argmax()
        full = np.flatnonzero(grid.widths[:MOST_TITLE_ROWS] >= usual)
        return int(full[0]) if len(full) else 0
    top = grid[: 2 * MOST_TITLE_ROWS]
    values, width = top.scan()[0], grid.width
    filled = (~np.isinf(values)).sum(axis=1)
    numbers = np.isfinite(values).sum(axis=1)
    for row in range(1, len(top) - 1):  # a note may hold numbers only if a header follows
        is_names = numbers[row] == 0 and filled[row] >= max(2, width - 1)
        if is_names and (filled[:row] < filled[row]).all() and numbers[row + 1 :].any():
            return row
    row = 0
    while row < len(top) - 1 and _is_title(top, row, values, width):
        row += 1
    return row


def _is_title(top: Grid, row: int, values: Floats, width: int) -> bool:
    cells = top.row(row)
    if cells[0].startswith("#") and not np.isfinite(values[row, 1:2]).any():
        return len(cells) - (cells[0] == "#") not in (width, width - 1)
    if np.isfinite(values[row, 0]) or (np.isfinite(values[row]).any() and top.separator != " "):
        return False
    if top.widths[row : row + 3].tolist() == [1, 2, 3] and np.isnan(values[row + 1, 0]):
        # The first name of a triangle, unless the rows below end in a diagonal of their own.
        below = range(row + 1, len(top))
        return len({values[i, top.widths[i] - 1] for i in below}) == 1
    words = np.isnan(values[row]).sum()
    return bool(len(cells) < max(2, width - 1) and words >= min(2, len(cells)))
