"""Binary files of arrays: NumPy's and MATLAB's."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.io._formats._arrays._any import named_arrays
    from pbsc.io._formats._arrays._named import ROW_IDS, array_target, as_names, take_vector

__getattr__ = import_on_use(__name__)
