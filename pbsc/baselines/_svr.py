"""Support vector regression, with the similarity as its kernel."""

import itertools
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from pbsc._advice import Argument, Message
from pbsc._learning import SimilarityRegressor, Task, Tuned
from pbsc._settings import positive_values
from pbsc._types import Floats
from pbsc.baselines._base import Rival, without_unused_columns
from pbsc.baselines._margin import (
    Limits,
    cost_unit,
    repaired,
    repaired_folds,
    search_costs,
    warn_if_short,
)
from pbsc.baselines._search import GridPoint, best_of, untuned

_EPSILON_GRID = (0.3, 0.1, 0.01)  # times the targets' standard deviation; sparsest first


class SimilaritySVR(Rival, SimilarityRegressor):
    """Epsilon-insensitive support vector regression (libsvm) whose kernel is the similarity.

    Parameters
    ----------
    C : float, list of floats or "auto"
        As in `SimilaritySVC`. The grid is multiplied by the standard deviation of y.
    epsilon : float, list of floats or "auto"
        Errors up to this size cost nothing. "auto" tries 0.3, 0.1 and 0.01 standard deviations.
    tol : float
        libsvm's tolerance, in standard deviations of y.
    similarity, power, repair, max_iter, cv, n_jobs, random_state, verbose
        As in `SimilaritySVC`.

    Attributes
    ----------
    C_, epsilon_ : the settings of least cross-validated squared error.
    coef_, intercept_ : a weight for each item of `support_`, and a number.
    """

    _SAVED = ("coef_", "intercept_", "C_", "epsilon_", "n_iter_")

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        C: Any = "auto",
        epsilon: Any = "auto",
        repair: str = "none",
        tol: float = 1e-3,
        max_iter: int | None = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.C = C
        self.epsilon = epsilon
        self.repair = repair
        self.tol = tol
        self.max_iter = max_iter
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    def _tune(self, K: Floats, task: Task, comparing: bool) -> Tuned:
        grid, spread = positive_values(self.C, "C"), _spread(task)
        epsilons = _epsilons(self.epsilon, spread)
        if not comparing and grid and len(grid) == len(epsilons) == 1:
            return untuned(C=grid[0], epsilon=epsilons[0])
        folds = repaired_folds(K, task, self.repair, type(self).__name__)
        limits = self._limits(task, final=False)

        def path(epsilon: float) -> Iterator[GridPoint]:
            return search_costs(
                lambda fold, C: limits.libsvm(fold.matrix, fold.y, C * fold.weights, epsilon),
                folds,
                grid,
                task,
                n_jobs=self.n_jobs,
                unit=spread * cost_unit(K, self.repair),
                epsilon=epsilon,
            )

        return best_of(itertools.chain.from_iterable(map(path, epsilons)))

    def _refit(self, K: Floats, task: Task, tuned: Tuned) -> None:
        self.C_, self.epsilon_ = tuned.settings["C"], tuned.settings["epsilon"]
        kernel = repaired(K, task, self.repair, type(self).__name__)
        limits = self._limits(task, final=True)
        machine = limits.libsvm(kernel.gram, task.y, self.C_ * task.weights, self.epsilon_)
        warn_if_short(machine, self.C_, type(self).__name__)
        self.support_, coef = without_unused_columns(kernel.coef(machine.coef))
        self.coef_, self.intercept_ = coef[0], float(machine.intercept[0])
        self.n_iter_ = machine.n_iter
        self._warn_if_flattened(K, task, "C")

    def _limits(self, task: Task, final: bool) -> Limits:
        checked = Limits(self.tol, self.max_iter)
        return Limits(checked.tol * _spread(task), self.max_iter, final)

    def _decide(self, K: Floats) -> Floats:
        return K @ self.coef_ + self.intercept_


def _spread(task: Task) -> float:
    """Return the standard deviation of the targets, or 1 if they are all equal."""
    if np.ptp(task.y[task.weights > 0]) == 0:
        return 1.0
    return float(np.sqrt(np.cov(task.y, aweights=task.weights, ddof=0)))


def _epsilons(epsilon: Any, spread: float) -> list[float]:
    if isinstance(epsilon, str) and epsilon == "auto":
        return [share * spread for share in _EPSILON_GRID]
    values = list(epsilon) if np.iterable(epsilon) else [epsilon]
    if not values or not all(
        isinstance(x, numbers.Real) and 0 <= float(x) < np.inf for x in values
    ):
        advice = ' is not valid. Use a number of 0 or more, a list of them, or "auto".'
        raise ValueError(Message(Argument("epsilon", epsilon), advice))
    return sorted({float(x) for x in values}, reverse=True)
