"""PBSC-A as least squares in a box: with u = w / q, minimise |y - A u|^2 for |u_i| <= 1 / (p q)."""

import numpy as np

from pbsc._types import Floats
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._solution import Solution

_ROUNDING = 1e-15


class BoxProblem:
    """One problem, its current point `u`, and the best lower bound on its optimum so far."""

    def __init__(
        self, design: DenseDesign, y: Floats, q: float, tol: float, start: Solution | None
    ) -> None:
        self.design, self.target, self.q, self.tol = design, design.target(y), q, tol
        self.bound = 1 / (design.p * q)
        self.lower_bound = 0.0
        self._best_pull: Floats | None = None  # of the dual point that gave that bound
        self.n_iter = 0
        # Keeping u, not w, across values of q keeps the fitted scores.
        self.move_to(np.zeros(design.p) if start is None else start.weights / start.q)

    def move_to(self, u: Floats) -> None:
        """Set the point, and compute its residual and `pull` = A^T residual in float64."""
        self.u = np.clip(u, -self.bound, self.bound)
        self.residual, self.pull = self.design.products.residual(self.u, self.target)
        self.objective = float(self.residual @ self.residual)
        self.offer_dual(self.residual, self.pull)

    def offer_dual(self, dual: Floats, pull: Floats) -> None:
        """Raise the lower bound with the best multiple of a dual point, given pull = A^T dual."""
        linear = dual @ self.target - self.bound * np.abs(pull).sum()
        if linear > 0 and (bound := float(linear**2 / (dual @ dual))) > self.lower_bound:
            self.lower_bound, self._best_pull = bound, pull

    @property
    def gap(self) -> float:
        return max(self.objective - self.lower_bound, 0.0) + _ROUNDING

    @property
    def solved(self) -> bool:
        return self.gap <= self.tol

    def solution(self) -> Solution:
        # Dividing by the bound first puts a weight on the box's face at exactly 1 / p.
        weights = self.u / self.bound / self.design.p
        return Solution(
            weights,
            self.objective,
            self.gap,
            self.n_iter,
            self.solved,
            self.q,
            pull=self._best_pull,
        )
