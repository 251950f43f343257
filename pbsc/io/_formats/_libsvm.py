"""LIBSVM's lines of `label index:value`, where `0:serial` marks a precomputed kernel."""

import re

import numpy as np

from pbsc._advice import warn
from pbsc._types import Floats
from pbsc.io._columns import as_target
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._limits import require_table
from pbsc.io._matrices import matrix_data
from pbsc.io._options import Options, option, shown
from pbsc.io._tables import EMPTY, Grid

_LINE = re.compile(r"\s*(?:[^\s:,;]+\s+)?\d+:(?:\?|[-+.\deE]+)\s+\d+:[-+.\deE]+(?:\s|$)")
_MOST_COLUMNS = 10_000_000


def recognises(source: InputFile) -> bool:
    lines = [line for line in source.sample if not line.startswith("#")][:9]
    return 2 * sum(bool(_LINE.match(line)) for line in lines) > len(lines)


def read(source: InputFile, options: Options) -> Data:
    text = re.sub(rb"#.*", b"", source.text) if b"#" in source.text else source.text
    lines = Grid(text, " ", quoting=False)
    if len(lines) == 0:
        raise ValueError("It holds only comments.")
    labelled = ":" not in lines.row(0)[0]
    target = as_target(lines.column(0)) if labelled else None
    starts = lines.column(int(labelled))
    precomputed = options.kind != "vector" and all(cell.startswith("0:") for cell in starts)
    indices, values = _entries(lines, int(labelled), precomputed)
    if not precomputed:
        if options.kind != "vector" and any(cell.startswith("0:") for cell in starts):
            row = next(i for i, cell in enumerate(starts) if not cell.startswith("0:"))
            raise ValueError(
                f"Line {lines.line(row)} lacks the 0:serial that others have. If 0 is a feature, "
                f"pass {option('kind', 'vector')}."
            )
        first = 0 if (indices == 0).any() else 1
        dense = _dense(indices - first, values, options.n_training or 0)
        return Data(dense, options.kind or "vector", target=target)
    least = options.n_training or 0 if (indices == EMPTY).any() else 0
    matrix = _dense(indices - 1, values, least)
    if (short := (indices != EMPTY).sum(axis=1) < matrix.shape[1]).any():
        warn(f"Line {lines.line(int(short.argmax()))} leaves out values, which are read as 0.")
    return _kernel(matrix, [cell[2:] for cell in starts], target, options)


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


def _dense(columns: Floats, values: Floats, least_width: int) -> Floats:
    present = columns != EMPTY
    width = max(int(columns.max(where=present, initial=-1)) + 1, least_width)
    if not 0 < width <= _MOST_COLUMNS:
        raise ValueError(f"Its highest index must lie between 1 and {_MOST_COLUMNS:,}.")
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
            raise ValueError(
                f"The serial 0:{min(unknown)} is not one of the columns, 1 to {len(columns)}. If 0 "
                f"is a feature, pass {option('kind', 'vector')}."
            )
        data = matrix_data(
            matrix.take([int(i) - 1 for i in ids], axis=1), ids, ids, target, options
        )
    data.kind = options.matrix_kind
    return data
