"""NumPy's .npy and .npz files. Arrays of Python objects are pickles, and are never loaded."""

import dataclasses
import math
import warnings
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from pbsc.io._data import Data
from pbsc.io._formats._arrays._named import ARRAY_OPTIONS, as_matrix, as_names, from_arrays
from pbsc.io._input_file import InputFile
from pbsc.io._limits import damaged, open_zip
from pbsc.io._options import Options

OPTIONS = ARRAY_OPTIONS

# What scipy.sparse.save_npz writes. Any other array may hold IDs or labels.
_SPARSE_PARTS = ("format", "shape", "data", "indices", "indptr", "row", "col", "coords",
                 "offsets", "_is_array")  # fmt: skip


def recognises(source: InputFile) -> bool:
    return source.head.startswith((npy.MAGIC_PREFIX, b"PK\x03\x04"))


def read(source: InputFile, options: Options) -> Data:
    if source.head.startswith(b"PK"):
        data = from_arrays(read_npz(source), options)
        data.format = "npz"
        return data
    array = read_npy(source)
    if array.ndim == 1 and array.dtype.kind in "US":
        data = Data(as_names(array), "molecule" if options.kind == "molecule" else "string")
    else:
        is_one_row = array.ndim == 1 and len(array) == options.n_training
        data = from_arrays({"matrix": array[None] if is_one_row else array}, _for_one(options))
    data.format, data._options = "npy", ("mirror",)
    return data


def _for_one(options: Options) -> Options:
    """A .npy file has no names to choose among."""
    return dataclasses.replace(
        options, variable="matrix", id_column=None, label_column=None, group_column=None
    )


def read_npy(source: InputFile) -> Any:
    with source.open() as file:
        if not source.in_place:
            return read_array(file, len(source.content))
        _check_header(file, source.path.stat().st_size)
    with damaged("a NumPy array"):
        return np.load(source.path, mmap_mode="r", allow_pickle=False)


def read_array(file: IO[bytes], size: int) -> Any:
    """Read a .npy stream of this many bytes, allocating no more than that."""
    _check_header(file, size)
    with damaged("a NumPy array"):
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _check_header(file: IO[bytes], size: int) -> None:
    with damaged("a NumPy array"), warnings.catch_warnings(action="ignore"):
        first = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise ValueError(
            "It holds Python objects, which are never loaded because a pickle can run code. Save "
            "numbers, or text made with .astype(str)."
        )
    if math.prod(shape) * max(dtype.itemsize, 1) > size - file.tell():
        raise ValueError(f"It is cut short: it announces an array of shape {shape}.")


def read_npz(source: InputFile) -> dict[str, Any]:
    arrays = {}
    with source.open() as file, open_zip(file) as archive:
        for member in archive.infolist():
            if member.filename.endswith(".npy"):
                with damaged("a .npz archive"):
                    stream = archive.open(member)
                with stream:
                    arrays[member.filename[:-4]] = read_array(stream, member.file_size)
    if not arrays:
        raise ValueError("It is a zip archive, but neither .npz nor .xlsx. Unpack it first.")
    if not {"format", "shape", "data"} <= set(arrays):
        return arrays
    return {"matrix": _sparse(source)} | {k: v for k, v in arrays.items() if k not in _SPARSE_PARTS}


def _sparse(source: InputFile) -> Any:
    from scipy import sparse

    with source.open() as file, damaged("a sparse matrix"):
        matrix = sparse.load_npz(file)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
    return as_matrix(matrix).tocsr()
