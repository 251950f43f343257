"""Linear systems in a Gram matrix plus a diagonal."""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.blas import dtrsv

from pbsc._kernels.cholesky import add_gram, factor_panel, restore_lower
from pbsc._parallel import checkpoint
from pbsc._types import Floats
from pbsc.solvers._dense import DenseDesign, Matrix

_PANEL = 384
_SUM_ROUNDING = 1e-15  # in one entry of a Gram matrix; the entries' errors add up like noise


class ShiftedGram:
    """Solves (X^T X + diag(shift)) x = b for one shift after another, in one square array.

    The upper triangle keeps X^T X while the lower holds the factor.
    """

    def __init__(self, upper: Floats) -> None:
        self._array = upper
        self.diagonal: Floats = self._array.diagonal().copy()
        self.ridge = 0.0

    @classmethod
    def of_rows(cls, row_blocks: Iterable[Floats], n: int) -> "ShiftedGram":
        upper = np.zeros((n, n), order="F")
        for block in row_blocks:
            checkpoint()
            add_gram(upper, block)
        return cls(upper)

    @property
    def lower_factor(self) -> Floats:
        return np.tril(self._array)

    def factor(self, shift: Floats | float) -> None:
        """Factorise. If rounding has made the matrix indefinite, add the least ridge that works."""
        while not self._try_factor(self.diagonal * (1 + self.ridge) + shift):
            if self.ridge > 1:
                raise FloatingPointError("The solver overflowed. Use less extreme settings.")
            self.ridge = max(10 * self.ridge, 1e-15)

    def solve(self, b: Floats) -> Floats:
        return dtrsv(self._array, dtrsv(self._array, b, lower=1), lower=1, trans=1)

    def _try_factor(self, diagonal: Floats) -> bool:
        restore_lower(self._array, diagonal)
        for start in range(0, len(diagonal), _PANEL):
            checkpoint()
            if not factor_panel(self._array, start, min(_PANEL, len(diagonal) - start)):
                return False
        return True


def design_from_sums(gram: Floats, moments: Floats) -> tuple[DenseDesign, Floats]:
    """Return a design of p + 1 rows, and its targets, with the loss of the rows that were summed.

    `gram` is the mean of a a^T (its upper triangle, which is overwritten), and each row of
    `moments` the mean of y a for labels of size 1. With gram = L L^T and t = L^-1 moments, the loss
    is |t - L^T u|^2 plus a constant, which the last row carries.
    """
    system = ShiftedGram(np.asfortranarray(gram))
    system.factor(np.where(system.diagonal > 0, 0, 1e-300))  # a column of zeros needs a pivot
    lower = system.lower_factor
    targets = solve_triangular(lower, moments.T, lower=True).T
    constant = np.sqrt(np.maximum(1 - (targets**2).sum(axis=1), 0))
    stretch = np.sqrt(len(lower) + 1)  # a design takes the mean over its rows, not their sum
    rows = stretch * np.vstack([lower.T, np.zeros(len(lower))])
    design = DenseDesign(Matrix(rows[:, 1:], rows[:, 0]))
    design.gram_error = system.ridge + _SUM_ROUNDING * np.sqrt(design.p)
    return design, stretch * np.column_stack([targets, constant])
