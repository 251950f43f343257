"""Scoring one setting after another on the folds, each warm-started from the last."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pbsc._learning import class_margins, class_scores, fit_slope, probabilities, winners
from pbsc._parallel import thread_map
from pbsc._types import Floats, Indices
from pbsc.estimators._pbsc._training import Batch, Training, stacked
from pbsc.solvers import Design, Solution

_ROWS_TO_PREVIEW = 600

Solutions = list[list[Solution]]  # for each batch, for each of its problems
Setting = dict[str, float]
Solve = Callable[[Design, Floats, Setting, float, Solution | None], Solution]


@dataclass(frozen=True)
class Trial:
    """One setting's results over the folds."""

    setting: Setting
    row_losses: Floats  # they add up to `loss`, which chooses
    row_squares: Floats  # they add up to `squared_loss`, zeta on the held-out rows
    error: float
    training_loss: float  # the folds' mean objective, relative to that of w = 0
    scores: Floats
    solutions: Solutions  # for each fold's batches in turn

    @property
    def loss(self) -> float:
        return float(self.row_losses.sum())

    @property
    def squared_loss(self) -> float:
        return float(self.row_squares.sum())


def solve_batches(
    batches: list[Batch],
    solve: Solve,
    setting: Setting,
    tol: float,
    starts: Solutions | None,
    n_jobs: int | None,
) -> Solutions:
    def solve_batch(i: int) -> list[Solution]:
        return [
            solve(batches[i].design, target, setting, tol, starts[i][k] if starts else None)
            for k, target in enumerate(batches[i].targets)
        ]

    return thread_map(solve_batch, range(len(batches)), n_jobs)


class FoldScorer:
    """Fits the first `n_folds` folds at any setting, and scores their held-out rows."""

    def __init__(
        self,
        training: Training,
        n_folds: int,
        multiclass: str,
        solve: Solve,
        tols: tuple[float, float],
        n_jobs: int | None,
        report: Callable[[Trial], None] | None = None,
    ) -> None:
        self.training, self.n_folds, self.multiclass = training, n_folds, multiclass
        self.solve, self.n_jobs, self.report = solve, n_jobs, report
        self.least_tol, self.most_tol = tols
        self.trials: list[Trial] = []
        self._previewed: tuple[Setting | None, Solutions] = None, []
        self.batches = [batch for fold in range(n_folds) for batch in training.batches(fold)]
        self.rows = np.concatenate([training.scored_rows(fold) for fold in range(n_folds)])
        self.y, weights = training.task.y[self.rows], training.task.weights[self.rows]
        weights = weights if weights.any() else np.ones(len(weights))
        self.shares = weights / weights.sum()
        self.signs = np.concatenate([g.signs[:, self.rows] for g in training.groups]).T
        counted = [[np.isin(self.rows, g.rows)] * len(g.signs) for g in training.groups]
        self.loss_weights = np.concatenate(counted).T * self.shares[:, None]
        self.loss_weights /= self.loss_weights.sum()

    def score(self, setting: Setting, start: Trial | None) -> Trial:
        """Fit and score all folds. A `preview` of the same setting is not solved again."""
        done = self._previewed[1] if self._previewed[0] is setting else []
        trial = self._measure(
            setting, done + self._solve(setting, start, len(done), len(self.batches))
        )
        self.trials.append(trial)
        if self.report is not None:
            self.report(trial)
        return trial

    def preview(self, setting: Setting, start: Trial) -> Trial | None:
        """Score the first few folds, if they hold enough rows to tell and are worth saving."""
        sizes = np.cumsum([len(self.training.scored_rows(fold)) for fold in range(self.n_folds)])
        n_folds = 2 + 2 * int(np.searchsorted(sizes[1::2], _ROWS_TO_PREVIEW))  # even, for threads
        if 2 * n_folds > self.n_folds:
            return None
        solutions = self._solve(setting, start, 0, n_folds * len(self.training.groups))
        self._previewed = setting, solutions
        return self._measure(setting, solutions)

    def _solve(self, setting: Setting, start: Trial | None, first: int, end: int) -> Solutions:
        # Where the loss has barely left 1, a loose gap would accept any weights at all.
        gain = 0.1 if start is None else min(1.0, 10 * (1 - start.training_loss))
        tol = max(self.least_tol, self.most_tol * gain)
        starts = None if start is None else start.solutions[first:end]
        return solve_batches(self.batches[first:end], self.solve, setting, tol, starts, self.n_jobs)

    def _measure(self, setting: Setting, solutions: Solutions) -> Trial:
        folds = range(len(solutions) // len(self.training.groups))
        votes = np.concatenate([self._votes(fold, solutions) for fold in folds])
        n, n_classes = len(votes), self.training.task.n_classes
        scores = class_margins(votes, n_classes, self.multiclass)
        wrong = winners(class_scores(votes, n_classes, self.multiclass)) != self.y[:n]
        squares = ((self.signs[:n] - votes / setting["q"]) ** 2 * self.loss_weights[:n]).sum(axis=1)
        return Trial(
            setting,
            # With many classes the squared loss favours answering "no" in every problem, though
            # the order of the votes is all that counts. Calibration removes their size.
            row_losses=squares if n_classes == 2 else _brier(scores, self.y[:n], self.shares[:n]),
            row_squares=squares,
            error=float(wrong @ self.shares[:n]),
            training_loss=float(np.mean([s.objective / s.C for part in solutions for s in part])),
            scores=scores,
            solutions=solutions,
        )

    def _votes(self, fold: int, solutions: Solutions) -> Floats:
        n_groups = len(self.training.groups)
        own = slice(fold * n_groups, (fold + 1) * n_groups)
        parts = [[solution.weights for solution in part] for part in solutions[own]]
        return self.training.votes(
            fold, stacked(self.batches[own], parts, len(self.training.voters))
        )


def _brier(scores: Floats, y: Indices, shares: Floats) -> Floats:
    miss = probabilities(scores, fit_slope(scores, y, shares))
    miss[np.arange(len(miss)), y] -= 1
    return (miss**2).sum(axis=1) * shares
