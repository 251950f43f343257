"""Linear systems in a Gram matrix plus a diagonal."""

import functools
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pbsc._kernels.cholesky import (
    add_gram,
    copy_upper,
    factor_below,
    factor_corner,
    restore_lower,
    solve_rows,
)
from pbsc._parallel import checkpoint, thread_map
from pbsc._progress import stage
from pbsc._types import Floats, Indices

Reals = NDArray[np.floating[Any]]

# Tiles do not depend on the number of threads, and so neither do the results.
_PANEL = 384
_TILE_ROWS = 1536
_STRIP = 768


class ShiftedGram:
    """Solves (X^T X + diag(shift)) x = b for one shift after another, in one square array.

    The upper triangle keeps X^T X while the lower holds the factor. Both have the array's type.
    """

    def __init__(self, upper: Reals) -> None:
        self._array = upper
        self.diagonal: Floats = self._array.diagonal().astype(np.float64)
        self.ridge = 0.0

    @classmethod
    def of_rows(
        cls, row_blocks: Iterable[Reals], n: int, dtype: Any = np.float64, n_jobs: int | None = None
    ) -> Self:
        upper = np.zeros((n, n), dtype, order="F")
        _add_rows(upper, row_blocks, 1, n_jobs)
        return cls(upper)

    def without(self, row_blocks: Iterable[Reals], kept: Indices, n_jobs: int | None) -> Self:
        """Return the system of X's kept columns, which must rise, less these rows of them."""
        upper = np.empty((len(kept), len(kept)), self._array.dtype, order="F")
        copy_upper(self._array, self.diagonal, kept, upper)
        _add_rows(upper, row_blocks, -1, n_jobs)
        return type(self)(upper)

    @property
    def lower_factor(self) -> Reals:
        return np.tril(self._array)

    def factor(self, shift: Floats | float, n_jobs: int | None = None) -> None:
        """Factorise. If rounding has made the matrix indefinite, add the least ridge that works."""
        while not self.try_factor(self.diagonal * self.ridge + shift, n_jobs):
            if self.ridge > 1:
                raise FloatingPointError("The solver overflowed. Use less extreme settings.")
            self.ridge = max(10 * self.ridge, 1e-15)

    def try_factor(self, shift: Floats | float, n_jobs: int | None = None) -> bool:
        """Factorise, and return whether the matrix was positive definite."""
        array, n = self._array, len(self._array)

        def finish_tile(start: int, first_row: int) -> None:
            checkpoint()
            factor_below(array, start, _PANEL, first_row, _TILE_ROWS)

        restore_lower(array, self.diagonal + shift)
        with stage("Factorising", n) as advance:
            for start in range(0, n, _PANEL):
                checkpoint()
                if not factor_corner(array, start, size := min(_PANEL, n - start)):
                    return False
                tiles = range(start + _PANEL, n, _TILE_ROWS)
                thread_map(functools.partial(finish_tile, start), tiles, n_jobs)
                advance(size)
        return True

    def solve(self, b: Floats) -> Floats:
        """Return x for a vector b, or for each row of a matrix."""
        x = np.array(b, self._array.dtype, order="C", ndmin=2)
        solve_rows(self._array, x)
        return x.reshape(b.shape).astype(np.float64, copy=False)


def _add_rows(upper: Reals, row_blocks: Iterable[Reals], sign: int, n_jobs: int | None) -> None:
    def add_strip(block: Reals, start: int) -> None:
        checkpoint()
        add_gram(upper, block, start, _STRIP, sign)

    starts = range(0, len(upper), _STRIP)[::-1]  # the tallest first, so that threads end together
    for block in row_blocks:
        thread_map(functools.partial(add_strip, block), starts, n_jobs)
