"""Noticing rows that are the very items of some columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import bdtrc

from pbsc._inputs._ids import Ids, is_positional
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

    def __init__(self, n_voters: int, all_vote: bool, power: float) -> None:
        self._all_vote, self._power = all_vote, power
        self._n_rows = 0
        self._rows_of_voter = np.zeros(n_voters, np.intp)
        self._only_voters: list[Indices] = []

    def add(self, K: Floats) -> None:
        """Take in some rows' similarities to the voters."""
        rows, voters = _equal_pairs(K, self._power)
        self._n_rows += K.shape[0]
        self._rows_of_voter += np.bincount(voters, minlength=K.shape[1])
        self._only_voters.append(voters[np.bincount(rows)[rows] == 1])

    def refuse_too_many(self) -> None:
        n_pairs = int(np.sum(self._rows_of_voter[np.concatenate(self._only_voters)] == 1))
        trials = len(self._rows_of_voter)
        if self._all_vote:  # the voters are then independent draws too, which picked ones are not
            trials = min(trials, self._n_rows)
        if bdtrc(n_pairs - 1, trials, _CHANCE_OF_ONE) < _FALSE_ALARM:
            raise ValueError(
                f"{n_pairs:,} items of X each equal a training item, far more than independent "
                "draws would. This needs items that fitting never saw: split the data, and fit on "
                "the other part."
            )


def owners_by_id(row_ids: Ids | None, column_ids: Ids | None, bundles: Indices) -> Indices | None:
    """Return the bundle of the row that has each column's ID, or -1. None if no column has one."""
    if row_ids is None or column_ids is None or is_positional(row_ids) or is_positional(column_ids):
        return None
    bundle_of = dict(zip(row_ids, bundles.tolist(), strict=True))
    owners = np.array([bundle_of.get(name, -1) for name in column_ids], np.intp)
    return owners if (owners >= 0).any() else None


def owners_by_value(blocks: Iterable[tuple[Any, Indices]], width: int, power: float) -> Indices:
    """Return for each column the one bundle whose rows equal its item, or else -1.

    Each block of similarities comes with its rows' bundles.
    """
    least, most = np.full(width, np.iinfo(np.intp).max), np.full(width, -1)
    for K, bundles in blocks:
        rows, columns = _equal_pairs(K, power)
        np.minimum.at(least, columns, bundles[rows])
        np.maximum.at(most, columns, bundles[rows])
    return np.where(least == most, most, -1)


def _equal_pairs(K: Any, power: float) -> tuple[Indices, Indices]:
    return (_EQUAL**power <= K).nonzero()
