"""The user's X, and the feed that each method gets of it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pbsc._inputs import Ids, TrainingData
from pbsc.evaluation._protocol._feeds._kinds import Feed, ItemFeed, LookupFeed, MatrixFeed
from pbsc.evaluation._protocol._feeds._pairs import SharedPairs
from pbsc.evaluation._protocol._feeds._shortlists import Finalist, Shortlister
from pbsc.evaluation._protocol._feeds._values import KnownMeasure, UserValues
from pbsc.evaluation._protocol._memory import streams
from pbsc.evaluation._protocol._methods import (
    certifies,
    is_ours,
    reads_columns,
    reads_items,
    require_right_way_up,
)
from pbsc.evaluation._protocol._partitions import Splits
from pbsc.similarity import Similarity, as_items, resolve, searches

_FOREIGN_FINALISTS = 3  # as many as the SVMs compare
_Found = tuple[list[list[Finalist]], dict[Similarity, KnownMeasure]]


class ProtocolData:
    """X under the similarity that the methods share, and under any that one has of its own."""

    def __init__(self, X: Any, similarity: Any, n_jobs: int | None, verbose: int) -> None:
        self.X = X = list(X) if isinstance(X, Iterator) else X  # it is read more than once
        self.similarity = _default_similarity(X) if similarity is None else similarity
        self.shared = TrainingData(X, self.similarity, n_jobs, verbose)
        self.n_items: int = self.shared.shape[0]
        self.ids: Ids | None = self.shared.row_ids

    def similarity_of(self, estimator: Any) -> Any:
        own = estimator.similarity if is_ours(estimator) else "precomputed"
        return self.similarity if isinstance(own, str) and own == "precomputed" else own

    def seen_by(self, estimator: Any) -> TrainingData | None:
        """Return None for a foreign estimator that takes the items as they are."""
        if not is_ours(estimator) and (reads_items(estimator) or self._is_frame_for(estimator)):
            return None
        similarity, shared = self.similarity_of(estimator), self.shared
        if similarity is self.similarity:
            return shared
        return TrainingData(self.X, similarity, shared.n_jobs, shared.verbose)

    def items_for(self, estimator: Any) -> Any:
        return self.X if self._is_frame_for(estimator) else as_items(self.X)

    def _is_frame_for(self, estimator: Any) -> bool:
        is_records = hasattr(self.X, "columns") and isinstance(self.shared.items, list)
        return is_records and reads_columns(estimator)


class FeedMaker:
    """Makes the feeds of one evaluation. Each pair of items is compared once under each measure."""

    def __init__(self, data: ProtocolData, splits: Splits, estimators: dict[str, Any]) -> None:
        self.data, self.estimators = data, estimators
        self.views = {name: data.seen_by(estimator) for name, estimator in estimators.items()}
        self._all_stream = all(
            view is None or streams(estimators[name], view, splits)
            for name, view in self.views.items()
        )
        counts = [_n_finalists(estimator) for estimator in estimators.values()]
        most = None if None in counts else max(filter(None, counts))
        self._shortlister = Shortlister(splits, SharedPairs(splits.trained), most)
        self._found: list[tuple[Any, Any, _Found]] = []
        self._matrices: dict[int, UserValues] = {}

    def feed(self, name: str, power: Any) -> tuple[Feed, Any]:
        """Return a method's feed, and the power that is still to be applied to it."""
        estimator, view = self.estimators[name], self.views[name]
        if view is None:
            return ItemFeed(self.data.items_for(estimator)), 1
        similarity = self.data.similarity_of(estimator)
        if not is_ours(estimator):
            require_right_way_up(estimator, view.items is None and similarity == "distance")
        if view.items is None:
            if id(view) not in self._matrices:
                self._matrices[id(view)] = UserValues.of(view)
            return MatrixFeed(self._matrices[id(view)]), power
        # A bound must pay for all that was there to choose from, which lookups would hide.
        if self._all_stream or (certifies(estimator) and _depends_on_data(view, similarity)):
            return ItemFeed(view.items, similarity), power
        searched, left = (power, 1) if searches(similarity) else (1, power)
        found, known = self._finalists(view, similarity, searched)
        count = _n_finalists(estimator) or np.inf
        shortlists = [[known[measure] for measure, place in one if place < count] for one in found]
        return LookupFeed(shortlists, view.copies), left

    def notes(self) -> Iterator[str]:
        """Say what the search did not try, and which methods do not get the others' choices."""
        if left_out := self._shortlister.left_out:
            reasons = "; ".join(f"{name} ({reason})" for name, reason in left_out.items())
            yield f"The search left out {reasons}."
        if len(self.estimators) == 1 or not searches(self.data.similarity):
            return
        for name, estimator in self.estimators.items():
            if certifies(estimator):
                yield f"{name} chooses from a fixed table of measures, without the others' search."
            elif self.views[name] is None:
                yield f"{name} reads the items itself, and has no choice of similarity."

    def _finalists(self, view: TrainingData, similarity: Any, power: Any) -> _Found:
        for same_similarity, same_power, result in self._found:
            if same_similarity is similarity and np.array_equal(same_power, power):
                return result
        found = self._shortlister.finalists(view, similarity, power)
        known = self._shortlister.pairs.known([m for one in found for m, _ in one], view)
        self._found.append((similarity, power, (found, known)))
        return found, known


def _n_finalists(estimator: Any) -> int | None:
    return getattr(estimator, "_N_FINALISTS", 1) if is_ours(estimator) else _FOREIGN_FINALISTS


def _depends_on_data(view: TrainingData, similarity: Any) -> bool:
    return searches(similarity) or any(m._learns for m in resolve(similarity, view.items))


def _default_similarity(X: Any) -> str:
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if shape:
        return "precomputed" if len(shape) == 2 and shape[0] == shape[1] else "auto"
    items = as_items(X)
    rows = (isinstance(row, list | np.ndarray) and len(row) == len(items) for row in items)
    return "precomputed" if len(items) and all(rows) else "auto"
