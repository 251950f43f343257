"""Files of items: texts, sequences, series, molecules and graphs."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._formats._items._jsonl import json_columns
    from pbsc.io._formats._items._tu import read_tu

__getattr__ = import_on_use(__name__)
