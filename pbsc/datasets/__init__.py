"""Named data sets of matrices, strings, graphs, sets, vectors, series and records, with credits."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.datasets._files import cache_folder
    from pbsc.datasets._load import Dataset, entry_of, load, names
    from pbsc.datasets._registry import entries

__all__ = ["Dataset", "load", "names"]
__getattr__ = import_on_use(__name__)
__dir__ = __all__.copy
