"""Fitting and tuning all items against a few prototypes, from sums, without their matrix."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from pbsc._advice import Argument, Message, warn
from pbsc._inputs import Source, id_order
from pbsc._learning import (
    ClosedForm,
    FoldScores,
    ProblemGroup,
    Task,
    best_strength,
    problem_groups,
    problem_signs,
    within,
)
from pbsc._progress import stage
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.estimators._pbsc._large._prototypes import Prototypes
from pbsc.estimators._pbsc._large._row_sums import RowFacts, RowSums
from pbsc.estimators._pbsc._training import SOLVER_BYTES, Batch, Training
from pbsc.solvers import ShiftedGram, design_from_sums

_MOST_SCORED_ROWS = 10_000
_LEAST_SEARCH_ROWS = 1500
_SEARCH_FLOPS = 5e9  # at each strength; it pays for more folds than hold the least rows
_LEAST_STRENGTH = 1e-12  # times the Gram matrix's trace; below it, rounding decides the votes
_MOST_BLANK = 0.2  # of the items


class StreamedTraining(Training):
    """The prototypes vote. Each similarity is computed once, and only a sample of rows is kept."""

    has_prototypes: ClassVar[bool] = True

    def __init__(
        self,
        source: Source,
        task: Task,
        multiclass: str,
        prototypes: Prototypes,
        random: RandomState,
        client: Any,
        n_jobs: int | None,
    ) -> None:
        self.task, self.voters, self.n_jobs = task, prototypes.columns, n_jobs
        self.groups = problem_groups(task.y, task.n_classes, multiclass)
        self._is_scored = self._choose_scored_rows(source, prototypes.known_rows, random)
        cells, self._cell_rows = self._make_cells()
        self._require_memory()
        facts = RowFacts(np.arange(len(cells)), cells, task.y, task.weights, self._is_scored)
        self._sums = sums = RowSums(len(self._cell_rows), task.n_classes, len(self.voters) + 1)
        if prototypes.known_block is not None:
            sums.add(facts[prototypes.known_rows], prototypes.known_block, n_jobs)
            facts = facts[np.delete(facts.numbers, prototypes.known_rows)]
        with stage(f"Comparing with {len(self.voters):,} prototypes", len(facts.cells)) as advance:
            for n_done in sums.stream(source, self.voters, facts, client, n_jobs):
                advance(n_done)
        self.magnitude = float(sums.magnitude) or 1.0
        self._scored_rows = np.flatnonzero(self._is_scored)
        self._scored_block = np.empty((len(self._scored_rows), len(self.voters)))
        while sums.scored:
            kept, block = sums.scored.pop()
            self._scored_block[np.searchsorted(self._scored_rows, kept)] = block
        if source.is_sparse and sums.n_blank_rows > _MOST_BLANK * len(cells):
            self._warn_of_missed_hits()

    def _require_memory(self) -> None:
        n_voters, pairs = len(self.voters), len(self.groups) > 1
        needed = streaming_bytes(self.task, n_voters, len(self._cell_rows))
        if pairs:
            own = [np.isin(self.voters, g.rows, kind="table").sum() for g in self.groups]
            widths = np.array(own if self.task.square else [n_voters] * len(own), np.float64)
            needed += self.n_folds * (16 * widths**2 + SOLVER_BYTES).sum()
            needed += 40.0 * self._is_scored.sum() * len(self.groups)
        other = (", or pass ", Argument("multiclass", "ovr")) if pairs else ()
        advice = Message("Use fewer, or fewer folds", *other, ".")
        require_memory(needed, f"Fitting with {n_voters:,} prototypes", advice)

    def _warn_of_missed_hits(self) -> None:
        warn(
            Message(
                f"{self._sums.n_blank_rows / self._sums.n_rows:.0%} of the items have no "
                "similarity to any prototype. On a sparse matrix all items can vote, in little "
                "memory: pass ",
                Argument("prototypes", "auto"),
                ".",
            )
        )

    def _choose_scored_rows(
        self, source: Source, known_rows: Indices, random: RandomState
    ) -> NDArray[np.bool_]:
        """Sample the held-out rows, from as few folds as hold enough unless they are the user's."""
        task = self.task
        eligible = np.zeros(len(task.y), bool)
        eligible[task.held_out] = True
        # Labels that chose the prototypes would flatter them, and so would their bundles'.
        for seen in known_rows, np.isin(task.bundles, task.bundles[known_rows]):
            if eligible.sum() > eligible[seen].sum():
                eligible[seen] = False
        rows = random.permutation(id_order(source.row_ids, len(eligible)))
        rows = rows[eligible[rows]]
        if not task.own_folds:
            fold_of = np.zeros(len(eligible), np.intp)
            for fold, (_, held) in enumerate(task.folds):
                fold_of[held] = fold
            rows = rows[np.argsort(fold_of[rows], kind="stable")]
        eligible[rows[_MOST_SCORED_ROWS:]] = False
        return eligible

    @property
    def n_folds(self) -> int:
        return 1 + max(i for i in range(len(self.task.folds)) if len(self.scored_rows(i)))

    def _make_cells(self) -> tuple[Indices, Indices]:
        """Return each row's cell, and one row of each cell. One-vs-one also parts the classes."""
        cells = self.task.y if len(self.groups) > 1 else np.zeros_like(self.task.y)
        for fold in range(self.n_folds):
            repeats = self.trains(fold).astype(np.intp)
            keys = cells * (repeats.max() + 1) + repeats
            _, first_rows, cells = np.unique(keys, return_index=True, return_inverse=True)
        return cells, first_rows

    def scored_rows(self, fold: int) -> Indices:
        held = self.task.folds[fold][1]
        return held[self._is_scored[held]]

    def similarities(self, rows: Indices) -> Floats:
        return self._scored_block[np.searchsorted(self._scored_rows, rows)]

    def batches(self, fold: int | None) -> list[Batch]:
        trains = self.trains(fold)
        return [self._batch(group, trains) for group in self.groups]

    def _batch(self, group: ProblemGroup, trains: Floats) -> Batch:
        counts = np.zeros_like(trains)
        counts[group.rows] = trains[group.rows]
        gram, class_means, voting = self._means(counts)
        signs = group.signs[:, np.unique(self.task.y, return_index=True)[1]]
        return Batch(*design_from_sums(gram, signs @ class_means, self.n_jobs), voting)

    def _means(self, counts: Floats) -> tuple[Floats, Floats, Indices]:
        """Return the means of a a^T and of each class's a, over rows counted so, and who votes."""
        # As with a whole matrix, only a problem's own training items vote in it.
        voting = np.flatnonzero(counts[self.voters] if self.task.square else self.voters >= 0)
        columns, counts = np.concatenate([[0], voting + 1]), counts[self._cell_rows]
        grams = self._sums.grams
        if len(self.groups) > 1:  # a pair of classes has few of the cells, and of the columns
            gram = np.zeros((len(columns), len(columns)))
            for cell in np.flatnonzero(counts):
                gram += counts[cell] * grams[cell][np.ix_(columns, columns)]
        else:
            gram = np.tensordot(counts, grams, 1)
            gram = gram if len(columns) == len(gram) else gram[np.ix_(columns, columns)]
        total = gram[0, 0] = gram[0, 0] or 1.0  # a pair of classes with no weight abstains
        gram /= total
        return gram.T, np.tensordot(counts, self._sums.class_sums, 1)[:, columns] / total, voting

    def closed_form(self, strengths: Sequence[float]) -> ClosedForm:
        """Search on the first folds, a factorisation each, then add the other folds' votes."""
        task, sizes = self.task, {}
        held = [self.scored_rows(fold) for fold in range(self.n_folds)]
        first = [_SummedFold(self, fold) for fold in range(self._folds_to_search(held))]
        trace = first[0].trace * np.count_nonzero(task.weights) or 1.0

        with stage("Tuning on held-out items") as advance:

            def votes_at(strength: float) -> Floats:
                votes, size = zip(*(fold.fit(strength) for fold in first), strict=True)
                sizes[strength] = float(np.mean(size))
                advance()
                return np.concatenate(votes)

            useful = within(strengths, _LEAST_STRENGTH * trace, 10 * trace)
            # A coarse sweep of all strengths is safer, but only small systems can afford it.
            near = None if self.n_columns**3 < _SEARCH_FLOPS else 1e-3 * trace / self.n_columns
            found = best_strength(task, np.concatenate(held[: len(first)]), votes_at, useful, near)
            others = range(len(first), len(held))
            votes = [_SummedFold(self, fold).fit(found.strength)[0] for fold in others]
        every = FoldScores(task, np.concatenate(held), np.concatenate([found.votes, *votes]))
        return replace(found, held=every, weight_size=sizes[found.strength])

    def _folds_to_search(self, held: list[Indices]) -> int:
        if self.task.own_folds:
            return len(held)
        sizes = np.cumsum([len(rows) for rows in held])
        needed = 1 + int(np.searchsorted(sizes, _LEAST_SEARCH_ROWS))
        return min(len(held), max(needed, int(_SEARCH_FLOPS / self.n_columns**3)))


class _SummedFold:
    """One fold's ridge regression, for all classes, from the sums of its cells."""

    def __init__(self, training: StreamedTraining, fold: int) -> None:
        task, self._n_jobs = training.task, training.n_jobs
        gram, class_means, voting = training._means(training.trains(fold))
        self.trace = float(gram.diagonal()[1:].sum())
        self._system = ShiftedGram(gram)
        self._moments = problem_signs(task.n_classes, "ovr") @ class_means
        self._held = training.similarities(training.scored_rows(fold)).take(voting, axis=1)
        # At one q and C, PBSC-N's ridge on the mean loss grows with the number of voters.
        self._scale = len(gram) / (1 + len(training.voters)) / np.count_nonzero(task.weights)

    def fit(self, strength: float) -> tuple[Floats, float]:
        """Return the held-out votes, and the root mean square of the voters' weights."""
        self._system.factor(strength * self._scale, self._n_jobs)
        U = self._system.solve(self._moments)
        size = np.linalg.norm(U[:, 1:]) / np.sqrt(max(U[:, 1:].size, 1))
        return self._held @ U[:, 1:].T + U[:, 0], float(size)


def streaming_bytes(task: Task, n_voters: int, n_cells: int) -> float:
    """Return about the most that a one-vs-rest fit with so many prototypes takes."""
    p, n_rows = n_voters + 1.0, len(task.y)
    n_scored = min(n_rows, _MOST_SCORED_ROWS)
    squares, scored = 8 * p * p * (n_cells + 6), 16 * p * n_scored
    return squares + scored + task.n_classes * (9 * n_rows + 60 * n_scored + 8 * p * (n_cells + 10))
