"""Delimited text and spreadsheets: matrices, vectors, series, pairs, items and records."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._tables._delimited import interpret
    from pbsc.io._tables._grid import EMPTY, NUMBER, Grid
    from pbsc.io._tables._headers import split_header
    from pbsc.io._tables._item_table import Columns, columns_of
    from pbsc.io._tables._pairs import looks_like_e_values, pair_columns, unconverted
    from pbsc.io._tables._separators import text_grid
    from pbsc.io._tables._triangles import self_score
    from pbsc.io._tables._xlsx import is_workbook, sheet_grid

__getattr__ = import_on_use(__name__)
