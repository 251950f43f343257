"""Ridge regression by conjugate gradients on its dual, for many targets and falling strengths."""

from collections.abc import Callable

import numpy as np

from pbsc._parallel import checkpoint
from pbsc._types import Floats
from pbsc.solvers._sparse._design import SparseDesign, map_chunks, row_dots

PROBLEMS_AT_ONCE = 16
_MOST_STEPS = 2000
_RESIDUAL = 1e-5  # squared, of the targets' variance: votes are then good to two or three digits


class SparseRidge:
    """Minimises |y - A u|^2 + ridge |u|^2, each time from the last ridge's solution."""

    def __init__(self, design: SparseDesign, Y: Floats, n_jobs: int | None) -> None:
        self.design, self.n_jobs = design, n_jobs
        self.targets = design.target(Y)
        self.duals = np.zeros_like(self.targets)
        variances = row_dots(self.targets, self.targets) - (self.targets @ design.scales) ** 2
        self._wanted = _RESIDUAL * np.maximum(variances, 1e-10)

    def weights(self, ridge: float) -> Floats:
        """Return u for each target, intercept first."""
        design, weights = self.design, np.empty((len(self.duals), self.design.p))
        inverse = design.clusters.inverse(1.0, ridge).at()

        def system(X: Floats) -> Floats:
            image = np.multiply(ridge, X)
            image += (design.by_rows @ (design.by_columns @ X.T)).T
            return image

        def solve(chunk: slice) -> None:
            duals = self.duals[chunk]
            remainder = self.targets[chunk] - system(duals)
            duals += conjugate_gradients(system, inverse, remainder, self._wanted[chunk])
            weights[chunk] = design.transposed_times(duals)

        map_chunks(solve, len(weights), PROBLEMS_AT_ONCE, self.n_jobs)
        return weights


def conjugate_gradients(
    system: Callable[[Floats], Floats],
    inverse: Callable[[Floats], Floats],
    right: Floats,
    wanted: Floats,
) -> Floats:
    """Solve system(x) = right for each row, until its squared remainder is at most `wanted`."""
    x, search, remainder = np.zeros_like(right), np.zeros_like(right), right.copy()
    going, previous = np.ones(len(x), bool), np.ones(len(x))
    for _ in range(_MOST_STEPS):
        checkpoint()
        going &= row_dots(remainder, remainder) > wanted
        if not going.any():
            break
        guess = inverse(remainder)
        current = row_dots(remainder, guess)
        search *= (going * current / previous)[:, None]
        search += guess
        image = system(search)
        curvature = row_dots(search, image)
        going &= (current > 0) & (curvature > 0)  # rounding has taken over in the others
        lengths = np.divide(current, curvature, out=np.zeros(len(x)), where=going)[:, None]
        x += lengths * search
        remainder -= lengths * image
        previous = np.where(going, current, 1)
    return x
