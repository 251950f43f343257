"""The measures that the methods choose from, drawn up on each training part alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pbsc._inputs import ItemSource, Source, TrainingData, take_items
from pbsc._learning import make_task, select
from pbsc._parallel import thread_map
from pbsc._progress import progress
from pbsc._resources import single_threaded_blas
from pbsc._types import Floats, Indices
from pbsc.evaluation._protocol._feeds._pairs import SharedPairs
from pbsc.evaluation._protocol._partitions import Splits
from pbsc.similarity import Known, Similarity, entries_of, get, resolve, searches

_FEW_ITEMS = 2000  # a search would soon ask for all their pairs anyway


class Finalist(NamedTuple):
    """A candidate, and its place in a search: 0 for the winner, and for one that was named."""

    measure: Similarity
    place: int = 0


@dataclass(frozen=True)
class Shortlister:
    """One search a partition serves all methods, and all searches share their pairs."""

    splits: Splits
    pairs: SharedPairs
    n_finalists: int | None  # the most that any method compares; None for all
    left_out: dict[str, str] = field(default_factory=dict)  # measures not tried, and why

    def finalists(self, data: TrainingData, similarity: Any, power: Any) -> list[list[Finalist]]:
        """Return each partition's candidates. Only a search applies the power."""
        if not searches(similarity):
            measures = resolve(similarity, data.items)
            return [
                [Finalist(_fitted(measure, data, train, self.pairs)) for measure in measures]
                for train, _ in self.splits.partitions
            ]
        count = len(self.splits.partitions)
        # Whole tables make the last bits independent of the order in which threads ask.
        at_once = count > 1 and len(self.pairs.trained) <= _FEW_ITEMS
        with single_threaded_blas(), progress("Searching", count, data.verbose) as advance:

            def search(number: int) -> list[Finalist]:
                found = list(self._search(data, similarity, power, number, at_once))
                advance()
                return found

            # The first computes most of the tables, which threads could only wait for.
            first = search(0)
            return [first, *thread_map(search, range(1, count), data.n_jobs if at_once else None)]

    def _search(
        self, data: TrainingData, similarity: Any, power: Any, number: int, at_once: bool
    ) -> Iterator[Finalist]:
        splits, train = self.splits, self.splits.partitions[number][0]
        part = _TrainingPart(data, similarity, train, splits.groups_of(train), self.pairs, at_once)
        y, n_classes = splits.targets_of(train)
        task = make_task(part, y, n_classes, np.ones(len(y)), None, splits.seed_of(number))
        for entry in entries_of(similarity):
            selection = select(part, task, entry, power, n_finalists=self.n_finalists)
            for name, reason in selection.left_out.items():
                self.left_out.setdefault(name, str(reason))
            yield from (Finalist(_whole_measure(s), i) for i, s in enumerate(selection.sources))


def _fitted(
    measure: Similarity, data: TrainingData, train: Indices, pairs: SharedPairs
) -> Similarity:
    """Fix any scale on these items alone, from the shared distances."""

    def known(leaf: Similarity, positions: Indices) -> Floats:
        return pairs.block(leaf, data, train[positions], train[positions], at_once=False)

    return measure._fitted(take_items(data.items, train), known) if measure._learns else measure


def _whole_measure(source: Any) -> Similarity:
    measure: Similarity = source.similarity
    return measure if source.power == 1 else get("power", measure=measure, power=source.power)


class _TrainingPart(TrainingData):
    """Some of the items, whose similarities come from the shared tables."""

    def __init__(
        self,
        whole: TrainingData,
        similarity: Any,
        rows: Indices,
        groups: Indices | None,
        pairs: SharedPairs,
        at_once: bool,
    ) -> None:
        super().__init__(take_items(whole.items, rows), similarity, whole.n_jobs, 0, groups)
        self.whole, self.rows, self.pairs, self.at_once = whole, rows, pairs, at_once
        self.copies = np.unique(whole.copies[rows], return_inverse=True)[1]

    def source(self, measure: Similarity | str | None = None, known: Known | None = None) -> Source:
        assert isinstance(measure, Similarity)
        return _SharedSource(self, _fitted(measure, self.whole, self.rows, self.pairs))


class _SharedSource(ItemSource):
    def __init__(self, part: _TrainingPart, measure: Similarity) -> None:
        super().__init__(part.items, measure, None, part.n_jobs, 0)
        self.part = part

    def _plain_block(self, rows: slice | Indices, columns: Indices | None) -> Floats:
        part = self.part
        among = part.rows if columns is None else part.rows[columns]
        return part.pairs.block(self.similarity, part.whole, part.rows[rows], among, part.at_once)
