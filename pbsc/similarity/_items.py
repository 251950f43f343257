"""From whatever container the user passes to a list of items, or a table of numbers."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from pbsc._advice import warn
from pbsc._resources import require_memory
from pbsc._types import Floats

_MISSING_TYPES = ("NoneType", "NAType", "NaTType")  # by name, so that pandas is not imported


def as_items(X: Any) -> Any:
    """Return a list of items, or a 2-D float64 array if X is a table of numbers.

    A list of lists of integers stays a list, because only the measure knows whether they are
    vectors or tokens.
    """
    if sparse.issparse(X):
        return as_table(X)
    _refuse_one_item(X)
    if hasattr(X, "__array__"):
        array = np.asarray(X)
        if array.ndim == 0:
            raise TypeError(f"X must be a list of items, not the single value {X!r}.")
        if array.ndim == 2 and not _holds_objects(array):
            return as_table(array)
        items = _unpack(array, is_frame=hasattr(X, "columns"))
    elif isinstance(X, Iterable):
        items = list(X)
        if _is_float_table(items):
            return as_table(items)
    else:
        raise TypeError(f"X must be a list of items, not {type(X).__name__}.")
    _refuse_missing(items)
    return items


def as_table(X: Any) -> Floats:
    """Return finite, C-ordered float64 rows, with scikit-learn's errors for anything else."""
    if sparse.issparse(X):
        require_memory(
            8.0 * X.shape[0] * X.shape[-1],
            f"Making a sparse table of shape {X.shape} dense",
            "Pass each row as a dict from column to value, with a set measure.",
        )
        X = X.toarray()
    table = check_array(X, ensure_all_finite=False, input_name="X")
    table = np.ascontiguousarray(table, dtype=np.float64)
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        value = "NaN" if np.isnan(table[row, column]) else "infinity"
        raise ValueError(
            f"X holds {value} at row {row}, column {column}. Drop that row or fill the value in."
        )
    return table


def is_graph(item: Any) -> bool:
    return hasattr(item, "adjacency") and hasattr(item, "is_directed")


def is_row(item: Any) -> bool:
    """Whether the item is a list, tuple or 1-D array."""
    return isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim == 1)


def _refuse_one_item(X: Any) -> None:
    if isinstance(X, os.PathLike):
        raise TypeError("X is a path. Read the file, and pass a list of its items.")
    if isinstance(X, str | bytes):
        what = "string"
    elif is_graph(X):
        what = "graph"
    elif isinstance(X, Set | Mapping):
        what = type(X).__name__
    else:
        return
    raise ValueError(
        f"X is a single {what}, but a list of items is needed. For one item, pass [item]."
    )


def _holds_objects(array: np.ndarray) -> bool:
    if array.dtype != object:
        return array.dtype.kind in "UST"
    if array.shape[1] == 1:
        return not all(isinstance(cell, numbers.Number) for cell in array.flat)
    return any(isinstance(cell, str) for cell in array.flat)


def _unpack(array: np.ndarray, is_frame: bool) -> list[Any]:
    if array.ndim > 2:
        return list(array)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0].tolist()
    if is_frame and array.ndim == 2:
        raise ValueError(
            f"X has {array.shape[1]} columns, and not all hold numbers. Pass the one column that "
            "holds the items, or turn each row into a set of (column, value) pairs."
        )
    if array.ndim == 2:
        warn(
            "X is a table of text, and each row is read as a bag of values that forgets their "
            "columns. If the columns matter, pass [set(enumerate(row)) for row in X]; if not, "
            "X.tolist().",
        )
    return array.tolist()


def _is_float_table(items: Sequence[Any]) -> bool:
    if not items or not all(is_row(item) and len(item) == len(items[0]) for item in items):
        return False
    types: set[type] = set()
    for item in items:
        typed = isinstance(item, np.ndarray) and item.dtype != object
        types.update([item.dtype.type] if typed else map(type, item))
    return all(issubclass(kind, numbers.Number) for kind in types) and not all(
        issubclass(kind, numbers.Integral) for kind in types
    )


def _refuse_missing(items: list[Any]) -> None:
    suspects = {
        kind
        for kind in set(map(type, items))
        if kind.__name__ in _MISSING_TYPES or issubclass(kind, float | np.floating)
    }
    for position, item in enumerate(items if suspects else ()):
        if type(item) in suspects and not (isinstance(item, numbers.Real) and item == item):
            raise ValueError(
                f"The item at position {position} is missing "
                f"({'NaN' if isinstance(item, numbers.Real) else item}). Drop it, or replace it "
                'with an empty item such as "".'
            )
