"""Fitting all items against a few prototypes, without ever holding their matrix.

The loss depends on the rows only through A^T A and A^T y. Rows that train in the same folds form
a cell, each cell has its own sums, and a fold adds up its cells.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from pbsc._advice import Argument, Message
from pbsc._inputs import Comparer, Source, id_order, positions_counted_from, row_blocks
from pbsc._kernels.cholesky import add_gram
from pbsc._learning import ProblemGroup, Task, problem_groups
from pbsc._parallel import cluster_map, thread_map
from pbsc._progress import stage
from pbsc._resources import require_memory, single_threaded_blas
from pbsc._types import Floats, Indices
from pbsc.estimators._pbsc._large._prototypes import Prototypes
from pbsc.estimators._pbsc._training import SOLVER_BYTES, Batch, Training
from pbsc.solvers import design_from_sums

_MOST_SCORED_ROWS = 10_000
_MOST_PARTS_A_TASK = 16  # a worker's sums are large, so each should stand for many rows


@dataclass(frozen=True)
class _Part:
    """Some rows, with all that a worker needs to add them up."""

    rows: Indices
    row_inputs: Any
    cells: Indices
    classes: Indices
    weights: Floats
    scored: NDArray[np.bool_]


class _Sums:
    """For each cell the weighted sum of a a^T, and of a by class; and the scored rows."""

    def __init__(self, n_cells: int, n_classes: int, p: int) -> None:
        self.grams = np.zeros((n_cells, p, p)).transpose(0, 2, 1)  # each in Fortran order
        self.class_sums = np.zeros((n_cells, n_classes, p))
        self.scored: list[tuple[Indices, Floats]] = []
        self.magnitude, self.n_rows = 0.0, 0

    def add(self, part: _Part, block: Floats, n_jobs: int | None) -> None:
        def add_cell(cell: int) -> None:
            own = np.flatnonzero(part.cells == cell)
            roots = np.sqrt(part.weights[own])
            rows = np.column_stack([roots, block[own] * roots[:, None]])
            add_gram(self.grams[cell], rows)
            members = part.classes[own] == np.arange(self.class_sums.shape[1])[:, None]
            self.class_sums[cell] += (members * roots) @ rows

        thread_map(add_cell, np.unique(part.cells), n_jobs)
        self.scored.append((part.rows[part.scored], block[part.scored]))
        self.magnitude = max(self.magnitude, block.max(), -block.min())
        self.n_rows += len(block)

    def merge(self, other: "_Sums") -> None:
        self.grams += other.grams
        self.class_sums += other.class_sums
        self.scored += other.scored
        self.magnitude = max(self.magnitude, other.magnitude)


def _sum_parts(job: tuple[Comparer, tuple[int, int, int]], parts: Iterable[_Part]) -> _Sums:
    """What a Dask worker runs."""
    compare, shape = job
    sums = _Sums(*shape)
    with single_threaded_blas():
        for part in parts:
            sums.add(part, _block_of(part, compare), None)
    return sums


def _block_of(part: _Part, compare: Comparer) -> Floats:
    with positions_counted_from(int(part.rows[0])):
        return compare(part.row_inputs)


class StreamedTraining(Training):
    """The prototypes vote. Each similarity is computed once, and only a sample of rows is kept."""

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
        self.task, self.voters = task, prototypes.columns
        self.groups = problem_groups(task.y, task.n_classes, multiclass)
        self._cells, self._cell_row = self._make_cells()
        self._is_scored = self._choose_scored_rows(source, prototypes.known_rows, random)
        shape = len(self._cell_row), task.n_classes, len(self.voters) + 1
        self._class_rows = np.unique(task.y, return_index=True)[1]
        require_memory(
            self._bytes_needed(),
            f"Fitting with {len(self.voters):,} prototypes",
            Message(
                "Lower ",
                Argument("prototypes"),
                " or ",
                Argument("cv"),
                ", or pass ",
                Argument("multiclass", "ovr"),
                ".",
            ),
        )
        self._sums = sums = _Sums(*shape)
        if prototypes.known_block is not None:
            sums.add(self._part(prototypes.known_rows, None), prototypes.known_block, n_jobs)
        rows = np.delete(np.arange(len(task.y)), prototypes.known_rows)
        with stage(f"Comparing with {len(self.voters):,} prototypes", len(rows)) as advance:
            for n_done in self._stream(source, rows, shape, client, n_jobs):
                advance(n_done)
        self.magnitude = float(sums.magnitude) or 1.0
        self._scored_rows = np.flatnonzero(self._is_scored)
        self._scored_block = np.empty((len(self._scored_rows), len(self.voters)))
        while sums.scored:
            kept, block = sums.scored.pop()
            self._scored_block[np.searchsorted(self._scored_rows, kept)] = block

    def _bytes_needed(self) -> float:
        p, n_folds, n_scored = len(self.voters) + 1.0, len(self.task.folds), self._is_scored.sum()
        widths = np.full(len(self.groups), p)
        if self.task.square and len(self.groups) > 1:
            widths[:] = [np.isin(self.voters, g.rows, kind="table").sum() for g in self.groups]
        designs = n_folds * (16 * widths**2 + SOLVER_BYTES).sum()
        votes = 40.0 * n_scored * sum(len(group.signs) for group in self.groups)
        return float(8 * p * (p * (len(self._cell_row) + 4) + 2 * n_scored) + designs + votes)

    def _make_cells(self) -> tuple[Indices, Indices]:
        """Return each row's cell, and one row of each cell. One-vs-one also parts the classes."""
        cells = self.task.y if len(self.groups) > 1 else np.zeros_like(self.task.y)
        for fold in range(len(self.task.folds)):
            repeats = self.trains(fold).astype(np.intp)
            keys = cells * (repeats.max() + 1) + repeats
            _, first_rows, cells = np.unique(keys, return_index=True, return_inverse=True)
        return cells, first_rows

    def _choose_scored_rows(
        self, source: Source, known_rows: Indices, random: RandomState
    ) -> NDArray[np.bool_]:
        """Sample the held-out rows. Those whose labels chose the prototypes would flatter them."""
        eligible = np.zeros(len(self.task.y), bool)
        eligible[self.task.held_out] = True
        if eligible.sum() > eligible[known_rows].sum():
            eligible[known_rows] = False
        rows = random.permutation(id_order(source.row_ids, len(eligible)))
        eligible[rows[eligible[rows]][_MOST_SCORED_ROWS:]] = False
        return eligible

    def _part(self, rows: Indices, row_inputs: Any) -> _Part:
        y, weights = self.task.y[rows], self.task.weights[rows]
        return _Part(rows, row_inputs, self._cells[rows], y, weights, self._is_scored[rows])

    def _stream(
        self,
        source: Source,
        rows: Indices,
        shape: tuple[int, int, int],
        client: Any,
        n_jobs: int | None,
    ) -> Iterator[int]:
        """Add these rows to the sums, and yield how many each time that some are done."""
        compare = source.against(self.voters)
        cuts = list(row_blocks(len(rows), max(len(self.voters), 1024)))
        parts = (self._part(rows[cut], source.row_inputs(rows[cut], self.voters)) for cut in cuts)
        if client is None:
            for part in parts:
                self._sums.add(part, _block_of(part, compare), n_jobs)
                yield len(part.rows)
            return
        size = int(np.clip(len(cuts) // 16, 1, _MOST_PARTS_A_TASK))
        tasks = iter(lambda: list(itertools.islice(parts, size)), [])
        for sums in cluster_map(client, _sum_parts, tasks, (compare, shape)):
            self._sums.merge(sums)
            yield sums.n_rows

    def batches(self, fold: int | None) -> list[Batch]:
        trains = self.trains(fold)
        return [self._batch(group, trains) for group in self.groups]

    def _batch(self, group: ProblemGroup, trains: Floats) -> Batch:
        counts = np.zeros_like(trains)
        counts[group.rows] = trains[group.rows]
        # As with a whole matrix, only a problem's own training items vote in it.
        voting = np.flatnonzero(counts[self.voters] if self.task.square else self.voters >= 0)
        columns = np.concatenate([[0], voting + 1])
        gram = np.zeros((len(columns), len(columns)), order="F")
        for count, cell_gram in zip(counts[self._cell_row], self._sums.grams, strict=True):
            if count:
                gram += count * cell_gram.T[np.ix_(columns, columns)].T
        class_sums = np.tensordot(counts[self._cell_row], self._sums.class_sums, 1)[:, columns]
        class_signs = group.signs[:, self._class_rows]
        if gram[0, 0] == 0:  # a pair of classes with no weight abstains
            gram[0, 0] = 1
        total = gram[0, 0]
        return Batch(*design_from_sums(gram / total, class_signs @ class_sums / total), voting)

    def scored_rows(self, fold: int) -> Indices:
        held = self.task.folds[fold][1]
        return held[self._is_scored[held]]

    def similarities(self, rows: Indices) -> Floats:
        return self._scored_block[np.searchsorted(self._scored_rows, rows)]
