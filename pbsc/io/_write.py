"""Writing files whole or not at all."""

import contextlib
import csv
import errno
import gzip
import io
import os
import re
import secrets
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

# What a spreadsheet would run. A lone sign or a signed number is no formula.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?!(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)?\Z))")
_PARTIAL = ".partial"


def escaped(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


@contextlib.contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Yield a binary file that replaces `path` once it is complete and on disk.

    A link is followed and an existing file keeps its permissions. A device or pipe, which cannot
    be replaced, is written directly.
    """
    path = Path(path)
    try:
        is_stream = path.exists() and not path.is_file()
        with path.open("wb") if is_stream else _replacing(Path(os.path.realpath(path))) as file:
            yield file
    except OSError as error:
        # A failed write names no file, and the temporary one means nothing to the user.
        if error.filename is not None and not str(error.filename).endswith(_PARTIAL):
            raise
        raise OSError(error.errno or errno.EIO, error.strerror or str(error), str(path)) from None


@contextlib.contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    partial = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}{_PARTIAL}")
    file = partial.open("xb")
    try:
        with file:
            with contextlib.suppress(OSError):
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Windows and some file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_table(file: str | os.PathLike[str] | IO[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write rows, the header first, as CSV that a spreadsheet cannot take for formulas.

    A text such as `=1+1` gets a leading apostrophe, which `read` and `read_labels` remove. Floats
    keep all their digits.

    Parameters
    ----------
    file : path or open text file
        A path is replaced atomically. `.tsv` gives tabs, and a further `.gz` compresses.
    rows : iterable of sequences
    """
    if not isinstance(file, str | os.PathLike):
        _write_rows(file, rows, ",")
        return
    name = Path(file).name.lower()
    with atomic_write(file) as binary, contextlib.ExitStack() as stack:
        stream: Any = binary
        if name.endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, binary, mtime=0))
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        stack.callback(text.detach)
        _write_rows(text, rows, "\t" if name.removesuffix(".gz").endswith(".tsv") else ",")


def _write_rows(file: IO[str], rows: Iterable[Sequence[Any]], separator: str) -> None:
    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    for row in rows:
        writer.writerow([_cell(value) if isinstance(value, str) else value for value in row])


def _cell(text: str) -> str:
    return escaped(re.sub(r"\r\n?", "\n", text))  # csv would leave a lone \r unquoted


def write_matrix(
    path: str | os.PathLike[str],
    matrix: Any,
    *,
    ids: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
) -> None:
    """Write a matrix atomically, so that `read` gives back the same bits.

    Parameters
    ----------
    path : path
        Ends in `.csv`, `.tsv` (either may add `.gz`), `.npz` or `.npy`, which keeps no IDs.
    matrix : array-like of shape (n_rows, n_columns)
    ids, columns : sequence of str, optional
        The IDs of the rows and of the columns: by default the matrix's own `.index` and
        `.columns`. A square matrix's columns otherwise take the IDs of its rows.
    """
    values = np.asarray(matrix, dtype=np.float64)
    if values.ndim != 2:
        raise ValueError(f"A matrix has two dimensions, but this has shape {values.shape}.")
    ids = _names(ids, getattr(matrix, "index", None), len(values), "rows")
    columns = _names(columns, getattr(matrix, "columns", None), values.shape[1], "columns")
    if columns is None and values.shape[0] == values.shape[1]:
        columns = ids
    name = Path(path).name.lower()
    if name.removesuffix(".gz").endswith((".csv", ".tsv")):
        write_table(path, matrix_rows(values, ids, columns))
    elif name.endswith(".npy"):
        with atomic_write(path) as file:
            np.save(file, values, allow_pickle=False)
    elif name.endswith(".npz"):
        axes: dict[str, Any] = {"ids": ids, "columns": columns}
        with atomic_write(path) as file:
            np.savez(file, matrix=values, **{key: names for key, names in axes.items() if names})
    else:
        raise ValueError(f"{path} must end in .csv, .tsv, .csv.gz, .tsv.gz, .npy or .npz.")


def _names(given: Any, own: Any, count: int, axis: str) -> list[str] | None:
    names = own if given is None else given
    if names is None or callable(names):
        return None
    if len(names) != count:
        raise ValueError(f"There are {len(names)} IDs for {count} {axis}.")
    return [str(name) for name in names]


def matrix_rows(
    values: Any, ids: Sequence[str] | None, columns: Sequence[str] | None
) -> Iterator[list[Any]]:
    if columns is not None:
        yield ["id", *columns] if ids else list(columns)
    for i, row in enumerate(values):
        yield [ids[i], *row.tolist()] if ids else row.tolist()
