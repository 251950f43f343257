"""PBSC-N on a sparse matrix: Newton's method on the dual, by conjugate gradients.

The dual, its Hessian and the gap are those of `_kernels/entropy_steps.pyx`. From a cold start the
first step is ridge regression, which at small C is nearly the answer.
"""

from collections.abc import Sequence

import numpy as np

from pbsc._kernels.entropy_steps import line_search
from pbsc._types import Floats, Indices
from pbsc.solvers._entropy import ROUNDING, divergence, posterior_of, weights_of
from pbsc.solvers._solution import Solution
from pbsc.solvers._sparse._design import SparseDesign, map_chunks, row_dots
from pbsc.solvers._sparse._preconditioner import BlockInverse
from pbsc.solvers._sparse._ridge import PROBLEMS_AT_ONCE, conjugate_gradients

_MOST_ITERATIONS = 300
_MOST_IDLE_STEPS = 5
_STAGE_TOL = 1e-2


def solve_sparse_pbsc_n(
    design: SparseDesign,
    Y: Floats,
    q: float,
    C: float,
    tol: float,
    max_iter: int | None,
    starts: Sequence[Solution] | None,
    n_jobs: int | None,
) -> list[Solution]:
    """Solve for each row of Y. A large C is reached a decade at a time."""
    warm = starts if starts and all(start.dual is not None for start in starts) else None
    stages = [C]
    while stages[0] > 20 * (warm[0].C if warm else 0.3):
        stages.insert(0, stages[0] / 10)
    inverses = [design.clusters.inverse(1 / design.p, q**2 / (2 * one)) for one in stages]

    def solve(chunk: slice) -> list[Solution]:
        targets = design.target(Y[chunk])
        duals = np.array([start.dual for start in warm[chunk]]) if warm else np.zeros_like(targets)
        newton = _SparseNewton(design, targets, q, duals)
        for inverse in inverses:
            wanted = tol if inverse is inverses[-1] else max(tol, _STAGE_TOL)
            newton.run(inverse, wanted, max_iter or _MOST_ITERATIONS)
        return newton.solutions(C, tol)

    return [one for part in map_chunks(solve, len(Y), PROBLEMS_AT_ONCE, n_jobs) for one in part]


class _SparseNewton:
    """Some problems' dual points, and the primal points that go with them: a row for each."""

    def __init__(self, design: SparseDesign, targets: Floats, q: float, duals: Floats) -> None:
        self.design, self.targets, self.q = design, targets, q
        self.n_iter = 0
        self._move_to(duals)

    def _move_to(self, duals: Floats) -> None:
        self.duals, self.scores = duals, self.design.transposed_times(duals)
        self.posteriors = np.array([posterior_of(scores) for scores in self.scores])
        self.weights = np.array([weights_of(posterior) for posterior in self.posteriors])
        self.residuals = self.targets - self.design.times(self.weights) / self.q

    def _mismatches(self, ridge: float) -> Floats:
        """Return the residual minus the dual's idea of it. Its square is the gap, over C."""
        return self.residuals - ridge / self.q * self.duals

    def run(self, inverse: BlockInverse, tol: float, max_iter: int) -> None:
        n_idle = 0
        while self.n_iter < max_iter and n_idle < _MOST_IDLE_STEPS:
            mismatches = self._mismatches(inverse.ridge)
            errors = row_dots(mismatches, mismatches)
            going = np.flatnonzero(errors + ROUNDING > tol)
            if len(going) == 0:
                return
            self.n_iter += 1
            wanted = np.maximum(0.2 * tol, 1e-4 * errors[going])
            directions = self.q * self._directions(going, mismatches[going], inverse, wanted)
            changes = self.design.transposed_times(directions)
            duals, moved = self.duals.copy(), False
            for k, direction, change in zip(going, directions, changes, strict=True):
                slope = -self.q * float(mismatches[k] @ direction)
                if slope < 0:
                    curvature = inverse.ridge * float(direction @ direction)
                    length = line_search(self.scores[k], change, slope, curvature)
                    duals[k] += length * direction
                    moved |= length * np.abs(change).max() > 1e-14 * np.abs(self.scores[k]).max()
            n_idle += not moved
            self._move_to(duals)

    def _directions(
        self, going: Indices, mismatches: Floats, inverse: BlockInverse, wanted: Floats
    ) -> Floats:
        design = self.design
        masses = self.posteriors[going].reshape(len(going), 2, -1).sum(axis=1)
        by_column, means = np.ascontiguousarray(masses.T), design.times(self.weights[going])

        def hessian(X: Floats) -> Floats:
            inner = design.by_columns @ X.T
            inner *= by_column
            image = inverse.ridge * X - row_dots(means, X)[:, None] * means
            image += (design.by_rows @ inner).T
            return image

        return conjugate_gradients(hessian, inverse.at(masses), mismatches, wanted)

    def solutions(self, C: float, tol: float) -> list[Solution]:
        mismatches = self._mismatches(self.q**2 / (2 * C))
        gaps = (C * (row_dots(mismatches, mismatches) + ROUNDING)).tolist()
        losses = (C * row_dots(self.residuals, self.residuals)).tolist()
        return [
            Solution(
                w,
                loss + divergence(v),
                gap + ROUNDING,
                self.n_iter,
                gap <= tol * C,
                self.q,
                C,
                v,
                d,
            )
            for w, loss, gap, v, d in zip(
                self.weights, losses, gaps, self.posteriors, self.duals, strict=True
            )
        ]
