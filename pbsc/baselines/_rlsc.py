"""Regularised least-squares classification: kernel ridge regression on the labels."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg

from pbsc._learning import Fold, FoldScores, Task, Tuned, problem_groups
from pbsc._parallel import checkpoint, thread_map
from pbsc._settings import positive_values
from pbsc._types import Floats, Indices
from pbsc.baselines._base import RivalClassifier, weight_unit
from pbsc.baselines._repair import eigenpairs, require_square, symmetrised
from pbsc.baselines._search import C_GRID, GridPoint, best_of, span_of, untuned

_LEAST_EIGENVALUE = 1e-10  # of alpha, which a negative eigenvalue may cancel


class RLSC(RivalClassifier):
    """Kernel ridge regression on labels of +1 and -1, one class against the rest.

    It solves (K + alpha I) w = y, with no intercept, as scikit-learn's `KernelRidge` does. K may
    be indefinite. An asymmetric K is symmetrised, with a warning.

    Parameters
    ----------
    alpha : float, list of floats or "auto"
        The ridge. "auto" tries the powers of ten from 1e3 down to 1e-5, or smaller ones if the
        similarities span 0.1 or less.
    similarity, power, probability, class_weight, cv, n_jobs, random_state, verbose
        As in `SimilaritySVC`.

    Attributes
    ----------
    alpha_ : the chosen ridge.
    coef_ : a row for each two-class problem, a column for each item of `support_`.
    """

    _SAVED = ("alpha_",)
    _WORKING_COPIES = 6

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        alpha: Any = "auto",
        probability: bool = True,
        class_weight: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.alpha = alpha
        self.probability = probability
        self.class_weight = class_weight
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    def _tune(self, K: Floats, task: Task, comparing: bool) -> Tuned:
        require_square(task, type(self).__name__)
        given = positive_values(self.alpha, "alpha")
        if not self._needs_folds(comparing, given) and given:
            return untuned(alpha=given[0])
        ridge = _Ridge(symmetrised(K, type(self).__name__, announce=False), task)
        span, unit = span_of(K), weight_unit(task)
        alphas = (given or [])[::-1] or [unit * 10.0 ** round(np.log10(span / C)) for C in C_GRID]
        # No early stop: on an indefinite matrix the error turns at every negative eigenvalue.
        tuned = best_of(self._trials(K, task, ridge, alphas))
        # The final weights cost one product now, and a new factorisation later.
        tuned.settings["coef"] = ridge.coef(tuned.settings["alpha"])
        return tuned

    def _trials(
        self, K: Floats, task: Task, ridge: "_Ridge", alphas: list[float]
    ) -> Iterator[GridPoint]:
        def blocks(fold: Fold) -> tuple[Floats, Floats]:
            train, held = fold
            return ridge.vectors_outside(train), K[held]

        folds = [blocks(fold) for fold in task.folds]
        for alpha in alphas:
            coefs = ridge.fold_coefs(alpha, [absent for absent, _ in folds], self.n_jobs)
            votes = [rows @ coef.T for (_, rows), coef in zip(folds, coefs, strict=True)]
            yield GridPoint(
                {"alpha": alpha}, FoldScores(task, task.held_out, np.concatenate(votes))
            )

    def _refit(self, K: Floats, task: Task, tuned: Tuned) -> None:
        self.alpha_ = tuned.settings["alpha"]
        S = symmetrised(K, type(self).__name__, announce=True)
        coef = tuned.settings.get("coef")
        coef = _Ridge(S, task).solve_once(self.alpha_) if coef is None else coef
        self._keep(coef, np.zeros(len(coef)))
        self._warn_if_flattened(K, task, "alpha")


class _Ridge:
    """The systems (R S R + alpha I) u = R y, with R the roots of the weights and w = R u."""

    def __init__(self, S: Floats, task: Task) -> None:
        self.S, self.roots = S, np.sqrt(task.weights)
        self.targets = problem_groups(task.y, task.n_classes, "ovr")[0].signs * self.roots

    def _weighted(self) -> Floats:
        """Return R S R afresh, in the order in which LAPACK overwrites it."""
        weighted = self.S * self.roots
        weighted *= self.roots[:, None]
        return weighted.T

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats, Floats]:
        """The eigenvalues, the eigenvectors, and the targets in their basis."""
        values, vectors = eigenpairs(self._weighted())
        return values, vectors, self.targets @ vectors

    def _inverse(self, alpha: float) -> Floats:
        shifted, least = self._spectrum[0] + alpha, _LEAST_EIGENVALUE * alpha
        return 1 / np.where(np.abs(shifted) < least, least, shifted)

    def coef(self, alpha: float) -> Floats:
        _, vectors, targets = self._spectrum
        return (targets * self._inverse(alpha)) @ vectors.T * self.roots

    def solve_once(self, alpha: float) -> Floats:
        """Return `coef(alpha)`, by Cholesky where that works: it is many times cheaper."""
        system = self._weighted()
        system[np.diag_indices_from(system)] += alpha
        try:
            factor = linalg.cho_factor(system, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            return self.coef(alpha)
        return linalg.cho_solve(factor, self.targets.T).T * self.roots

    def vectors_outside(self, train: Indices) -> Floats:
        return np.delete(self._spectrum[1], train, axis=0)

    def fold_coefs(self, alpha: float, absent: list[Floats], n_jobs: int | None) -> list[Floats]:
        """Return each fold's weights, from the eigenvectors' rows for the items that it lacks.

        With H the inverse of the whole system and O those items, a fold's solution is
        u - H[:, O] H[O, O]^-1 u[O], which is zero on O.
        """
        (_, vectors, targets), inverse = self._spectrum, self._inverse(alpha)

        def in_eigenbasis(rows: Floats) -> Floats:
            checkpoint()
            # Products of a matrix with its own transpose take half the time.
            scaled, n_negative = rows * np.sqrt(np.abs(inverse)), np.count_nonzero(inverse < 0)
            minus, plus = scaled[:, :n_negative], scaled[:, n_negative:]
            block, solution = plus @ plus.T - minus @ minus.T, rows @ (targets * inverse).T
            try:
                pull = np.linalg.solve(block, solution)
            except np.linalg.LinAlgError:
                pull = np.linalg.lstsq(block, solution, rcond=None)[0]
            return (targets - pull.T @ rows) * inverse

        stacked = np.concatenate(thread_map(in_eigenbasis, absent, n_jobs))
        return np.split(stacked @ vectors.T * self.roots, len(absent))
