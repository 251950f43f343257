"""PBSC-N's default solver: Newton's method on the smooth dual, by conjugate gradients.

The preconditioner is the Hessian of a sample of columns. The sample doubles whenever the
iterations cost more than a larger one would, up to all the columns, which is dense Newton. Large
C is reached through smaller ones, since Newton's method crawls when it starts far away.
"""

import math

import numpy as np

from pbsc._kernels.entropy_steps import hessian_times, line_search
from pbsc._parallel import checkpoint
from pbsc._types import Floats
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._entropy._preconditioner import (
    Inverse,
    approximate_inverse,
    building_flops,
    is_exact,
)
from pbsc.solvers._entropy._problem import ROUNDING, divergence, posterior_of, weights_of
from pbsc.solvers._solution import Solution

_FIRST_SAMPLE = 64
_STAGE_RATIO = 10.0  # between one C of the continuation and the next
_STAGE_TOL = 1e-2
_NEWTON_STEPS = 5  # solves as dear as the one that ran out of patience, which usually follow it


def solve_by_dual_newton(
    design: DenseDesign,
    y: Floats,
    q: float,
    C: float,
    tol: float,
    max_iter: int,
    start: Solution | None,
    budget: float = math.inf,
) -> Solution:
    """It stops short of `tol` where that looks dearer than `budget` flops."""
    if start is None or start.dual is None:
        newton, reached = _DualNewton(design, y, q, np.zeros(design.m), budget), 0.3
    else:
        newton, reached = _DualNewton(design, y, q, start.dual, budget), start.C
    while 2 * _STAGE_RATIO * reached < C:
        reached *= _STAGE_RATIO
        newton.run(reached, max(tol, _STAGE_TOL), max_iter)
    newton.run(C, tol, max_iter)
    return newton.solution(C, tol)


class _DualNewton:
    """The dual point b, and the primal point that goes with it."""

    def __init__(
        self, design: DenseDesign, y: Floats, q: float, dual: Floats, budget: float
    ) -> None:
        self.design, self.target, self.q = design, design.target(y), q
        self.n_iter, self._flops_left = 0, budget
        self._step_flops = 12 * design.m * design.p + 1e6
        self._inverse: Inverse | None = None
        self._inverse_mass = np.zeros(design.p)
        # A cold start needs no pass over the matrix, here or for its residual.
        scores = design.products.transposed_times(dual) if dual.any() else np.zeros(design.p)
        self._move_to(dual, scores)

    def _move_to(self, dual: Floats, scores: Floats) -> None:
        self.dual, self.scores = dual, scores
        self.posterior = posterior_of(scores)
        self.weights = weights_of(self.posterior)
        votes = self.design.products.times(self.weights) if self.weights.any() else 0.0
        self.residual = self.target - votes / self.q

    def _mismatch(self, C: float) -> Floats:
        """Return the residual minus the dual's idea of it. Its square is the gap, over C."""
        return self.residual - self.q / (2 * C) * self.dual

    def run(self, C: float, tol: float, max_iter: int) -> None:
        ridge, n_idle = self.q**2 / (2 * C), 0
        self._inverse = None
        while self.n_iter < max_iter and n_idle < 5 and self._flops_left > 0:
            mismatch = self._mismatch(C)
            error = float(mismatch @ mismatch)
            if error + ROUNDING <= tol:
                return
            self.n_iter += 1
            # The dual's gradient is -q * mismatch.
            direction = self.q * self._direction(mismatch, ridge, max(0.2 * tol, 1e-3 * error))
            if self._flops_left <= 0:
                return
            self._flops_left -= 2 * self._step_flops
            change = self.design.products.transposed_times(direction)
            slope = -self.q * float(mismatch @ direction)
            length = line_search(self.scores, change, slope, ridge * float(direction @ direction))
            self._move_to(self.dual + length * direction, self.scores + length * change)
            n_idle += length * np.abs(change).max() <= 1e-14 * np.abs(self.scores).max()

    def _direction(self, mismatch: Floats, ridge: float, wanted_error: float) -> Floats:
        """Solve Hessian x = mismatch, enlarging the preconditioner's sample until that is quick."""
        design, p = self.design, self.design.p
        mass = self.posterior[:p] + self.posterior[p:]
        x, remainder = np.zeros(design.m), mismatch.copy()
        while True:
            n_columns = design.cache.setdefault("sample", _FIRST_SAMPLE)
            last_resort = is_exact(design, n_columns)
            if self._inverse is None or _drifted(mass, self._inverse_mass):
                self._flops_left -= building_flops(design, n_columns)
                if self._flops_left <= 0:
                    return x
                self._inverse = None  # free the old factor first
                self._inverse = approximate_inverse(design, mass, ridge, n_columns)
                self._inverse_mass = mass
            patience = 12 + building_flops(design, 2 * n_columns) / self._step_flops
            most = 50 if last_resort else int(patience)
            if self._iterate(x, remainder, mass, ridge, wanted_error, most) or last_resort:
                return x
            if self._flops_left < _NEWTON_STEPS * most * self._step_flops:
                self._flops_left = 0
                return x
            design.cache["sample"], self._inverse = 2 * n_columns, None

    def _iterate(
        self, x: Floats, remainder: Floats, mass: Floats, ridge: float, wanted: float, most: int
    ) -> bool:
        """Take conjugate-gradient steps on x and its remainder. Return whether they sufficed."""
        assert self._inverse is not None
        exact = ridge < 1e-11  # float32 products would drown the ridge
        search, previous = np.zeros_like(x), 1.0
        for _ in range(most):
            checkpoint()
            self._flops_left -= self._step_flops
            guess = self._inverse(remainder)
            current = float(remainder @ guess)
            search = guess + current / previous * search
            image = hessian_times(self.design.products, mass, self.weights, ridge, search, exact)
            curvature = float(search @ image)
            if not (current > 0 and curvature > 0):
                return False
            x += current / curvature * search
            remainder -= current / curvature * image
            if remainder @ remainder <= wanted:
                return True
            previous = current
        return False

    def solution(self, C: float, tol: float) -> Solution:
        mismatch = self._mismatch(C)
        objective = C * float(self.residual @ self.residual) + divergence(self.posterior)
        gap = C * float(mismatch @ mismatch + ROUNDING)
        return Solution(
            self.weights,
            objective,
            gap + ROUNDING,
            self.n_iter,
            gap <= tol * C,
            self.q,
            C,
            self.posterior,
            self.dual,
        )


def _drifted(mass: Floats, before: Floats) -> bool:
    """Whether a preconditioner built for `before` no longer suits."""
    return bool(np.abs(mass - before).sum() > 0.1 or (mass > 3 * before + 1e-3 / len(mass)).any())
