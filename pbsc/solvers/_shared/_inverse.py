"""The inverse of A^T A + shift I, from a float32 factorisation wherever that is exact enough.

A few directions of A dwarf the rest, and float32 would round the rest away. So they are taken out
in float64: A = Q B + R with Q orthonormal, and A^T A = B^T B + R^T R. Only R^T R is factorised.
Woodbury's formula puts B back.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pbsc._parallel import checkpoint, thread_map
from pbsc._progress import stage
from pbsc._types import Floats
from pbsc.solvers._cholesky import Reals, ShiftedGram
from pbsc.solvers._dense import DenseDesign

_RANK = 16
_BLOCK_ROWS = 768
_CACHED_ENTRIES = 2**17
_MARGIN = 16.0  # by which a shift must exceed the rounding of R^T R
_NEGLIGIBLE = 1e-10  # of the unit's root; products of smaller entries could be subnormal, and slow


class RidgeInverse:
    """Once `factor` has run, any number of threads may `solve`.

    It holds no reference to its design, which caches it: a cycle would keep both in memory.
    """

    def __init__(self, design: DenseDesign) -> None:
        sample = np.random.default_rng(0).permutation(design.m)[: min(_RANK, design.p)]
        self._Q = np.linalg.qr(design.times(design.block(sample)).T)[0]
        self._B, squares = np.zeros((len(sample), design.p)), 0.0
        for rows in _short_slices(design, 0, design.m):
            checkpoint()
            block = design.block(rows)
            self._B += self._Q[rows].T @ block
            squares += float(np.vdot(block, block))
        _, sizes, self._axes = np.linalg.svd(self._B, full_matrices=False)
        self._eigenvalues = sizes**2  # of B^T B, along the rows of `_axes`
        self._trace = max(squares - self._eigenvalues.sum(), 0.0) + 1e-15 * squares  # of R^T R
        self._gram: ShiftedGram | None = None
        self._unit = self.least_shift(np.float32)  # keeps the Gram matrix within float32's range
        self.dtype: Any = np.float32
        self.shift = 0.0  # 0 until there is a factor

    def least_shift(self, dtype: Any) -> float:
        """Return the shift below which a factorisation of this type would be mostly rounding."""
        rounding = float(np.finfo(dtype).eps) * self._trace / np.sqrt(self._B.shape[1])
        return float(_MARGIN * rounding + 1e-14 * self._eigenvalues[0] + 1e-100)

    def safe_shift(self, shift: float) -> float:
        """Return the nearest shift that can be factorised."""
        return min(max(shift, self.least_shift(np.float64)), 1e24 * self._unit)

    @property
    def error(self) -> float:
        """About how far off a solve is, relative to its size."""
        return self.least_shift(self.dtype) / self.shift / (4 * _MARGIN)

    def factor(self, design: DenseDesign, shift: float, n_jobs: int | None) -> None:
        """Factorise at this shift, or at the nearest that is safe."""
        if self.dtype is np.float32 and 3 * shift < self.least_shift(np.float32):
            self.dtype, self._gram = np.float64, None
        self.shift, shift = 0.0, max(self.safe_shift(shift), self.least_shift(self.dtype))
        if self._gram is None:
            blocks = self._remainder(design, n_jobs)
            self._gram = ShiftedGram.of_rows(blocks, design.p, self.dtype, n_jobs)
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

    def _remainder(self, design: DenseDesign, n_jobs: int | None) -> Iterator[Reals]:
        """Yield R in blocks of rows, scaled to the unit. Each overwrites the last."""
        block = np.empty((min(_BLOCK_ROWS, design.m), design.p), self.dtype)

        def fill(rows: slice) -> None:
            part = design.block(rows)
            part -= self._Q[rows] @ self._B
            out = block[rows.start % _BLOCK_ROWS :][: len(part)]
            np.multiply(part, self._unit**-0.5, out=out, casting="same_kind")
            out[np.abs(out) < _NEGLIGIBLE] = 0

        with stage("Multiplying the similarities", design.m) as advance:
            for start in range(0, design.m, _BLOCK_ROWS):
                end = min(start + _BLOCK_ROWS, design.m)
                thread_map(fill, _short_slices(design, start, end), n_jobs)
                yield block[: end - start]
                advance(end - start)


def _short_slices(design: DenseDesign, start: int, end: int) -> list[slice]:
    """Cut these rows into parts that stay in cache."""
    step = max(32, _CACHED_ENTRIES // design.p)
    return [slice(first, min(first + step, end)) for first in range(start, end, step)]
