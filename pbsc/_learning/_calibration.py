"""What held-out scores say of a model: its probabilities, and whether it has learnt anything.

Platt scaling has a slope and no offset, so that the likeliest class is the vote's choice.
"""

from typing import Any

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc._learning._multiclass import class_margins, class_scores, winners
from pbsc._types import Floats, Indices

_LEAST_ROWS_TO_JUDGE = 20
_CLEARLY = 1.645  # standard errors: chance alone does as well one time in twenty
_SLIGHT = 0.25  # of the constant answer's errors; to mend more is no tie, however few the rows
_LEAST_SLOPE = 1e-3  # on scores of unit size; at 0 every class would tie


def probabilities(scores: Floats, slope: float, chosen: Indices | None = None) -> Floats:
    """Return the softmax of `slope * scores`, one column a class.

    If another rule has `chosen` the classes, each one's score is raised to the highest.
    """
    chosen = winners(scores) if chosen is None else chosen
    logits = slope * _centred(scores)
    logits[np.arange(len(logits)), chosen] = logits.max(axis=1)
    result = _softmax(logits)
    # Rounding can tie two classes whose scores differ, and argmax would then take the first.
    tied = np.flatnonzero(result.argmax(axis=1) != chosen)
    result[tied, chosen[tied]] = np.nextafter(result[tied].max(axis=1), 1)
    return result


def vote_probabilities(votes: Floats, n_classes: int, multiclass: str, slope: float) -> Floats:
    """Return probabilities from a column of votes a problem. `slope` is for `class_margins`."""
    chosen = winners(class_scores(votes, n_classes, multiclass))
    return probabilities(class_margins(votes, n_classes, multiclass), slope, chosen)


def fit_slope(scores: Floats, y: Indices, weights: Floats) -> float:
    """Return the slope of least log loss on held-out scores.

    Platt's softened targets keep the slope finite when the scores separate the classes.
    """
    logits = _centred(scores)
    size = np.sqrt(np.mean(logits**2))
    if size == 0 or not weights.any():
        return 1.0
    logits, share = logits / size, weights / weights.sum()
    n_classes = logits.shape[1]
    doubt = 1 / (np.bincount(y, weights > 0)[y] + 2)
    own = logits[np.arange(len(y)), y]
    target = share @ ((1 - doubt) * own + doubt * (logits.sum(axis=1) - own) / (n_classes - 1))

    # The loss is convex in the slope: Newton's method, kept inside a shrinking bracket.
    low, high, slope = _LEAST_SLOPE, np.inf, 1.0
    for _ in range(100):
        weighted = _softmax(slope * logits) * logits
        mean = weighted.sum(axis=1)
        gradient = share @ mean - target
        curvature = share @ ((weighted * logits).sum(axis=1) - mean**2)
        low, high = (slope, high) if gradient < 0 else (low, slope)
        step = slope - gradient / max(curvature, 1e-300)
        if abs(step - slope) <= 1e-9 * slope or high <= low * (1 + 1e-9):
            break
        slope = step if low < step < min(high, 100 * slope) else np.sqrt(low * min(high, 100 * low))
    return float(slope / size)


def is_useless(chosen: Indices, y: Indices, weights: Floats) -> bool:
    """Whether these answers are many, and not clearly better than a constant one."""
    shares = weights / weights.sum()
    largest = np.bincount(y, shares).argmax()
    gains = (chosen == y) - (y == largest).astype(np.float64)
    gain = shares @ gains
    by_chance = _CLEARLY * np.linalg.norm(shares * (gains - gain))
    slight = _SLIGHT * (shares @ (y != largest))
    is_enough = np.count_nonzero(weights) >= _LEAST_ROWS_TO_JUDGE
    return bool(is_enough and gain <= min(by_chance, slight))


def warn_of_no_use(
    chosen: Indices, y: Indices, weights: Floats, classes: Any, whose: str, remedy: Argument | None
) -> None:
    """`whose` says which items were answered, and `remedy` what would favour a rare class."""
    shares = weights / weights.sum()
    largest = np.bincount(y, shares).argmax()
    own, constant = shares @ (chosen == y), shares @ (y == largest)
    # Holding an item out tilts the rest against its class, so a lower figure can be far too low.
    figures = f"{own:.1%} of them right, against" if own >= constant else "fewer of them right than"
    warn(
        Message(
            "This model is no better than always answering the largest class, "
            f"{classes.tolist()[largest]!r}, as far as {whose} items can tell: it gets "
            f"{figures} that answer's {constant:.1%}. "
            "Check that the labels belong to these items, or try another similarity.",
            *(" If a rare class matters, pass ", remedy, ".") if remedy else (),
        )
    )


def _centred(scores: Floats) -> Floats:
    if scores.ndim == 1:
        return np.column_stack([-scores / 2, scores / 2])
    return scores - scores.mean(axis=1, keepdims=True)


def _softmax(logits: Floats) -> Floats:
    result = np.exp(logits - logits.max(axis=1, keepdims=True))
    return result / result.sum(axis=1, keepdims=True)
