"""What the rivals share."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils.metaestimators import available_if

from pbsc._advice import Argument, Learner, Message, warn
from pbsc._inputs import TrainingData
from pbsc._learning import (
    Selection,
    SimilarityClassifier,
    SimilarityEstimator,
    Task,
    class_margins,
    class_scores,
    select,
    vote_probabilities,
    winners,
)
from pbsc._settings import require_choice
from pbsc._types import Floats, Indices

_SMALL_WEIGHT = 0.3
_FLAT = 0.1  # of the targets' range


def without_unused_columns(coef: Floats) -> tuple[Indices, Floats]:
    """Return the columns that some row of `coef` uses, and `coef` on those alone."""
    used = np.flatnonzero(coef.any(axis=0))
    return used, coef[:, used]


def weight_unit(task: Task) -> float:
    """Return the mean weight if it is so small that a grid must move to match, and else 1."""
    mean = float(task.weights[task.weights > 0].mean())
    return mean if mean < _SMALL_WEIGHT else 1.0


class Rival(SimilarityEstimator):
    """A baseline: a classifier or a regressor."""

    # Of the measures that "auto" finds, how many it compares by its own folds. None means all.
    _N_FINALISTS: ClassVar[int | None] = 3

    def _select(self, data: TrainingData, task: Task) -> Selection:
        return select(data, task, self.similarity, self.power, n_finalists=self._N_FINALISTS)

    def _warn_if_flattened(self, K: Floats, task: Task, setting: str) -> None:
        """Weights multiply the loss, so tiny ones leave only the penalty at a fixed setting."""
        if weight_unit(task) == 1:
            return
        scores = self._decide(K.take(self.support_, axis=1))
        if task.n_classes:
            is_flat = np.ptp(winners(scores)) == 0
        else:
            is_flat = np.ptp(scores) < _FLAT * np.ptp(task.y)
        if is_flat:
            warn(
                Message(
                    Learner(type(self).__name__),
                    " gives every training item much the same answer. The weights average "
                    f"{weight_unit(task):.3g}, which strengthens its penalty. Scale them to a mean "
                    "of 1, or pass ",
                    Argument(setting, "auto"),
                    ".",
                )
            )


class RivalClassifier(Rival, SimilarityClassifier):
    """A classifier with optional probabilities, by default linear in the similarities."""

    _SAVED: ClassVar[tuple[str, ...]] = ("coef_", "intercept_")

    probability: bool
    multiclass: str = "ovr"
    coef_: Floats
    intercept_: Floats

    def _needs_folds(self, comparing: bool, *grids: list[Any] | None) -> bool:
        """Say whether anything needs out-of-fold scores. A grid of None stands for "auto"."""
        require_choice(self.probability, "probability", (True, False))
        return comparing or self.probability or any(g is None or len(g) > 1 for g in grids)

    def _keep(self, coef: Floats, intercept: Floats) -> None:
        self.support_, self.coef_ = without_unused_columns(coef)
        self.intercept_ = intercept

    def _votes(self, K: Floats) -> Floats:
        """Return a column for each row of `coef_`."""
        return K @ self.coef_.T + self.intercept_

    def _decide(self, K: Floats) -> Floats:
        return class_scores(self._votes(K), len(self.classes_), self._scheme)

    def _margins(self, K: Floats) -> Floats:
        if self._scheme == "ovr":
            return self._decide(K)
        return class_margins(self._votes(K), len(self.classes_), "ovo")

    def _probabilities(self, K: Floats) -> Floats:
        if self._scheme == "ovr":
            return super()._probabilities(K)
        return vote_probabilities(self._votes(K), len(self.classes_), "ovo", self.platt_slope_)

    @property
    def _scheme(self) -> str:
        """How the rows of `coef_` stand for classes: a joint fit also has one row a class."""
        return "ovo" if self.multiclass == "ovo" else "ovr"

    def _has_probabilities(self) -> bool:
        if not self.probability or (hasattr(self, "support_") and "platt_slope_" not in vars(self)):
            raise AttributeError("predict_proba needs a model fitted with probability=True.")
        return True

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """Return a probability for each class in `classes_`. The largest is `predict`'s class."""
        return super().predict_proba(X)
