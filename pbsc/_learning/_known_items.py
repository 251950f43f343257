"""How held-out items of the known classes looked to a model, to rank new items among them."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import log_softmax

from pbsc._types import Floats, Indices


@dataclass(frozen=True, eq=False)
class KnownItems:
    """The ranks behind `familiarity` and `predict_set`.

    Signs of familiarity are standardised by tuning's items alone. Items given later therefore play
    no part in their own statistic, which is what makes their ranks exact.
    """

    centres: Floats  # of the two signs: the largest similarity, and the largest vote
    spreads: Floats
    familiarities: Floats  # sorted
    conformities: Floats  # sorted: the log probabilities that the true classes were given
    exact: bool  # whether the items came from `conformalize`, and not from tuning

    @classmethod
    def from_tuning(cls, signs: Floats, conformities: Floats) -> Self:
        spreads = signs.std(axis=0)
        spreads[spreads <= 1e-12 * np.abs(signs).max(axis=0)] = 0
        blank = cls(signs.mean(axis=0), spreads, np.zeros(0), np.zeros(0), False)
        return replace(blank.ranking(signs, conformities), exact=False)

    @classmethod
    def unstandardised(cls) -> Self:
        """For a model with no held-out votes, which goes by the largest similarity alone."""
        return cls(np.zeros(2), np.zeros(2), np.zeros(0), np.zeros(0), False)

    def ranking(self, signs: Floats, conformities: Floats) -> Self:
        """Return the same statistic, ranked among these held-out items."""
        familiarities, conformities = np.sort(self._statistic(signs)), np.sort(conformities)
        return replace(self, familiarities=familiarities, conformities=conformities, exact=True)

    def familiarity(self, signs: Floats) -> Floats:
        at_most = np.searchsorted(self.familiarities, self._statistic(signs), side="right")
        return (1 + at_most) / (1 + len(self.familiarities))

    def least_alpha(self) -> float:
        return 1 / (1 + len(self.conformities))

    def sets(self, log_probabilities: Floats, alpha: float) -> NDArray[np.bool_]:
        may_miss = math.floor(alpha * (1 + len(self.conformities)) + 1e-9)
        may_miss = min(may_miss, len(self.conformities))
        return log_probabilities >= (self.conformities[may_miss - 1] if may_miss else -np.inf)

    def _statistic(self, signs: Floats) -> Floats:
        if not self.spreads.all():
            return signs[:, 0]
        nearest, vote = ((signs - self.centres) / self.spreads).T
        return vote + np.minimum(nearest, 0)


def signs_of_familiarity(nearest: Floats, margins: Floats) -> Floats:
    """With two classes a small vote means doubt, not novelty, and is left out."""
    return np.column_stack(
        [nearest, np.zeros(len(nearest)) if margins.ndim == 1 else margins.max(1)]
    )


def largest_similarities(K: Any, left_out: tuple[Indices, Indices] | None = None) -> Floats:
    """Return each row's largest entry, outside the columns with its number in `left_out`."""
    if K.shape[1] == 0:
        return np.zeros(K.shape[0])
    if sparse.issparse(K):
        K = K.tocoo(copy=True)
        if left_out is not None:
            K.data[left_out[0][K.row] == left_out[1][K.col]] = 0
        return K.max(axis=1).toarray().ravel()
    counted = True if left_out is None else left_out[0][:, None] != left_out[1]
    return K.max(axis=1, where=counted, initial=-1.0)


def log_probabilities(margins: Floats, slope: float) -> Floats:
    """Logarithms keep the order of the classes where a probability would round to 0 or 1."""
    logits = np.column_stack([-margins / 2, margins / 2]) if margins.ndim == 1 else margins
    return log_softmax(slope * logits, axis=1)
