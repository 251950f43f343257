"""What PBSC-A and PBSC-N share: tuning along a path, the final fit, and the vote."""

import sys
from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from pbsc._advice import warn
from pbsc._inputs import Source
from pbsc._learning import Task, Tuned, vote_probabilities
from pbsc._settings import positive_values, require_choice, require_positive
from pbsc._types import Floats
from pbsc.estimators._pbsc._folds import FoldScorer, Setting, Trial, solve_batches
from pbsc.estimators._pbsc._large import SELECTIONS, large_training
from pbsc.estimators._pbsc._path import AUTO_C, AUTO_Q, search
from pbsc.estimators._pbsc._training import Batch, MatrixTraining, Training, stacked
from pbsc.estimators._vote import VoteClassifier, mentions_auto
from pbsc.solvers import (
    NEGLIGIBLE_ROUNDING,
    Design,
    Solution,
    divergence,
    rounding_gap,
    warn_if_short,
)

_ROWS_TO_CALIBRATE = 500  # plenty for one slope
LEAST_FIXED_Q = 1e-15
_MOST_FIXED = 1e15


class PBSCClassifier(VoteClassifier):
    """A weighted vote of the training items. Subclasses say which problem gives the weights."""

    _SETTINGS: ClassVar[tuple[str, ...]]
    _FOLD_SLACK: ClassVar[float]  # folds stop at this many times `tol`

    q: Any
    solver: str
    tol: float
    max_iter: int | None
    multiclass: str
    prototypes: int | None
    prototype_selection: str

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, client: Any = None) -> Self:
        """Choose the similarity and the settings by cross-validation, then fit on all of X.

        Parameters
        ----------
        X : list of items, or matrix
            In a matrix, the rows are the items being classified and the columns the training items.
        y : array of labels
        sample_weight : array, optional
            An item of weight 0 adds nothing to the loss, but is still a voter.
        client : dask.distributed.Client, optional
            Its workers compute the similarities, and with `prototypes` their sums too.
        """
        self._check_settings()
        return self._fit_twin(X, y, sample_weight, client=client)

    @abstractmethod
    def _solve(
        self, design: Design, y: Floats, setting: Setting, tol: float, start: Solution | None
    ) -> Solution: ...

    def _choices(self) -> tuple[list[float] | None, list[float] | None]:
        """Return the values of q and of C to try, with None for "auto"."""
        return positive_values(self.q, "q"), positive_values(getattr(self, "C", 1.0), "C")

    def _check_settings(self) -> None:
        for name, values in zip(("q", "C"), self._choices(), strict=True):
            for value in values or ():
                if not LEAST_FIXED_Q <= value <= _MOST_FIXED:
                    raise ValueError(
                        f"{name}={value!r} is too extreme for float64. Use a value from "
                        f"{LEAST_FIXED_Q:g} to {_MOST_FIXED:g}."
                    )
        require_choice(self.solver, "solver", ("auto", "descent"))
        require_choice(self.multiclass, "multiclass", ("ovr", "ovo"))
        require_choice(self.prototype_selection, "prototype_selection", SELECTIONS)
        require_positive(self.tol, "tol")
        for name in ("max_iter", "prototypes"):
            if getattr(self, name) is not None:
                require_positive(getattr(self, name), name, whole=True)

    def _load(self, source: Source, task: Task, client: Any = None) -> Training:
        choices = self.multiclass, self.prototypes, self.prototype_selection, self.solver
        large = large_training(source, task, *choices, self.random_state, client, self.n_jobs)
        return large or MatrixTraining(source.whole(client), task, self.multiclass)

    def _tune(self, K: Training, task: Task, comparing: bool) -> Tuned:
        qs, Cs = self._choices()
        n_folds = len(task.folds)
        if not comparing and qs is not None and Cs is not None and len(qs) == len(Cs) == 1:
            # Nothing is to be chosen, so folds are only needed for `predict_proba`.
            sizes = np.cumsum([len(K.scored_rows(fold)) for fold in range(n_folds)])
            n_folds = min(n_folds, 1 + int(np.searchsorted(sizes, _ROWS_TO_CALIBRATE)))
        tols = self.tol, max(self.tol, min(self._FOLD_SLACK * self.tol, 1e-2))
        report = self._report if (self.verbose or 0) > 1 else None
        scorer = FoldScorer(K, n_folds, self.multiclass, self._solve, tols, self.n_jobs, report)
        best = search(scorer, qs, Cs, K.magnitude)
        solutions = (s for part in best.solutions for s in part if not s.converged)
        if (short := next(solutions, None)) is not None:
            warn_if_short(short, "A cross-validation fold")
        # With one item a class nothing can be held out, and the only fold tests what it trained on.
        honest = not np.array_equal(*task.folds[0])
        results: dict[str, list[Any]] = {
            **{name: [trial.setting[name] for trial in scorer.trials] for name in self._SETTINGS},
            "loss": [trial.loss for trial in scorer.trials],
            "error": [trial.error if honest else np.nan for trial in scorer.trials],
            "squared_loss": [trial.squared_loss for trial in scorer.trials],
        }
        return Tuned(best.loss, best.setting, best.scores, scorer.rows, results)

    def _report(self, trial: Trial) -> None:
        setting = ", ".join(f"{name}={trial.setting[name]:.3g}" for name in self._SETTINGS)
        print(f"{setting}: loss {trial.loss:.4f}, error {trial.error:.4f}", file=sys.stderr)

    def _refit(self, K: Training, task: Task, tuned: Tuned) -> None:
        batches = K.batches(None)
        parts = solve_batches(batches, self._solve, tuned.settings, self.tol, None, self.n_jobs)
        solutions = [solution for part in parts for solution in part]
        weights = stacked(batches, [[s.weights for s in part] for part in parts], len(K.voters))
        self.support_ = K.voters
        self.coef_, self.intercept_ = weights[:, 1:].copy(), weights[:, 0].copy()
        self.multiclass_ = str(self.multiclass)
        for name in self._SETTINGS:
            setattr(self, f"{name}_", tuned.settings[name])
        self.objective_ = one_or_all([s.objective for s in solutions])
        pairs = zip(batches, parts, strict=True)
        rounding = [rounding_gap(batch.design, s) for batch, part in pairs for s in part]
        self.gap_ = one_or_all([s.gap + more for s, more in zip(solutions, rounding, strict=True)])
        self.n_iter_ = max(1, *(s.n_iter for s in solutions))
        self._record_ = self._fit_record(K, batches, parts)
        warn_if_short(max(solutions, key=lambda s: s.gap), type(self).__name__)
        if max(rounding) > max(self.tol, NEGLIGIBLE_ROUNDING) * solutions[0].C:
            warn(
                f"At q={solutions[0].q:.3g}, rounding in the sums that prototypes are fitted from "
                f"leaves a duality gap of {np.max(self.gap_):.2g}, above what tol asks for. Raise "
                "tol, or use a larger q.",
                ConvergenceWarning,
            )

    def _fit_record(
        self, training: Training, batches: list[Batch], parts: list[list[Solution]]
    ) -> dict[str, Any]:
        """Return what the posterior and the certificates need to know of this fit."""
        qs, Cs = self._choices()
        solutions = [solution for part in parts for solution in part]
        posteriors = [[posterior_of(s) for s in part] for part in parts]
        kl = np.array([divergence(v) for part in posteriors for v in part])
        masses = [[v.reshape(2, -1).sum(axis=0) for v in part] for part in posteriors]
        penalty = kl if "C" in self._SETTINGS else 0
        return {
            "learner": "PBSC-N" if "C" in self._SETTINGS else "PBSC-A",
            "prototypes": self.prototypes is not None,
            "auto_similarity": mentions_auto(self.similarity),
            "class_counts": np.bincount(training.task.y),
            "weighted": bool(np.ptp(training.task.weights) > 0),
            "n_settings": len(qs or AUTO_Q) * len(Cs or AUTO_C),
            "kl": kl,
            "loss": (np.array([s.objective for s in solutions]) - penalty) / solutions[0].C,
            "mass": stacked(batches, masses, len(training.voters)),  # v_plus + v_minus
        }

    def _probabilities(self, K: Floats) -> Floats:
        votes = self._votes(K)
        return vote_probabilities(votes, len(self.classes_), self.multiclass_, self.platt_slope_)


def posterior_of(solution: Solution) -> Floats:
    """PBSC-A's posterior gives each voter and its opposite 1 / p between them."""
    if solution.posterior is not None:
        return solution.posterior
    w = solution.weights
    return np.maximum(1 / len(w) + np.concatenate([w, -w]), 0) / 2


def one_or_all(values: list[float]) -> float | Floats:
    return values[0] if len(values) == 1 else np.array(values)
