"""Choosing q and C: in closed form where that is the model, and on folds where it is not."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pbsc._learning import ClosedForm, HeldOutLoss, Tuned
from pbsc.estimators._pbsc._grids import FINE_Q, RIDGE_C, Setting
from pbsc.estimators._pbsc._guide import Guide, q_path, strength_of
from pbsc.estimators._pbsc._search import FoldSearch, fold_scorer, large_C_is_cheap
from pbsc.estimators._pbsc._training import Training
from pbsc.estimators._pbsc._wishes import Wishes
from pbsc.solvers import warn_if_short

Figures = dict[Setting, tuple[float, float, float]]  # loss, error and squared loss


@dataclass
class TunedVote(Tuned):
    """`pbsc_n_lead` is PBSC-A's held-out error and PBSC-N's, if the second is clearly lower."""

    pbsc_n_lead: tuple[float, float] | None = None


class Tuner:
    """The choice of a setting under one similarity."""

    def __init__(self, training: Training, wishes: Wishes) -> None:
        self.training, self.wishes = training, wishes
        self._ridge: ClosedForm | None = None  # the best that has been computed so far
        path = q_path(training, FINE_Q, wishes.ridge_C or RIDGE_C)
        self._ridge_settings = {strength_of(training, setting): setting for setting in path}

    def quick_loss(self) -> float | None:
        """Return a loss that ranks similarities without folds, if the arguments allow one."""
        if self.wishes.qs is not None or self.training.task.own_folds:
            return None
        self._ridge = self._exact or self.training.pilot(thorough=True)
        return None if self._ridge is None else self._ridge.loss

    def run(self, comparing: bool) -> TunedVote:
        training, wishes = self.training, self.wishes
        if wishes.ridge_C and len(training.groups) == 1 and self._exact is not None:
            return self._from_closed_form(self._exact)
        if self._ridge is None and (wishes.qs is None or wishes.Cs is None):
            self._ridge = training.pilot(thorough=False)
        scorer = fold_scorer(training, wishes, wishes.n_settings > 1 or comparing)
        search = FoldSearch(scorer, wishes, Guide(training, self._ridge))
        search.run()
        tuned = self._from_folds(search)
        if not wishes.has_C and not comparing and training.task.is_honest:
            tuned.pbsc_n_lead = search.lead_of_pbsc_n()
        return tuned

    @cached_property
    def _exact(self) -> ClosedForm | None:
        return self.training.closed_form(list(self._ridge_settings))

    def _from_closed_form(self, found: ClosedForm) -> TunedVote:
        training, wishes = self.training, self.wishes
        figures = {self._ridge_settings[strength]: row for strength, row in found.tried.items()}
        for tried in sorted(figures, reverse=True):
            wishes.report(tried, *figures[tried][:2])
        setting = self._ridge_settings[found.strength]
        if wishes.Cs is None and not found.is_settled and large_C_is_cheap(training):
            search = FoldSearch(fold_scorer(training, wishes, True), wishes, Guide(training, found))
            search.score(setting)
            if search.raise_C():
                return self._from_folds(search)
        return self._tuned(found, setting, figures)

    def _from_folds(self, search: FoldSearch) -> TunedVote:
        best = search.best
        if best.shortfall is not None:
            warn_if_short(best.shortfall, "A cross-validation fold")
        figures = {one.setting: (one.loss, one.error, one.squared_loss) for one in search.trials}
        return self._tuned(best, best.setting, figures)

    def _tuned(self, best: HeldOutLoss, setting: Setting, figures: Figures) -> TunedVote:
        settings = sorted(figures, key=lambda one: one.order)
        losses, errors, squares = np.array([figures[one] for one in settings]).T
        errors = errors if self.training.task.is_honest else np.full(len(errors), np.nan)
        results: dict[str, list[Any]] = {"q": [one.q for one in settings]}
        if self.wishes.has_C:
            results["C"] = [one.C for one in settings]
        results.update(loss=losses.tolist(), error=errors.tolist(), squared_loss=squares.tolist())
        return TunedVote(best.loss, setting._asdict(), best.margins * setting.q, best.rows, results)
