"""The rows on which similarities are compared, and their matrices."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from pbsc._inputs import Source, TrainingData
from pbsc._learning._sample import sample_rows
from pbsc._learning._task import Task
from pbsc._progress import stage
from pbsc._types import Floats, Indices
from pbsc.similarity import Similarity

_SAMPLE, _LEAST_SAMPLE = 1000, 500
_WORTH_SAMPLING = 1.25  # times the sample
_FEW_PAIRS = 1e8  # a few seconds of a cheap measure


class SearchRows:
    """All the rows, or where they are many, a sample."""

    def __init__(self, data: TrainingData, task: Task, voters: int | None) -> None:
        self.data, self.whole_task, self.voters = data, task, voters
        # With few voters, as few rows give a power that suits them.
        self._size = min(_SAMPLE, max(voters or _SAMPLE, _LEAST_SAMPLE))
        self.is_whole = len(task.y) <= _WORTH_SAMPLING * self._size
        self.pairs_are_few = len(task.y) * min(len(task.y) / 2, voters or math.inf) <= _FEW_PAIRS

    @cached_property
    def rows(self) -> Indices:
        return sample_rows(self.whole_task, self._size, self.data.row_ids)

    @cached_property
    def task(self) -> Task:
        task = self.whole_task if self.is_whole else self.whole_task.subset(self.rows)
        # The sample may hold nothing that the user's folds test.
        return task if task.folds else replace(task, own_folds=False)

    def matrix(self, source: Source) -> Floats:
        if self.is_whole:
            return source.block(slice(None))
        try:
            return source.block(self.rows, self.rows if source.square else None)
        except (TypeError, ValueError):
            if isinstance(source.similarity, Similarity):  # name a bad item by its place in X
                source.similarity._prepare(self.data.items)
            raise

    def matrices(self, measures: list[Similarity]) -> Iterator[tuple[Similarity, Floats]]:
        with stage("Trying measures", len(measures)) as advance:
            for measure in measures:
                yield measure, self.matrix(self.data.source(measure))
                advance()

    def remembered(self, source: Source, K: Floats) -> Source:
        """Return the source, told of the pairs that have been computed."""
        if self.data.items is None:
            return source
        return source.holding(K, None if self.is_whole else self.rows)
