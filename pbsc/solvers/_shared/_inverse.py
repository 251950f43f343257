"""The inverse of A^T A + shift I, from a float32 factorisation wherever that is exact enough.

With A = Q B + R as in `_deflation.py`, only R^T R + shift I is factorised. Woodbury's formula puts
B back, in float64.
"""

from typing import Any

import numpy as np

from pbsc._types import Floats
from pbsc.solvers._cholesky import ShiftedGram
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._shared._deflation import deflate_with_siblings, gram_with_siblings

# By which a shift exceeds the rounding of R^T R. Their ratio is how far a step strays along A's
# null space, where nothing pulls it back.
_MARGIN = 200.0


class RidgeInverse:
    """Once `factor` has run, any number of threads may `solve`."""

    def __init__(self, design: DenseDesign) -> None:
        self._deflation = deflation = deflate_with_siblings(design)
        self._trace, self._unit = deflation.trace, deflation.unit
        _, sizes, self._axes = np.linalg.svd(deflation.B, full_matrices=False)
        self._eigenvalues = sizes**2  # of B^T B, along the rows of `_axes`
        self._gram: ShiftedGram | None = None
        self.dtype: Any = np.float32
        self.shift = 0.0  # 0 until there is a factor

    def least_shift(self, dtype: Any) -> float:
        """Return the shift below which a factorisation of this type would be mostly rounding."""
        rounding = float(np.finfo(dtype).eps) * self._trace / np.sqrt(self._axes.shape[1])
        return float(_MARGIN * rounding + 1e-14 * self._eigenvalues[0])

    def safe_shift(self, shift: float) -> float:
        """Return the nearest shift that can be factorised."""
        least = self.least_shift(np.float64 if self.must_widen(shift) else self.dtype)
        return min(max(shift, least), 1e28 * self._unit)

    def must_widen(self, shift: float) -> bool:
        """Whether this shift needs the Gram matrix anew, in float64."""
        return self.dtype is np.float32 and 10 * shift < self.least_shift(np.float32)

    @property
    def error(self) -> float:
        """About how far off a solve is, relative to its size."""
        return self.least_shift(self.dtype) / self.shift / (2 * _MARGIN)

    def factor(self, design: DenseDesign, shift: float, n_jobs: int | None) -> None:
        """Factorise at this shift, or at the nearest that is safe."""
        if self.must_widen(shift):
            self.dtype, self._gram = np.float64, None
        self.shift, shift = 0.0, self.safe_shift(shift)
        if self._gram is None and self.dtype is np.float32:
            self._gram = gram_with_siblings(design, self._deflation, n_jobs)
        elif self._gram is None:
            self._gram = self._deflation.gram(design, self.dtype, n_jobs)
        if not self._gram.try_factor(shift / self._unit, n_jobs):
            self._gram.factor((shift := 10 * shift) / self._unit, n_jobs)
        self._images = self._gram.solve(self._axes) / self._unit
        small = np.eye(len(self._axes)) + self._images @ self._axes.T * self._eigenvalues
        scales = 1 / small.diagonal()
        self._images = scales[:, None] * np.linalg.solve(small * scales, self._images)
        self.shift = shift

    def solve(self, V: Floats) -> Floats:
        """Return (A^T A + shift I)^-1 v for each row v."""
        assert self._gram is not None
        along = V @ self._axes.T  # this part can be huge, and must not pass through float32
        X = self._gram.solve((V - along @ self._axes) / self._unit)
        X += (along - X @ self._axes.T * self._eigenvalues) @ self._images
        return X

    def rough_squares(self, F: Floats) -> Floats:
        """Estimate |A f|^2 for each row f."""
        largest = np.square(F @ self._axes.T) @ self._eigenvalues
        return largest + self._trace / F.shape[1] * np.einsum("ij,ij->i", F, F)
