"""The two-class problems of a fit and of its folds, in the form that the solvers take."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from pbsc._advice import Argument, Message
from pbsc._inputs import row_blocks
from pbsc._learning import (
    STRENGTHS,
    TIE,
    ClosedForm,
    Fold,
    ProblemGroup,
    Task,
    closed_form,
    problem_groups,
    sample_rows,
)
from pbsc._progress import stage
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.solvers import DenseDesign, Design, Matrix

SOLVER_BYTES = 60_000  # what a solver keeps for even the smallest design
_MOST_EXACT = 2500  # a square matrix of this side is the dearest that is decomposed whole
_MOST_VOTES = 2e6  # rows times classes, which are scored at each strength
_LEAST_PILOT, _MOST_PILOT = 300, 2000
_ROWS_A_CLASS = 30
_FLAT = 0.025  # squared losses this close say little about which strength is better
_HARD_FREEDOM = 0.25  # a fit that uses more of its weights takes iterative solvers many steps
_LEAST_HARD_ROWS = 1000  # below it, the solvers find that out at little cost


@dataclass(frozen=True)
class Batch:
    """Problems that share one design."""

    design: Design
    targets: Floats  # a row a problem
    voters: Indices  # the place in `Training.voters` of each of the design's voters


class Training(ABC):
    """All that tuning and refitting need to know about one similarity."""

    has_prototypes: ClassVar[bool] = False  # whether only some of the items vote
    task: Task
    groups: list[ProblemGroup]
    voters: Indices  # the columns that vote
    magnitude: float  # of the largest similarity that matters

    @abstractmethod
    def batches(self, fold: int | None) -> list[Batch]:
        """Return a fold's problems, or with None the whole fit's: a batch for each group."""

    @abstractmethod
    def scored_rows(self, fold: int) -> Indices:
        """Return the held-out rows on which a fold is scored."""

    @abstractmethod
    def similarities(self, rows: Indices) -> Floats:
        """Return some scored rows' similarities to the voters."""

    def closed_form(self, strengths: Sequence[float]) -> ClosedForm | None:
        """Return ridge regression's best held-out votes, if they can stand for PBSC-N's own."""
        return None

    def pilot(self, thorough: bool) -> ClosedForm | None:
        """Return a ridge regression that may be rough. Its strength is carried to all the rows."""
        return self.closed_form(STRENGTHS)

    def affords(self, q: float) -> bool:
        """Whether PBSC-A's automatic search may go on to this smaller q."""
        return True

    @property
    def n_folds(self) -> int:
        """How many of the task's first folds can be solved."""
        return len(self.task.folds)

    @property
    def multiclass(self) -> str:
        return "ovo" if len(self.groups) > 1 else "ovr"

    @property
    def n_columns(self) -> float:
        """The usual number of columns in a problem's A, which is p."""
        return 1 + len(self.voters) * (self._share_of_rows if self.task.square else 1)

    @property
    def n_entries(self) -> float:
        """The usual size of a problem's A, without the rows of no weight."""
        return np.count_nonzero(self.task.weights) * self._share_of_rows * self.n_columns

    @property
    def _share_of_rows(self) -> float:
        return 2 / self.task.n_classes if len(self.groups) > 1 else 1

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

    def __init__(
        self,
        K: Floats,
        task: Task,
        multiclass: str,
        sample: Callable[[Task, int], Indices] = sample_rows,
    ) -> None:
        self.K, self.task, self._sample = K, task, sample
        self._pilot: ClosedForm | None = None
        self._is_hard = False
        self.groups = problem_groups(task.y, task.n_classes, multiclass)
        self.voters = np.arange(K.shape[1])
        self.magnitude = float(max(K.max(), -K.min())) or 1.0
        if len(self.groups) > 1:
            self._require_memory_for_pairs()
        if task.square and len(self.groups) > 1:  # a product reads whole rows, so cut them short
            self._matrices = [
                Matrix(K[np.ix_(group.rows, group.rows)], weights=task.weights[group.rows])
                for group in self.groups
            ]
        else:
            self._matrices = [Matrix(K, weights=task.weights)] * len(self.groups)

    def _require_memory_for_pairs(self) -> None:
        sizes = np.array([len(group.rows) for group in self.groups], dtype=np.float64)
        widths = sizes if self.task.square else np.full_like(sizes, len(self.voters))
        blocks = 12 * (sizes @ sizes if self.task.square else self.K.size)
        solvers = len(self.task.folds) * (SOLVER_BYTES + 300 * widths + 150 * sizes).sum()
        require_memory(
            self.K.nbytes + blocks + solvers + 40.0 * len(sizes) * len(self.K),
            f"One-vs-one on {len(sizes):,} pairs of classes",
            Message("Use ", Argument("multiclass", "ovr"), ", or fewer folds."),
        )

    def closed_form(self, strengths: Sequence[float]) -> ClosedForm | None:
        (m, p), task = self.K.shape, self.task
        if m * p * min(m, p) > _MOST_EXACT**3 or m * task.n_classes > _MOST_VOTES:
            return None
        near = None
        if task.own_folds:  # a fold costs far more than an item, and easy ones are quickly solved
            near = self.pilot(thorough=False).strength
            if not (self._is_hard and all(map(self._is_plain, task.folds))):
                return None
        with stage("Scoring in closed form"):
            found = closed_form(self.K, task, near, strengths)
        self._is_hard = found.freedom > _HARD_FREEDOM
        return found

    def _is_plain(self, fold: Fold) -> bool:
        """Whether a fold trains once on each of many rows, and tests on others."""
        train, held = fold
        no_repeats = len(np.union1d(train, held)) == len(train) + len(held)
        return no_repeats and 3 * len(train) > len(self.K)

    def pilot(self, thorough: bool) -> ClosedForm:
        """Decompose a sample that is small enough to cost less than the folds will."""
        if self._pilot is not None:
            return self._pilot
        task = self.task
        wanted = _MOST_PILOT if thorough else max(len(self.K) // 4, _ROWS_A_CLASS * task.n_classes)
        rows = self._sample(task, int(np.clip(wanted, _LEAST_PILOT, _MOST_PILOT)))
        K = self.K[np.ix_(rows, rows)] if task.square else self.K[rows]
        # A walk is cheaper from the strong side, on which a mere sample errs anyway.
        tie = TIE if thorough or task.n_classes > 2 or len(K) < len(self.K) else _FLAT
        with stage("Scoring a sample in closed form"):
            found = closed_form(K, replace(task.subset(rows), own_folds=False), tie=tie)
        # More voters share the same vote, so each weighs less, unless each serves its own item.
        growth = self.n_columns / (1 + K.shape[1])
        size = found.weight_size / growth ** (1 - found.freedom)
        # Among many classes each has few items in a sample, which then already errs as much on
        # the strong side.
        strength = found.strength * growth ** (2 / max(task.n_classes, 2))
        self._pilot = replace(found, strength=strength, weight_size=size)
        self._is_hard = found.freedom > _HARD_FREEDOM
        return self._pilot

    def batches(self, fold: int | None) -> list[Batch]:
        trains, batches = self.trains(fold), []
        for group, matrix in zip(self.groups, self._matrices, strict=True):
            rows = group.rows if self.task.square else slice(None)
            weights, targets = np.zeros_like(trains), group.signs[:, rows]
            weights[group.rows] = trains[group.rows] * self.task.weights[group.rows]
            weights = weights[rows]
            if not weights.any():  # a pair of classes with no weight abstains
                weights, targets = np.ones_like(weights), np.zeros_like(targets)
            # A held-out item must not vote, or it would see itself.
            voting = np.flatnonzero(trains[group.rows]) if self.task.square else self.voters
            design = DenseDesign(matrix, weights, voting)
            if self._is_hard and design.m >= max(_LEAST_HARD_ROWS, design.p / 2):
                design.cache["hard"] = True  # the solvers then factorise at once
            voters = group.rows[voting] if self.task.square else voting
            batches.append(Batch(design, targets, voters))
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
