"""Adding up rows of similarities a block at a time, here or on Dask's workers.

The loss depends on the rows only through A^T A and A^T y. Rows that train in the same folds form
a cell, each cell has its own sums, and a fold adds up its cells.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pbsc._inputs import Comparer, Source, positions_counted_from, row_blocks, takes_matrix
from pbsc._kernels.cholesky import add_gram
from pbsc._parallel import cluster_map, thread_map
from pbsc._resources import single_threaded_blas
from pbsc._types import Floats, Indices

_MOST_MATRIX_PARTS, _MOST_ITEM_PARTS = 16, 64  # in a task; items are far smaller than their rows
_STRIP = 512  # columns of a Gram matrix that one thread adds to


@dataclass(frozen=True)
class RowFacts:
    """What must be known of some rows, beside their similarities, to add them up."""

    numbers: Indices
    cells: Indices
    classes: Indices
    weights: Floats
    scored: NDArray[np.bool_]

    def __getitem__(self, rows: slice | Indices) -> "RowFacts":
        return RowFacts(*(column[rows] for column in vars(self).values()))


class RowSums:
    """For each cell the weighted sum of a a^T, and of a by class; and the scored rows."""

    def __init__(self, n_cells: int, n_classes: int, p: int) -> None:
        self.grams = np.zeros((n_cells, p, p))  # lower triangles; contiguous, so quick to send
        self.class_sums = np.zeros((n_cells, n_classes, p))
        self.scored: list[tuple[Indices, Floats]] = []
        self.magnitude, self.n_rows, self.n_blank_rows = 0.0, 0, 0

    def add(self, facts: RowFacts, block: Floats, n_jobs: int | None) -> None:
        _, n_classes, p = self.class_sums.shape
        for cell in np.unique(facts.cells):
            own = np.flatnonzero(facts.cells == cell)
            roots, rows = np.sqrt(facts.weights[own]), np.ones((len(own), p))
            rows[:, 1:] = block[own]
            rows *= roots[:, None]
            add_strip = partial(_add_strip, self.grams[cell].T, rows)
            thread_map(add_strip, range(0, p, _STRIP)[::-1], n_jobs)
            places = facts.classes[own], np.arange(len(own))
            self.class_sums[cell] += sparse.csr_array((roots, places), (n_classes, len(own))) @ rows
        self.scored.append((facts.numbers[facts.scored], block[facts.scored]))
        self.magnitude = max(self.magnitude, block.max(), -block.min())
        self.n_rows += len(block)
        self.n_blank_rows += int(np.sum(~block.any(axis=1)))

    def merge(self, other: "RowSums") -> None:
        self.grams += other.grams
        self.class_sums += other.class_sums
        self.scored += other.scored
        self.magnitude = max(self.magnitude, other.magnitude)
        self.n_rows += other.n_rows
        self.n_blank_rows += other.n_blank_rows

    def __getstate__(self) -> dict[str, Any]:
        """Send only the triangles, since sending sums is a cluster's main overhead."""
        lower = np.tri(self.grams.shape[1], dtype=bool)
        return vars(self) | {"grams": [gram[lower] for gram in self.grams]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        n_cells, _, p = self.class_sums.shape
        self.grams, lower = np.zeros((n_cells, p, p)), np.tri(p, dtype=bool)
        for gram, triangle in zip(self.grams, state["grams"], strict=True):
            gram[lower] = triangle

    def stream(
        self, source: Source, voters: Indices, facts: RowFacts, client: Any, n_jobs: int | None
    ) -> Iterator[int]:
        """Add these rows, and yield how many each time that some are done."""
        compare = source.against(voters)
        cuts = list(row_blocks(len(facts.numbers), max(len(voters), 1024)))
        parts = ((facts[cut], source.row_inputs(facts.numbers[cut], voters)) for cut in cuts)
        if client is None:
            for some, inputs in parts:
                self.add(some, _block_of(some, inputs, compare), n_jobs)
                yield len(some.numbers)
            return
        most = _MOST_MATRIX_PARTS if takes_matrix(source.similarity) else _MOST_ITEM_PARTS
        size = _parts_a_task(len(cuts), most, client)
        tasks = iter(lambda: list(itertools.islice(parts, size)), [])
        # Bound, not shared: in these few long tasks, a busy worker is slow to pass on its copy.
        for sums in cluster_map(client, partial(_sum_parts, compare, self.class_sums.shape), tasks):
            self.merge(sums)
            yield sums.n_rows


def _parts_a_task(n_parts: int, most: int, client: Any) -> int:
    """Make few tasks, two or more for each thread: sending sums costs as much as adding a part."""
    n_threads = max(sum(client.nthreads().values()), 1) if hasattr(client, "nthreads") else 1
    n_rounds = max(2, math.ceil(n_parts / n_threads / most))
    return math.ceil(n_parts / n_threads / n_rounds)


def _add_strip(gram: Floats, rows: Floats, start: int) -> None:
    add_gram(gram, rows, start, _STRIP)


def _sum_parts(compare: Comparer, shape: Any, parts: Iterable[tuple[RowFacts, Any]]) -> RowSums:
    """What a Dask worker runs."""
    sums = RowSums(*shape)
    with single_threaded_blas():
        for facts, inputs in parts:
            sums.add(facts, _block_of(facts, inputs, compare), None)
    return sums


def _block_of(facts: RowFacts, inputs: Any, compare: Comparer) -> Floats:
    with positions_counted_from(int(facts.numbers[0])):
        return compare(inputs)
