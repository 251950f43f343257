"""Delimited text and spreadsheets, which hold a matrix, vectors, pairs or items."""

import numpy as np

from pbsc.io import _columns
from pbsc.io._data import NUMERIC_KINDS, Data
from pbsc.io._input_file import InputFile
from pbsc.io._options import Options
from pbsc.io._tables import _item_table, _number_table, _pairs
from pbsc.io._tables._grid import Grid, is_staircase, text_grid
from pbsc.io._tables._headers import named_header

_SAMPLE_ROWS = 100


def recognises(source: InputFile) -> bool:
    return True


def read(source: InputFile, options: Options) -> Data:
    grid = text_grid(source.text, options)
    data = interpret(grid, options)
    by_separator = {"\t": "tsv", " ": "whitespace", "\n": "lines"}
    data.format = data.format or by_separator.get(grid.separator, "csv")
    return data


def interpret(grid: Grid, options: Options) -> Data:
    if len(grid) == 0:
        raise ValueError("It is empty.")
    names_items = options.text_column is not None or options.set_column is not None
    if names_items or options.kind in ("string", "set"):
        return _item_table.read(grid, options)
    if options.kind != "vector" and (pairs := _pairs.read_if_pairs(grid, options)):
        return pairs
    if options.kind in NUMERIC_KINDS or _holds_numbers(grid):
        return _number_table.read(grid, options)
    return _item_table.read(grid, options)


def _holds_numbers(grid: Grid) -> bool:
    """Whether two columns or more are numbers, besides IDs and labels, and none is named a text."""
    row = named_header(grid, Options())
    header = [] if row is None else [_columns.key(cell) for cell in grid.row(row)]
    first = grid[0 if row is None else row + 1 :][:_SAMPLE_ROWS]
    values = first[len(first) // 3 :].scan()[0]
    numeric = np.isfinite(values).sum(axis=0) > np.isnan(values).sum(axis=0)
    items = set(map(_columns.key, first.column(0))) if header[:1] in ([""], ["id"]) else set()
    for name, j in zip(header, range(len(numeric)), strict=False):
        if name in items and numeric[j]:
            continue  # the column of an item that happens to be called "class" or "text"
        if name in _columns.TEXT + _columns.SET and (not numeric[j] or numeric.sum() <= 3):
            return False
        is_label = name in _columns.LABEL and not (name == "y" and "x" in header)
        numeric[j] &= not is_label and name not in _columns.ID
    if row is None and len(numeric) == 3 and numeric.tolist() == [True, False, True]:
        return False  # number, text, label
    return bool(
        numeric.sum() >= 2 or (np.isfinite(values).any() and is_staircase(grid.widths[-3:]))
    )
