"""Relevance vector machines: sparse Bayesian models on any similarity."""

from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.special import log_expit
from sklearn.exceptions import ConvergenceWarning

from pbsc._advice import Argument, Learner, Message, warn
from pbsc._inputs import Source
from pbsc._learning import (
    SimilarityClassifier,
    SimilarityEstimator,
    SimilarityRegressor,
    Task,
    Tuned,
    probabilities,
    problem_groups,
    score_folds,
)
from pbsc._parallel import thread_map
from pbsc._resources import single_threaded_blas
from pbsc._settings import require_positive
from pbsc._types import Floats
from pbsc.solvers import Bases, Bernoulli, Gaussian, RelevanceSolution, solve_relevance

_SMALL_WEIGHT = 0.3


def _as_counts(weights: Floats) -> Floats:
    """Weights that add up to less than two items are shares, as boosting passes them."""
    total = weights.sum()
    return weights if total >= 2 else weights / total * np.count_nonzero(weights)


class _RelevanceMachine(SimilarityEstimator):
    """The evidence sets every hyperparameter, so folds serve only to compare similarities."""

    _ABILITIES = frozenset({"folds to compare"})

    tol: float
    max_iter: int

    @abstractmethod
    def _learn(self, K: Floats, y: Any, weights: Floats, task: Task) -> list[RelevanceSolution]:
        """Set the model's attributes, and return the solutions behind them."""

    def _tune(self, K: Floats, task: Task, comparing: bool) -> Tuned:
        require_positive(self.tol, "tol")
        require_positive(self.max_iter, "max_iter", whole=True)
        if not comparing:
            return Tuned(np.nan, {})

        counts = _as_counts(task.weights)

        def vote(index: int) -> Floats:
            train, _ = fold = task.folds[index]
            block, rows = task.split(K, fold)
            twin = type(self)(**self.get_params(deep=False))
            twin._learn(block, task.y[train], counts[train], task)
            return twin._decide(rows[:, twin.support_])

        held_out = score_folds(task, vote, self.n_jobs)
        return Tuned(held_out.error, {}, results={"loss": [held_out.error]})

    def _refit(self, K: Floats, task: Task, tuned: Tuned) -> None:
        counts = _as_counts(task.weights)
        solutions = self._learn(K, task.y, counts, task)
        if len(self.support_) == 0 and (mean := counts[counts > 0].mean()) < _SMALL_WEIGHT:
            warn(
                Message(
                    Learner(type(self).__name__),
                    " kept no item, so it gives one answer for all. A weight counts as that many "
                    f"items, and these average {mean:.3g}. Scale them to a mean of 1.",
                )
            )
        self.n_iter_ = max(len(solution.evidence) - 1 for solution in solutions)
        if not all(solution.converged for solution in solutions):
            warn(
                Message(
                    Learner(type(self).__name__),
                    f" stopped after max_iter={self.max_iter} rounds, with the evidence still "
                    "rising. Raise ",
                    Argument("max_iter"),
                    " or ",
                    Argument("tol"),
                    ".",
                ),
                ConvergenceWarning,
            )

    def _prepared(self, K: Floats, weights: Floats, task: Task) -> tuple[Any, Bases]:
        """Return the rows that have weight, and the bases on them."""
        rows = slice(None) if weights.all() else np.flatnonzero(weights)
        bases = Bases(K[rows], weights[rows])
        if task.square:  # an item without weight is absent, and so is no basis either
            bases.values[1:][weights == 0] = 0
        return rows, bases


class RVC(SimilarityClassifier, _RelevanceMachine):
    """A relevance vector classifier: logistic regression that prunes nearly every training item.

    The similarity may be asymmetric or indefinite. Each weight has its own Gaussian prior, set by
    Tipping and Faul's sequential maximisation of the evidence, so there is nothing to tune. With
    more than two classes each is fitted against the rest, and the probabilities are normalised.

    Parameters
    ----------
    tol : float
        Stop when no change to one item's prior raises the log evidence by more than this.
    max_iter : int
        The most rounds. A round takes many steps, and then recomputes the posterior.
    cv
        The folds, which serve only to choose among several similarities.
    similarity, power, class_weight, n_jobs, random_state, verbose
        As in `PBSCA`. An item of weight w counts as w items. Weights that add up to less than 2
        are taken as shares, and scaled to a mean of 1.

    Attributes
    ----------
    support_ : the relevance vectors, which are all that prediction needs.
    coef_, intercept_ : log-odds: a row for each two-class problem, a column a relevance vector.
    evidence_ : the log marginal likelihood, summed over those problems.
    """

    _SAVED = ("coef_", "intercept_", "evidence_", "n_iter_")

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        tol: float = 1e-3,
        max_iter: int = 1000,
        class_weight: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    def _learn(self, K: Floats, y: Any, weights: Floats, task: Task) -> list[RelevanceSolution]:
        rows, bases = self._prepared(K, weights, task)

        def solve(signs: Floats) -> RelevanceSolution:
            return solve_relevance(bases, Bernoulli(signs, weights[rows]), self.tol, self.max_iter)

        (problems,) = problem_groups(y[rows], task.n_classes, "ovr")
        solutions = thread_map(solve, problems.signs, self.n_jobs)
        self.support_ = np.unique(np.concatenate([solution.support for solution in solutions]))
        self.coef_ = np.zeros((len(solutions), len(self.support_)))
        for coef, solution in zip(self.coef_, solutions, strict=True):
            coef[np.searchsorted(self.support_, solution.support)] = solution.mean[1:]
        self.intercept_ = np.array([solution.mean[0] for solution in solutions])
        self.evidence_ = float(sum(solution.evidence[-1] for solution in solutions))
        return solutions

    def _calibrate(self, source: Source, loaded: Floats, task: Task, tuned: Tuned) -> None:
        """Nothing was held out, but so sparse a model cannot flatter itself much."""
        scores = self._decide(loaded[:, self.support_])
        self._warn_if_useless(scores, task.y, task.weights, "its training")

    def _decide(self, K: Floats) -> Floats:
        """Return the log-odds of two classes, or each class's log probability against the rest."""
        log_odds = K @ self.coef_.T + self.intercept_
        return log_odds[:, 0] if len(self.coef_) == 1 else log_expit(log_odds)

    def _probabilities(self, K: Floats) -> Floats:
        """The model's own, which need no calibration."""
        return probabilities(self._decide(K), 1.0)


class RVR(SimilarityRegressor, _RelevanceMachine):
    """A relevance vector regressor, which gives error bars and learns the noise level.

    Parameters
    ----------
    similarity, power, tol, max_iter, cv, n_jobs, random_state, verbose
        As in `RVC`.

    Attributes
    ----------
    support_ : the relevance vectors, which are all that prediction needs.
    coef_, intercept_ : the posterior mean: a weight a relevance vector, and a number.
    covariance_root_ : R, where R^T R is the posterior covariance of [intercept_, *coef_].
    noise_std_ : the standard deviation of the noise.
    evidence_, evidence_path_ : the log marginal likelihood, and its value round by round.
    """

    _SAVED = (
        "coef_",
        "intercept_",
        "covariance_root_",
        "noise_std_",
        "evidence_",
        "evidence_path_",
        "n_iter_",
    )

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        tol: float = 1e-3,
        max_iter: int = 1000,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.tol = tol
        self.max_iter = max_iter
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    def _learn(self, K: Floats, y: Any, weights: Floats, task: Task) -> list[RelevanceSolution]:
        rows, bases = self._prepared(K, weights, task)
        y, weights = y[rows], weights[rows]
        centre = np.average(y, weights=weights)
        spread = np.sqrt(np.average((y - centre) ** 2, weights=weights)) if np.ptp(y) else 1.0
        likelihood = Gaussian((y - centre) / spread, weights)
        solution = solve_relevance(bases, likelihood, self.tol, self.max_iter)
        self.support_, self.coef_ = solution.support, spread * solution.mean[1:]
        self.intercept_ = float(centre + spread * solution.mean[0])
        self.covariance_root_ = spread * solution.root
        self.noise_std_ = float(spread * np.sqrt(solution.noise))
        self.evidence_path_ = solution.evidence - weights.sum() * np.log(spread)
        self.evidence_ = float(self.evidence_path_[-1])
        return [solution]

    def _decide(self, K: Floats) -> Floats:
        return K @ self.coef_ + self.intercept_

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Return each item's predicted target, and on request its standard deviation too.

        That is the spread of a new observation: the noise, and the doubt about the weights.
        """
        if not return_std:
            return super().predict(X)
        with single_threaded_blas():
            parts = [(self._decide(block), self._std(block)) for block in self._test_blocks(X)]
        return tuple(np.concatenate(columns) for columns in zip(*parts, strict=True))

    def _std(self, K: Floats) -> Floats:
        doubt = K @ self.covariance_root_[:, 1:].T + self.covariance_root_[:, 0]
        return np.sqrt(self.noise_std_**2 + (doubt**2).sum(axis=1))
