"""A design over a dense matrix."""

import copy
import threading
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pbsc._kernels.design import Products, narrow_copy
from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.solvers._cholesky import Reals
from pbsc.solvers._design import Design

Singles = NDArray[np.float32]

_LEAST_FOLD = 0.6  # of the whole, for deriving its Gram matrix to be cheaper than making it
_FEW_PROBLEMS = 3  # up to here, a pass over the matrix for each beats one matrix product


class Matrix:
    """[lead, K], and what all its folds and classes share.

    `lead` defaults to ones, and so do `weights`: those of the fit on all rows, of which folds keep
    some and drop the others.
    """

    def __init__(
        self, K: Floats, lead: Floats | None = None, weights: Floats | None = None
    ) -> None:
        self.K = np.ascontiguousarray(K, dtype=np.float64)
        self.lead = np.ones(len(K)) if lead is None else np.ascontiguousarray(lead, np.float64)
        self.weights = np.ones(len(K)) if weights is None else np.asarray(weights, np.float64)
        self.n_folds = 0  # designs made so far that can derive their Gram matrix from the whole's
        self.cache: dict[str, Any] = {}
        self.lock = threading.RLock()  # for the cache

    @property
    def narrow(self) -> Singles:
        """Made on first use, since problems that share a factorisation never need it."""
        with self.lock:
            if "narrow" not in self.cache:
                self.cache["narrow"] = narrow_copy(self.lead, self.K)
            narrow: Singles = self.cache["narrow"]
        return narrow


class DenseDesign(Design):
    """A view of a matrix in memory. `products` and `cache` serve one thread at a time."""

    def __init__(
        self, matrix: Matrix | Floats, weights: Floats | None = None, voters: Indices | None = None
    ) -> None:
        self.matrix = matrix if isinstance(matrix, Matrix) else Matrix(matrix)
        super().__init__(self.matrix.K.shape, weights, voters)
        self._products: Products | None = None
        own, whole = np.ones(self.m) if weights is None else weights[self.rows], self.matrix.weights
        kept = self.m / max(int(np.count_nonzero(whole)), 1), self.p / (1 + self.matrix.K.shape[1])
        # Whether it is the fit on all rows or a large fold of it, with its columns in order.
        self.follows_whole = bool(
            np.array_equal(own, whole[self.rows])
            and min(*kept, own.sum() / whole.sum()) > _LEAST_FOLD
            and (np.diff(self.columns) > 0).all()
        )
        self.is_whole = self.follows_whole and min(kept) == 1
        self.matrix.n_folds += self.follows_whole and not self.is_whole

    @property
    def products(self) -> Products:
        """Products with one vector, exact or from float32."""
        if self._products is None:
            self._products = self._new_products(self.matrix.narrow)
        return self._products

    def within_whole(self) -> tuple[Indices, float]:
        """Return where a fold's rows stand among the whole's, and by what they are scaled up."""
        weights = self.matrix.weights
        places = np.searchsorted(np.flatnonzero(weights), self.rows)
        return places, float(np.sqrt(weights.sum() / weights[self.rows].sum()))

    def fork(self, *kept: str) -> Self:
        """Return this design for another thread, with copies of these entries of the cache."""
        other = copy.copy(self)
        other._products = None
        other.cache = {key: copy.copy(self.cache[key]) for key in kept if key in self.cache}
        return other

    def times(self, U: Floats) -> Floats:
        if len(U) <= _FEW_PROBLEMS:
            return np.array([self._new_products().times(u) for u in np.ascontiguousarray(U)])
        K, lead = self.matrix.K, self.matrix.lead
        spread = np.zeros((len(U), 1 + K.shape[1]))
        spread[:, self.columns] = U
        result = np.outer(spread[:, 0], lead[self.rows])
        for rows in self.row_slices(K.shape[1], len(U)):
            result[:, rows] += spread[:, 1:] @ self._own_rows(K, rows).T
        result *= self.scales
        return result

    def transposed_times(self, V: Floats) -> Floats:
        if len(V) <= _FEW_PROBLEMS:
            times = self._new_products().transposed_times
            return np.array([times(v) for v in np.ascontiguousarray(V)])
        K, scaled = self.matrix.K, V * self.scales
        result = np.zeros((len(V), 1 + K.shape[1]))
        result[:, 0] = scaled @ self.matrix.lead[self.rows]
        for rows in self.row_slices(K.shape[1], len(V)):
            result[:, 1:] += scaled[:, rows] @ self._own_rows(K, rows)
        return result.take(self.columns, axis=1)

    def block(self, rows: Indices | slice, columns: Indices | None = None) -> Floats:
        """Return a copy of these rows and columns of A, in float64."""
        columns = np.arange(self.p) if columns is None else columns
        return self._new_products().block(np.arange(self.m)[rows].copy(), columns)

    def blocks(self, columns: Indices | None = None) -> Iterator[Floats]:
        """Yield copies of these columns of A, a block of rows at a time."""
        width = self.p if columns is None else len(columns)
        return (self.block(rows, columns) for rows in self.row_slices(width, width))

    def transposed(self) -> Floats:
        """Return a copy of A^T."""
        result = np.empty((self.p, self.m))
        for rows in self.row_slices(self.p, 1):
            result[:, rows] = self.block(rows).T
        return result

    def rough_times(self, X: Floats) -> Floats:
        """Return A X, from float32."""
        narrow = self.matrix.narrow
        spread = np.zeros((narrow.shape[1], X.shape[1]), np.float32)
        spread[self.columns] = X
        result = np.empty((self.m, X.shape[1]))
        for rows in self.row_slices(len(spread), X.shape[1]):
            result[rows] = self._own_rows(narrow, rows) @ spread
        result *= self.scales[:, None]
        return result

    def rough_transposed_times(self, V: Floats) -> Singles:
        """Return A^T V, from float32."""
        narrow, scaled = self.matrix.narrow, (V * self.scales[:, None]).astype(np.float32)
        result = np.zeros((narrow.shape[1], V.shape[1]), np.float32)
        for rows in self.row_slices(*result.shape):
            result += self._own_rows(narrow, rows).T @ scaled[rows]
        return result[self.columns]

    def row_slices(self, width: int, flops_an_entry: int) -> Iterator[slice]:
        """Cut the rows so that a block is small, and its work short enough for Ctrl-C."""
        step = max(16, int(min(2**21, 8e9 / flops_an_entry) / max(width, 1)))
        for start in range(0, self.m, step):
            checkpoint()
            yield slice(start, start + step)

    def _new_products(self, narrow: Singles | None = None) -> Products:
        lead, K = self.matrix.lead, self.matrix.K
        return Products(lead, K, narrow, self.rows, self.columns, self.scales)

    def _own_rows(self, whole: Reals, rows: slice) -> Reals:
        return whole[rows if self.m == len(whole) else self.rows[rows]]
