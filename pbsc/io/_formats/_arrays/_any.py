"""The arrays of a file, whichever of these formats it has."""

from typing import Any

from pbsc.io._formats._arrays import _mat, _numpy
from pbsc.io._input_file import InputFile


def named_arrays(source: InputFile) -> dict[str, Any] | None:
    if _mat.recognises(source):
        return _mat.read_variables(source)
    if not _numpy.recognises(source):
        return None
    is_archive = source.head.startswith(b"PK")
    return _numpy.read_npz(source) if is_archive else {"array": _numpy.read_npy(source)}
