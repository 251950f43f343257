"""Delimited text and spreadsheets, which hold a matrix, vectors, series, pairs or items."""

from pbsc._advice import message_of
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._messages import UnreadableError
from pbsc.io._options import GRID_OPTIONS, ITEM_OPTIONS, Options
from pbsc.io._tables import _item_table, _number_table, _pairs, _record_table, _series_table
from pbsc.io._tables._grid import Grid
from pbsc.io._tables._headers import HeadedGrid, split_header
from pbsc.io._tables._separators import text_grid

OPTIONS = (*GRID_OPTIONS, *ITEM_OPTIONS, "score_column", "mirror")


def recognises(source: InputFile) -> bool:
    return False  # it takes whatever no other format does


def read(source: InputFile, options: Options) -> Data:
    grid = text_grid(source.text, options)
    data = interpret(grid, options)
    by_separator = {"\t": "tsv", " ": "whitespace", "\n": "lines"}
    data.format = data.format or by_separator.get(grid.separator, "csv")
    return data


def interpret(grid: Grid, options: Options) -> Data:
    if len(grid) == 0:
        raise ValueError("It is empty.")
    table = split_header(grid, options)
    if options.kind == "record":
        return _record_table.read(table, options)
    if options.kind == "series":
        return _series_table.read(table, options)
    names_items = options.text_column is not None or options.set_column is not None
    if names_items or options.kind in ("string", "set", "molecule"):
        return _item_table.read(table, options)
    if options.kind != "vector" and (pairs := _pairs.read_if_pairs(table, options)):
        return pairs
    try:
        return (_number_table if table.of_numbers else _item_table).read(table, options)
    except UnreadableError as error:
        if options.kind is not None or options.predicting:
            raise
        return _as_another_kind(table, options, error)


def _as_another_kind(table: HeadedGrid, options: Options, error: UnreadableError) -> Data:
    """What is neither numbers alone nor one column of items may be records or ragged series."""
    if _series_table.is_padded(table):
        return _series_table.read(table, options)
    if _record_table.is_mixed(table, options):
        return _record_table.read(table, options)
    ways = list(error.ways)
    if not _record_table.is_like_a_matrix(table):
        ways.append(("If each row is a record of several fields", {"kind": "record"}))
        if table.of_numbers and table.body.width >= _series_table.FEWEST_STEPS:
            ways.append(("If each row is a time series", {"kind": "series"}))
    raise UnreadableError(message_of(error), *ways) from None
