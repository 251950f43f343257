"""The two-class problems of a fit and of its folds, in the form that the solvers take."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from pbsc._inputs import row_blocks
from pbsc._learning import ProblemGroup, Task, problem_groups
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.solvers import Design, Matrix

SOLVER_BYTES = 60_000  # what a solver keeps for even the smallest design


@dataclass(frozen=True)
class Batch:
    """Problems that share one design."""

    design: Design
    targets: Floats  # a row a problem
    voters: Indices  # the place in `Training.voters` of each of the design's voters


class Training(ABC):
    """All that tuning and refitting need to know about one similarity."""

    task: Task
    groups: list[ProblemGroup]
    voters: Indices  # the columns that vote
    magnitude: float  # of the largest similarity

    @abstractmethod
    def batches(self, fold: int | None) -> list[Batch]:
        """Return a fold's problems, or with None the whole fit's: a batch for each group."""

    @abstractmethod
    def scored_rows(self, fold: int) -> Indices:
        """Return the held-out rows on which a fold is scored."""

    @abstractmethod
    def similarities(self, rows: Indices) -> Floats:
        """Return some scored rows' similarities to the voters."""

    def votes(self, fold: int, weights: Floats) -> Floats:
        """Return the scored rows' votes, a column for each row of `weights`."""
        rows = self.scored_rows(fold)
        votes = np.empty((len(rows), len(weights)))
        for part in row_blocks(len(rows), len(self.voters)):
            votes[part] = self.similarities(rows[part]) @ weights[:, 1:].T + weights[:, 0]
        return votes

    def trains(self, fold: int | None) -> Floats:
        """Return 1 for each row that the fold trains on, and 0 for the others."""
        if fold is None:
            return np.ones(len(self.task.y))
        return np.bincount(self.task.folds[fold][0], minlength=len(self.task.y)).astype(float)


class MatrixTraining(Training):
    """Every column votes, and the matrix is in memory. Folds are views of it, not copies."""

    def __init__(self, K: Floats, task: Task, multiclass: str) -> None:
        self.K, self.task = K, task
        self.groups = problem_groups(task.y, task.n_classes, multiclass)
        self.voters = np.arange(K.shape[1])
        self.magnitude = float(max(K.max(), -K.min())) or 1.0
        if len(self.groups) > 1:
            self._require_memory_for_pairs()
        if task.square and len(self.groups) > 1:  # a product reads whole rows, so cut them short
            self._matrices = [Matrix(K[np.ix_(group.rows, group.rows)]) for group in self.groups]
        else:
            self._matrices = [Matrix(K)] * len(self.groups)

    def _require_memory_for_pairs(self) -> None:
        sizes = np.array([len(group.rows) for group in self.groups], dtype=np.float64)
        widths = sizes if self.task.square else np.full_like(sizes, len(self.voters))
        blocks = 12 * (sizes @ sizes if self.task.square else self.K.size)
        solvers = len(self.task.folds) * (SOLVER_BYTES + 300 * widths + 150 * sizes).sum()
        require_memory(
            self.K.nbytes + blocks + solvers + 40.0 * len(sizes) * len(self.K),
            f"One-vs-one on {len(sizes):,} pairs of classes",
            'Use multiclass="ovr", or fewer folds.',
        )

    def batches(self, fold: int | None) -> list[Batch]:
        trains, batches = self.trains(fold), []
        for group, matrix in zip(self.groups, self._matrices, strict=True):
            rows = group.rows if self.task.square else slice(None)
            weights, targets = np.zeros_like(trains), group.signs[:, rows]
            weights[group.rows] = trains[group.rows] * self.task.weights[group.rows]
            weights = weights[rows]
            if not weights.any():  # a pair of classes with no weight abstains
                weights, targets = np.ones_like(weights), np.zeros_like(targets)
            if self.task.square:
                # A held-out item must not vote, or it would see itself.
                voting = np.flatnonzero(trains[group.rows])
                batches.append(Batch(Design(matrix, weights, voting), targets, group.rows[voting]))
            else:
                batches.append(Batch(Design(matrix, weights), targets, self.voters))
        return batches

    def scored_rows(self, fold: int) -> Indices:
        return self.task.folds[fold][1]

    def similarities(self, rows: Indices) -> Floats:
        return self.K[rows]


def stacked(batches: list[Batch], parts: list[list[Floats]], n_voters: int) -> Floats:
    """Put each problem's values, intercept first, in a row with a column for every voter."""
    result = np.zeros((sum(len(part) for part in parts), 1 + n_voters))
    rows = iter(result)
    for batch, part in zip(batches, parts, strict=True):
        for values in part:
            row = next(rows)
            row[0], row[1 + batch.voters] = values[0], values[1:]
    return result
