"""Where a table's column names stand, if it has any, and the titles above them."""

import re
from collections import Counter

import numpy as np

from pbsc._advice import warn
from pbsc.io._columns import KNOWN, key, repeats
from pbsc.io._options import Options, listed, option, shown
from pbsc.io._tables._grid import NUMBER, Grid

MOST_COLUMNS = 1000
_MOST_TITLE_ROWS = 30
_LONGEST_HEADING = 80


def named_header(grid: Grid, options: Options) -> int | None:
    """Return the row that holds known column names, if only titles and notes stand above it."""
    given = (options.id_column, options.label_column, options.text_column, options.set_column)
    names = KNOWN | {key(name) for name in given if isinstance(name, str) and not name.isdigit()}
    best, most, widest = None, 0, 0
    for row in range(min(len(grid), _MOST_TITLE_ROWS)):
        cells = [cell for cell in grid.row(row) if cell]
        known = len(names.intersection(map(key, cells)))
        if known > most and (len(cells) > widest or known >= max(2, len(cells) / 2)):
            best, most = row, known
        widest = max(widest, len(cells))
    if best is not None and most == 1 and _recurs(grid[best:]):
        return None
    return best


def _recurs(grid: Grid) -> bool:
    """Whether the first row shares a value with those below, as a label does and no heading."""
    first = grid.row(0)
    return len(first) < 4 and any(
        cell and cell in grid[1:1000].column(j) for j, cell in enumerate(first)
    )


def split_header(grid: Grid, options: Options) -> tuple[list[str] | None, Grid]:
    """Return the column names, if any, and the rows below them."""
    row = None if options.header is False else named_header(grid, options)
    if row is None:
        row = _count_titles(grid)
        named = _starts_with_names(grid[row:]) if options.header is None else options.header
        if row and not named:
            warn(
                f"{shown(grid.row(0)[0])} and what else stands above line {grid.line(row)} is "
                "skipped as a title."
            )
    else:
        named = True
    header, body = (grid.row(row), grid[row + 1 :]) if named else (None, grid[row:])
    if len(body) == 0:
        raise ValueError(f"It has a header but no rows. If not, pass {option('header', False)}.")
    usual = int(np.bincount(body.widths).argmax())
    if header is not None and len(header) + 1 == usual == body.widths.min():
        header = _with_unnamed_column(header, body)
    _require_width(body, usual if header is None else len(header))
    if header is not None and len(header) > 1:
        _require_one_header(header, body)
    return header, body


def _with_unnamed_column(header: list[str], body: Grid) -> list[str]:
    """R leaves its row names without a heading. Unquoted separators look the same."""
    names = body.column(0)
    from_r = all(name.isdigit() for name in names) or body.text.lstrip().startswith(b'"')
    return ["", *header] if from_r and len(set(names)) == len(names) else header


def _require_width(body: Grid, width: int) -> None:
    if body.width > width:
        row = int((body.widths > width).argmax())
        raise ValueError(
            f"Line {body.line(row)} has {body.widths[row]} cells where the table has {width}. Put "
            f"a text that holds {body.separator!r} in quotes, or pass {option('separator')}, or "
            f"{option('format', 'lines')} for one plain text a line."
        )


def _require_one_header(header: list[str], body: Grid) -> None:
    for row in np.flatnonzero([cell == header[0] for cell in body.column(0)]).tolist():
        if body.row(row) == header:
            raise ValueError(f"Line {body.line(row)} repeats the header. Remove it.")


def _count_titles(grid: Grid) -> int:
    usual = np.bincount(grid.widths[len(grid) // 2 :]).argmax()
    full = np.flatnonzero(grid.widths[:_MOST_TITLE_ROWS] >= usual)
    return int(full[0]) if len(full) else 0


def _starts_with_names(grid: Grid) -> bool:
    """Judge a first row of unknown words by whether it fits the columns below it."""
    first, below = grid.row(0), grid[1:]
    if not 2 <= len(first) <= MOST_COLUMNS or len(below) < 2:
        return False
    columns = list(zip(first, map(below.column, range(len(first))), strict=True))
    if any(cell in column and cell for cell, column in columns):
        return False
    for cell, column in columns:
        if all(map(NUMBER.fullmatch, column)):
            return not NUMBER.fullmatch(cell)
        sizes = Counter(column).values()
        if len(sizes) > 1 and (min(sizes) > 1 or (repeats(column) and len(column) < 10)):
            warn(
                f"Line {grid.line(0)} ({listed(first)}) is read as column names. If it is an item, "
                f"pass {option('header', False)}."
            )
            return True
    if len(below) >= 10 and any(repeats(column) for _, column in columns):
        raise ValueError(
            f"Line {grid.line(0)} ({listed(first)}) may be column names or an item. Pass "
            f"{option('header', True)} or {option('header', False)}."
        )
    return False


def may_start_with_names(grid: Grid) -> bool:
    """Whether nothing shows that the first row is an item. A word among words could be either."""
    below = grid[1:1000]
    return len(below) > 0 and all(
        _may_head(cell, below.column(j)) for j, cell in enumerate(grid.row(0)) if cell
    )


def _may_head(cell: str, column: list[str]) -> bool:
    if cell in column or NUMBER.fullmatch(cell) or len(cell) > _LONGEST_HEADING:
        return False
    is_sequence = re.fullmatch(r"[A-Za-z*-]{20,}", cell) and set(cell) <= set("".join(column))
    is_numbered = all(re.search(r"\d", one) for one in (cell, *column))
    return not (is_sequence or is_numbered)
