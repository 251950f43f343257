"""What all estimators and baselines share: choosing a similarity, and predicting with it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from pbsc._inputs import (
    SQUARE_MODES,
    ItemSource,
    MatrixSource,
    Source,
    UserMatrix,
    axis_ids,
    is_positional,
    match_ids,
    match_rows,
    positions_counted_from,
    row_blocks,
    take_items,
    takes_matrix,
    to_similarities,
    training_sources,
)
from pbsc._learning._calibration import fit_slope, probabilities
from pbsc._learning._multiclass import winners
from pbsc._learning._task import (
    Task,
    align_with_rows,
    checked_weights,
    encode_labels,
    make_folds,
    weigh_classes,
)
from pbsc._resources import single_threaded_blas
from pbsc._settings import require_n_jobs
from pbsc._types import Floats, Indices
from pbsc.similarity import as_items

_PREPARED_WIDTH = 256  # a prepared item takes about as much memory as this many similarities


@dataclass
class Tuned:
    """The best settings for one similarity."""

    loss: float  # cross-validated; comparable between similarities, and lower is better
    settings: dict[str, Any]
    scores: Floats | None = None  # out of fold, in `decision_function`'s layout
    rows: Indices | None = None  # the row of each score, if not `task.held_out`
    results: dict[str, list[Any]] = field(default_factory=dict)  # a table of all that was tried


class SimilarityEstimator(BaseEstimator, ABC):
    """A learner on similarities. Subclasses write `_tune`, `_refit` and `_decide`.

    Fitted state lives in attributes that end in an underscore and hold plain data, so that a
    model can be saved without pickle.
    """

    similarity: Any
    cv: Any
    n_jobs: int | None
    random_state: Any
    verbose: int
    support_: Indices

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the similarity and the settings by cross-validation, then fit on all of X.

        X is a list of items, or a matrix whose rows are the items being classified and whose
        columns are the training items.
        """
        return self._fit_twin(X, y, sample_weight)

    def _fit_twin(self, X: Any, y: Any, sample_weight: Any, **load_options: Any) -> Self:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        require_n_jobs(self.n_jobs)
        # Fit a blank twin, so that an error or Ctrl-C leaves an earlier fit whole.
        twin = type(self)(**self.get_params(deep=False))
        with single_threaded_blas():
            twin._fit(X, y, sample_weight, **load_options)
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.__dict__.update(vars(twin))
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any, **load_options: Any) -> None:
        sources = training_sources(X, self.similarity, self.n_jobs, self.verbose)
        task = self._make_task(sources[0], y, sample_weight)
        self.similarity_scores_: dict[str, float] = {}
        best: tuple[Source, Any, Tuned] | None = None
        comparing = len(sources) > 1
        while sources:
            source = sources.pop(0)
            data = self._load(source, task, **load_options)
            tuned = self._tune(data, task, comparing)
            self.similarity_scores_[str(source.similarity)] = tuned.loss
            if best is None or tuned.loss < best[2].loss:
                best = source, data, tuned
            del data  # at most two matrices are alive: the best one and the next
        assert best is not None
        source, data, tuned = best
        self.cv_results_ = tuned.results
        self._refit(data, task, tuned)
        self._calibrate(task, tuned)
        self._remember(source)

    @abstractmethod
    def _make_task(self, source: Source, y: Any, sample_weight: Any) -> Task: ...

    def _load(self, source: Source, task: Task) -> Any:
        """Return what `_tune` and `_refit` work on: by default the whole training matrix."""
        return source.whole()

    @abstractmethod
    def _tune(self, K: Any, task: Task, comparing: bool) -> Tuned:
        """Choose settings on `task.folds`, leaving `self` as it is.

        `comparing` says that the loss will be set against other similarities', so that it is
        needed even if every setting is fixed.
        """

    @abstractmethod
    def _refit(self, K: Any, task: Task, tuned: Tuned) -> None:
        """Fit on all rows. Sets the model's attributes, with `support_` among them."""

    def _calibrate(self, task: Task, tuned: Tuned) -> None:
        """Learn what needs out-of-fold scores."""

    @abstractmethod
    def _decide(self, K: Floats) -> Floats:
        """Return the scores of rows of similarities, whose columns are those of `support_`."""

    def _remember(self, source: Source) -> None:
        """Keep what is needed to compare new items with those in `support_`."""
        self.similarity_, self.scale_ = source.similarity, source.scale
        if isinstance(source, ItemSource):
            self.support_items_ = take_items(source.items, self.support_)
            self._prepared_support_ = source.prepare(self.support_)
            if isinstance(source.items, np.ndarray) and source.items.ndim == 2:
                self.n_features_in_ = source.items.shape[1]
                if source.feature_ids is not None and not is_positional(source.feature_ids):
                    self.column_ids_: list[str] | None = source.feature_ids
            ids = source.row_ids
        else:
            assert isinstance(source, MatrixSource)
            self.n_features_in_ = source.shape[1]
            ids = self.column_ids_ = source.column_ids
        named = ids is not None and not is_positional(ids)
        self.support_ids_ = [ids[i] for i in self.support_] if ids is not None and named else None

    def _scores(self, X: Any) -> Floats:
        return self._map_blocks(self._decide, X)

    def _map_blocks(self, function: Callable[[Floats], Floats], X: Any) -> Floats:
        with single_threaded_blas():
            return np.concatenate([function(block) for block in self._test_blocks(X)])

    def _test_blocks(self, X: Any) -> Iterator[Floats]:
        """Yield the similarities of X to the items in `support_`, a block of rows at a time."""
        check_is_fitted(self, "support_")
        if takes_matrix(self.similarity_):
            return self._matrix_blocks(UserMatrix(X))
        items = as_items(X)
        if isinstance(items, np.ndarray):
            fitted, given = getattr(self, "column_ids_", None), axis_ids(X, "columns")
            order = match_ids(fitted, given, "the columns seen at fit", "the columns of X")
            items = items if order is None else items.take(order, axis=1)
        return self._item_blocks(items)

    def _item_blocks(self, items: Any) -> Iterator[Floats]:
        measure: Any = self.similarity_
        if len(items) == 0:
            raise ValueError("X holds no items. Pass a list of at least one item.")
        if hasattr(self, "n_features_in_") and isinstance(items, np.ndarray) and items.ndim == 2:
            self._require_width(items.shape, "Give each vector the length it had at fit.")
        if not hasattr(self, "_prepared_support_"):  # a loaded model holds the items alone
            self._prepared_support_ = measure._prepare(self.support_items_)
        for rows in row_blocks(len(items), max(len(self.support_), _PREPARED_WIDTH)):
            with positions_counted_from(rows.start):
                block = measure._compare(
                    measure._prepare(items[rows]), self._prepared_support_, self.n_jobs
                )
            yield block

    def _matrix_blocks(self, matrix: UserMatrix) -> Iterator[Floats]:
        advice = (
            "Each row needs one similarity for each column seen at fit, so the shape must be "
            f"(n_test, {self.n_features_in_}): slice it as K[np.ix_(test, train)]."
        )
        try:
            order = match_ids(
                self.column_ids_, matrix.column_ids, "the training items", "the columns of X"
            )
        except ValueError as error:
            raise ValueError(f"{error} X has shape {matrix.shape}. {advice}") from None
        if order is None and matrix.shape[1] != self.n_features_in_:
            matrix.largest_magnitude()  # a NaN is the plainer fault, so name it first
            self._require_width(matrix.shape, advice)
        columns = self.support_ if order is None else order[self.support_]
        every_column = np.array_equal(columns, np.arange(matrix.shape[1]))
        for rows in row_blocks(*matrix.shape):
            block = matrix.read(rows, None if every_column else columns)
            yield to_similarities(block, str(self.similarity_), self.scale_)

    def _require_width(self, shape: tuple[int, ...], advice: str) -> None:
        if shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input: X has shape {shape}. {advice}"
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = takes_matrix(self.similarity) and self.similarity in SQUARE_MODES
        tags.input_tags.sparse = True
        return tags


class SimilarityClassifier(ClassifierMixin, SimilarityEstimator):
    """A classifier whose probabilities are calibrated on its out-of-fold scores."""

    def _make_task(self, source: Source, y: Any, sample_weight: Any) -> Task:
        n_rows, ids = source.shape[0], source.row_ids
        self.classes_, codes = encode_labels(align_with_rows(y, ids, n_rows, "y"))
        weights = checked_weights(sample_weight, ids, n_rows)
        weights = weigh_classes(getattr(self, "class_weight", None), self.classes_, codes, weights)
        folds = make_folds(self.cv, codes, True, weights, ids, self.random_state)
        return Task(codes, len(self.classes_), weights, folds, source.square)

    def _calibrate(self, task: Task, tuned: Tuned) -> None:
        if tuned.scores is not None:
            rows = task.held_out if tuned.rows is None else tuned.rows
            self.platt_slope_ = fit_slope(tuned.scores, task.y[rows], task.weights[rows])

    def decision_function(self, X: Any) -> Floats:
        """Return a score a class, or for two classes one score, positive for `classes_[1]`."""
        return self._scores(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class with the highest score for each item."""
        chosen = winners(self._scores(X))
        return self.classes_[chosen]

    def predict_proba(self, X: Any) -> Floats:
        """Return a probability for each class in `classes_`. The largest is `predict`'s class."""
        return self._map_blocks(self._probabilities, X)

    def _probabilities(self, K: Floats) -> Floats:
        return probabilities(self._decide(K), self.platt_slope_)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. Labels are matched by ID, as at `fit`."""
        return super().score(X, *_in_row_order(X, y, sample_weight))


class SimilarityRegressor(RegressorMixin, SimilarityEstimator):
    """A regressor on similarities."""

    def _make_task(self, source: Source, y: Any, sample_weight: Any) -> Task:
        n_rows, ids = source.shape[0], source.row_ids
        targets = align_with_rows(y, ids, n_rows, "y")
        targets = check_array(targets, ensure_2d=False, dtype=np.float64, input_name="y")
        weights = checked_weights(sample_weight, ids, n_rows)
        folds = make_folds(self.cv, targets, False, weights, ids, self.random_state)
        return Task(targets, 0, weights, folds, source.square)

    def predict(self, X: Any) -> Floats:
        """Return the predicted target of each item."""
        return self._scores(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R squared. Targets are matched by ID, as at `fit`."""
        return super().score(X, *_in_row_order(X, y, sample_weight))


def _in_row_order(X: Any, y: Any, sample_weight: Any) -> tuple[Any, Any]:
    def aligned(values: Any, name: str) -> Any:
        order = match_rows(axis_ids(X, "index"), values, name)
        return values if order is None else np.asarray(values)[order]

    return aligned(y, "y"), aligned(sample_weight, "sample_weight")
