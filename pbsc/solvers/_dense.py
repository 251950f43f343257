"""A design over a dense matrix."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pbsc._kernels.design import Products, narrow_copy
from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.solvers._design import Design

Singles = NDArray[np.float32]


class Matrix:
    """[lead, K] and its float32 copy, shared by all folds and classes. `lead` defaults to ones."""

    def __init__(self, K: Floats, lead: Floats | None = None) -> None:
        self.K = np.ascontiguousarray(K, dtype=np.float64)
        self.lead = np.ones(len(K)) if lead is None else np.ascontiguousarray(lead, np.float64)
        self.narrow: Singles = narrow_copy(self.lead, self.K)


class DenseDesign(Design):
    """A design that is a view of a matrix in memory. `products` serves one thread at a time."""

    def __init__(
        self, matrix: Matrix | Floats, weights: Floats | None = None, voters: Indices | None = None
    ) -> None:
        self.matrix = matrix = matrix if isinstance(matrix, Matrix) else Matrix(matrix)
        super().__init__(matrix.K.shape, weights, voters)
        self.products = Products(
            matrix.lead, matrix.K, matrix.narrow, self.rows, self.columns, self.scales
        )

    def times(self, U: Floats) -> Floats:
        return np.array([self.products.times(np.ascontiguousarray(u)) for u in U])

    def transposed_times(self, V: Floats) -> Floats:
        return np.array([self.products.transposed_times(np.ascontiguousarray(v)) for v in V])

    def blocks(self, columns: Indices | None = None) -> Iterator[Floats]:
        """Yield copies of these columns of A in float64, a block of rows at a time."""
        columns = np.arange(self.p) if columns is None else columns
        for rows in self._row_slices(len(columns), len(columns)):
            yield self.products.block(np.arange(self.m)[rows], columns)

    def transposed(self) -> Floats:
        """Return a copy of A^T."""
        result, start = np.empty((self.p, self.m)), 0
        for block in self.blocks():
            result[:, start : start + len(block)] = block.T
            start += len(block)
        return result

    def rough_times(self, X: Floats) -> Floats:
        """Return A X, from float32."""
        spread = np.zeros((self.matrix.narrow.shape[1], X.shape[1]), np.float32)
        spread[self.columns] = X
        result = np.empty((self.m, X.shape[1]))
        for rows in self._row_slices(len(spread), X.shape[1]):
            result[rows] = self._narrow_rows(rows) @ spread
        result *= self.scales[:, None]
        return result

    def rough_transposed_times(self, V: Floats) -> Singles:
        """Return A^T V, from float32."""
        scaled = (V * self.scales[:, None]).astype(np.float32)
        result = np.zeros((self.matrix.narrow.shape[1], V.shape[1]), np.float32)
        for rows in self._row_slices(*result.shape):
            result += self._narrow_rows(rows).T @ scaled[rows]
        return result[self.columns]

    def _row_slices(self, width: int, flops_an_entry: int) -> Iterator[slice]:
        """Cut the rows so that a block is small, and its work short enough for Ctrl-C."""
        step = max(16, int(min(2**21, 8e9 / flops_an_entry) / width))
        for start in range(0, self.m, step):
            checkpoint()
            yield slice(start, start + step)

    def _narrow_rows(self, rows: slice) -> Singles:
        every_row = self.m == len(self.matrix.narrow)
        return self.matrix.narrow[rows if every_row else self.rows[rows]]
