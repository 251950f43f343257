"""A reader for each format that is not a plain table."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._formats._arrays import ROW_IDS, array_target, as_names, named_arrays, take_vector
    from pbsc.io._formats._items import json_columns, read_tu
    from pbsc.io._formats._scores import HALFWAY_BITS

__getattr__ = import_on_use(__name__)
