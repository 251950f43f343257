"""LIBSVM's lines of `label index:value`, where `0:serial` marks a precomputed kernel."""

import re
from typing import Any

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc._resources import memory_limit
from pbsc._types import Floats
from pbsc.io._columns import as_groups, as_target
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._kinds import Entries, matrix_data
from pbsc.io._limits import require_table
from pbsc.io._messages import UnreadableError, refusal, shown
from pbsc.io._options import TEXT_OPTIONS, Options
from pbsc.io._tables import EMPTY, NUMBER, Grid

OPTIONS = (*TEXT_OPTIONS, "first_index", "group_column", "mirror")

_ENTRY = r"\d+:[-+.\deE]+"
_LABEL = r"(?:[^\s:,;]+|\d+(?:,\d+)+)\s+(?:qid:\d+\s+)?"
_LINE = re.compile(rf"\s*(?:{_LABEL})?\d+:(?:\?|[-+.\deE]+)\s+{_ENTRY}(?:\s|$)")
# A line with one entry or none says less, and needs a number as its label.
_SHORT_LINE = re.compile(rf"\s*[-+]?[\d.]+(?:\s+qid:\d+)?(?:\s+{_ENTRY})?\s*(?:#.*)?")
_SERIAL = re.compile(r"0:(?:\?|\d+(?:\.0*)?)")
_MOST_COLUMNS = 10_000_000
_AS_VECTORS = ("If 0 is a feature", {"kind": "vector"})


def recognises(source: InputFile) -> bool:
    lines = [line[:2000] for line in source.sample if not line.startswith("#")][:30]
    fitting = [line for line in lines if _LINE.match(line) or _SHORT_LINE.fullmatch(line)]
    return 2 * len(fitting) > len(lines) and any(":" in line.split("#")[0] for line in fitting)


def read(source: InputFile, options: Options) -> Data:
    text = re.sub(rb"#.*", b"", source.text) if b"#" in source.text else source.text
    queries = [number.decode() for number in re.findall(rb"qid:(\d+)", text)]
    lines = Grid(re.sub(rb"qid:\d+", b"", text) if queries else text, " ", quoting=False)
    if len(lines) == 0:
        raise ValueError("It holds only comments.")
    labelled = ":" not in lines.row(0)[0]
    target = _labels(lines) if labelled else None
    starts = lines.column(int(labelled))
    precomputed = _is_precomputed(lines, starts, options)
    indices, values = _entries(lines, int(labelled), precomputed)
    if precomputed:
        serials = [cell[2:] for cell in starts]
        data = _kernel(_kernel_values(lines, indices, values, options), serials, target, options)
    else:
        first = _first_index(indices, source, options)
        data = Data(_vectors(indices - first, values, options), options.kind or "vector")
        data.target, data._settled["first_index"] = target, first
    if options.group_column == "qid" and len(queries) == len(lines):
        data.groups = as_groups(queries)
    return data


def _labels(lines: Grid) -> np.ndarray | None:
    cells = lines.column(0)
    for row, cell in enumerate(cells):
        if ":" in cell:
            raise ValueError(f"Line {lines.line(row)} lacks the label that the first line has.")
        if "," in cell:
            raise ValueError(f"Line {lines.line(row)} has several labels. Give each item one.")
    return as_target(cells)


def _is_precomputed(lines: Grid, starts: list[str], options: Options) -> bool:
    """Index 0 holds a serial number, unless its values show it to be a feature."""
    zeros = [cell for cell in starts if cell.startswith("0:")]
    if options.kind == "vector" or options.first_index == 0 or not zeros:
        return False
    measured = any(NUMBER.fullmatch(cell[2:]) and not _SERIAL.fullmatch(cell) for cell in zeros)
    if measured and options.kind is None:
        return False
    if len(zeros) < len(starts):
        row = next(i for i, cell in enumerate(starts) if not cell.startswith("0:"))
        cause = f"Line {lines.line(row)} lacks the 0:serial that others have."
        raise UnreadableError(cause, _AS_VECTORS)
    return True


def _first_index(indices: Floats, source: InputFile, options: Options) -> int:
    has_zero = bool((indices == 0).any())
    if options.first_index == 1 and has_zero:
        fitted = "first_index" in options.carried
        raise refusal(
            "It has the index 0, but ",
            "the model's file had none. If that counted from 0 too, fit again with "
            if fitted
            else "is read as counting from 1. Pass ",
            Argument("first_index", 0),
            ".",
        )
    if options.first_index is not None:
        return options.first_index
    if has_zero or "# Column indices are zero-based" in source.sample[:3]:  # from scikit-learn
        return 0
    if indices.max(where=indices != EMPTY, initial=0) < (options.n_training or 0):
        cause = "Its indices are read as counting from 1. Say where the training file's started, "
        either = Argument("first_index", 0), " or ", Argument("first_index", 1)
        warn(Message(cause, "with ", *either, "."))
    return 1


def _vectors(columns: Floats, values: Floats, options: Options) -> Any:
    """Return an array, or a sparse one where that would not fit in memory."""
    unseen = (columns >= (options.n_training or EMPTY)) & (columns != EMPTY)
    if options.kind == "vector" and unseen.any():
        warn(f"Features past the {options.n_training:,} of the training file are left out.")
        columns = np.where(unseen, EMPTY, columns)
    shape = len(values), _width(columns, options.n_training or 0)
    if 16 * shape[0] * shape[1] <= memory_limit():
        return _dense(columns, values, shape[1])
    present = columns != EMPTY
    return Entries(np.nonzero(present)[0], columns[present], values[present]).array(shape)


def _kernel_values(lines: Grid, indices: Floats, values: Floats, options: Options) -> Floats:
    least = options.n_training or 0 if (indices == EMPTY).any() else 0
    matrix = _dense(indices - 1, values, _width(indices - 1, least))
    if (short := (indices != EMPTY).sum(axis=1) < matrix.shape[1]).any():
        warn(f"Line {lines.line(int(short.argmax()))} leaves out values, which are read as 0.")
    return matrix


def _entries(lines: Grid, first: int, precomputed: bool) -> tuple[Floats, Floats]:
    """Return the indices and the values of each line, padded with EMPTY."""
    cells = Grid(lines.text.replace(b":", b" "), " ", quoting=False)
    n_entries = lines.widths - first
    if len(cells) != len(lines) or lines.text.count(b":") != n_entries.sum():
        wrong = np.array([not _is_well_formed(lines.row(i)[first:]) for i in range(len(lines))])
    else:
        wrong = cells.widths != first + 2 * n_entries
    if not wrong.any():
        start = first + 2 * precomputed
        numbers = cells.scan(start, first + 2 * int(n_entries.max()), ".")[0]
        indices, values = numbers[:, ::2], numbers[:, 1::2]
        ascending = (indices[:, 1:] > indices[:, :-1]) | (indices[:, 1:] == EMPTY)
        whole = (indices == indices.round()) & (indices >= precomputed)
        wrong = np.isnan(values).any(axis=1) | ~whole.all(axis=1) | ~ascending.all(axis=1)
        if len(cells) == len(lines) and not wrong.any():
            return indices, values
    row = int(wrong.argmax())
    raise ValueError(
        f"Line {lines.line(row)} ({shown(' '.join(lines.row(row)))}) must be a label and then "
        "index:value pairs, with ascending indices and finite values."
    )


def _is_well_formed(entries: list[str]) -> bool:
    return all(re.fullmatch(r"[^:]+:[^:]+", entry) for entry in entries)


def _width(columns: Floats, least: int) -> int:
    width = max(int(columns.max(where=columns != EMPTY, initial=-1)) + 1, least)
    if not 0 < width <= _MOST_COLUMNS:
        raise ValueError(f"Its highest index must lie between 1 and {_MOST_COLUMNS:,}.")
    return width


def _dense(columns: Floats, values: Floats, width: int) -> Floats:
    present = columns != EMPTY
    require_table(len(values), width)
    dense = np.zeros((len(values), width))
    dense[np.nonzero(present)[0], columns[present].astype(np.intp)] = values[present]
    return dense


def _kernel(
    matrix: Floats, serials: list[str], target: np.ndarray | None, options: Options
) -> Data:
    """A training file may hold any of the items in any order: serials say which columns count."""
    columns = [str(j + 1) for j in range(matrix.shape[1])]
    if options.predicting or set(serials) <= {"?", "0"}:
        by_serial = set(options.training_ids or ["?"]) <= set(columns)
        data = matrix_data(matrix, None, columns if by_serial else None, target, options)
    else:
        ids = [re.sub(r"\.0*$", "", serial) for serial in serials]
        if unknown := set(ids) - set(columns):
            cause = f"The serial {shown(min(unknown))} is none of the columns, 1 to {len(columns)}."
            raise UnreadableError(cause, _AS_VECTORS)
        if len(set(ids)) < len(ids):
            raise UnreadableError("Its 0:serial numbers repeat. Give each its own.", _AS_VECTORS)
        data = matrix_data(
            matrix.take([int(i) - 1 for i in ids], axis=1), ids, ids, target, options
        )
    data.kind = options.matrix_kind
    return data
