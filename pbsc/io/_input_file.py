"""From a path to bytes and clean text: gzip, encodings and line ends."""

import codecs
import dataclasses
import gzip
import io
import itertools
import re
import unicodedata
from functools import cached_property
from pathlib import Path
from typing import IO

from pbsc._advice import Argument
from pbsc.io import _limits
from pbsc.io._messages import refusal
from pbsc.io._options import Options

_GZIP = b"\x1f\x8b"
_MODEL_HEADER = b"pbsc-model.json"  # the name of a model's first member
_SAMPLE_BYTES, _SAMPLE_LINES = 2**18, 200
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as .xlsx or CSV",
    b"\x89HDF": "an HDF5 file. Save the matrix as .npy or CSV",
    b"PAR1\x15": "a Parquet file. Save it as CSV",
    b"%PDF-": "a PDF. Export the table as CSV",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or use gzip",
    b"BZh91AY": "compressed with bzip2. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it, or use gzip",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "a pickle, which is never loaded because it can run code. Save it as .npz or CSV",
    ),
}
# Western text seldom has a run of accented letters, a symbol inside a word, or valid UTF-8.
_NOT_WESTERN = re.compile(
    rb"[\xc0-\xff]{4}|[\x80-\xff]{5}|[\xc2-\xdf][\x80-\x84\x86-\x91\x95-\x9f\xa1-\xba]"
    rb"|[A-Za-z][\x80-\x84\x86-\x89\x8b\x8e\x9b\x9f\xa1-\xac\xaf\xb3\xb9][a-z]"
)


class InputFile:
    """A file or folder, read at most once however many formats look at it."""

    def __init__(self, path: Path, options: Options) -> None:
        self.path, self.options, self.is_folder = path, options, path.is_dir()

    def under(self, options: Options) -> "InputFile":
        """The same file, to be read with other options."""
        other = InputFile(self.path, options)
        if "content" in vars(self):  # a pipe gives it only once
            other.content = self.content
        return other

    def sampled_from(self, line: int) -> "InputFile":
        """A file that holds the sample from this line on, to tell what lies below a title."""
        other = InputFile(self.path, dataclasses.replace(self.options, skip_rows=line))
        other.sample, other.in_place = self.sample[line:], False
        other.content = other.text = "\n".join(other.sample).encode()
        return other

    def lines_before(self, line: int) -> int:
        """Count the lines, blank ones too, above this line of the sample."""
        filled = (m for m in re.finditer(rb"[^\n]+", self.text) if m[0].decode().strip())
        return line_at(self.text, next(itertools.islice(filled, line, None)).start()) - 1

    @cached_property
    def in_place(self) -> bool:
        """Whether the bytes on disk are the content, unlike those of gzip or a pipe."""
        if not self.path.is_file():
            return False
        with self.path.open("rb") as file:
            return file.read(2) != _GZIP

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.in_place else io.BytesIO(self.content)

    @cached_property
    def head(self) -> bytes:
        with self.open() as file:
            head = file.read(4096)
        if head.startswith(b"PK") and head[30:].startswith(_MODEL_HEADER):
            raise ValueError(
                "It is a saved model, where data belongs. `pbsc predict` takes the model first "
                "and then the data, and in Python pbsc.load reads it."
            )
        return head

    @cached_property
    def content(self) -> bytes:
        with self.path.open("rb") as file:
            if self.path.is_file():
                _limits.require_size(self.path.stat().st_size)
                content = file.read()
            else:
                content = _drain(file, None)
        if content.startswith(_GZIP):
            return _drain(gzip.GzipFile(fileobj=io.BytesIO(content)), len(content))
        return content

    @cached_property
    def text(self) -> bytes:
        """The content as UTF-8, with composed accents and "\\n" line ends."""
        for magic, what in _UNREAD.items():
            if self.head.startswith(magic):
                raise ValueError(f"It is {what}.")
        text = self.content
        if self.options.encoding or not text.isascii() or b"\0" in self.head:
            decoded = _decode(text, self.options.encoding).removeprefix("\ufeff")
            text = unicodedata.normalize("NFC", decoded).encode()
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if (offset := text.find(b"\0")) >= 0:
            raise refusal(
                f"Line {line_at(text, offset)} holds a NUL byte, so it is damaged, or binary, or "
                "needs ",
                Argument("encoding"),
                ".",
            )
        if not re.search(rb"\S", text):
            raise ValueError("It is empty.")
        return without_lines(_without_wrapping(text), self.options.skip_rows)

    @cached_property
    def sample(self) -> list[str]:
        """The first lines that are not blank, to tell the format by."""
        lines = leading_lines(self.text).decode().split("\n")
        return [line for line in lines if line.strip()] or [""]


def trimmed(text: str) -> str:
    """Drop the spaces around a text, and make those pasted from a web page plain."""
    return text.replace("\xa0", " ").strip()


def line_at(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1


def leading_lines(text: bytes) -> bytes:
    lines: list[bytes] = []
    size = 0
    for match in re.finditer(rb"[^\n]+", text):
        lines.append(match[0])
        size += len(match[0])
        if len(lines) == _SAMPLE_LINES or (size > _SAMPLE_BYTES and len(lines) >= 8):
            break
    return b"\n".join(lines)


def without_lines(text: bytes, count: int) -> bytes:
    """Blank the first lines, so that messages still give the file's line numbers."""
    if count == 0:
        return text
    *skipped, rest = text.split(b"\n", count)
    if len(skipped) < count or not rest.strip():
        raise refusal("Nothing is left after ", Argument("skip_rows", count), ".")
    return b"\n" * count + rest


def _without_wrapping(text: bytes) -> bytes:
    """Drop the code fence of a table copied from Markdown, and DOS's end-of-file mark."""
    if text.startswith(b"```"):
        return without_lines(text.rstrip().removesuffix(b"```"), 1)
    return text.removesuffix(b"\x1a")


def _drain(file: IO[bytes] | gzip.GzipFile, packed: int | None) -> bytes:
    content = io.BytesIO()
    while True:
        with _limits.damaged("a stream" if packed is None else "gzip"):
            chunk = file.read(_limits.CHUNK)
        if not chunk:
            return content.getvalue()
        content.write(chunk)
        _limits.require_expansion(content.tell(), packed or content.tell())


def _decode(content: bytes, encoding: str | None) -> str:
    declared = encoding or _evident_encoding(content)
    try:
        return content.decode(declared or "utf-8")
    except LookupError:
        raise refusal(Argument("encoding", encoding), " is not a known encoding.") from None
    except UnicodeDecodeError as error:
        line = line_at(content, error.start)
    if not declared and not _NOT_WESTERN.search(content) and not set(content) & _UNASSIGNED:
        return content.decode("cp1252")
    raise refusal(
        f"Line {line} is not {declared or 'UTF-8 or Windows-1252'} text. If this is a "
        "text file, save it as UTF-8 or name its encoding, as in ",
        Argument("encoding", "cp1251"),
        ".",
    )


_UNASSIGNED = set(b"\x81\x8d\x8f\x90\x9d")  # in Windows-1252


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[0:4096:2], content[1:4096:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 > odd.count(0) else None
