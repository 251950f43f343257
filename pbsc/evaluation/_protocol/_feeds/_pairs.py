"""Similarities that every method and partition shares, so that no pair is compared twice."""

import threading

import numpy as np

from pbsc._advice import Argument, Learner, Message
from pbsc._inputs import TrainingData
from pbsc._resources import memory_limit, require_memory
from pbsc._types import Floats, Indices
from pbsc.evaluation._protocol._feeds._values import KnownMeasure, Leaf, PairValues
from pbsc.similarity import Similarity

_SEARCH_SHARE = 0.3  # of the machine's memory, for measures that the search may yet drop


class _GrowingTable:
    """All pairs among the items that have been asked for so far, under one plain measure."""

    def __init__(self, measure: Similarity, data: TrainingData) -> None:
        self.measure, self.data = measure, data
        self.prepared = measure._prepare(data.items)
        self.members, self.values = np.zeros(0, np.intp), np.zeros((0, 0))
        self.finished: PairValues | None = None

    def covering(self, wanted: Indices) -> PairValues:
        old, new = self.members, np.setdiff1d(wanted, self.members)
        if len(new):
            values = self._compare(new, None)
            if len(old):
                below = self._compare(new, old)
                above = below.T if self.measure.symmetric else self._compare(old, new)
                values = np.block([[self.values, above], [below, values]])
            self.members, self.values = np.concatenate([old, new]), values
        places = self._places(self.members)
        return PairValues(self.values, places, places)

    def finish(self, trained: Indices) -> PairValues:
        """Return every item against these. Items that only test are not compared together."""
        if self.finished is None:
            square = self.covering(trained)
            only_tested = np.setdiff1d(np.arange(self.data.shape[0]), self.members)
            if len(only_tested):
                values = np.vstack([self.values, self._compare(only_tested, self.members)])
                self.values = values[: len(self.members)]
                rows = self._places(np.concatenate([self.members, only_tested]))
                square = PairValues(values, rows, square.column_of)
            self.finished = square
        return self.finished

    def _compare(self, rows: Indices, columns: Indices | None) -> Floats:
        left = self.prepared if len(rows) == self.data.shape[0] else self.prepared[rows]
        right = None if columns is None else self.prepared[columns]
        return self.measure._compare(left, right, self.data.n_jobs, self.data.verbose)

    def _places(self, items: Indices) -> Indices:
        places = np.full(self.data.shape[0], len(items))  # out of range, for an absent item
        places[items] = np.arange(len(items))
        return places


class SharedPairs:
    """The tables of one evaluation. `trained` holds the items that some partition trains on."""

    def __init__(self, trained: Indices) -> None:
        self.trained = trained
        self._tables: dict[Similarity, _GrowingTable] = {}  # the least recently used first
        self._lock = threading.Lock()

    def block(
        self,
        measure: Similarity,
        data: TrainingData,
        rows: Indices,
        columns: Indices,
        at_once: bool,
    ) -> Floats:
        """Return values for a search. `at_once` computes a new measure on all training items."""
        wanted = self.trained if at_once else np.union1d(rows, columns)

        def values(leaf: Similarity) -> Floats:
            with self._lock:
                table = self._table(leaf, data).covering(wanted)
                self._make_room(_SEARCH_SHARE * memory_limit(), keep=[leaf])
            return np.asarray(table.stored(rows, columns))

        return measure._from_leaves(values)

    def known(
        self, measures: list[Similarity], data: TrainingData
    ) -> dict[Similarity, KnownMeasure]:
        """Compute these measures for every item, and forget those that were only tried."""
        leaves = list(dict.fromkeys(x for measure in measures for x in measure._leaves()))
        self._make_room(0, keep=leaves)
        n_items, n_tables = data.shape[0], len({*self._tables, *leaves})
        require_memory(
            8.0 * n_items * len(self.trained) * (n_tables + 1),
            f"Comparing {n_items:,} items under {len(leaves)} measure(s)",
            Message(
                "Name fewer measures, or evaluate only PBSC with ",
                Argument("prototypes", 1000),
                ", or ",
                Learner("SparsePBSC"),
                ".",
            ),
        )
        return {measure: self._known(measure, data) for measure in measures}

    def _known(self, measure: Similarity, data: TrainingData) -> KnownMeasure:
        leaves = measure._leaves()
        tables = [self._table(leaf, data).finish(self.trained) for leaf in leaves]
        recipe = measure._skeleton(lambda leaf: Leaf(number=leaves.index(leaf)))
        return KnownMeasure(str(measure), measure.symmetric, measure.psd, tables, recipe)

    def _table(self, leaf: Similarity, data: TrainingData) -> _GrowingTable:
        table = self._tables.pop(leaf) if leaf in self._tables else _GrowingTable(leaf, data)
        self._tables[leaf] = table
        return table

    def _make_room(self, n_bytes: float, keep: list[Similarity]) -> None:
        for leaf, table in list(self._tables.items()):
            held = sum(other.values.nbytes for other in self._tables.values())
            if held > n_bytes and table.finished is None and leaf not in keep:
                del self._tables[leaf]
