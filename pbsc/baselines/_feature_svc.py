"""The SVM that takes an item's row of similarities as its features."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pbsc._advice import Argument, Message
from pbsc._learning import Task, Tuned
from pbsc._settings import positive_values, require_choice
from pbsc._types import Floats
from pbsc.baselines._base import RivalClassifier
from pbsc.baselines._machines import Machines, crammer_singer, l1_machine
from pbsc.baselines._margin import (
    FoldData,
    Limits,
    binary_machines,
    costs_of,
    search_costs,
    warn_if_short,
)
from pbsc.baselines._rows import CentredRows, rbf
from pbsc.baselines._search import GridPoint, best_of, span_of, untuned

_GAMMA_GRID = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)  # over the mean squared distance between rows
_LIBLINEAR_ITERATIONS = 1000
_CRAMMER_SINGER_TOL = 0.1


class FeatureSVC(RivalClassifier):
    """A support vector classifier on rows of similarities, which may be of any kind.

    Parameters
    ----------
    C : float, list of floats or "auto"
        As in `SimilaritySVC`.
    penalty : {"l2", "l1"}
        "l2" goes with the hinge loss. "l1" goes with the squared hinge, and keeps fewer items.
    kernel : {"linear", "rbf"}
        The kernel between two rows. "rbf" needs the L2 penalty, and "ovr" or "ovo".
    gamma : float, list of floats or "auto"
        For "rbf". "auto" tries 0.03 to 10, over the mean squared distance between rows.
    multiclass : {"ovr", "ovo", "crammer_singer"}
        The last fits three or more classes jointly, needs the L2 penalty, and ignores `max_iter`.
    similarity, power, probability, tol, max_iter, class_weight, cv, n_jobs, random_state, verbose
        As in `SimilaritySVC`.

    Attributes
    ----------
    C_, gamma_ : the chosen settings; `gamma_` is None for the linear kernel.
    coef_, intercept_ : a row for each two-class problem. The columns are the items of `support_`,
        or under "rbf" the rows of `support_vectors_`.
    """

    _SAVED = ("C_", "gamma_", "n_iter_", "support_vectors_")
    _WORKING_COPIES = 4

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        C: Any = "auto",
        penalty: str = "l2",
        kernel: str = "linear",
        gamma: Any = "auto",
        multiclass: str = "ovr",
        probability: bool = True,
        tol: float = 1e-3,
        max_iter: int | None = None,
        class_weight: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.C = C
        self.penalty = penalty
        self.kernel = kernel
        self.gamma = gamma
        self.multiclass = multiclass
        self.probability = probability
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    @property
    def _on_libsvm(self) -> bool:
        """libsvm works on the products of rows, and liblinear on the rows themselves."""
        return self.penalty == "l2" and not self._jointly

    @property
    def _jointly(self) -> bool:
        return self.multiclass == "crammer_singer" and len(self.classes_) > 2

    def _check_settings(self) -> None:
        require_choice(self.penalty, "penalty", ("l2", "l1"))
        require_choice(self.kernel, "kernel", ("linear", "rbf"))
        require_choice(self.multiclass, "multiclass", ("ovr", "ovo", "crammer_singer"))
        unusual = (self.penalty == "l1", self.kernel == "rbf", self.multiclass == "crammer_singer")
        if sum(unusual) > 1:
            raise ValueError(
                Message(
                    Argument("penalty", "l1"),
                    ", ",
                    Argument("kernel", "rbf"),
                    " and ",
                    Argument("multiclass", "crammer_singer"),
                    " do not combine. Use one of them at a time.",
                )
            )

    def _tune(self, K: Floats, task: Task, comparing: bool) -> Tuned:
        self._check_settings()
        grid = positive_values(self.C, "C", allow_infinity=self._on_libsvm)
        gammas = self._gammas(K)
        if not self._needs_folds(comparing, grid, gammas) and grid:
            return untuned(C=grid[0], gamma=gammas[0])
        rows = CentredRows(K)
        tuned = best_of(self._trials(rows, task, grid, gammas))
        tuned.settings["rows"] = rows  # their products would cost as much again
        return tuned

    def _gammas(self, K: Floats) -> list[Any]:
        given = positive_values(self.gamma, "gamma")
        if self.kernel == "linear":
            return [None]
        return given or [gamma / (2 * float(K.var(axis=0).sum()) or 1) for gamma in _GAMMA_GRID]

    def _trials(
        self, rows: CentredRows, task: Task, grid: list[float] | None, gammas: list[Any]
    ) -> Iterator[GridPoint]:
        span = span_of(rows.K)

        def solve(fold: FoldData, C: float) -> Machines:
            return self._solve(fold.matrix, fold.y, costs_of(fold.weights, C), span, final=False)

        for gamma in gammas:
            yield from search_costs(
                solve,
                rows.kernel_folds(task, gamma) if self._on_libsvm else rows.feature_folds(task),
                grid,
                task,
                multiclass=self._scheme,
                n_jobs=self.n_jobs,
                unit=self._cost_unit(span),
                **({} if gamma is None else {"gamma": gamma}),
            )

    def _refit(self, K: Floats, task: Task, tuned: Tuned) -> None:
        self.C_, self.gamma_ = tuned.settings["C"], tuned.settings.get("gamma")
        rows: CentredRows = tuned.settings.get("rows") or CentredRows(K)
        matrix = rows.kernel(self.gamma_) if self._on_libsvm else rows.features
        machines = self._solve(matrix, task.y, costs_of(task.weights, self.C_), span_of(K), True)
        warn_if_short(machines, self.C_, type(self).__name__)
        self.n_iter_ = machines.n_iter
        if self.gamma_ is None:
            coef = machines.coef @ rows.features if self._on_libsvm else machines.coef
            self._keep(coef, machines.intercept - coef @ rows.centre)
        else:
            self._keep(machines.coef, machines.intercept)
            self.support_vectors_, self.support_ = K[self.support_], np.arange(K.shape[1])
        self._warn_if_flattened(K, task, "C")

    def _cost_unit(self, span: float) -> float:
        """Return the penalty on a weight of 1 / span. An RBF kernel's gamma absorbs the span."""
        return 1.0 if self.kernel == "rbf" else span ** (-1 if self.penalty == "l1" else -2)

    def _solve(self, matrix: Floats, y: Any, costs: Floats, span: float, final: bool) -> Machines:
        limits = Limits(self.tol, self.max_iter, final)
        if self._on_libsvm:
            return self._each_problem(partial(limits.libsvm, matrix, epsilon=None), y, costs)
        # liblinear's intercept is a column of ones, and it crawls if the others are far smaller.
        features = matrix if span == 1 else matrix / span
        machines = self._liblinear(features, y, costs / self._cost_unit(span), limits)
        return replace(machines, coef=machines.coef / span)

    def _liblinear(self, X: Floats, y: Any, costs: Floats, limits: Limits) -> Machines:
        if self._jointly:
            # This solver cannot be capped, so folds get liblinear's own looser tolerance.
            tol = self.tol if limits.final else max(self.tol, _CRAMMER_SINGER_TOL)
            passes = Limits(tol, None, limits.final).iterations(_LIBLINEAR_ITERATIONS)
            return crammer_singer(X, y, len(self.classes_), costs, tol, passes)
        passes = limits.iterations(_LIBLINEAR_ITERATIONS)
        return self._each_problem(partial(l1_machine, X, tol=self.tol, max_iter=passes), y, costs)

    def _each_problem(self, solve: Callable[..., Machines], y: Any, costs: Floats) -> Machines:
        return binary_machines(solve, y, len(self.classes_), self._scheme, costs, self.n_jobs)

    def _voter_weights(self) -> Floats:
        return super()._voter_weights() if self.gamma_ is None else np.ones(len(self.support_))

    def _votes(self, K: Floats) -> Floats:
        if self.gamma_ is not None:
            rows = self.support_vectors_
            K = rbf(K @ rows.T, (K**2).sum(axis=1), (rows**2).sum(axis=1), self.gamma_)
        return super()._votes(K)
