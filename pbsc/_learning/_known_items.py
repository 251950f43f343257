"""How held-out items of the known classes looked to a model, to rank new items among them."""

import math
import numbers
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import log_softmax, logsumexp
from scipy.stats import betabinom

from pbsc._advice import Argument, Message, Phrase, warn
from pbsc._types import Floats, Indices

_UNFAMILIAR = 0.05
_FALSE_ALARM = 1e-3


@dataclass(frozen=True, eq=False)
class KnownItems:
    """The ranks behind `familiarity` and `predict_set`.

    Signs of familiarity are standardised by tuning's items alone. Items given later therefore play
    no part in their own statistic, which is what makes their ranks exact.
    """

    centres: Floats  # of the two signs: the largest similarity, and the best class's log odds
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

    def surplus(self, familiarity: Floats) -> tuple[int, float] | None:
        """Return how many items are unfamiliar and how many chance explains, if far more are."""
        n_known = len(self.familiarities)
        rank = max(int(_UNFAMILIAR * (n_known + 1)), 1)
        count = int(np.sum(np.rint(familiarity * (n_known + 1)) <= rank))
        expected = len(familiarity) * rank / (n_known + 1)
        # The known items are a sample too, so the count is beta-binomial.
        chance = betabinom.sf(count - 1, len(familiarity), rank, n_known + 1 - rank)
        return (count, expected) if count >= 3 * expected and chance < _FALSE_ALARM else None

    def check_floor(self, floor: float) -> None:
        n_known = len(self.familiarities)
        if 0 < floor <= 1 / (n_known + 1):
            warn(
                Message(
                    Argument("min_familiarity", floor),
                    f" is too low for any item to fall under: with {n_known:,} held-out items, "
                    f"the least familiarity is {1 / (n_known + 1):.2g}. Use more than that.",
                )
            )

    def check_alpha(self, alpha: Any) -> None:
        given, n_known = Phrase(f"alpha={alpha!r}", f"--sets {alpha}"), len(self.conformities)
        if not isinstance(alpha, numbers.Real) or not 0 < float(alpha) < 1:
            raise ValueError(Message(given, " is not valid. Use a share between 0 and 1, as 0.1."))
        if not self._may_miss(float(alpha)):
            warn(
                Message(
                    given,
                    f" asks for more than {n_known:,} held-out items can show, so every set holds "
                    f"every class. Use more than {1 / (n_known + 1):.2g}.",
                )
            )

    def sets(self, log_probabilities: Floats, alpha: float) -> NDArray[np.bool_]:
        may_miss = self._may_miss(alpha)
        return log_probabilities >= (self.conformities[may_miss - 1] if may_miss else -np.inf)

    def _may_miss(self, alpha: float) -> int:
        n_known = len(self.conformities)
        return min(math.floor(alpha * (n_known + 1) + 1e-9), n_known)

    def _statistic(self, signs: Floats) -> Floats:
        if not self.spreads.all():
            return signs[:, 0]
        nearest, odds = ((signs - self.centres) / self.spreads).T
        return odds + np.minimum(nearest, 0)  # a close voter excuses no doubt about the class


def signs_of_familiarity(nearest: Floats, margins: Floats, slope: float) -> Floats:
    """With two classes, low odds mean doubt and not novelty, so they are left out."""
    if margins.ndim == 1:
        return np.column_stack([nearest, np.zeros(len(nearest))])
    logits = np.partition(slope * margins, -1, axis=1)
    return np.column_stack([nearest, logits[:, -1] - logsumexp(logits[:, :-1], axis=1)])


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
