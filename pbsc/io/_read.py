"""Reading a file, and the labels and groups that go with it."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pbsc._advice import Argument
from pbsc.io._data import Data, NamedList
from pbsc.io._detection import read_source, warn_of_idle_options
from pbsc.io._input_file import InputFile
from pbsc.io._labels import Listing, matched, read_group_file, read_label_file
from pbsc.io._messages import naming_file, refusal
from pbsc.io._options import Options, require_choice
from pbsc.io._registry import FORMATS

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
    groups: PathLike | None = None,
    group_column: str | int | None = None,
    columns: str | Sequence[str] | None = None,
    mirror: bool | None = None,
    first_index: int | None = None,
    edge_label: str | None = None,
    node_attributes: str | Sequence[str] | None = None,
) -> Data:
    """Read a matrix or items from a file or folder, whose format is told by its content.

    Every option overrides a guess, and none is needed for a plain file.

    Parameters
    ----------
    path : path
    labels : path, optional
        A file of labels, matched by ID where both files have IDs, and otherwise by position.
    format : str, optional
        "csv", "tsv", "whitespace", "xlsx", "npy", "npz", "mat", "libsvm", "phylip", "clustal",
        "blast", "mash", "fastani", "pairs", "lines", "jsonl", "fasta", "ts", "smiles", "sdf", "tu"
        or "graphml".
    kind : str, optional
        "matrix", "distance", "string", "set", "graph", "vector", "series", "molecule" or "record".
        Distances are returned as they are, for `similarity="distance"`.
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
    groups : path, optional
        A file of groups, matched as the labels are.
    group_column : str or int, optional
        The column of groups: in `groups`, else in `labels` if that has it, else in the data.
    columns : str or sequence of str, optional
        The fields of a record, as in "Age,Sex,Class:text". Each may end in ":number" or ":text".
    mirror : bool, optional
        Whether a score that is given in one direction holds in the other too.
    first_index : {0, 1}, optional
        Where the indices of LIBSVM vectors start.
    edge_label : str, optional
        The GraphML attribute that labels the edges.
    node_attributes : str or sequence of str, optional
        The GraphML attributes, as in "x,y", that make up each node's real-valued "attributes".

    Returns
    -------
    Data
        With `.data`, `.target`, `.groups`, `.ids`, `.kind`, `.format` and `.notes`.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or past a limit. The message names the cause.
    """
    given = {name: value for name, value in locals().items() if name != "path"}
    return read_again(path, {}, **given)


def read_again(path: PathLike, carried: Mapping[str, Any], **given: Any) -> Data:
    """As `read`, with options `carried` over from a fit, which need not suit this file."""
    given = {name: value for name, value in given.items() if value is not None}
    labels, groups = given.pop("labels", None), given.pop("groups", None)
    options = Options(**{**carried, **given}, carried=carried.keys() - given.keys())
    require_choice("format", options.format, [*FORMATS])
    group_column = options.group_column
    if groups is not None:
        options.group_column = None
    known = None if labels is None else _take_labels(labels, options)
    with naming_file(path):
        data = read_source(InputFile(Path(path), options), options)
        if known is not None:
            data.target = matched(known.labels, known.ids, data, "label")
            if known.groups is not None:
                data.groups = matched(known.groups, known.ids, data, "group")
        _require_groups(data, options)
    if groups is not None:
        asked = Options(group_column=group_column, item_ids=data.ids)
        found = _read_beside(groups, read_group_file, asked, options.encoding)
        with naming_file(groups):
            data.groups = matched(found.labels, found.ids, data, "group")
    if labels or groups:
        given.pop("encoding", None)  # it may be meant for those
    warn_of_idle_options([n for n in given if getattr(options, n) != getattr(Options, n)], data)
    if isinstance(data.data, list) and data.ids is not None:
        data.data = NamedList(data.data, data.ids)
    return data


def _take_labels(path: PathLike, options: Options) -> Listing:
    """Read the file of labels, and leave in the options only what is meant for the data."""
    asked = Options(label_column=options.label_column, group_column=options.group_column)
    known = _read_beside(path, read_label_file, asked, options.encoding)
    options.has_labels, options.labelled_ids, options.label_column = True, known.ids, None
    if known.groups is not None:
        options.group_column = None
    return known


def _require_groups(data: Data, options: Options) -> None:
    """To go on without the groups that were asked for would put relatives on both sides."""
    if options.group_column is not None and data.groups is None and not options.predicting:
        raise refusal(
            Argument("group_column", options.group_column),
            f" finds no groups in it{' or its labels' * options.has_labels}. Give them in a file "
            "of their own, with ",
            Argument("groups"),
            ".",
        )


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
        found = read_label_file(InputFile(Path(path), options), options)
    return found.labels, found.ids


def _read_beside(path: PathLike, reader: Any, asked: Options, encoding: str | None) -> Listing:
    """The data's encoding applies to a file beside it only where that cannot be read without."""
    options = dataclasses.replace(asked, beside=True)
    with naming_file(path):
        source = InputFile(Path(path), options)
        try:
            return reader(source, options)
        except ValueError:
            if encoding is None:
                raise
        options = dataclasses.replace(options, encoding=encoding)
        return reader(source.under(options), options)
