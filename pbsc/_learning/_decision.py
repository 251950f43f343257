"""Moving the boundaries between classes, for a score that counts rare classes as much as others.

A rare class wins more often if its estimated probability is divided by a power of its share. A
vote offers two such estimates: its height above a vote of "no", and its calibrated softmax. Both
are tried, at a few powers, on held-out votes.
"""

from collections.abc import Iterator

import numpy as np

from pbsc._learning._calibration import fit_slope
from pbsc._learning._multiclass import winners
from pbsc._types import Floats, Indices

SCORINGS = (None, "accuracy", "balanced_accuracy", "f1_macro")
_POWERS = np.arange(1, 11) / 8

Adjustment = tuple[Floats, Floats]  # a factor and a shift for each column of the margins


def adjusted(margins: Floats, scale: Floats, shift: Floats) -> Floats:
    return margins * scale + shift


def tune_decision(
    margins: Floats, y: Indices, weights: Floats, class_counts: Indices, scoring: str
) -> Adjustment:
    """Return the adjustment that scores best on these held-out margins. A tie takes the mildest."""
    n_classes = len(class_counts)
    totals = np.bincount(y, weights, n_classes)
    # Each class counts as often as it occurs, whatever its weight or its part in a subsample.
    counted = weights * (class_counts / np.where(totals > 0, totals, 1))[y]
    shares = np.maximum(class_counts, 1) / class_counts.max()
    # Class weights may have favoured the rare classes too much already.
    powers = _POWERS if np.ptp(weights) == 0 else np.column_stack([_POWERS, -_POWERS]).ravel()
    return max(
        _candidates(margins, y, fit_slope(margins, y, weights), shares, powers),
        key=lambda one: class_mean(
            scoring, y, winners(adjusted(margins, *one)), counted, n_classes
        ),
    )


def class_mean(scoring: str, y: Indices, chosen: Indices, weights: Floats, n_classes: int) -> float:
    """Return scikit-learn's balanced accuracy or macro-F1, over the classes in y."""
    right, given, true = (
        np.bincount(codes, part, n_classes)
        for codes, part in ((y, weights * (chosen == y)), (chosen, weights), (y, weights))
    )
    sizes = true if scoring == "balanced_accuracy" else (true + given) / 2
    return float(np.mean(right[true > 0] / sizes[true > 0]))


def _candidates(
    margins: Floats, y: Indices, slope: float, shares: Floats, powers: Floats
) -> Iterator[Adjustment]:
    ones = np.ones(1 if margins.ndim == 1 else len(shares))
    yield ones, 0 * ones
    if margins.ndim == 1:
        yield from ((ones, -power * np.diff(np.log(shares)) / slope) for power in powers)
        return
    no = np.median(margins[y[:, None] != np.arange(len(shares))])
    for power in powers:
        yield shares**-power, no * (1 - shares**-power)
        yield ones, -power * np.log(shares) / slope
