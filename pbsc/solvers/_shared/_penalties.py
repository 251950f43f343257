"""Both learners in one form: with u = w / q, minimise |y - A u|^2 + 2 h(u).

At the optimum, the pull A^T (y - A u) is a gradient of h. Arrays have a row for each problem.
"""

from abc import ABC, abstractmethod

import numpy as np

from pbsc._kernels.entropy_prox import nearest_weights
from pbsc._types import Floats
from pbsc.solvers._entropy import divergence, log_mean_cosh, posterior_of, weights_of
from pbsc.solvers._solution import Solution


class Penalty(ABC):
    """The function h, and what is known beforehand of the splitting that suits it."""

    q: float
    C: float
    first_shift: float
    balance: float  # at the best shift, about |gradient of h| / (shift |u|)
    latitude: float  # the factor by which a shift may miss the best at no cost
    caution: float  # steps end once they are this many times the error of a solve
    usual_steps: float
    least_passes: float  # over A, in which the easiest problem is solved on its own

    @abstractmethod
    def nearest(self, S: Floats, shift: float, gradients: Floats) -> Floats:
        """Minimise h(z) + shift |z - s|^2 / 2, given a guess at h's gradient there."""

    @abstractmethod
    def conjugate(self, G: Floats) -> Floats:
        """Return the largest g.u - h(u)."""

    @abstractmethod
    def gradient_near(self, start: Solution) -> Floats:
        """Guess h's gradient at the optimum, from a warm start."""

    @abstractmethod
    def exact(self, z: Floats, gradient: Floats) -> tuple[Floats, Floats | None, float]:
        """Return the feasible w that z stands for, its posterior if it has one, and 2 h there."""


class Box(Penalty):
    """PBSC-A: h is 0 where every |u_i| <= 1 / (p q), and infinite elsewhere."""

    balance, latitude, caution = 2.0, 1.3, 5.0
    least_passes = 50.0

    def __init__(self, p: int, q: float, tol: float) -> None:
        self.q, self.C, self.bound = q, 1.0, 1 / (p * q)
        self.first_shift = 0.04 * p * q**2
        self.usual_steps = 50 * _share_of_digits(tol)

    def nearest(self, S: Floats, shift: float, gradients: Floats) -> Floats:
        return np.clip(S, -self.bound, self.bound)

    def conjugate(self, G: Floats) -> Floats:
        return self.bound * np.abs(G).sum(axis=-1)

    def gradient_near(self, start: Solution) -> Floats:
        w = start.weights
        # What held the weights at another q misleads more than it helps.
        if start.pull is None or start.q != self.q or len(start.pull) != len(w):
            return np.zeros_like(w)
        return start.pull * ((len(w) * np.abs(w) > 1 - 1e-9) & (w * start.pull > 0))

    def exact(self, z: Floats, gradient: Floats) -> tuple[Floats, None, float]:
        # Dividing by the bound first puts a weight on the box's face at exactly 1 / p.
        return z / self.bound / len(z), None, 0.0


class Entropy(Penalty):
    """PBSC-N: h is KL / (2 C). For small weights that is a ridge, and one step solves it."""

    balance, latitude, caution = 1.0, 1.0, 0.5
    least_passes = 16.0

    def __init__(self, p: int, q: float, C: float, tol: float) -> None:
        self.q, self.C, self._to_scores = q, C, 2 * C / q
        self.first_shift = p * q**2 / (2 * min(C, 30.0))
        self.usual_steps = float(np.clip(12 * C**0.3, 4, 400)) * _share_of_digits(tol)

    def nearest(self, S: Floats, shift: float, gradients: Floats) -> Floats:
        stiffness = self.q / (self._to_scores * shift)
        return nearest_weights(self.q * S, stiffness, self._to_scores * gradients) / self.q

    def conjugate(self, G: Floats) -> Floats:
        return log_mean_cosh(self._to_scores * G) / (2 * self.C)

    def gradient_near(self, start: Solution) -> Floats:
        if start.posterior is None:
            return np.arcsinh(len(start.weights) * start.weights) / self._to_scores
        plus, minus = np.log(start.posterior + 1e-300).reshape(2, -1)
        return (plus - minus) / 2 * start.q / (2 * start.C)

    def exact(self, z: Floats, gradient: Floats) -> tuple[Floats, Floats, float]:
        posterior = posterior_of(self._to_scores * gradient)
        return weights_of(posterior), posterior, divergence(posterior) / self.C


def _share_of_digits(tol: float) -> float:
    """Steps go with the digits that are asked for. The usual number is for six."""
    return max(float(-np.log10(tol)), 2.0) / 6
