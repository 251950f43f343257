"""Checks on a matrix that the user computed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from pbsc._advice import Argument, Message, Phrase
from pbsc._inputs._ids import axis_ids, require_unique
from pbsc._types import Floats, Indices

_BLOCK_ENTRIES = 2**21


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Cut rows into blocks of at most 16 MiB."""
    step = max(1, _BLOCK_ENTRIES // max(n_columns, 1))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def is_every(positions: Indices, n: int) -> bool:
    return len(positions) == n and np.array_equal(positions, np.arange(n))


class UserMatrix:
    """A two-dimensional table of numbers, read in float64 blocks and never changed."""

    def __init__(self, X: Any) -> None:
        self.row_ids, self.column_ids = axis_ids(X, "index"), axis_ids(X, "columns")
        if self.column_ids is not None:
            require_unique(self.column_ids, "the columns")
        self.values = _two_dimensional(X)
        self.shape: tuple[int, int] = self.values.shape

    def read(self, rows: slice) -> Floats:
        """Return these rows, dense and finite."""
        self.require_finite(rows)
        return self.unchecked(rows, None)

    def unchecked(self, rows: slice | Indices, columns: Indices | None) -> Floats:
        """Return these cells, dense and C-ordered. It may be a view of the input."""
        if sparse.issparse(self.values):
            block = self.values[rows] if columns is None else self.values[rows][:, columns]
            block = block.toarray()
        elif columns is None:
            block = self.values[rows]
        elif isinstance(rows, slice):
            block = self.values[rows].take(columns, axis=1)
        else:
            block = self.values[rows[:, None], columns]
        return np.ascontiguousarray(block, dtype=np.float64)

    def largest_magnitude(self) -> float:
        """Return it, or name the first entry that is not finite."""
        largest = 0.0
        width = 1 if sparse.issparse(self.values) else self.shape[1]
        for rows in row_blocks(self.shape[0], width):
            self.require_finite(rows)
            block = self.values[rows]
            largest = max(largest, float(block.max()), -float(block.min()))
        return largest

    def diagonal(self, columns: Indices | None) -> Floats:
        rows = np.arange(self.shape[0])
        entries = self.values[rows, rows if columns is None else columns]
        return np.asarray(entries, dtype=np.float64).ravel()

    def row_sums(self) -> Floats:
        return np.asarray(self.values.sum(axis=1, dtype=np.float64)).ravel()

    def row_sizes(self) -> Any:
        """Return how many entries each row gives."""
        return np.diff(self.values.indptr) if sparse.issparse(self.values) else self.shape[1]

    def require_finite(self, rows: slice) -> None:
        block = self.values[rows]
        entries = block.data if sparse.issparse(block) else block
        with np.errstate(all="ignore"):
            if np.isfinite(entries.sum()) or np.isfinite(entries).all():
                return
        first = tuple(np.argwhere(~np.isfinite(entries))[0])
        row, column = np.array(block.tocoo().coords)[:, first[0]] if len(first) == 1 else first
        value = "NaN" if np.isnan(entries[first]) else "infinity"
        row += rows.start or 0
        raise ValueError(
            f"The matrix holds {value} at row {_place(row, self.row_ids)}, column "
            f"{_place(column, self.column_ids)}. Replace it with a finite similarity, such as 0 "
            "for a pair with no score."
        )


def _place(position: int, ids: list[str] | None) -> str:
    named = ids is not None and ids[position] != str(position)
    return f"{position} ({ids[position]!r})" if ids is not None and named else str(position)


def _two_dimensional(X: Any) -> Any:
    if isinstance(X, np.ma.MaskedArray) and X.mask.any():
        X = np.where(X.mask, np.nan, X.data)  # so that it is refused, with its place
    if hasattr(type(X), "stored"):  # a matrix with IDs, from the readers
        X = X.stored
    try:
        values = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    except (TypeError, ValueError) as error:
        if _holds_items(X):
            raise ValueError(
                Message(
                    Phrase("X", "The data"),
                    " holds items, not a matrix of numbers. Say how to compare them, for instance "
                    "with ",
                    Argument("similarity", "auto"),
                    ".",
                )
            ) from error
        raise
    if not sparse.issparse(values):
        return values
    values = sparse.csr_array(values)
    if not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values


def _holds_items(X: Any) -> bool:
    if isinstance(X, str):
        return True
    try:
        first = next(iter(X))
    except (TypeError, StopIteration):
        return False
    is_item = isinstance(first, str | set | frozenset | dict) or hasattr(first, "edges")
    return is_item and not hasattr(X, "columns")
