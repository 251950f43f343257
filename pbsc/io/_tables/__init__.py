"""Delimited text: matrices, vectors, pairs and columns of items."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._tables._delimited import interpret
    from pbsc.io._tables._grid import EMPTY, NUMBER, Grid, text_grid
    from pbsc.io._tables._headers import split_header
    from pbsc.io._tables._item_table import Columns, columns_of
    from pbsc.io._tables._pairs import Pairs, require_pairs

__getattr__ = import_on_use(__name__)
