"""Similarities that are already known: the user's matrix, or a measure's tables."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._inputs import TrainingData
from pbsc._types import Floats, Indices
from pbsc.similarity import Similarity


@dataclass(frozen=True, eq=False)
class PairValues:
    """A dense or sparse table, and where each item's row and column are in it."""

    values: Any
    row_of: Indices
    column_of: Indices | None  # None if the columns are not items

    def stored(self, rows: Indices, columns: Indices) -> Any:
        """Return a copy of a block, sparse if the table is."""
        rows = self.row_of[rows]
        if self.column_of is None:
            return self.values[rows].astype(np.float64, copy=False)
        if sparse.issparse(self.values):
            return self.values[rows][:, self.column_of[columns]].astype(np.float64, copy=False)
        return np.asarray(self.values[np.ix_(rows, self.column_of[columns])], dtype=np.float64)


@dataclass(frozen=True, eq=False)
class UserValues:
    """The user's matrix, with its columns matched to its rows. Each fit scales its own block."""

    label: str
    table: PairValues

    @classmethod
    def of(cls, data: TrainingData) -> "UserValues":
        source = data.matrix
        assert source is not None
        source.matrix.largest_magnitude()  # names a NaN by its place in the whole matrix
        rows = np.arange(source.shape[0])
        columns = rows if source.columns is None else source.columns
        table = PairValues(source.matrix.values, rows, columns if source.square else None)
        return cls(source.similarity, table)

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.table.values))

    def sample(self, among: Indices, count: int) -> Indices:
        """Return some items. A random few of a large sparse matrix would hold no entries."""
        if not self.is_sparse or len(among) <= count:
            return some_of(among, count)
        return among[_linked(self.table.stored(among, among), count)]

    def block(self, rows: Indices, columns: Indices) -> Floats:
        block = self.table.stored(rows, columns)
        if not sparse.issparse(block):
            return np.asarray(block)
        if self.label != "distance":
            return np.asarray(block.toarray())
        # An absent distance is far: as far as the farthest between the columns' own items.
        dense = np.full(block.shape, self.table.stored(columns, columns).max() or 1.0)
        dense[rows[:, None] == columns] = 0
        entries = block.tocoo()
        dense[entries.row, entries.col] = entries.data
        return dense


class Leaf(Similarity):
    """Stands in a recipe for the measure that one of the tables came from."""

    def __init__(self, *, number: int) -> None:
        self.number = number

    def compare(self, item: Any, training_item: Any) -> float:
        raise NotImplementedError("Its values are in the table.")


@dataclass(frozen=True, eq=False)
class KnownMeasure:
    """A measure's values, from a table for each of the plain measures that it is made of."""

    label: str
    symmetric: bool
    psd: bool
    tables: list[PairValues]
    recipe: Similarity  # the measure's skeleton, whose leaves are in the order of `tables`

    def sample(self, among: Indices, count: int) -> Indices:
        return some_of(among, count)

    def block(self, rows: Indices, columns: Indices) -> Floats:
        leaves = self.recipe._leaves()
        return self.recipe._from_leaves(
            lambda leaf: self.tables[leaves.index(leaf)].stored(rows, columns)
        )


def some_of(rows: Indices, count: int) -> Indices:
    return np.sort(np.random.RandomState(0).permutation(rows)[:count])


def _linked(K: Any, count: int) -> Indices:
    """Return items in breadth-first order from seeded starts, so that neighbours come along."""
    links = sparse.csr_array(abs(K) + abs(K).T)
    found: dict[int, None] = {}
    for start in np.random.RandomState(0).permutation(K.shape[0]):
        queue = deque([start])
        while queue and len(found) < count:
            if (item := int(queue.popleft())) not in found:
                found[item] = None
                queue.extend(links.indices[links.indptr[item] : links.indptr[item + 1]])
        if len(found) == count:
            break
    return np.sort(list(found))


class Lookup(Similarity):
    """A measure whose values are already known. Its items are row numbers."""

    name = "lookup"

    def __init__(self, *, known: KnownMeasure) -> None:
        self.known = known

    def __str__(self) -> str:
        return self.known.label

    @property
    def symmetric(self) -> bool:
        return self.known.symmetric

    @property
    def psd(self) -> bool:
        return self.known.psd

    def _prepare(self, items: Sequence[Any]) -> Indices:
        return np.asarray(items, dtype=np.intp)

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        return self.known.block(rows, rows if columns is None else columns)
