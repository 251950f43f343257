"""The base of the classifiers."""

from typing import Any, ClassVar

from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from pbsc._inputs import (
    Source,
    TrainingData,
    align_with_rows,
    checked_weights,
    encode_labels,
    weigh_classes,
)
from pbsc._learning._base import SimilarityEstimator, Tuned, in_row_order
from pbsc._learning._calibration import fit_slope, probabilities
from pbsc._learning._multiclass import winners
from pbsc._learning._task import Task, make_task
from pbsc._types import Floats


class SimilarityClassifier(ClassifierMixin, SimilarityEstimator):
    """A classifier whose probabilities are calibrated on its held-out scores."""

    _SAVED: ClassVar[tuple[str, ...]] = ("classes_", "platt_slope_")

    def _make_task(self, data: TrainingData, y: Any, sample_weight: Any) -> Task:
        n_rows, ids = data.shape[0], data.row_ids
        self.classes_, codes = encode_labels(align_with_rows(y, ids, n_rows, "y"))
        weights = checked_weights(sample_weight, ids, n_rows)
        weights = weigh_classes(getattr(self, "class_weight", None), self.classes_, codes, weights)
        return make_task(data, codes, len(self.classes_), weights, self.cv, self.random_state)

    def _calibrate(self, source: Source, loaded: Any, task: Task, tuned: Tuned) -> None:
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
        return super().score(X, *in_row_order(X, y, sample_weight))
