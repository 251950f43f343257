"""Scores of one test part, and paired tests."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from pbsc._types import Floats, Indices

_LEAST_PROBABILITY = 1e-15
_DECIMALS = 12  # relative to the largest error; what differs beyond that is rounding, and a tie


class SignTest(NamedTuple):
    """How often a method's error was lower than a rival's, higher, and equal; and the p-value."""

    wins: int
    losses: int
    ties: int
    p_value: float


def sign_test(errors: Sequence[float], rival_errors: Sequence[float]) -> SignTest:
    """Test whether a method beats a rival, from one error for each data set.

    The test is one-sided and drops ties: `p_value` is the chance of at least so many wins from
    a fair coin.

    >>> sign_test([0.1, 0.2, 0.3], [0.2, 0.3, 0.3])
    SignTest(wins=2, losses=0, ties=1, p_value=0.25)
    """
    differences = _differences(errors, rival_errors)
    wins, losses = int((differences < 0).sum()), int((differences > 0).sum())
    p_value = float(stats.binom.sf(wins - 1, wins + losses, 0.5))
    return SignTest(wins, losses, len(differences) - wins - losses, p_value)


def wilcoxon(errors: Any, rival_errors: Any) -> float | None:
    """Return the two-sided signed-rank p-value with ties dropped, or None for a single pair."""
    differences = _differences(errors, rival_errors)
    if len(differences) < 2:
        return None
    differences = differences[differences != 0]
    if len(differences) > 200:
        return float(stats.wilcoxon(differences).pvalue)
    # Errors are counts, so ranks often tie. scipy then approximates, or enumerates for seconds.
    ranks = (2 * stats.rankdata(np.abs(differences))).astype(int)
    chances = np.zeros(ranks.sum() + 1)
    chances[0] = 1
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return float(min(1.0, 2 * chances[: smaller + 1].sum()))


def _differences(errors: Any, rival_errors: Any) -> Floats:
    ours, theirs = np.asarray(errors, dtype=float), np.asarray(rival_errors, dtype=float)
    if ours.ndim != 1 or ours.shape != theirs.shape or not np.isfinite(ours - theirs).all():
        raise ValueError(
            "A paired test needs two lists of finite errors, of the same length. These have "
            f"shapes {ours.shape} and {theirs.shape}."
        )
    return np.round((ours - theirs) / (np.abs([ours, theirs]).max(initial=0) or 1), _DECIMALS)


def balanced_error(true: Indices, predicted: Indices) -> float:
    """Return the mean error of the classes that the test part holds."""
    sizes = np.bincount(true)
    return float(np.mean(np.bincount(true, predicted != true)[sizes > 0] / sizes[sizes > 0]))


def log_loss(true: Indices, probabilities: Floats) -> float:
    given = probabilities[np.arange(len(true)), true]
    return float(-np.log(np.maximum(given, _LEAST_PROBABILITY)).mean())
