"""What PBSC-A and PBSC-N share: their arguments, the final fit, and the vote."""

import numbers
from abc import abstractmethod
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from pbsc._advice import Argument, Learner, Message, warn
from pbsc._inputs import MatrixSource, Source, TrainingData
from pbsc._learning import Selection, Task, Tuned, sample_rows, select, vote_probabilities
from pbsc._parallel import thread_map
from pbsc._settings import positive_values, require_choice, require_positive
from pbsc._types import Floats, Indices
from pbsc.estimators._pbsc._grids import Setting
from pbsc.estimators._pbsc._large import SELECTIONS, FitPlan
from pbsc.estimators._pbsc._training import Batch, MatrixTraining, Training, stacked
from pbsc.estimators._pbsc._tuning import TunedVote, Tuner
from pbsc.estimators._pbsc._wild_entries import SQUEEZED_MAGNITUDE, warn_of_wild_entries
from pbsc.estimators._pbsc._wishes import Wishes
from pbsc.estimators._vote import FitRecord, VoteClassifier
from pbsc.similarity import searches
from pbsc.solvers import NEGLIGIBLE_ROUNDING, Solution, divergence, rounding_gap, warn_if_short

LEAST_FIXED_Q = 1e-15
_MOST_FIXED = 1e15


@dataclass
class _Postponed(Tuned):
    """A similarity's loss in closed form. Only the winner's search is carried through."""

    tuner: Tuner = field(kw_only=True)


class PBSCClassifier(VoteClassifier):
    """A weighted vote of the training items. Subclasses say which problem gives the weights."""

    _ABILITIES = VoteClassifier._ABILITIES | {"cluster"}
    _SETTINGS: ClassVar[tuple[str, ...]]
    _FOLD_SLACK: ClassVar[float]  # folds stop at this many times `tol`

    q: Any
    solver: str
    tol: float
    max_iter: int | None
    multiclass: str
    prototypes: int | str | None
    prototype_selection: str
    scoring: Any
    # For the shell, and not saved: PBSC-A's held-out error and PBSC-N's, if that is clearly lower.
    _pbsc_n_lead_: tuple[float, float]

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, client: Any = None, groups: Any = None
    ) -> Self:
        """Choose the similarity and the settings on held-out items, then fit on all of X.

        Parameters
        ----------
        X : list of items, or matrix
            In a matrix, the rows are the items being classified and the columns the training items.
        y : array of labels
        sample_weight : array, optional
            An item of weight 0 adds nothing to the loss, but is still a voter.
        client : dask.distributed.Client, optional
            Its workers compute the similarities, and with `prototypes` their sums too.
        groups : array, optional
            A group for each item. Tuning holds the items of a group out together.
        """
        self._check_settings()
        return self._fit_twin(X, y, sample_weight, groups, client=client)

    @abstractmethod
    def _solve(
        self, batch: Batch, setting: Setting, tol: float, start: list[Solution] | None = None
    ) -> list[Solution]: ...

    def _choices(self) -> tuple[list[float] | None, list[float] | None]:
        """Return the values of q and of C to try, with None for "auto"."""
        return positive_values(self.q, "q"), positive_values(getattr(self, "C", 1.0), "C")

    def _check_settings(self) -> None:
        for name, values in zip(("q", "C"), self._choices(), strict=True):
            for value in values or ():
                if not LEAST_FIXED_Q <= value <= _MOST_FIXED:
                    raise ValueError(
                        Message(
                            Argument(name, value),
                            " is too extreme for float64. Use a value "
                            f"from {LEAST_FIXED_Q:g} to {_MOST_FIXED:g}.",
                        )
                    )
        require_choice(self.solver, "solver", ("auto", "descent"))
        require_choice(self.multiclass, "multiclass", ("ovr", "ovo"))
        require_choice(self.prototype_selection, "prototype_selection", SELECTIONS)
        require_positive(self.tol, "tol")
        if self.max_iter is not None:
            require_positive(self.max_iter, "max_iter", whole=True)
        if self.prototypes is not None and str(self.prototypes) != "auto":
            require_positive(self.prototypes, "prototypes", whole=True)

    def _way_out(self) -> str:
        if self.prototypes in (None, "auto"):
            return Message("To let only some items vote, pass ", Argument("prototypes", 1000), ".")
        return Message("Fewer prototypes would be quicker.")

    def _plan(self) -> FitPlan:
        choices = self.prototypes, self.prototype_selection, self.multiclass, self.solver
        return FitPlan(*choices, self.random_state, self.n_jobs)

    def _select(self, data: TrainingData, task: Task) -> Selection:
        plan = self._plan()
        plan.announce(data, task)
        return select(data, task, self.similarity, self.power, voters=plan.n_prototypes(data, task))

    def _loads_whole(self, source: Source) -> bool:
        return self._plan().loads_whole(source)

    def _load(self, source: Source, task: Task, client: Any = None) -> Training:
        is_squeezed = isinstance(source, MatrixSource) and warn_of_wild_entries(source)
        if self._loads_whole(source):
            # Similarities are compared on the same sample, so its seed must not move on.
            seed = self.random_state if isinstance(self.random_state, numbers.Integral) else 0
            sample = partial(sample_rows, ids=source.row_ids, random_state=seed)
            training: Training = MatrixTraining(source.whole(client), task, self.multiclass, sample)
        else:
            training = self._plan().training(source, task, client)
        if is_squeezed:
            training.magnitude *= SQUEEZED_MAGNITUDE
        return training

    def _wishes(self) -> Wishes:
        return Wishes(
            *self._choices(),
            has_C="C" in self._SETTINGS,
            solve=self._solve,
            tols=(self.tol, max(self.tol, min(self._FOLD_SLACK * self.tol, 1e-2))),
            n_jobs=self.n_jobs,
            verbose=(self.verbose or 0) > 1,
            needs_votes=self.scoring is not None,
        )

    def _tune(self, K: Training, task: Task, comparing: bool) -> Tuned:
        tuner = Tuner(K, self._wishes())
        loss = tuner.quick_loss() if comparing else None
        return tuner.run(comparing) if loss is None else _Postponed(loss, {}, tuner=tuner)

    def _finish_tuning(self, K: Training, task: Task, tuned: Tuned) -> Tuned:
        tuned = tuned.tuner.run(comparing=False) if isinstance(tuned, _Postponed) else tuned
        assert isinstance(tuned, TunedVote)
        if tuned.pbsc_n_lead is not None:
            self._pbsc_n_lead_ = tuned.pbsc_n_lead
        return tuned

    def _refit(self, K: Training, task: Task, tuned: Tuned) -> None:
        batches, setting = K.batches(None), Setting(**tuned.settings)
        parts = thread_map(lambda one: self._solve(one, setting, self.tol), batches, self.n_jobs)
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
        warn_if_short(max(solutions, key=lambda s: s.gap), Learner(type(self).__name__))
        if max(rounding) > max(self.tol, NEGLIGIBLE_ROUNDING) * solutions[0].C:
            warn(
                Message(
                    f"At q={setting.q:.3g}, rounding in the sums that prototypes are fitted from "
                    f"leaves a duality gap of {np.max(self.gap_):.2g}, above the tolerance. Raise ",
                    Argument("tol"),
                    ", or use a larger q.",
                ),
                ConvergenceWarning,
            )

    def _fit_record(
        self, training: Training, batches: list[Batch], parts: list[list[Solution]]
    ) -> FitRecord:
        """Return what the posterior and the certificates need to know of this fit."""
        solutions = [solution for part in parts for solution in part]
        posteriors = [[posterior_of(s) for s in part] for part in parts]
        kl = np.array([divergence(v) for part in posteriors for v in part])
        masses = [[v.reshape(2, -1).sum(axis=0) for v in part] for part in posteriors]
        penalty = kl if "C" in self._SETTINGS else 0
        return FitRecord(
            learner="PBSC-N" if "C" in self._SETTINGS else "PBSC-A",
            prototypes=training.has_prototypes,
            auto_similarity=searches(self.similarity),
            class_counts=np.bincount(training.task.y),
            weighted=bool(np.ptp(training.task.weights) > 0),
            n_settings=self._wishes().n_settings,
            kl=kl,
            loss=(np.array([s.objective for s in solutions]) - penalty) / solutions[0].C,
            mass=stacked(batches, masses, len(training.voters)),  # v_plus + v_minus
        )

    def _training_block(self, source: Source, loaded: Training, rows: Indices) -> Any:
        if loaded.has_prototypes:  # the source would compute these pairs again
            return loaded.similarities(rows)
        return super()._training_block(source, loaded, rows)

    def _probabilities(self, K: Floats) -> Floats:
        if hasattr(self, "class_scale_"):
            return super()._probabilities(K)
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
