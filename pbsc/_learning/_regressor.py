"""The base of the regressors."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from pbsc._inputs import TrainingData, align_with_rows, checked_weights
from pbsc._learning._answers import Answers, blank_rows
from pbsc._learning._base import SimilarityEstimator, in_row_order
from pbsc._learning._task import Task, make_task
from pbsc._types import Floats


class SimilarityRegressor(RegressorMixin, SimilarityEstimator):
    """A regressor on similarities."""

    def _make_task(self, data: TrainingData, y: Any, sample_weight: Any) -> Task:
        n_rows, ids = data.shape[0], data.row_ids
        targets = align_with_rows(y, ids, n_rows, "y")
        targets = check_array(targets, ensure_2d=False, dtype=np.float64, input_name="y")
        weights = checked_weights(sample_weight, ids, n_rows)
        return make_task(data, targets, 0, weights, self.cv, self.random_state)

    def predict(self, X: Any) -> Floats:
        """Return the predicted target of each item."""
        return self._scores(X)

    def _answer_block(self, K: Any, alpha: float | None) -> Answers:
        scores = self._decide(K)
        return Answers(labels=scores, scores=scores, is_blank=blank_rows(K), std=self._std(K))

    def _std(self, K: Floats) -> Floats | None:
        """Return each prediction's standard deviation, if the learner has one."""
        return None

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R squared. Targets are matched by ID, as at `fit`."""
        return super().score(X, *in_row_order(X, y, sample_weight))
