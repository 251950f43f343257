"""A's largest directions, found a block at a time as a solver comes to need them."""

import copy

import numpy as np
from scipy.linalg.blas import dtrsm

from pbsc._types import Floats
from pbsc.solvers._dense import DenseDesign, Singles

_FIRST_RANK = 32
_LEAST_SHARED = 10**6  # entries, below which a sketch is as quickly made as cut
_LEAST_KEPT = 0.05  # of any direction, in a fold's rows; less would magnify float32's rounding


class Sketch:
    """An orthonormal Q and Bt = A^T Q, so that A is Q Bt^T plus a small remainder.

    It holds no reference to its design, which caches it: a cycle would keep both in memory.
    """

    def __init__(self, design: DenseDesign, first: tuple[Floats, Floats] | None = None) -> None:
        Q, Bt = first or (np.empty((design.m, 0)), np.empty((design.p, 0)))
        self.Q: Singles = np.ascontiguousarray(Q, np.float32)
        self.Bt: Singles = np.ascontiguousarray(Bt, np.float32)
        self._unused_rows = np.random.default_rng(0).permutation(design.m)
        if first is None:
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


def first_sketch(design: DenseDesign) -> Sketch:
    """Begin a design's sketch. A fold cuts its own from the whole matrix's, reading few rows."""
    matrix = design.matrix
    if not design.follows_whole or design.m * design.p < _LEAST_SHARED:
        return Sketch(design)
    with matrix.lock:
        if "sketch" not in matrix.cache:
            matrix.cache["sketch"] = Sketch(DenseDesign(matrix, matrix.weights))
        whole: Sketch = matrix.cache["sketch"]
    if design.is_whole:
        return copy.copy(whole)
    places, stretch = design.within_whole()
    Q = whole.Q[places].astype(np.float64)
    squares, axes = np.linalg.eigh(Q.T @ Q)
    if squares[0] < _LEAST_KEPT:
        return Sketch(design)
    Bt, held_out = whole.Bt.astype(np.float64), matrix.weights.copy()
    held_out[design.rows] = 0
    if held_out.any():
        lost = DenseDesign(matrix, held_out).rough_transposed_times(np.delete(whole.Q, places, 0))
        Bt -= np.sqrt(held_out.sum() / matrix.weights.sum()) * lost
    axes /= np.sqrt(squares)
    return Sketch(design, (Q @ axes, stretch * Bt[design.columns] @ axes))


def _orthonormal(X: Floats) -> Floats:
    """Cholesky QR. The shift lets dependent columns come out short instead of failing."""
    gram = X.T @ X
    gram[np.diag_indices_from(gram)] += 1e-13 * gram.trace() + 1e-100
    return dtrsm(1.0, np.linalg.cholesky(gram), X.T, lower=1).T
