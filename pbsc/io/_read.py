"""Telling a file's format, and handing it to that format's reader."""

import contextlib
import importlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pbsc.io._data import Data, NamedList, count_rows
from pbsc.io._input_file import InputFile
from pbsc.io._options import Options, option, require_choice, require_ids

# Each format's module has `recognises(source)` and `read(source, options)`. They are asked in turn.
FORMATS = {
    "graphml": "_formats._graphml",
    "tu": "_formats._tu",
    "xlsx": "_formats._xlsx",
    "npy": "_formats._numpy",
    "npz": "_formats._numpy",
    "mat": "_formats._mat",
    "fasta": "_formats._fasta",
    "jsonl": "_formats._jsonl",
    "blast": "_formats._blast",
    "libsvm": "_formats._libsvm",
    "phylip": "_formats._phylip",
    "csv": "_tables._delimited",
    "tsv": "_tables._delimited",
    "whitespace": "_tables._delimited",
    "pairs": "_tables._delimited",
    "lines": "_formats._lines",
}

PathLike = str | os.PathLike[str]


def read(
    path: PathLike,
    *,
    labels: PathLike | None = None,
    format: str | None = None,
    kind: str | None = None,
    training: Sequence[str] | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    sheet: str | int | None = None,
    variable: str | None = None,
    id_column: str | int | None = None,
    label_column: str | int | None = None,
    text_column: str | int | None = None,
    set_column: str | int | None = None,
    score_column: str | int | None = None,
    set_separator: str | None = None,
    node_label: str | None = None,
    halfway_bits: float | None = None,
) -> Data:
    """Read a matrix or items from a file or folder, whose format is told by its content.

    Every option overrides a guess, and none is needed for a plain file.

    Parameters
    ----------
    path : path
    labels : path, optional
        A file of labels, matched by ID where both files have IDs, and otherwise by position.
    format : str, optional
        "csv", "tsv", "whitespace", "xlsx", "npy", "npz", "mat", "libsvm", "phylip", "blast",
        "pairs", "lines", "jsonl", "fasta", "tu" or "graphml".
    kind : {"matrix", "distance", "string", "set", "graph", "vector"}, optional
        What the file holds. Distances are returned as they are, for `similarity="distance"`.
    training : sequence of str, or int, optional
        Marks a file to predict from: the IDs of the columns that the model was fitted on, or
        else their number. The result has those columns, in that order.
    separator : {",", ";", "|", ":", "tab", "space"}, optional
    decimal : {".", ","}, optional
    encoding : str, optional
    header : bool, optional
        Whether the table's first row holds names.
    skip_rows : int, default 0
        How many lines to pass over first.
    sheet : str or int, optional
        A workbook's sheet, by name or counted from 1.
    variable : str, optional
        The matrix in a .npz or .mat file.
    id_column, label_column, text_column, set_column, score_column : str or int, optional
        A column by name, or counted from 1 (-1 is the last). Also a JSON field, an array in a
        .npz or .mat file, or for labels a FASTA header's `key=` or a graph's attribute. Given
        `labels`, `label_column` is a column of that file.
    set_separator : str, optional
        What stands between the members of a set.
    node_label : str, optional
        The GraphML attribute that labels the nodes.
    halfway_bits : float, optional
        A BLAST bit score b becomes the similarity b / (b + halfway_bits). By default 100.

    Returns
    -------
    Data
        With `.data`, `.target`, `.ids`, `.kind` and `.format`.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or past a limit. The message names the cause.
    """
    given = {name: value for name, value in locals().items() if name not in ("path", "labels")}
    require_choice("format", format, [*FORMATS])
    options = Options(**given)
    known = None
    if labels is not None:
        known = _read_labels_beside(labels, options)
        options.has_labels, options.labelled_ids, options.label_column = True, known[1], None
    with naming_file(path):
        data = _read_source(InputFile(Path(path), options), options)
        if known is not None:
            data.target = _module("_formats._labels").matched(
                known, _keys(data, known[1]), count_rows(data.data)
            )
    if isinstance(data.data, list) and data.ids is not None:
        data.data = NamedList(data.data, data.ids)
    return data


def read_labels(
    path: PathLike,
    *,
    separator: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    sheet: str | int | None = None,
    id_column: str | int | None = None,
    label_column: str | int | None = None,
) -> tuple[NDArray[Any], list[str] | None]:
    """Read a file of labels: one a line, a table of IDs and labels, or an array.

    The options are those of `read`.

    Returns
    -------
    labels : ndarray
        Integers if all are whole numbers, floats if they are measurements, and otherwise text.
    ids : list of str, or None
    """
    options = Options(**{name: value for name, value in locals().items() if name != "path"})
    with naming_file(path):
        return _module("_formats._labels").read_label_file(InputFile(Path(path), options), options)


def _read_labels_beside(path: PathLike, options: Options) -> tuple[NDArray[Any], list[str] | None]:
    """The data's encoding applies to the labels only where they cannot be read without it."""
    try:
        return read_labels(path, label_column=options.label_column)
    except ValueError:
        if options.encoding is None:
            raise
    return read_labels(path, label_column=options.label_column, encoding=options.encoding)


def _keys(data: Data, label_ids: list[str] | None) -> list[str] | None:
    """Strings without IDs are their own, if the labels are listed under any of them."""
    if data.ids is None and data.kind == "string" and not {*data.data}.isdisjoint(label_ids or ()):
        return data.data
    return data.ids


def _module(name: str) -> Any:
    return importlib.import_module(f"pbsc.io.{name}")


def _read_source(source: InputFile, options: Options) -> Data:
    format = options.format
    if format is None or (format == "pairs" and _module("_formats._xlsx").recognises(source)):
        format = next(name for name in FORMATS if _module(FORMATS[name]).recognises(source))
    data = _module(FORMATS[format]).read(source, options)
    data.format = data.format or format
    if count_rows(data.data) == 0:
        raise ValueError("It holds no items.")
    if data.ids is not None:
        require_ids(data.ids, "the items")
    if options.kind not in (None, data.kind):
        raise ValueError(
            f"Read as {data.format}, it holds data of kind {data.kind!r}, where {options.kind!r} "
            f"is wanted. Check the file, {option('format')} and {option('kind')}."
        )
    return data


@contextlib.contextmanager
def naming_file(path: PathLike) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from error.__cause__
