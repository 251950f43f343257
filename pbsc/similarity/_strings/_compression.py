"""Similarity by how well two strings compress together."""

import lzma
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbsc._parallel import checkpoint
from pbsc._types import Floats
from pbsc.similarity._base import Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import as_strings, check_choice

_BYTES_UNINTERRUPTED = 2**17
_PACKED = np.dtype([("text", object), ("size", np.int64)])


def _deflate(data: bytes) -> bytes:
    # A raw stream: a header would dilute short strings.
    if len(data) <= _BYTES_UNINTERRUPTED:
        return zlib.compress(data, 6, wbits=-15)
    return _in_pieces(zlib.compressobj(6, wbits=-15), data)


def _lzma(data: bytes) -> bytes:
    # A dictionary of just the data's size is far quicker to set up than the default 8 MiB.
    options = {"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": max(len(data), 4096)}
    return _in_pieces(lzma.LZMACompressor(lzma.FORMAT_RAW, filters=[options]), data)


def _in_pieces(compressor: Any, data: bytes) -> bytes:
    parts = []
    for start in range(0, len(data), _BYTES_UNINTERRUPTED):
        checkpoint()
        parts.append(compressor.compress(data[start : start + _BYTES_UNINTERRUPTED]))
    return b"".join([*parts, compressor.flush()])


def _lzma_version() -> str:
    # Python does not tell liblzma's version, so its output for a fixed text stands in.
    probe = b" ".join(b"%d" % (number**3 % 9973) for number in range(2000))
    return f"output {zlib.crc32(_lzma(probe)):08x}"


class _Compressor(NamedTuple):
    compress: Callable[[bytes], bytes]
    version: Callable[[], str]
    bytes_per_block: int


_COMPRESSORS = {
    "zlib": _Compressor(_deflate, lambda: zlib.ZLIB_RUNTIME_VERSION, 400_000),
    "lzma": _Compressor(_lzma, _lzma_version, 50_000),
}


class Compression(Similarity):
    """One minus the normalised compression distance: (C(a) + C(b) - C(ab)) / max(C(a), C(b)).

    C is the compressed size of the UTF-8 text. The two texts are joined in sorted order, which
    makes the measure symmetric. It is clipped to [0, 1]. Equal strings give 1, and the empty
    string gives 0 with any other. Values can change with the compressor's version.

    Parameters
    ----------
    compressor : {"zlib", "lzma"}, default="zlib"
        zlib looks back only 32 KiB, so use the slower lzma for longer strings.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "compression"
    kind = "string"

    def __init__(self, *, compressor: str = "zlib", signed: bool = False) -> None:
        self.compressor = compressor
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return True

    @property
    def psd(self) -> bool:
        return False

    def _check_options(self) -> None:
        check_choice(self, "compressor", _COMPRESSORS)

    def _versions(self) -> dict[str, str]:
        return {self.compressor: _COMPRESSORS[self.compressor].version()}

    def _prepare(self, items: Sequence[Any]) -> NDArray[np.void]:
        self._check_options()
        compress = _COMPRESSORS[self.compressor].compress
        texts = (string.encode("utf-8", "surrogatepass") for string in as_strings(items, self))
        return np.array([(text, len(compress(text))) for text in texts], dtype=_PACKED)

    def _filler(self, rows: NDArray[np.void], columns: NDArray[np.void]) -> Fill:
        compress = _COMPRESSORS[self.compressor].compress

        def value(a: bytes, size_a: int, b: bytes, size_b: int) -> float:
            if a == b or not a or not b:
                return a == b
            shared = size_a + size_b - len(compress(a + b if a < b else b + a))
            return min(max(shared / max(size_a, size_b), 0), 1)

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            others = columns[across].tolist()
            for i, row in enumerate(rows[down].tolist(), down.start):
                needed = others[: max(i + 1 - across.start, 0)] if triangle else others
                values = [value(*row, *other) for other in needed]
                out[i, across.start : across.start + len(values)] = values

        return fill

    def _pairs_per_block(self, rows: NDArray[np.void], columns: NDArray[np.void]) -> float:
        pair = sum(sum(map(len, side["text"])) / len(side) for side in (rows, columns))
        return _COMPRESSORS[self.compressor].bytes_per_block / (200 + pair)
