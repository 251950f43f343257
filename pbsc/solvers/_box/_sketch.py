"""A's largest directions, found a block at a time as a solver comes to need them."""

import numpy as np
from scipy.linalg.blas import dtrsm

from pbsc._types import Floats
from pbsc.solvers._dense import DenseDesign, Singles

_FIRST_RANK = 32


class Sketch:
    """An orthonormal Q and Bt = A^T Q, so that A is Q Bt^T plus a small remainder.

    It holds no reference to its design, which caches it: a cycle would keep both in memory.
    """

    def __init__(self, design: DenseDesign) -> None:
        self.Q: Singles = np.empty((design.m, 0), np.float32)
        self.Bt: Singles = np.empty((design.p, 0), np.float32)
        self._unused_rows = np.random.default_rng(0).permutation(design.m)
        self.grow(design, _FIRST_RANK)

    @property
    def rank(self) -> int:
        return self.Q.shape[1]

    def grow(self, design: DenseDesign, n_more: int) -> None:
        """Add directions: the remainder times some of its own rows, half a power iteration."""
        n_more = min(n_more, design.p - self.rank)
        sample, self._unused_rows = np.split(self._unused_rows, [n_more])
        rows = design.block(sample)
        probes = rows.T - self.Bt @ self.Q[sample].T
        # The first rows are nearly parallel, and float32 would lose their differences.
        block = design.rough_times(probes if self.rank else _orthonormal(probes))
        for _ in range(2):
            block = _orthonormal(block - self.Q @ (self.Q.T @ block.astype(np.float32)))
        self.Q = np.hstack([self.Q, block.astype(np.float32)])
        self.Bt = np.hstack([self.Bt, design.rough_transposed_times(block)])


def _orthonormal(X: Floats) -> Floats:
    """Cholesky QR. The shift lets dependent columns come out short instead of failing."""
    gram = X.T @ X
    gram[np.diag_indices_from(gram)] += 1e-13 * gram.trace() + 1e-100
    return dtrsm(1.0, np.linalg.cholesky(gram), X.T, lower=1).T
