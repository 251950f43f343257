"""The header detector of every table: where the column names stand, if there are any."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc.io._columns import (
    ID,
    KNOWN,
    LABEL,
    MISSING,
    QUERY,
    SET,
    SMILES,
    TARGET,
    TEXT,
    are_smiles,
    key,
    names_in,
    repeats,
)
from pbsc.io._data import NUMERIC_KINDS
from pbsc.io._messages import AS_LINES, UnreadableError, listed, refusal, shown
from pbsc.io._options import Options
from pbsc.io._tables._grid import NUMBER, Grid, is_staircase
from pbsc.io._tables._titles import MOST_TITLE_ROWS, count_titles

MOST_COLUMNS = 1000
_SAMPLE_ROWS = 100
_LONGEST_HEADING = 80
_NAME_THE_COLUMNS = "Start the file with a header whose first column is named id."


class HeadedGrid(NamedTuple):
    """The column names, if any, the rows below them, and whether those are mainly numbers."""

    header: list[str] | None
    body: Grid
    of_numbers: bool


def split_header(grid: Grid, options: Options) -> HeadedGrid:
    """A header has names that are known, or else is unlike the rows below it."""
    row = None if options.header is False else _row_of_known_names(grid, options)
    of_numbers = _is_of_numbers(grid, row, options)
    named = row is not None and not of_numbers  # an item of a matrix may be called "class"
    if row is None or not named:
        row = count_titles(grid, of_numbers)
        named = options.header or (
            options.header is None and _starts_with_names(grid[row:], of_numbers, options)
        )
    if named:
        return _headed(grid[row:], of_numbers)
    if not of_numbers:
        _require_width(grid[row:], int(np.bincount(grid.widths[row:]).argmax()))
        if row:
            warn(
                f"{shown(grid.row(0)[0])} and what else stands above line {grid.line(row)} is "
                "skipped as a title."
            )
    return HeadedGrid(None, grid[row:], of_numbers)


def _row_of_known_names(grid: Grid, options: Options) -> int | None:
    """Return the row that holds known column names, if only titles and notes stand above it."""
    roles = ("id_column", "label_column", "group_column", "text_column", "set_column")
    given = [getattr(options, role) for role in roles]
    given += [re.sub(":(number|text)$", "", name) for name in names_in(options.columns or ())]
    names = KNOWN | {key(name) for name in given if isinstance(name, str) and not name.isdigit()}
    best, most, widest = None, 0, 0
    for row in range(min(len(grid), MOST_TITLE_ROWS)):
        cells = [cell for cell in grid.row(row) if cell]
        keys = {key(cell) for cell in cells if not cell[0].isdigit()}
        of_pairs = len(cells) > 2 and not (keys.isdisjoint(QUERY) or keys.isdisjoint(TARGET))
        known = len(keys & (names.union(QUERY, TARGET) if of_pairs else names))
        if known > most and (len(cells) > widest or known >= max(2, len(cells) / 2)):
            best, most = row, known
        widest = max(widest, len(cells))
    if best is None or most > 1 or grid.widths[best] >= 4:
        return best
    below = grid[best + 1 :][:1000]
    is_title = grid.widths[best] == 1 and below.width > 2 and below.numeric_columns(3)[2]
    return None if is_title or _recurs(grid[best:][:1000]) else best


def _recurs(grid: Grid) -> bool:
    """Whether the first row shares a value with those below, as a label does and no heading."""
    return any(cell and cell in grid[1:].column(j) for j, cell in enumerate(grid.row(0)))


def _is_of_numbers(grid: Grid, row: int | None, options: Options) -> bool:
    """Whether two columns or more are numbers, besides IDs and labels, and none is named a text."""
    if options.text_column is not None or options.set_column is not None:
        return False
    if options.kind is not None:
        return options.kind in (*NUMERIC_KINDS, "series")
    header = [] if row is None else [key(cell) for cell in grid.row(row)]
    first = grid[0 if row is None else row + 1 :][:_SAMPLE_ROWS]
    values = first[len(first) // 3 :].scan()[0]
    numeric = np.isfinite(values).sum(axis=0) > np.isnan(values).sum(axis=0)
    items = set(map(key, first.column(0))) if header[:1] in ([""], ["id"]) else set()
    for name, j in zip(header, range(len(numeric)), strict=False):
        if name in items and numeric[j]:
            continue  # the column of an item that happens to be called "class" or "text"
        if name in TEXT + SET and (not numeric[j] or numeric.sum() <= 3):
            return False
        is_label = name in LABEL and not (name == "y" and "x" in header)
        numeric[j] &= not is_label and name not in ID
    if row is None and numeric.tolist() == [True, False, True]:
        return False  # number, text, label
    return bool(
        numeric.sum() >= 2 or (np.isfinite(values).any() and is_staircase(grid.widths[-3:]))
    )


def _starts_with_names(grid: Grid, of_numbers: bool, options: Options) -> bool:
    """Judge a first row by whether it fits the columns below it."""
    first, below = grid.row(0), grid[1:]
    if not of_numbers:
        is_item = not {*first}.isdisjoint(options.item_ids or ())
        too_few = len(below) < (1 if len(first) > 2 else 2)
        if is_item or too_few or not 2 <= len(first) <= MOST_COLUMNS or _recurs(grid):
            return False
    elif len(below) == 0:
        return not any(map(NUMBER.fullmatch, first))
    if of_numbers:
        numeric = below.numeric_columns(grid.width)[: len(first)]
    else:  # some texts look like numbers, so here all must
        numeric = np.array([_is_numbers(below.column(j)) for j in range(len(first))])
    words = np.array([not NUMBER.fullmatch(c) and c.lower() not in MISSING for c in first])
    if 2 * (words & numeric).sum() > numeric.sum():
        return len(first) > 1 or grid.width == 1
    if of_numbers:
        return _names_a_matrix(first, below, grid.width, options)
    if numeric.any():
        return first[0] == "" and bool(numeric[0])  # pandas leaves its index without a heading
    return _is_no_label(grid, options)


def _is_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in set(cells) if cell.lower() not in MISSING]
    return bool(filled) and all(map(NUMBER.fullmatch, filled))


def _names_a_matrix(first: list[str], below: Grid, width: int, options: Options) -> bool:
    """A header of numbers has a telling corner, or holds IDs that are known from elsewhere."""
    if key(first[0]) in ID or first[0] == "":
        return len(first) > 1 or width == 1
    if "label" in (key(first[0]), key(first[-1])):
        return True
    names = first[1:] if len(first) == width and not NUMBER.fullmatch(first[0]) else first
    if len(set(names)) < len(names) or len(names) < 2:
        return False
    known = (below.column(0), options.training_ids or (), options.labelled_ids or ())
    if any(set(ids) in ({*names}, {*first[1:]}) for ids in known if len(ids) > 1):
        return True
    counting = names in ([str(j + start) for j in range(len(names))] for start in (0, 1))
    return counting and (len(below) == len(names) or (options.predicting and len(names) > 3))


def _is_no_label(grid: Grid, options: Options) -> bool:
    """Whether the first row stands alone in a column whose other values all repeat."""
    first, below = grid.row(0), grid[1:]
    columns = [below.column(j) for j in range(len(first))]
    line = f"Line {grid.line(0)} ({listed(first)})"
    for column in columns:
        sizes = Counter(column).values()
        if len(sizes) > 1 and (min(sizes) > 1 or (repeats(column) and len(column) < 10)):
            advice = Message("If it is an item, pass ", Argument("header", False), ".")
            advice = Message(_NAME_THE_COLUMNS) if options.beside else advice
            warn(Message(f"{line} is read as column names. ", advice))
            return True
    if len(below) >= 10 and any(map(repeats, columns)):
        advice = Message("Pass ", Argument("header", True), " or ", Argument("header", False), ".")
        advice = Message(_NAME_THE_COLUMNS) if options.beside else advice
        raise refusal(f"{line} may be column names or an item. ", advice)
    return False


def _headed(grid: Grid, of_numbers: bool) -> HeadedGrid:
    header, body = grid.row(0), grid[1:]
    if len(body) == 0:
        raise UnreadableError(
            "It has a header but no rows.", ("If that line is an item", {"header": False})
        )
    if header[0] == "#" and grid.separator == " " and len(header) > 1:  # from numpy.savetxt
        header = header[1:]
    header[0] = header[0].removeprefix("# ")
    if _lacks_corner(header, body, of_numbers):
        ids_are_last = of_numbers and {*header} == {*body.column(len(header))}
        header = [*header, ""] if ids_are_last else ["", *header]
    _require_width(body, len(header))
    if len(header) > 1 and not of_numbers:
        for row in np.flatnonzero([cell == header[0] for cell in body.column(0)]).tolist():
            if body.row(row) == header:
                raise ValueError(f"Line {body.line(row)} repeats the header. Remove it.")
    return HeadedGrid(header, body, of_numbers)


def _lacks_corner(header: list[str], body: Grid, of_numbers: bool) -> bool:
    """R leaves its row names without a heading. Among texts, unquoted separators look the same."""
    if of_numbers:  # above a triangle, the width cannot show it
        is_triangle = len(header) == len(body) == body.width and header == body.column(0)
        return is_triangle or len(header) + 1 == body.width
    if not len(header) + 1 == body.widths.min() == np.bincount(body.widths).argmax():
        return False
    names = body.column(0)
    from_r = all(name.isdigit() for name in names) or body.text.lstrip().startswith(b'"')
    return from_r and len(set(names)) == len(names)


def _require_width(body: Grid, width: int) -> None:
    if body.width > width:
        row = int((body.widths > width).argmax())
        raise UnreadableError(
            f"Line {body.line(row)} has {body.widths[row]} cells where the table has {width}. "
            f"Correct it, and put a text that holds {body.separator!r} in quotes.",
            ("If the lines above it are notes", {"skip_rows": body.line(0) - 1 if row == 0 else 0}),
            AS_LINES,
        )


def warn_if_first_row_may_be_names(body: Grid) -> None:
    """Nothing may show that the first row is an item: a word among words could be either."""
    first, below = body.row(0), body[1:1000]
    if len(below) and all(_may_head(c, below.column(j)) for j, c in enumerate(first) if c):
        cause = f"Line {body.line(0)} ({listed(first)}) is read as an item. If it is a heading, "
        advice = "pass ", Argument("header", True), "; if not, ", Argument("header", False)
        warn(Message(cause, *advice, " ends this warning."))


def _may_head(cell: str, column: list[str]) -> bool:
    if cell in column or NUMBER.fullmatch(cell) or len(cell) > _LONGEST_HEADING:
        return False
    is_sequence = re.fullmatch(r"[A-Za-z*-]{20,}", cell) and set(cell) <= set("".join(column))
    is_numbered = all(re.search(r"\d", one) for one in (cell, *column))
    is_molecule = SMILES.fullmatch(cell) and are_smiles(column)
    return not (is_sequence or is_numbered or is_molecule)
