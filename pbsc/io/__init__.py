"""Users' files and saved models.

`read` tells a file's format by its content, and returns what the estimators take::

    found = pbsc.io.read("hits.tsv", labels="families.csv")
    model = pbsc.PBSCA().fit(found.data, found.target)
"""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._data import KINDS, Data, NamedList, NamedMatrix, count_rows
    from pbsc.io._formats import HALFWAY_BITS, read_tu
    from pbsc.io._input_file import InputFile
    from pbsc.io._kinds import with_absent
    from pbsc.io._messages import listed, naming_file, shown
    from pbsc.io._models import is_model, load, save
    from pbsc.io._options import Options, require_ids
    from pbsc.io._read import read, read_again, read_labels
    from pbsc.io._registry import FORMATS
    from pbsc.io._tables import text_grid
    from pbsc.io._write import atomic_write, matrix_rows, write_matrix, write_table

__all__ = ["Data", "load", "read", "read_labels", "save", "write_matrix", "write_table"]
__getattr__ = import_on_use(__name__)
__dir__ = __all__.copy
