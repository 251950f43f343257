"""Noticing training items among those that are said to be held out."""

from typing import Any

import numpy as np
from scipy.special import bdtrc

from pbsc._types import Floats, Indices

_EQUAL = 1 - 1e-6  # equal items have the similarity 1, give or take float32's rounding
_CHANCE_OF_ONE = 0.4  # n p (1 - p)^(n - 1) is below this for every p, once n >= 7
_FALSE_ALARM = 1e-6


class Copies:
    """Counts the rows and voters that equal each other and nothing else.

    Independent draws may repeat a training item, and the bound needs those repeats left in. But
    whatever an item's probability, it seldom occurs exactly once in a fresh sample. So many such
    pairs show that the sample is not fresh.
    """

    def __init__(self, model: Any) -> None:
        self._voters_are_items = model._record_.voter_classes is not None
        self._all_vote = len(model.support_) == model._record_.n_items
        self._n_rows = 0
        self._rows_of_voter = np.zeros(len(model.support_), np.intp)
        self._only_voters: list[Indices] = []

    def add(self, K: Floats) -> None:
        """Take in some rows' similarities to the voters."""
        rows, voters = (K >= _EQUAL).nonzero()
        self._n_rows += K.shape[0]
        self._rows_of_voter += np.bincount(voters, minlength=K.shape[1])
        self._only_voters.append(voters[np.bincount(rows)[rows] == 1])

    def refuse_too_many(self) -> None:
        n_pairs = int(np.sum(self._rows_of_voter[np.concatenate(self._only_voters)] == 1))
        trials = len(self._rows_of_voter)
        if self._all_vote:  # the voters are then independent draws too, which picked ones are not
            trials = min(trials, self._n_rows)
        if self._voters_are_items and bdtrc(n_pairs - 1, trials, _CHANCE_OF_ONE) < _FALSE_ALARM:
            raise ValueError(
                f"{n_pairs:,} items of X each equal a training item, far more than independent "
                "draws would. This needs items that fitting never saw: split the data, and fit on "
                "the other part."
            )
