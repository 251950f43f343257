"""Checks on a matrix that the user computed."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from pbsc._advice import warn
from pbsc._inputs._ids import axis_ids, require_unique
from pbsc._types import Floats, Indices

_BLOCK_ENTRIES = 2**21
_ROUNDING = 1e-6  # float32 cosines overshoot 1 by this much, which is no reason to rescale
_FAINT = 1e-8


def row_blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Cut rows into blocks of at most 16 MiB."""
    step = max(1, _BLOCK_ENTRIES // max(n_columns, 1))
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


class UserMatrix:
    """A two-dimensional table of numbers, read in float64 blocks and never changed."""

    def __init__(self, X: Any) -> None:
        self.row_ids, self.column_ids = axis_ids(X, "index"), axis_ids(X, "columns")
        if self.column_ids is not None:
            require_unique(self.column_ids, "the columns")
        self.values = _two_dimensional(X)
        self.shape: tuple[int, int] = self.values.shape

    def read(self, rows: slice | Indices, columns: Indices | None = None) -> Floats:
        """Return these rows and columns, C-ordered and finite. It may be a view of the input."""
        block = self.unchecked(rows, None)
        self._require_finite(block, rows)
        return block if columns is None else block.take(columns, axis=1)

    def unchecked(self, rows: slice | Indices, columns: Indices | None) -> Floats:
        """Like `read`, once every entry has been checked: it touches only those asked for."""
        if columns is None:
            block = self.values[rows]
        else:
            block = self.values[rows if isinstance(rows, slice) else rows[:, None], columns]
        block = block.toarray() if sparse.issparse(block) else block
        return np.ascontiguousarray(block, dtype=np.float64)

    def largest_magnitude(self) -> float:
        blocks = (self.read(rows) for rows in row_blocks(*self.shape))
        return float(max(max(block.max(), -block.min()) for block in blocks))

    def diagonal(self, columns: Indices | None) -> Floats:
        rows = np.arange(self.shape[0])
        entries = self.values[rows, rows if columns is None else columns]
        return np.asarray(entries, dtype=np.float64).ravel()

    def _require_finite(self, block: Floats, rows: slice | Indices) -> None:
        with np.errstate(all="ignore"):
            if np.isfinite(block.sum()) or np.isfinite(block).all():
                return
        i, column = np.argwhere(~np.isfinite(block))[0]
        row = np.arange(self.shape[0])[rows][i]
        value = "NaN" if np.isnan(block[i, column]) else "infinity"
        raise ValueError(
            f"The matrix holds {value} at row {_place(row, self.row_ids)}, column "
            f"{_place(column, self.column_ids)}. Replace it with a finite similarity, such as 0 "
            "for a pair with no score."
        )


def scale_of(largest_magnitude: float) -> float:
    """Return the divisor that brings a matrix within [-1, 1]."""
    return largest_magnitude if largest_magnitude > 1 + _ROUNDING else 1.0


def warn_if_distances(matrix: UserMatrix, columns: Indices | None) -> None:
    if np.abs(matrix.diagonal(columns)).max() > _ROUNDING:
        return
    if matrix.values.min() >= 0 and matrix.values.max() > _ROUNDING:
        warn(
            "This matrix looks like distances: its diagonal is zero and nothing is negative. "
            'To convert them to the similarities 1 - d / max(d), pass similarity="distance".',
        )


def warn_if_faint(largest_magnitude: float) -> None:
    if 0 < largest_magnitude < _FAINT:
        warn(
            f"The matrix's largest magnitude is {largest_magnitude:.3g}, which tuning may be "
            "unable to tell from 0. Divide it by that number, at fit and at predict.",
        )


def _place(position: int, ids: list[str] | None) -> str:
    named = ids is not None and ids[position] != str(position)
    return f"{position} ({ids[position]!r})" if ids is not None and named else str(position)


def _two_dimensional(X: Any) -> Any:
    if isinstance(X, np.ma.MaskedArray) and X.mask.any():
        X = np.where(X.mask, np.nan, X.data)  # so that it is refused, with its place
    try:
        return check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    except (TypeError, ValueError) as error:
        if _holds_items(X):
            raise ValueError(
                "X holds items, not a matrix of numbers. Say how to compare them, for instance "
                'with similarity="auto".'
            ) from error
        raise


def _holds_items(X: Any) -> bool:
    if isinstance(X, str):
        return True
    try:
        first = next(iter(X))
    except (TypeError, StopIteration):
        return False
    is_item = isinstance(first, str | set | frozenset | dict) or hasattr(first, "edges")
    return is_item and not hasattr(X, "columns")
