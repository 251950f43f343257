"""The last step of every reader of numbers: the kind, and the columns in the order of their IDs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import Message, warn
from pbsc._types import Floats
from pbsc.io._data import Data, NamedMatrix, is_sparse
from pbsc.io._kinds._sparse import Entries, absent_notes, named
from pbsc.io._limits import require_table
from pbsc.io._messages import listed, suggestion
from pbsc.io._options import Options, require_ids

Names = list[str] | None


def matrix_data(
    values: Any, rows: Names, columns: Names, target: NDArray[Any] | None, options: Options
) -> Data:
    if 0 in values.shape:
        raise ValueError(f"It holds no numbers: the table has shape {values.shape}.")
    square = values.shape[0] == values.shape[1]
    if rows is not None:
        require_ids(rows, "the rows")
    if columns is not None:
        require_ids(columns, "the columns")
        if _are_placeholders(columns, options.training_ids or rows):
            columns = None
    kind = _kind(square, rows, columns, target, options)
    if is_sparse(values) and (rows is not None or columns is not None):
        values = Entries.of(values).array(values.shape)
    if options.training_ids is not None and columns is not None:
        values, columns = _in_order(values, columns, options.training_ids), options.training_ids
    elif kind != "vector" and square and not options.predicting:
        if rows is not None and columns is not None and _folded(rows) & _folded(columns):
            values, columns = _in_order(values, columns, rows), rows
        rows, columns = rows or columns, columns or rows
        values = _mirrored_if_asked(values, options)
        if is_sparse(values) and kind == "distance" and rows is not None and rows == columns:
            values = Entries.of(values).with_diagonal(len(rows), 0).array(values.shape)
    if rows is None and columns is None:
        return Data(values, kind, None, target)
    if not is_sparse(values):
        return Data(NamedMatrix(values, rows, columns), kind, rows, target)
    matrix = named(values, rows, columns, kind)
    return Data(matrix, kind, rows, target, notes=absent_notes(matrix))


def gapped_data(values: Floats, rows: Names, columns: Names, options: Options) -> Data:
    """As `matrix_data`, where a pair that is too far apart has no finite score."""
    present = np.isfinite(values)
    if options.kind != "distance":
        values = np.where(present, values, 0)
    elif not present.all():
        i, j = np.nonzero(present)
        return matrix_data(
            Entries(i, j, values[present]).array(present.shape), rows, columns, None, options
        )
    return matrix_data(values, rows, columns, None, options)


def new_against_old(names: list[str], values: Floats, options: Options) -> Data:
    """Some tools write only square matrices, so a file to predict from holds the old items too."""
    rows = names
    if options.training_ids is not None:
        old = set(options.training_ids)
        if new := [i for i, name in enumerate(names) if name not in old]:
            rows, values = [names[i] for i in new], values[new]
    return gapped_data(values, rows, names, options)


def _kind(square: bool, rows: Names, columns: Names, target: Any, options: Options) -> str:
    if options.kind in ("matrix", "distance", "vector"):
        return options.kind
    if options.predicting:
        return "matrix"
    if rows and columns:
        return "matrix" if target is None or _folded(rows) & _folded(columns) else "vector"
    return "matrix" if square else "vector"


def _are_placeholders(columns: list[str], ids: Names) -> bool:
    """Whether these are what pandas or R call columns that nobody named."""
    numberings = (("", 0), ("V", 1), ("X", 1))
    return (ids is None or set(ids) != set(columns)) and any(
        all(name == f"{prefix}{j}" for j, name in enumerate(columns, start))
        for prefix, start in numberings
    )


def _folded(names: list[str]) -> set[str]:
    return {name.casefold() for name in names}


def _in_order(values: Any, columns: list[str], wanted: list[str]) -> Any:
    """Pick columns by ID. Letter case is ignored only where it tells no two IDs apart."""
    if columns == wanted:
        return values
    position = {name: j for j, name in enumerate(columns)}
    if len(_folded(columns)) == len(columns) and len(_folded(wanted)) == len(wanted):
        folded = {name.casefold(): j for name, j in position.items()}
        position = {name: folded[name.casefold()] for name in wanted if name.casefold() in folded}
    if missing := [name for name in wanted if name not in position]:
        raise ValueError(
            f"It has no column for {listed(missing)}; its columns are {listed(columns)}. Each "
            "row needs a value for every column seen at fit, under the same ID or name."
        )
    order = [position[name] for name in wanted]
    return values[:, order] if is_sparse(values) else np.take(values, order, axis=1)


def _mirrored_if_asked(values: Any, options: Options) -> Any:
    if options.mirror and is_sparse(values):
        entries = Entries.of(values)
        return entries.completed(entries.transposed).array(values.shape)
    if options.mirror:
        require_table(*values.shape)
        return np.where(values == 0, values.T, values)
    if options.mirror is None and values.shape[0] >= 4 and _is_half_zero(values):
        cause = "One triangle of the matrix is all zeros, and is read as zeros. "
        warn(Message(cause, suggestion(("To have the other mirrored", {"mirror": True}))))
    return values


def _is_half_zero(values: Any) -> bool:
    if is_sparse(values):
        rows, columns = values.nonzero()
        counts = (rows < columns).sum(), (rows > columns).sum()
        return bool(min(counts) == 0 and max(counts) >= values.shape[0] - 1)
    return any(
        half[1:, 0].all() and not any(row[i + 1 :].any() for i, row in enumerate(half))
        for half in (values, values.T)
    )
