"""MATLAB's .mat files, versions 5 to 7."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from pbsc.io import _limits
from pbsc.io._data import Data
from pbsc.io._formats._arrays._named import ARRAY_OPTIONS, from_arrays
from pbsc.io._input_file import InputFile
from pbsc.io._options import Options

OPTIONS = ARRAY_OPTIONS

_HEADER_BYTES = 128
_HDF5_VERSION = (b"\x00\x02IM", b"\x02\x00MI")  # early 7.3 files call themselves 7.0
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _CHAR, _SPARSE, _LAST_NUMERIC = 1, 4, 5, 15
_DAMAGED = "It is a damaged or incomplete MATLAB file. Save it again."


def recognises(source: InputFile) -> bool:
    return source.head.startswith((b"MATLAB 5", b"MATLAB 7"))


def read(source: InputFile, options: Options) -> Data:
    return from_arrays(read_variables(source), options)


def read_variables(source: InputFile) -> dict[str, Any]:
    from scipy.io import loadmat

    if source.head.startswith(b"MATLAB 7.3") or source.head[124:_HEADER_BYTES] in _HDF5_VERSION:
        raise ValueError("It is a version 7.3 file, which is HDF5. Save it with save(..., '-v7').")
    if not recognises(source):
        raise ValueError("It is no MATLAB file of version 5 to 7. Save it with save(..., '-v7').")
    checked = _checked(source.content)
    with _limits.damaged("a MATLAB file"), warnings.catch_warnings(action="ignore"):
        variables = loadmat(io.BytesIO(checked))
        return {name: _plain(value) for name, value in variables.items() if name[:2] != "__"}


def _plain(value: Any) -> Any:
    if hasattr(value, "check_format"):
        value.check_format(full_check=True)
    if value.dtype == object and all(cell.size == 1 for cell in value.flat):
        return np.array([cell.item() for cell in value.flat]).reshape(value.shape)
    return value


def _checked(content: bytes) -> bytes:
    """Return the file unpacked, with only the arrays and cells whose structure is sound.

    scipy trusts the tags: it neither bounds what it unpacks nor survives an unknown type.
    """
    order = "<" if content[126:128] == b"IM" else ">"
    kept, unpacked = [content[:_HEADER_BYTES]], 0
    for kind, body in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            inflated = _inflated(body, unpacked, len(content))
            unpacked += len(inflated)
            kind, body = next(_elements(memoryview(inflated), order), (0, body))
        if kind != _MATRIX:
            raise ValueError(_DAMAGED)
        if _is_readable(body, order, 1):
            kept += [struct.pack(order + "II", kind, len(body)), bytes(body)]
    return b"".join(kept)


def _inflated(body: memoryview, so_far: int, packed: int) -> bytearray:
    stream, content = zlib.decompressobj(), bytearray()
    step = _limits.CHUNK // 1024  # deflate expands about a thousandfold at most
    for start in range(0, len(body), step):
        with _limits.damaged("a MATLAB file"):
            content += stream.decompress(body[start : start + step])
        _limits.require_expansion(so_far + len(content), packed)
    return content


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position < len(data):
        if position + 8 > len(data):
            raise ValueError(_DAMAGED)
        kind, size = struct.unpack_from(order + "II", data, position)
        start, room = position + 8, len(data) - position - 8
        if kind >> 16:  # a small element shares 8 bytes with its tag
            kind, size, start, room = kind & 0xFFFF, kind >> 16, position + 4, 4
        if size > room:
            raise ValueError(_DAMAGED)
        yield kind, data[start : start + size]
        position = start + size + (0 if kind == _COMPRESSED else -(start + size - position) % 8)


def _is_readable(body: memoryview, order: str, depth: int) -> bool:
    """Whether this is an array or a cell of arrays. Structs and objects are passed over."""
    _limits.require_depth(depth)
    parts = list(_elements(body, order))
    if len(parts) < 3 or len(parts[0][1]) != 8:
        return False
    flags = struct.unpack_from(order + "I", parts[0][1])[0]
    array_class, is_complex, contents = flags & 0xFF, bool(flags & 0x800), parts[3:]
    if array_class != _CELL and not _CHAR <= array_class <= _LAST_NUMERIC:
        return False
    shape = np.frombuffer(parts[1][1], order + "i4", len(parts[1][1]) // 4)
    size = shape.prod(dtype=np.float64)
    if len(shape) < 2 or shape.min() < 0 or (array_class != _SPARSE and size > len(body)):
        raise ValueError(_DAMAGED)
    if array_class == _CELL:
        if len(contents) != size or any(kind != _MATRIX for kind, _ in contents):
            raise ValueError(_DAMAGED)
        return all(_is_readable(cell, order, depth + 1) for _, cell in contents)
    expected = (3 if array_class == _SPARSE else 1) + is_complex
    if len(contents) != expected or any(kind not in _PLAIN_TYPES for kind, _ in parts):
        raise ValueError(_DAMAGED)
    return True
