"""What all estimators and baselines share: choosing a similarity, and predicting with it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pbsc._advice import Learner, Message
from pbsc._inputs import (
    REFERENCE_STATE,
    SQUARE_MODES,
    Reference,
    Source,
    TrainingData,
    axis_ids,
    match_rows,
)
from pbsc._learning._answers import Answers, Summary, Voter
from pbsc._learning._selection import Selection, select
from pbsc._learning._task import Task, with_copies
from pbsc._progress import stage, whole_fit
from pbsc._resources import memory_limit, require_memory, single_threaded_blas
from pbsc._settings import require_n_jobs
from pbsc._types import Floats, Indices

_SETTINGS = ("q", "C", "alpha", "gamma", "epsilon", "n_neighbors")


@dataclass
class Tuned:
    """The best settings for one similarity."""

    loss: float  # cross-validated; comparable between similarities, and lower is better
    settings: dict[str, Any]
    scores: Floats | None = None  # held out, in the layout and the scale of `_margins`
    rows: Indices | None = None  # the row of each score, if not `task.held_out`
    results: dict[str, list[Any]] = field(default_factory=dict)  # a table of all that was tried


class SimilarityEstimator(BaseEstimator, ABC):
    """A learner on similarities. Subclasses write `_tune`, `_refit` and `_decide`.

    Each class names in `_SAVED` the fitted attributes that it adds to a model's file. They hold
    plain data, so that a model can be saved without pickle.
    """

    _SAVED: ClassVar[tuple[str, ...]] = (
        *REFERENCE_STATE,
        "similarity_scores_",
        "left_out_",
        "cv_results_",
        "_notes_",
    )
    _DECIDES_ON_SPARSE: ClassVar[bool] = False  # whether `_decide` takes SciPy's sparse rows too
    # Out of "cluster", "explain", "certificate", "folds" and "folds to compare".
    _ABILITIES: ClassVar[frozenset[str]] = frozenset({"folds"})
    # Groups that are routed to an outer splitter must also hold in the folds inside.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    similarity: Any
    power: Any = 1
    cv: Any
    n_jobs: int | None
    random_state: Any
    verbose: int
    support_: Indices

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Choose the similarity and the settings on held-out items, then fit on all of X.

        Parameters
        ----------
        X : list of items, or matrix
            In a matrix, the rows are the items being classified and the columns the training items.
        y : array of labels or targets
        sample_weight : array, optional
        groups : array, optional
            A group for each item. Tuning holds the items of a group out together.
        """
        return self._fit_twin(X, y, sample_weight, groups)

    def _fit_twin(
        self, X: Any, y: Any, sample_weight: Any, groups: Any = None, **load_options: Any
    ) -> Self:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        require_n_jobs(self.n_jobs)
        # Fit a blank twin, so that an error or Ctrl-C leaves an earlier fit whole.
        twin = type(self)(**self.get_params(deep=False))
        with single_threaded_blas(), whole_fit(self.verbose, self._way_out()):
            data = TrainingData(X, self.similarity, self.n_jobs, self.verbose, groups)
            twin._fit(data, y, sample_weight, **load_options)
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.__dict__.update(vars(twin))
        return self

    def _fit(self, data: TrainingData, y: Any, sample_weight: Any, **load_options: Any) -> None:
        task = self._make_task(data, y, sample_weight)
        selection = self._select(data, task)
        self.similarity_scores_: dict[str, float] = dict(selection.scores)
        self.left_out_ = {name: str(reason) for name, reason in selection.left_out.items()}
        source, task, loaded, tuned = self._compare(data, selection.sources, task, load_options)
        tuned = self._finish_tuning(loaded, task, tuned)
        self.cv_results_ = tuned.results
        with stage("Solving"):
            self._refit(loaded, task, tuned)
        self.similarity_, self.scale_, self.power_ = source.similarity, source.scale, source.power
        self.__dict__.update(source.description(self.support_))
        self._calibrate(source, loaded, task, tuned)
        self._note_choices(selection, source, task)

    def _compare(
        self, data: TrainingData, sources: list[Source], task: Task, load_options: dict[str, Any]
    ) -> tuple[Source, Task, Any, Tuned]:
        """Tune under each source in turn, which empties the list, and return the best."""
        best: tuple[Source, Task, Any, Tuned] | None = None
        comparing = len(sources) > 1
        with stage("Comparing similarities" * comparing, len(sources)) as advance:
            while sources:
                source = sources.pop(0)
                own = task
                if data.items is not None and task.folds and self._loads_whole(source):
                    # Items that differ, as isomorphic graphs do, may be copies to this measure.
                    source.whole(load_options.get("client"))
                    own = with_copies(task, source, self.cv, self.random_state)
                loaded = self._load(source, own, **load_options)
                tuned = self._tune(loaded, own, comparing)
                if comparing or str(source) not in self.similarity_scores_:
                    self.similarity_scores_[str(source)] = tuned.loss
                if best is None or tuned.loss < best[3].loss:
                    best = source, own, loaded, tuned
                del loaded  # at most two matrices are alive: the best one and the next
                advance()
        assert best is not None
        return best

    @abstractmethod
    def _make_task(self, data: TrainingData, y: Any, sample_weight: Any) -> Task: ...

    def _way_out(self) -> str:
        """Return what to tell a user whose fit will take many minutes."""
        return "Press Ctrl-C to stop."

    def _select(self, data: TrainingData, task: Task) -> Selection:
        """Return the sources that `_tune` is to compare."""
        return select(data, task, self.similarity, self.power)

    def _loads_whole(self, source: Source) -> bool:
        """Whether `_load` will hold the whole matrix."""
        return source.whole_bytes <= memory_limit()

    def _load(self, source: Source, task: Task) -> Any:
        """Return what `_tune` and `_refit` work on: by default the whole training matrix."""
        n_rows, n_columns = source.shape
        leaner = "keeps it sparse." if source.is_sparse else "can let only some items vote."
        require_memory(
            source.whole_bytes,
            Message(
                Learner(type(self).__name__),
                f" works on a dense matrix, which at {n_rows:,} x {n_columns:,}",
            ),
            Message("Use fewer items, or ", Learner("PBSCN"), f", which {leaner}"),
        )
        return source.whole()

    @abstractmethod
    def _tune(self, K: Any, task: Task, comparing: bool) -> Tuned:
        """Choose settings on held-out rows, leaving `self` as it is.

        `comparing` says that the loss will be set against other similarities', so that it is
        needed even if every setting is fixed.
        """

    def _finish_tuning(self, K: Any, task: Task, tuned: Tuned) -> Tuned:
        """Do the part of tuning that only the chosen similarity needs."""
        return tuned

    @abstractmethod
    def _refit(self, K: Any, task: Task, tuned: Tuned) -> None:
        """Fit on all rows. Sets the model's attributes, with `support_` among them."""

    def _calibrate(self, source: Source, loaded: Any, task: Task, tuned: Tuned) -> None:
        """Learn what needs held-out scores."""

    def _note_choices(self, selection: Selection, source: Source, task: Task) -> None:
        """Keep what a certificate must know of how the similarity was chosen."""

    @abstractmethod
    def _decide(self, K: Floats) -> Floats:
        """Return the scores of rows of similarities, whose columns are those of `support_`."""

    def _test_blocks(self, X: Any, keep_sparse: bool = False) -> Iterator[Any]:
        """Yield the similarities of X to the items in `support_`, a block of rows at a time."""
        check_is_fitted(self, "support_")
        return Reference(self).source(X).blocks(keep_sparse)

    def _scores(self, X: Any) -> Floats:
        return self._map_blocks(self._decide, X)

    def _map_blocks(self, function: Callable[[Any], Any], X: Any) -> Any:
        with single_threaded_blas():
            blocks = self._test_blocks(X, self._DECIDES_ON_SPARSE)
            return np.concatenate([function(block) for block in blocks])

    def _answers(
        self, X: Any, *, alpha: float | None = None, min_familiarity: float | None = None
    ) -> Answers:
        """Return all that the model can say of X, with prediction sets if `alpha` is given."""
        with single_threaded_blas():
            blocks = self._test_blocks(X, self._DECIDES_ON_SPARSE)
            return Answers.joined([self._answer_block(K, alpha) for K in blocks])

    @abstractmethod
    def _answer_block(self, K: Any, alpha: float | None) -> Answers: ...

    def _summary(self) -> Summary:
        reference = Reference(self)
        return Summary(
            settings=self._settings() | ({"power": self.power_} if self.power_ != 1 else {}),
            tuning_error=self._tuning_error()
            if self._ABILITIES & {"folds", "folds to compare"}
            else None,
            duality_gap=float(np.max(self.gap_)) if hasattr(self, "gap_") else None,
            kind=reference.kind(),
            columns=getattr(self, "column_ids_", None) or getattr(self, "n_features_in_", 0),
        )

    def _settings(self) -> dict[str, Any]:
        chosen = {name: getattr(self, f"{name}_", None) for name in _SETTINGS}
        return {name: value for name, value in chosen.items() if value is not None}

    def _tuning_error(self) -> float | None:
        return None

    def _voters(self) -> Iterator[Voter]:
        """Yield the training items that the model kept, the weightiest first."""
        items, ids, labels = (
            getattr(self, "support_items_", None),
            self.support_ids_,
            self._voter_labels(),
        )
        for j in np.argsort(-self._voter_weights(), kind="stable"):
            known = (None if values is None else values[j] for values in (ids, items, labels))
            yield Voter(int(self.support_[j]), *known)

    def _voter_weights(self) -> Floats:
        return np.abs(np.atleast_2d(getattr(self, "coef_", np.ones(len(self.support_))))).sum(
            axis=0
        )

    def _voter_labels(self) -> list[Any] | None:
        return None

    @classmethod
    def _saved_names(cls) -> list[str]:
        return [name for kind in cls.__mro__ for name in vars(kind).get("_SAVED", ())]

    def _saved_state(self) -> dict[str, Any]:
        """Return what a model's file holds of this fit, as plain data."""
        return {name: getattr(self, name) for name in self._saved_names() if hasattr(self, name)}

    def _restore(self, state: dict[str, Any]) -> None:
        """Undo `_saved_state`."""
        self.__dict__.update(state)

    def _renumber(self, rows: Indices, columns: Indices | None, X: Any) -> None:
        """After a fit on these rows and columns of X, count positions as X itself does.

        The voters keep their order, on which the last bits of a prediction depend.
        """
        self.support_ = (rows if columns is None else columns)[self.support_]
        if columns is not None:
            self.n_features_in_ = X.shape[1]
            if getattr(self, "column_ids_", None) is not None:
                self.column_ids_ = axis_ids(X, "columns") or axis_ids(X, "index")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        mode = self.similarity if isinstance(self.similarity, str) else None
        tags.input_tags.pairwise, tags.input_tags.sparse = mode in SQUARE_MODES, True
        return tags


def in_row_order(X: Any, y: Any, sample_weight: Any) -> tuple[Any, Any]:
    """Match labels and weights to the rows of X by ID, as `fit` does."""

    def aligned(values: Any, name: str) -> Any:
        order = match_rows(axis_ids(X, "index"), values, name)
        return values if order is None else np.asarray(values)[order]

    return aligned(y, "y"), aligned(sample_weight, "sample_weight")
