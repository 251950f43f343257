"""The vote of the most similar training items."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from pbsc._advice import Argument, Message
from pbsc._inputs import Source
from pbsc._learning import Fold, FoldScores, Task, Tuned
from pbsc._parallel import thread_map
from pbsc._settings import positive_values, require_choice
from pbsc._types import Floats, Indices
from pbsc.baselines._base import RivalClassifier
from pbsc.baselines._neighbours import nearest
from pbsc.baselines._repair import require_square
from pbsc.baselines._search import GridPoint, best_of, untuned

_GRID = (*range(1, 17), 32, 64, 128)
_TIE_BREAK = 1e-9  # a share of the vote above rounding, and below any real difference
_LEAST_SIMILARITY = 1e-12  # so that neighbours still vote if none is similar at all


class SimilarityKNN(RivalClassifier):
    """k nearest neighbours, where nearest means most similar.

    A tied vote goes to the class with the nearest item. Equally similar items are ranked in a
    seeded random order, since files are often sorted by class. A sparse matrix stays sparse.

    Parameters
    ----------
    n_neighbors : int, list of ints or "auto"
        "auto" tries 1 to 16, 32, 64 and 128.
    weights : {"uniform", "similarity"}
        Whether neighbours count equally, or by their similarity (a negative one counts as 0).
        Sample and class weights multiply the votes.
    similarity, power, probability, class_weight, cv, n_jobs, random_state, verbose
        As in `SimilaritySVC`.

    Attributes
    ----------
    n_neighbors_ : the chosen k.
    """

    _SAVED = ("n_neighbors_", "tie_order_", "support_classes_", "support_weights_")
    _DECIDES_ON_SPARSE = True
    _N_FINALISTS = None  # its folds cost little, and what suits ridge regression may not suit it

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        n_neighbors: Any = "auto",
        weights: str = "uniform",
        probability: bool = True,
        class_weight: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.probability = probability
        self.class_weight = class_weight
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    def _load(self, source: Source, task: Task) -> Any:
        return source.sparse() if source.is_sparse else super()._load(source, task)

    def _tune(self, K: Any, task: Task, comparing: bool) -> Tuned:
        require_square(task, type(self).__name__)
        require_choice(self.weights, "weights", ("uniform", "similarity"))
        given = self._given_counts(int(np.count_nonzero(task.weights)))
        if not self._needs_folds(comparing, given) and given:
            return untuned(n_neighbors=given[0])
        order = self._tie_order(task)
        available = min(int(np.count_nonzero(task.weights[train])) for train, _ in task.folds)
        grid = given or [k for k in _GRID if k <= available]
        counts = [min(k, available) for k in grid]

        def neighbours(fold: Fold) -> tuple[Indices, Floats]:
            train, held = fold
            return nearest(K[held], order[np.isin(order, train)], counts[-1])

        found = thread_map(neighbours, task.folds, self.n_jobs)
        voters, similarities = (np.concatenate(parts) for parts in zip(*found, strict=True))
        scores = self._shares(task.y[voters], task.weights[voters], similarities, counts)
        return best_of(
            GridPoint({"n_neighbors": k}, FoldScores(task, task.held_out, s.reshape(len(s), -1)))
            for k, s in zip(grid, scores, strict=True)
        )

    def _given_counts(self, n_items: int) -> list[int] | None:
        values = positive_values(self.n_neighbors, "n_neighbors")
        if values is None:
            return None
        if not all(k.is_integer() for k in values) or values[0] > n_items:
            raise ValueError(
                Message(
                    Argument("n_neighbors", self.n_neighbors),
                    f" is not valid. Use whole numbers from 1 to {n_items}, the number of "
                    'training items, or "auto".',
                )
            )
        return [int(k) for k in values if k <= n_items]

    def _tie_order(self, task: Task) -> Indices:
        """Return the items that have weight, in the order that ranks equal similarities."""
        return check_random_state(self.random_state).permutation(np.flatnonzero(task.weights))

    def _refit(self, K: Floats, task: Task, tuned: Tuned) -> None:
        self.n_neighbors_ = tuned.settings["n_neighbors"]
        self.support_ = np.flatnonzero(task.weights)
        self.tie_order_ = np.searchsorted(self.support_, self._tie_order(task))
        self.support_classes_ = task.y[self.support_]
        self.support_weights_ = task.weights[self.support_]

    def _decide(self, K: Floats) -> Floats:
        voters, similarities = nearest(K, self.tie_order_, self.n_neighbors_)
        classes, weights = self.support_classes_[voters], self.support_weights_[voters]
        return next(self._shares(classes, weights, similarities, [self.n_neighbors_]))

    def _voter_labels(self) -> list[Any] | None:
        return list(self.classes_[self.support_classes_].tolist())

    def _shares(
        self, classes: Indices, weights: Floats, similarities: Floats, counts: list[int]
    ) -> Iterator[Floats]:
        """Yield the classes' shares of the vote, for each rising count of neighbours."""
        if self.weights == "similarity":
            weights = weights * np.maximum(similarities, _LEAST_SIMILARITY)
        rows = np.arange(len(classes))
        votes, closeness = np.zeros((2, len(rows), len(self.classes_)))
        for start, stop in zip([0, *counts], counts, strict=False):
            for rank in range(start, stop):
                cells = rows, classes[:, rank]
                votes[cells] += weights[:, rank]
                closeness[cells] = np.maximum(closeness[cells], 1 / (1 + rank))
            shares = votes / votes.sum(axis=1, keepdims=True) + _TIE_BREAK * closeness
            yield shares[:, 1] - shares[:, 0] if len(self.classes_) == 2 else shares
