"""The container of a saved model: a zip archive that ends in its own SHA-256."""

import hashlib
import io
import json
import os
import zipfile
from pathlib import Path
from typing import Any

import pbsc
from pbsc._resources import require_memory
from pbsc.io._limits import damaged, open_zip, parse_json, require_size

FORMAT, VERSION = "pbsc-model", 2
HEADER, DOCUMENT, ARRAYS = "pbsc-model.json", "model.json", "arrays.bin"

_DIGEST_LENGTH = 64
_NAME_OFFSET = 30  # of the first member's name in a zip archive
_MAX_HEADER_BYTES = 2**16
_PARSED_BYTES = 20  # of Python objects, for each byte of JSON


def is_model(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts as a model does. A pipe is not looked into, as that would drain it."""
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        return _starts_as_model(file.read(_NAME_OFFSET + len(HEADER)))


def pack(document: dict[str, Any], arrays: bytes, version: int = VERSION) -> bytes:
    """Return the whole file. It holds no date, so that one model always gives the same bytes."""
    header = {"format": FORMAT, "version": version, "written_by": pbsc.__version__}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(_member(HEADER), _as_json(header), zipfile.ZIP_STORED)
        archive.writestr(_member(DOCUMENT), _as_json(document), zipfile.ZIP_DEFLATED)
        archive.writestr(_member(ARRAYS), arrays, zipfile.ZIP_STORED)
        archive.comment = bytes(_DIGEST_LENGTH)
    buffer.truncate(buffer.tell() - _DIGEST_LENGTH)
    body = buffer.getvalue()
    return body + _digest(body)


def read_file(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        head = file.read(_NAME_OFFSET + len(HEADER))
        if head.startswith(b"\x80"):
            raise ValueError("It is a pickle, which is never loaded because it can run code.")
        if not head.startswith(b"PK"):
            raise ValueError("It is not a pbsc model.")
        require_size(os.fstat(file.fileno()).st_size)
        return head + file.read()


def unpack(content: bytes) -> tuple[int, Any, bytes]:
    """Return the format version, the parsed document and the arrays' bytes."""
    try:
        archive = open_zip(io.BytesIO(content))
    except ValueError as error:
        raise ValueError(f"It is cut short or damaged, or is no pbsc model. {error}") from None
    with archive:
        # The version comes first: a later format may have another checksum.
        version = _version(archive)
        if _digest(memoryview(content)[:-_DIGEST_LENGTH]) != content[-_DIGEST_LENGTH:]:
            raise ValueError(
                "Its checksum does not match, so it was damaged or altered after it was saved. "
                "Use another copy, or fit it again."
            )
        with damaged("a pbsc model"):
            size = archive.getinfo(DOCUMENT).file_size
            require_memory(_PARSED_BYTES * size, "Loading this model", "Use a larger machine.")
            text = _read_member(archive, DOCUMENT).decode("utf-8", "surrogatepass")
            return version, parse_json(text), _read_member(archive, ARRAYS)


def _version(archive: zipfile.ZipFile) -> int:
    if HEADER not in archive.namelist():
        raise ValueError("It is a zip archive, but not a pbsc model.")
    with damaged("a pbsc model"):
        with archive.open(HEADER) as file:
            header = parse_json(file.read(_MAX_HEADER_BYTES).decode())
        name, version = header["format"], header["version"]
    if name != FORMAT or type(version) is not int or version < 1:
        raise ValueError("It is not a pbsc model: its header names no known format.")
    if version > VERSION:
        raise ValueError(
            f"It has model format version {version}, from pbsc {header.get('written_by')!s:.20}, "
            f"but pbsc {pbsc.__version__} reads only up to version {VERSION}. Upgrade "
            "pbsc-learn."
        )
    return version


def _read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as file:
        # Without a size, zipfile would inflate all there is before it cuts to the declared size.
        return file.read(archive.getinfo(name).file_size + 1)


def _starts_as_model(head: bytes) -> bool:
    return head.startswith(b"PK") and head[_NAME_OFFSET:] == HEADER.encode()


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = 3, 0o644 << 16  # as on Unix, on every system
    return member


def _as_json(content: Any) -> bytes:
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode("utf-8", "surrogatepass")


def _digest(body: bytes | memoryview) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()
