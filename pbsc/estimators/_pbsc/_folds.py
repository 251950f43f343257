"""Scoring one setting after another on the folds, each warm-started from its neighbour."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pbsc._learning import HeldOutLoss, score_folds
from pbsc._progress import stage
from pbsc._types import Floats
from pbsc.estimators._pbsc._grids import Setting
from pbsc.estimators._pbsc._training import Batch, Training, stacked
from pbsc.solvers import Solution

Solutions = list[list[Solution]]  # for each batch, for each of its problems
Solve = Callable[[Batch, Setting, float, list[Solution] | None], list[Solution]]

_FULL_SLACK_LOSS = 0.05  # below this training loss, the gap that folds may keep shrinks with it
_INTERPOLATING = 0.01  # of the held-out loss; a training loss this low leaves nothing to fit


@dataclass(frozen=True, eq=False)
class Trial(HeldOutLoss):
    """One setting's held-out votes, divided by q."""

    setting: Setting
    training_loss: float  # the folds' mean objective, relative to that of w = 0
    is_box: bool  # whether these are PBSC-A's problems
    shortfall: Solution | None  # one that did not converge
    starts: list[Solutions]  # each fold's solutions, until the search has moved on

    @property
    def interpolates(self) -> bool:
        return self.training_loss < _INTERPOLATING * self.squared_loss

    @property
    def is_arbitrary(self) -> bool:
        """Near an exact fit PBSC-A has many optima. They vote differently, and a start decides."""
        return self.is_box and self.interpolates


class FoldScorer:
    """Fits the first `n_folds` folds at any setting, and scores their held-out rows."""

    def __init__(
        self,
        training: Training,
        n_folds: int,
        solve: Solve,
        tols: tuple[float, float],
        n_jobs: int | None,
    ) -> None:
        self.training, self.solve, self.n_jobs = training, solve, n_jobs
        self.least_tol, self.most_tol = tols
        self.batches = [training.batches(fold) for fold in range(n_folds)]
        self.held = [training.scored_rows(fold) for fold in range(n_folds)]

    def score(self, setting: Setting, start: Trial | None = None, in_full: bool = False) -> Trial:
        """Fit and score the folds. `in_full` solves them just as the final fit would."""
        training = self.training
        solutions: list[Solutions] = [[] for _ in self.held]
        tol = self.most_tol
        if start is not None:  # a smaller q divides the loss by about 3, and solving twice is dear
            tol = self._tol_at(start.training_loss / (3 if setting.q < start.setting.q else 1))

        def vote(fold: int) -> Floats:
            batches = self.batches[fold]
            starts = start.starts[fold] if start and start.starts else [None] * len(batches)
            solutions[fold] = [
                self.solve(batch, setting, self.least_tol, None)
                if in_full
                else self._solve_closely(batch, setting, tol, its_start)
                for batch, its_start in zip(batches, starts, strict=True)
            ]
            weights = [[solution.weights for solution in part] for part in solutions[fold]]
            advance()
            return training.votes(fold, stacked(batches, weights, len(training.voters))) / setting.q

        with stage(f"Folds at q={setting.q:.2g}", len(self.held)) as advance:
            held = score_folds(training.task, vote, self.n_jobs, training.multiclass, self.held)
        every = [solution for fold in solutions for part in fold for solution in part]
        shortfall = next((solution for solution in every if not solution.converged), None)
        return Trial(
            held, setting, _mean_loss(every), every[0].posterior is None, shortfall, solutions
        )

    def _solve_closely(
        self, batch: Batch, setting: Setting, tol: float, start: list[Solution] | None
    ) -> list[Solution]:
        """Tighten the gap until it is small beside the loss that is reached."""
        found = self.solve(batch, setting, tol, start)
        while all(solution.converged for solution in found):
            tol = self._tol_at(_mean_loss(found))
            if all(solution.gap <= 2 * tol * solution.C for solution in found):
                break
            found = self.solve(batch, setting, tol, found)
        return found

    def _tol_at(self, loss: float) -> float:
        """A gap near the loss, or near its gain on w = 0, would stop at another model."""
        share = min(loss, 1 - loss) / _FULL_SLACK_LOSS
        return float(np.clip(share * self.most_tol, self.least_tol, self.most_tol))


def _mean_loss(solutions: list[Solution]) -> float:
    return float(np.mean([solution.objective / solution.C for solution in solutions]))
