"""Choosing q and C: in closed form where that is the model, and on folds where it is not."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pbsc._learning import ClosedForm, HeldOutLoss, Tuned, nearest
from pbsc.estimators._pbsc._folds import FoldScorer, Solve, Trial
from pbsc.estimators._pbsc._grids import (
    AUTO_C,
    AUTO_Q,
    FINE_Q,
    MOST_RIDGE_C,
    PEAKED_C,
    RIDGE_C,
    Setting,
    provable,
    strength_of,
)
from pbsc.estimators._pbsc._path import best_of, clearly_beats, standard_errors, try_all, walk
from pbsc.estimators._pbsc._training import Batch, Training
from pbsc.solvers import Solution, solve_pbsc_n_many, warn_if_short

_ROWS_TO_CHOOSE = 1500
_ROWS_TO_CALIBRATE = 500  # plenty for one slope
_ROWS_A_CLASS = 10
_MOST_PEAKED_WORK = 1e6  # entries times problems, up to which a large C is tried unasked
_MOST_WALKED_ENTRIES = 5e7  # beyond it, PBSC-N takes its sample's strength on trust
_CLEAR_LEAD = 0.02  # in error

Table = dict[Setting, tuple[float, float, float]]  # loss, error and squared loss


@dataclass(frozen=True)
class Wishes:
    """What the estimator's arguments ask of tuning. None stands for "auto"."""

    qs: list[float] | None
    Cs: list[float] | None
    has_C: bool
    solve: Solve
    tols: tuple[float, float]  # the least and the most gap of a fold
    n_jobs: int | None
    verbose: bool
    needs_votes: bool  # whether more than a slope will be learnt from the held-out votes

    @property
    def n_settings(self) -> int:
        """How many settings the fit could have ended with."""
        return len(self.qs or (FINE_Q if self.has_C else AUTO_Q)) * len(self.Cs or AUTO_C)


@dataclass
class TunedVote(Tuned):
    """`pbsc_n_lead` is PBSC-A's held-out error and PBSC-N's, if the second is clearly lower."""

    pbsc_n_lead: tuple[float, float] | None = None


@dataclass
class Tuner:
    """The search under one similarity."""

    training: Training
    wishes: Wishes
    trials: list[Trial] = field(default_factory=list)

    def quick_loss(self) -> float | None:
        """Return a loss that ranks similarities without folds, if the arguments allow one."""
        if self.wishes.qs is not None or self.training.task.own_folds:
            return None
        if "guide" not in vars(self):
            self.guide = self._closed_form or self.training.pilot(thorough=True)
        return None if self.guide is None else self.guide.loss

    def run(self, comparing: bool) -> TunedVote:
        wishes = self.wishes
        if self._is_ridge and (found := self._closed_form) is not None:
            return self._from_closed_form(found)
        choosing = len(wishes.qs or AUTO_Q) * len(wishes.Cs or AUTO_C) > 1
        self._open_folds(
            self.training.stand_in() if choosing else self.training, choosing or comparing
        )
        self._search()
        outcome = self._from_folds()
        if not wishes.has_C and not comparing:
            outcome.pbsc_n_lead = self._lead_of_pbsc_n()
        return outcome

    def _lead_of_pbsc_n(self) -> tuple[float, float] | None:
        """Return PBSC-A's error and PBSC-N's on the same folds, if the second is clearly lower."""
        own, guide = best_of(self.trials), vars(self).get("guide")
        if guide is None or guide.error > own.error - _CLEAR_LEAD or not own.held.task.is_honest:
            return None
        path = self._q_path(RIDGE_C, FINE_Q)
        rival = self._scorer.score(
            path[nearest(self._strengths(path), guide.strength)], None, _solve_pbsc_n
        )
        gains = (own.held.row_errors - rival.held.row_errors) * own.shares
        clear = gains.sum() >= _CLEAR_LEAD and standard_errors(gains) > 2
        return (own.error, rival.error) if clear else None

    @cached_property
    def guide(self) -> ClosedForm | None:
        """The ridge regression that says where to start."""
        return self.training.pilot(thorough=False)

    @property
    def _is_ridge(self) -> bool:
        """Whether the model to deliver is a ridge regression, of a strength still to choose."""
        wishes = self.wishes
        small_C = wishes.Cs is None or (len(wishes.Cs) == 1 and wishes.Cs[0] <= MOST_RIDGE_C)
        return wishes.has_C and wishes.qs is None and small_C and len(self.training.groups) == 1

    @cached_property
    def _ridge_settings(self) -> dict[float, Setting]:
        path = self._q_path((self.wishes.Cs or [RIDGE_C])[0] if self._is_ridge else RIDGE_C, FINE_Q)
        return {strength_of(one, self.training.n_entries): one for one in path}

    @cached_property
    def _closed_form(self) -> ClosedForm | None:
        return self.training.closed_form(list(self._ridge_settings))

    def _from_closed_form(self, found: ClosedForm) -> TunedVote:
        self.guide, setting = found, self._ridge_settings[found.strength]
        work = self.training.n_entries * found.votes.shape[1]
        if self.wishes.Cs is None and work <= _MOST_PEAKED_WORK and not found.is_settled:
            self._open_folds(self.training, True)
            ridge = self._score(setting, None)
            if self._climb(ridge) is not ridge:
                return self._from_folds()
        table = {self._ridge_settings[strength]: row for strength, row in found.tried.items()}
        for tried in sorted(table, reverse=True):
            self._report(tried, *table[tried][:2])
        return self._tuned(found, setting, table)

    def _from_folds(self) -> TunedVote:
        self.trials.sort(key=lambda trial: (trial.setting.C, -trial.setting.q))
        table = {t.setting: (t.loss, t.error, t.squared_loss) for t in self.trials}
        best = best_of(self.trials)
        if self._scorer.training is not self.training:
            scorer = self._scorer_of(self.training, False)
            best = scorer.score(best.setting, None)
        if best.shortfall is not None:
            warn_if_short(best.shortfall, "A cross-validation fold")
        return self._tuned(best, best.setting, table)

    def _tuned(self, best: HeldOutLoss, setting: Setting, table: Table) -> TunedVote:
        settings = sorted(table, key=lambda one: (one.C, -one.q))
        losses, errors, squares = (
            list(column) for column in zip(*map(table.get, settings), strict=True)
        )
        results: dict[str, list[Any]] = {"q": [one.q for one in settings]}
        if self.wishes.has_C:
            results["C"] = [one.C for one in settings]
        errors = errors if self.training.task.is_honest else [np.nan] * len(errors)
        results.update(loss=losses, error=errors, squared_loss=squares)
        return TunedVote(best.loss, setting._asdict(), best.margins * setting.q, best.rows, results)

    def _open_folds(self, training: Training, choosing: bool) -> None:
        self._scorer = self._scorer_of(training, choosing)

    def _scorer_of(self, training: Training, choosing: bool) -> FoldScorer:
        """Take the first folds that hold enough rows. A choice takes all the user's own."""
        wishes, task, n_folds = self.wishes, training.task, training.n_folds
        if not (choosing and task.own_folds):
            enough = _ROWS_TO_CHOOSE if choosing or wishes.needs_votes else _ROWS_TO_CALIBRATE
            sizes = np.cumsum([len(training.scored_rows(fold)) for fold in range(n_folds)])
            enough = max(enough, _ROWS_A_CLASS * task.n_classes)
            n_folds = min(n_folds, 1 + int(np.searchsorted(sizes, enough)))
        return FoldScorer(training, n_folds, wishes.solve, wishes.tols, wishes.n_jobs)

    def _search(self) -> None:
        qs, Cs = self.wishes.qs, self.wishes.Cs
        if qs is not None and Cs is not None:
            for C in Cs:
                try_all(self._score, [Setting(q, C) for q in qs[::-1]])
        elif qs is not None:
            for q in qs:
                path = [Setting(q, C) for C in AUTO_C]
                walk(self._score, path, self._ridge_place(path))
        elif Cs is not None:
            for C in Cs:
                self._walk_q(C)
        else:
            best, training = self._walk_q(RIDGE_C), self._scorer.training
            n_problems = best.votes.shape[1]
            asked = training.task.own_folds and n_problems == 1
            if asked or training.n_entries * n_problems <= _MOST_PEAKED_WORK:
                self._climb(best)

    def _walk_q(self, C: float) -> Trial:
        if not self.wishes.has_C:
            path = self._q_path(C, AUTO_Q)
            return walk(self._score, path, self._box_place(path))
        path = self._q_path(C, FINE_Q if C < 1 else AUTO_Q)
        # Whatever C is, the weights add up to 1 at most, as they do in PBSC-A's box.
        place = max(self._ridge_place(path), self._box_place(path))
        if self.guide and self.training.n_entries > _MOST_WALKED_ENTRIES and self._may_trust():
            return self._score(path[round(place)], None)
        return walk(self._score, path, place)

    def _may_trust(self) -> bool:
        return self._is_ridge and not self.training.task.own_folds

    def _climb(self, best: Trial) -> Trial:
        """Raise C, which lets a few voters dominate, for as long as that clearly gains."""
        for C in PEAKED_C:
            if best.is_settled:
                break
            path = self._q_path(C, AUTO_Q)
            strength = strength_of(best.setting, self.training.n_entries)
            place = max(self._ridge_place(path, strength), self._box_place(path))
            found = walk(self._score, path, place)
            if not clearly_beats(found, best):
                break
            best = found
        return best

    def _q_path(self, C: float, qs: tuple[float, ...]) -> list[Setting]:
        return [Setting(q, C) for q in provable(qs, C, self.training.magnitude)]

    def _strengths(self, path: list[Setting]) -> list[float]:
        return [strength_of(setting, self.training.n_entries) for setting in path]

    def _ridge_place(self, path: list[Setting], strength: float | None = None) -> float:
        if self.guide is None:
            return 0
        return _place(self._strengths(path), strength or self.guide.strength)

    def _box_place(self, path: list[Setting]) -> float:
        """Find the q at which the box's half-width, 1 / (p q), is the ridge weights' usual size."""
        if self.guide is None or not self.guide.weight_size > 0:
            return 0
        return _place([one.q for one in path], 1 / self.training.n_columns / self.guide.weight_size)

    def _score(self, setting: Setting, start: Trial | None) -> Trial:
        trial = self._scorer.score(setting, start)
        self.trials.append(trial)
        self._report(setting, trial.loss, trial.error)
        return trial

    def _report(self, setting: Setting, loss: float, error: float) -> None:
        if self.wishes.verbose:
            name = f"q={setting.q:.3g}" + f", C={setting.C:.3g}" * self.wishes.has_C
            print(f"{name}: loss {loss:.4f}, error {error:.4f}", file=sys.stderr)


def _solve_pbsc_n(batch: Batch, setting: Setting, tol: float, start: Any) -> list[Solution]:
    return solve_pbsc_n_many(batch.design, batch.targets, *setting, tol=tol, start=start)


def _place(falling: list[float], value: float) -> float:
    """Return where a value lies among these, by ratio: 0.5 is between the first two."""
    return float(np.interp(-np.log(value), -np.log(falling), np.arange(len(falling))))
