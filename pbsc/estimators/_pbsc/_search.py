"""Choosing q and C on real folds."""

import copy

import numpy as np

from pbsc.estimators._pbsc._folds import FoldScorer, Trial
from pbsc.estimators._pbsc._grids import AUTO_C, AUTO_Q, FINE_Q, PEAKED_C, RIDGE_C, Setting
from pbsc.estimators._pbsc._guide import Guide, q_path, strength_of
from pbsc.estimators._pbsc._path import best_of, clearly_beats, gains, standard_errors, walk
from pbsc.estimators._pbsc._training import Batch, Training
from pbsc.estimators._pbsc._wishes import Wishes
from pbsc.solvers import Solution, solve_pbsc_n_many

_ROWS_TO_CHOOSE = 1500
_ROWS_TO_CALIBRATE = 500  # plenty for one slope
_ROWS_A_CLASS, _MOST_ROWS = 10, 4000
_MANY_CLASS_CARE = 10
# Entries times problems, up to which a large C is tried unasked. It pays where few columns
# matter, which is rare if they are the items themselves.
_MOST_PEAKED_WORK = {"square": 5e5, "features": 3e7}
_MOST_WALKED_ENTRIES = 5e7  # beyond it, PBSC-N takes its sample's strength on trust
_UNPENALISED_FREEDOM = 0.8
_STEPS_TO_A_LOOSE_BOX = 4
_MISLED = 0.08  # an error this far above ridge regression's says that its guess is no guide
_CLEAR_LEAD = 0.02  # in error


def fold_scorer(training: Training, wishes: Wishes, choosing: bool) -> FoldScorer:
    """Take the first folds that hold enough rows. A choice takes all of the user's own."""
    task, n_folds = training.task, training.n_folds
    if not (choosing and task.own_folds):
        enough = _ROWS_TO_CHOOSE if choosing or wishes.needs_votes else _ROWS_TO_CALIBRATE
        enough = max(enough, min(_ROWS_A_CLASS * task.n_classes, _MOST_ROWS))
        sizes = np.cumsum([len(training.scored_rows(fold)) for fold in range(n_folds)])
        n_folds = min(n_folds, 1 + int(np.searchsorted(sizes, enough)))
    least, most = wishes.tols
    if task.n_classes > 2:  # the order of many small votes needs more digits than a sign
        most = max(least, most / _MANY_CLASS_CARE)
    return FoldScorer(training, n_folds, wishes.solve, (least, most), wishes.n_jobs)


def large_C_is_cheap(training: Training) -> bool:
    work = training.n_entries * sum(len(group.signs) for group in training.groups)
    return work <= _MOST_PEAKED_WORK["square" if training.task.square else "features"]


class FoldSearch:
    """The trials under one similarity, all on the same held-out rows."""

    def __init__(self, scorer: FoldScorer, wishes: Wishes, guide: Guide) -> None:
        self.scorer, self.training, self.wishes, self.guide = scorer, scorer.training, wishes, guide
        self.trials: list[Trial] = []
        self._passed_over: list[Setting] = []

    @property
    def best(self) -> Trial:
        return best_of(sorted(self.trials, key=lambda trial: trial.setting.order))

    def run(self) -> None:
        """Try every value of a list, and walk along what is left on "auto"."""
        qs, Cs = self.wishes.qs, self.wishes.Cs
        if qs is not None and Cs is not None:
            for C in Cs:
                self._try_all([Setting(q, C) for q in qs[::-1]])
        elif qs is not None:
            for q in qs:
                path = [Setting(q, C) for C in AUTO_C]
                walk(self.score, path, self.guide.ridge_place(path))
        elif not self.wishes.has_C:
            self._walk_box()
        else:
            for C in Cs or [RIDGE_C]:
                self._walk_q(C)
            if Cs is None and large_C_is_cheap(self.training):
                self.raise_C()

    def score(self, setting: Setting, start: Trial | None = None) -> Trial:
        """Score a step of a walk. It is no candidate unless it says what the final fit would."""
        if known := [trial for trial in self.trials if trial.setting == setting]:
            return known[0]
        trial = self.scorer.score(setting, start)
        if not trial.is_arbitrary:
            return self._keep(trial)
        self._passed_over.append(setting)
        return trial

    def raise_C(self) -> bool:
        """Let a few voters dominate, for as long as that clearly gains. Return whether it did."""
        best = first = self.best
        if best.is_settled:
            return False
        if self.training.task.square and not gains(self._probe(best).loss, best.loss):
            return False
        for C in PEAKED_C:
            path = q_path(self.training, AUTO_Q, C)
            place = self.guide.entropy_place(path, strength_of(self.training, best.setting))
            if not clearly_beats(found := walk(self.score, path, place), best):
                break
            best = found
        return best is not first

    def lead_of_pbsc_n(self) -> tuple[float, float] | None:
        """Return PBSC-A's error and PBSC-N's on the same folds, if the second is clearly lower."""
        own, ridge = self.best, self.guide.ridge
        if ridge is None or ridge.error > own.error - _CLEAR_LEAD:
            return None
        path = q_path(self.training, FINE_Q, RIDGE_C)
        scorer = copy.copy(self.scorer)  # with the same designs, which are costly to prepare
        scorer.solve = _solve_pbsc_n
        rival = scorer.score(path[round(self.guide.ridge_place(path))])
        wins = (own.held.row_errors - rival.held.row_errors) * own.shares
        is_clear = wins.sum() >= _CLEAR_LEAD and standard_errors(wins) > 2
        return (own.error, rival.error) if is_clear else None

    def _probe(self, ridge: Trial) -> Trial:
        """Score the first large C at the same strength, which shows whether C matters at all."""
        path = q_path(self.training, FINE_Q, PEAKED_C[0])
        place = self.guide.entropy_place(path, strength_of(self.training, ridge.setting))
        probe = self.score(path[round(place)], ridge)
        ridge.starts.clear()
        probe.starts.clear()
        return probe

    def _try_all(self, path: list[Setting]) -> None:
        last, in_full = None, False
        for setting in path:
            trial = self.scorer.score(setting, last, in_full)
            if last is not None:
                last.starts.clear()
            if trial.is_arbitrary and not in_full:  # only the final fit's own way gives its votes
                trial.starts.clear()
                trial, in_full = self.scorer.score(setting, in_full=True), True
            last = self._keep(trial)

    def _walk_box(self) -> None:
        """Walk from ridge regression's guess, and try the path's far ends where they may be better.

        The walk stops where the training items are nearly fitted. A few weights are held there, and
        the votes are poor and hard to pin down. Past it, a box that holds none can be best of all.
        """
        path, ridge = q_path(self.training, AUTO_Q, 1.0), self.guide.ridge
        place = self.guide.box_place(path)
        best = walk(self.score, path, place, self.training.affords)
        if best.is_settled and self.trials:
            return
        misled = ridge is not None and best.error > ridge.error + _MISLED
        if misled:
            self._try_all(path[: min(path.index(one.setting) for one in [best, *self.trials])])
        # With many classes the loss can turn early, as some are fitted long before the others.
        unpenalised = ridge is not None and ridge.freedom > _UNPENALISED_FREEDOM
        if misled or self._passed_over or (unpenalised and self.training.task.n_classes > 2):
            beyond = (path.index(setting) + 2 for setting in self._passed_over)
            loose = path[min(max([round(place) + _STEPS_TO_A_LOOSE_BOX, *beyond]), len(path) - 1)]
            is_new = all(one.setting != loose for one in self.trials)
            if not self.trials or (is_new and self.training.affords(loose.q)):
                self._keep(self.scorer.score(loose, in_full=True)).starts.clear()

    def _keep(self, trial: Trial) -> Trial:
        self.trials.append(trial)
        self.wishes.report(trial.setting, trial.loss, trial.error)
        return trial

    def _walk_q(self, C: float) -> None:
        wishes, training = self.wishes, self.training
        path = q_path(training, FINE_Q if C < 1 else AUTO_Q, C)
        place = self.guide.entropy_place(path)
        may_trust = wishes.ridge_C and self.guide.ridge and not training.task.own_folds
        if may_trust and training.n_entries > _MOST_WALKED_ENTRIES:
            self.score(path[round(place)])
        else:
            walk(self.score, path, place)


def _solve_pbsc_n(
    batch: Batch, setting: Setting, tol: float, start: list[Solution] | None
) -> list[Solution]:
    return solve_pbsc_n_many(batch.design, batch.targets, *setting, tol=tol, start=start)
