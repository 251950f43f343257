"""What each method is shown of the data: train x train to fit, and test x train to predict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._inputs import Ids, MatrixSource, axis_ids, take_items, takes_matrix
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.estimators import count_similarities
from pbsc.evaluation._protocol._methods import (
    certifies,
    is_ours,
    reads_items,
    require_right_way_up,
    streams,
)
from pbsc.similarity import Similarity, as_items, resolve


@dataclass(frozen=True, eq=False)
class PairValues:
    """Values for every item, against every item that some partition trains on."""

    label: str
    values: Any
    column_of: Indices | None  # each item's column; None if the columns are not items
    symmetric: bool = False
    psd: bool = False

    def block(self, rows: Indices, columns: Indices) -> Floats:
        cells = rows if self.column_of is None else np.ix_(rows, self.column_of[columns])
        block = self.values[cells]
        return np.asarray(block.toarray() if sparse.issparse(block) else block, dtype=np.float64)


class Lookup(Similarity):
    """A measure whose values are already known. Its items are row numbers."""

    name = "lookup"
    kind = "any"

    def __init__(self, *, table: PairValues) -> None:
        self.table = table

    def __str__(self) -> str:
        return self.table.label

    @property
    def symmetric(self) -> bool:
        return self.table.symmetric

    @property
    def psd(self) -> bool:
        return self.table.psd

    def _prepare(self, items: Sequence[Any]) -> Indices:
        return np.asarray(items, dtype=np.intp)

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        return self.table.block(rows, rows if columns is None else columns)


@dataclass(frozen=True)
class Feed:
    """One method's input: a table for each candidate similarity, or else the items themselves."""

    similarity: Any  # None with computed tables, so that a user's function need not pickle
    tables: list[PairValues]
    items: Any = None

    def inputs(self, train: Indices, test: Indices) -> tuple[Any, Any, Any]:
        """Return what to fit on and to predict, and the `similarity=` that reads them."""
        if not self.tables:
            return take_items(self.items, train), take_items(self.items, test), self.similarity
        if takes_matrix(self.similarity):
            table = self.tables[0]
            return table.block(train, train), table.block(test, train), self.similarity
        return train.tolist(), test.tolist(), [Lookup(table=table) for table in self.tables]


class ProtocolData:
    """The user's X. Each pair of items is compared at most once under each measure."""

    def __init__(self, X: Any, similarity: Any, n_jobs: int | None, verbose: int) -> None:
        self.X, self.n_jobs, self.verbose = X, n_jobs, verbose
        self.similarity = self._default_similarity() if similarity is None else similarity
        self._tables: dict[Similarity | str, PairValues] = {}
        self.ids: Ids | None
        if takes_matrix(self.similarity):
            source = MatrixSource(X, self.similarity)
            self.n_items, self.ids = source.shape[0], source.row_ids
        else:
            self.n_items, self.ids = len(self.items), axis_ids(X, "index")

    @cached_property
    def items(self) -> Any:
        return as_items(self.X)

    def _default_similarity(self) -> str:
        shape: tuple[int, ...] = getattr(self.X, "shape", ())
        if len(shape) == 2 and shape[0] == shape[1]:
            return "precomputed"
        if shape:
            return "auto"
        n_items = len(self.items)
        rows = (isinstance(row, list | np.ndarray) and len(row) == n_items for row in self.items)
        return "precomputed" if n_items and all(rows) else "auto"

    def feeds(self, estimators: dict[str, Any], trained: Indices) -> dict[str, Feed]:
        """Return each method's input, given the items that some partition trains on."""
        all_stream = all(map(streams, estimators.values()))
        return {
            name: self._feed(estimator, trained, all_stream)
            for name, estimator in estimators.items()
        }

    def _feed(self, estimator: Any, trained: Indices, all_stream: bool) -> Feed:
        own = estimator.similarity if is_ours(estimator) else "precomputed"
        similarity = self.similarity if isinstance(own, str) and own == "precomputed" else own
        if not is_ours(estimator):
            if reads_items(estimator):
                return Feed(None, [], self.items)
            require_right_way_up(estimator, takes_matrix(similarity) and similarity == "distance")
        if takes_matrix(similarity):
            if similarity not in self._tables:
                self._tables[similarity] = matrix_table(self.X, similarity)
            return Feed(similarity, [self._tables[similarity]])
        if all_stream:
            return Feed(similarity, [], self.items)
        measures = resolve(similarity, self.items)
        if certifies(estimator) and count_similarities(similarity) > len(measures):
            # Its bound must pay for all that "auto" might have listed, which lookups would hide.
            return Feed(similarity, [], self.items)
        new = [measure for measure in measures if measure not in self._tables]
        require_memory(
            8.0 * self.n_items * len(trained) * (len(self._tables) + len(new) + 1),
            f"Comparing {self.n_items:,} items under {len(measures)} measure(s)",
            "Name fewer measures, or evaluate only PBSC with prototypes, or sparse-pbsc.",
        )
        for measure in new:
            self._tables[measure] = self._compare(measure, trained)
        return Feed(None, [self._tables[measure] for measure in measures])

    def _compare(self, measure: Similarity, trained: Indices) -> PairValues:
        prepared = measure._prepare(self.items)
        only_tested = np.delete(np.arange(self.n_items), trained)
        columns = prepared[trained] if len(only_tested) else prepared
        values = square = measure._compare(columns, None, self.n_jobs, self.verbose)
        if len(only_tested):
            values = np.empty((self.n_items, len(trained)))
            values[trained] = square
            rows = prepared[only_tested]
            values[only_tested] = measure._compare(rows, columns, self.n_jobs, self.verbose)
        column_of = np.full(self.n_items, len(trained))  # out of range, for an item with no column
        column_of[trained] = np.arange(len(trained))
        return PairValues(str(measure), values, column_of, measure.symmetric, measure.psd)


def matrix_table(X: Any, mode: str) -> PairValues:
    """Check a matrix and match its columns to its rows. Scaling is left to each training block."""
    source = MatrixSource(X, mode)
    source.matrix.largest_magnitude()  # names a NaN by its place in the whole matrix
    order = source._column_order
    in_order = np.arange(source.shape[0]) if order is None else order
    return PairValues(mode, source.matrix.values, in_order if source.square else None)
