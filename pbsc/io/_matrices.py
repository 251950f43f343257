"""The last step of every reader of numbers: the kind, and the columns in the order of their IDs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import warn
from pbsc.io._data import Data, NamedMatrix
from pbsc.io._options import Options, listed, require_ids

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
    if options.training_ids is not None and columns is not None:
        values, columns = _in_order(values, columns, options.training_ids), options.training_ids
    elif kind != "vector" and square and not options.predicting:
        if rows is not None and columns is not None and _folded(rows) & _folded(columns):
            values, columns = _in_order(values, columns, rows), rows
        rows, columns = rows or columns, columns or rows
        _warn_if_half_is_zero(values)
    named = rows is not None or columns is not None
    return Data(NamedMatrix(values, rows, columns) if named else values, kind, rows, target)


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
    return np.take(values, [position[name] for name in wanted], axis=1)


def _warn_if_half_is_zero(values: Any) -> None:
    if not isinstance(values, np.ndarray) or len(values) < 4:
        return
    for half in values, values.T:
        if half[1:, 0].all() and not any(row[i + 1 :].any() for i, row in enumerate(half)):
            warn(
                "One triangle of the matrix is all zeros, and is read as zeros. To have the other "
                "mirrored, leave those cells empty."
            )
