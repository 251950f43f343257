"""Paths of settings, and where on them ridge regression expects the best."""

from dataclasses import dataclass

import numpy as np

from pbsc._learning import ClosedForm
from pbsc.estimators._pbsc._grids import Setting
from pbsc.estimators._pbsc._training import Training

_LEAST_Q = 0.99e-6  # times the largest similarity, at C = 1; below it float64 cannot prove a gap
_BOX_WIDTH = 1.8  # the best half-width of the box is usually near this many usual ridge weights


def q_path(training: Training, qs: tuple[float, ...], C: float) -> list[Setting]:
    """Return the settings, from strong to weak, at which a solver can still prove its gap."""
    least = _LEAST_Q * min(training.magnitude, 1) * min(C, 1) ** 0.5
    return [Setting(q, C) for q in qs if q >= least]


def strength_of(training: Training, setting: Setting) -> float:
    """Return the lambda of the ridge regression that PBSC-N tends to as C falls."""
    return training.n_entries * setting.q**2 / (2 * setting.C)


@dataclass(frozen=True)
class Guide:
    """A place of 0.5 lies between a path's first two settings. Without a ridge, all are 0."""

    training: Training
    ridge: ClosedForm | None

    def ridge_place(self, path: list[Setting], strength: float | None = None) -> float:
        """Find where PBSC-N has the ridge regression's strength, or else the given one."""
        if self.ridge is None:
            return 0
        strengths = [strength_of(self.training, setting) for setting in path]
        return _place(strengths, strength or self.ridge.strength)

    def box_place(self, path: list[Setting]) -> float:
        """Find where PBSC-A's box, of half-width 1 / (p q), holds most of the ridge weights."""
        if self.ridge is None or not self.ridge.weight_size > 0:
            return 0
        q = 1 / (self.training.n_columns * _BOX_WIDTH * self.ridge.weight_size)
        return _place([setting.q for setting in path], q)

    def entropy_place(self, path: list[Setting], strength: float | None = None) -> float:
        """At a large C, what binds is that the weights add up to at most 1, as in the box."""
        return max(self.ridge_place(path, strength), self.box_place(path))


def _place(falling: list[float], value: float) -> float:
    return float(np.interp(-np.log(value), -np.log(falling), np.arange(len(falling))))
