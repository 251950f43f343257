"""Many classes as several two-class problems."""

import itertools
from dataclasses import dataclass

import numpy as np

from pbsc._types import Floats, Indices


@dataclass(frozen=True)
class ProblemGroup:
    """Two-class problems on the same rows, which can therefore share their matrix work."""

    rows: Indices
    signs: Floats  # (problems, all rows): +1 or -1; rows outside the group do not count


def problem_groups(y: Indices, n_classes: int, multiclass: str) -> list[ProblemGroup]:
    """Return the problems in scikit-learn's order.

    With two classes the second is +1. In a one-vs-one pair the first is +1, as in `SVC`.
    """
    if multiclass not in ("ovr", "ovo"):
        raise ValueError(f'multiclass={multiclass!r} is unknown. Use "ovr" or "ovo".')
    signs = np.where(y == np.arange(n_classes)[:, None], 1.0, -1.0)
    if n_classes == 2 or multiclass == "ovr":
        return [ProblemGroup(np.arange(len(y)), signs[1:] if n_classes == 2 else signs)]
    return [
        ProblemGroup(np.flatnonzero((y == first) | (y == second)), signs[first : first + 1])
        for first, second in itertools.combinations(range(n_classes), 2)
    ]


def class_scores(votes: Floats, n_classes: int, multiclass: str) -> Floats:
    """Turn one column a problem into `decision_function`'s layout.

    One-vs-one counts the pairs that a class wins; its summed votes, squeezed into (-1/3, 1/3),
    only break ties.
    """
    if n_classes == 2:
        return votes[:, 0]
    if multiclass == "ovr":
        return votes
    wins, sums = np.zeros((2, len(votes), n_classes))
    for vote, (first, second) in zip(
        votes.T, itertools.combinations(range(n_classes), 2), strict=True
    ):
        wins[:, first] += vote > 0
        wins[:, second] += vote <= 0
        sums[:, first] += vote
        sums[:, second] -= vote
    return wins + sums / (3 * (1 + np.abs(sums)))


def class_margins(votes: Floats, n_classes: int, multiclass: str) -> Floats:
    """Return scores to calibrate. A count of wins is too coarse: use each class's closest pair."""
    if n_classes == 2 or multiclass == "ovr":
        return class_scores(votes, n_classes, multiclass)
    margins = np.full((len(votes), n_classes), np.inf)
    for vote, (first, second) in zip(
        votes.T, itertools.combinations(range(n_classes), 2), strict=True
    ):
        np.minimum(margins[:, first], vote, out=margins[:, first])
        np.minimum(margins[:, second], -vote, out=margins[:, second])
    return margins


def winners(scores: Floats) -> Indices:
    """Return the class numbers that scores in `decision_function`'s layout choose."""
    return (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)
