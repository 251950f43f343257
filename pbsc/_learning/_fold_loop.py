"""The one loop that scores a setting on the folds, for every learner and for `evaluate`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pbsc._learning._multiclass import class_margins, class_scores, winners
from pbsc._learning._task import Task
from pbsc._parallel import thread_map
from pbsc._types import Floats, Indices


@dataclass(frozen=True, eq=False)
class FoldScores:
    """Held-out votes, and how wrong they are. Each figure is computed when it is first read."""

    task: Task
    rows: Indices  # the row of the task that each vote is for
    votes: Floats  # a column a two-class problem; in regression, one column of predictions
    multiclass: str = "ovr"

    @cached_property
    def scores(self) -> Floats:
        """The votes in `decision_function`'s layout, or the predicted targets."""
        if not self.task.n_classes:
            return self.votes[:, 0]
        return class_scores(self.votes, self.task.n_classes, self.multiclass)

    @cached_property
    def margins(self) -> Floats:
        """The scores to calibrate, which differ from `scores` under one-vs-one alone."""
        if not self.task.n_classes:
            return self.scores
        return class_margins(self.votes, self.task.n_classes, self.multiclass)

    @cached_property
    def row_errors(self) -> Floats:
        """1 for a wrong class and 0 for the right one, or the squared error."""
        y = self.task.y[self.rows]
        if not self.task.n_classes:
            return (self.scores - y) ** 2
        return (winners(self.scores) != y).astype(np.float64)

    @cached_property
    def weights(self) -> Floats:
        """The rows' weights, or equal ones if none of them has any."""
        weights = self.task.weights[self.rows]
        return weights if weights.any() else np.ones(len(weights))

    @cached_property
    def error(self) -> float:
        """The weighted mean of `row_errors`."""
        return float(self.weights @ self.row_errors / self.weights.sum())

    @cached_property
    def standard_error(self) -> float:
        spread = np.linalg.norm(self.weights * (self.row_errors - self.error))
        return float(spread / self.weights.sum())


def score_folds(
    task: Task,
    vote: Callable[[int], Floats],
    n_jobs: int | None,
    multiclass: str = "ovr",
    held: Sequence[Indices] | None = None,
) -> FoldScores:
    """Call `vote(i)` for each fold on threads, and gather the answers.

    `vote(i)` fits the training rows of fold i, and returns the votes of its held-out rows. To
    score only the first folds, or only some of their rows, give each one's rows as `held`.
    """
    held = [rows for _, rows in task.folds] if held is None else held
    votes = np.concatenate(thread_map(vote, range(len(held)), n_jobs))
    return FoldScores(task, np.concatenate(held), votes.reshape(len(votes), -1), multiclass)
