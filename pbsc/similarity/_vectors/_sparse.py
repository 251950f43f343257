"""Dot products and distances of sparse rows, in time that follows their entries."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._parallel import checkpoint
from pbsc._types import Floats
from pbsc.similarity._tables import SparseRows

_CANCELLED = 1e-3  # a squared distance below this share of the squared lengths has lost digits
_ENTRIES_PER_PART = 2**21


def sparse_summer(rows: Any, columns: Any, distance: bool) -> Callable[[slice, slice], Floats]:
    """Return the function that gives a block of squared distances, or of dot products.

    SciPy adds a pair's products in the order of the coordinates, so no bit depends on the batch.
    """
    left, right = _narrowed(sparse.csr_array(rows), sparse.csr_array(columns))
    row_squares, column_squares = _squares(left), _squares(right)

    def sums(down: slice, across: slice) -> Floats:
        products = (left[down] @ right[across].T).toarray()
        if not distance:
            return products
        with np.errstate(over="ignore", invalid="ignore"):
            both = row_squares[down, None] + column_squares[across]
            distances = both - 2 * products
            i, j = np.nonzero(~(distances > _CANCELLED * both))
        step = 1 + _ENTRIES_PER_PART // (1 + max(_fullest(left[down]), _fullest(right[across])))
        for part in (slice(start, start + step) for start in range(0, len(i), step)):
            checkpoint()
            differences = left[down.start + i[part]] - right[across.start + j[part]]
            distances[i[part], j[part]] = _squares(differences)
        return distances

    return sums


def sparse_on_sphere(table: Any, last: float) -> Any:
    """Append the coordinate `last` and scale rows to length 1. A zero row gets that axis."""
    added = np.where((np.diff(table.indptr) == 0) & (last == 0), 1.0, last)
    rows = sparse.hstack([sparse.csr_array(table), sparse.csr_array(added[:, None])], format="csr")
    rows.sort_indices()
    counts = np.diff(rows.indptr)
    # First by the largest entry, so that squares neither overflow nor vanish.
    rows.data /= np.repeat(np.maximum.reduceat(np.abs(rows.data), rows.indptr[:-1]), counts)
    rows.data /= np.repeat(np.sqrt(_squares(rows)), counts)
    return SparseRows(rows)


def _narrowed(left: Any, right: Any) -> tuple[Any, Any]:
    """Drop the unused columns of very wide tables, since SciPy's product visits each column."""
    if left.shape[1] <= left.nnz + right.nnz:
        return left, right
    used, places = np.unique(np.concatenate([left.indices, right.indices]), return_inverse=True)
    left, right = (
        sparse.csr_array((side.data, indices, side.indptr), (side.shape[0], len(used) + 1))
        for side, indices in ((left, places[: left.nnz]), (right, places[left.nnz :]))
    )
    return left, right


def _squares(table: Any) -> Floats:
    owners = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
    with np.errstate(over="ignore"):
        return np.bincount(owners, np.square(table.data), table.shape[0]).astype(np.float64)


def _fullest(table: Any) -> int:
    return int(np.diff(table.indptr).max())
