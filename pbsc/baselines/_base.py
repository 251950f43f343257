"""What the rival classifiers share."""

from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from pbsc._learning import SimilarityClassifier, class_scores, vote_probabilities
from pbsc._settings import require_choice
from pbsc._types import Floats, Indices


def without_unused_columns(coef: Floats) -> tuple[Indices, Floats]:
    """Return the columns that some row of `coef` uses, and `coef` on those alone."""
    used = np.flatnonzero(coef.any(axis=0))
    return used, coef[:, used]


class RivalClassifier(SimilarityClassifier):
    """A classifier with optional probabilities, by default linear in the similarities."""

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
