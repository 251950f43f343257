"""ROC and precision-recall curves, one a method."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from pbsc._types import Floats
from pbsc.evaluation._protocol import Comparison, MethodResult, positive_class
from pbsc.evaluation._reports._drawing import GUIDE, axes, classes_of, literal, with_legend

_GRID = np.linspace(0, 1, 1001)


def plot_roc(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw each method's ROC curve.

    With two classes it is the mean over the partitions. With more, it is the mean over the
    classes, each against the rest on the test items of all partitions.
    """

    def true_positive_rates(is_positive: Any, values: Floats) -> Floats:
        return np.interp(_GRID, *roc_curve(is_positive, values)[:2])

    ax = _draw(evaluation, true_positive_rates, ax)
    ax.plot([0, 1], [0, 1], linestyle="--", **GUIDE)
    ax.set(xlabel="False positive rate", ylabel=f"True positive rate{_whose(evaluation)}")
    return ax


def plot_precision_recall(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw each method's precision against its recall, averaged as in `plot_roc`."""

    def precisions(is_positive: Any, values: Floats) -> Floats:
        precision, recall, _ = precision_recall_curve(is_positive, values)
        # In steps, at the first threshold to reach each recall: the area is the average precision.
        return precision[-2::-1][np.searchsorted(recall[-2::-1], np.maximum(_GRID, 1e-9))]

    ax = _draw(evaluation, precisions, ax)
    ax.set(xlabel="Recall", ylabel=f"Precision{_whose(evaluation)}", ylim=(0, 1.03))
    return ax


def has_curves(evaluation: Comparison) -> bool:
    return any(next(_rankings(evaluation, result), None) for result in evaluation.methods.values())


def _draw(evaluation: Comparison, curve: Callable[[Any, Floats], Floats], ax: Any) -> Any:
    if not has_curves(evaluation):
        raise ValueError(
            "This plot needs a method that gives probabilities or scores, and test items of at "
            "least two classes."
        )
    ax, lines = axes(ax), {}
    for row, (name, result) in enumerate(evaluation.methods.items()):
        if curves := [curve(*ranking) for ranking in _rankings(evaluation, result)]:
            (lines[name],) = ax.plot(_GRID, np.mean(curves, axis=0), color=f"C{row}", linewidth=1.2)
    return with_legend(ax, lines)


def _rankings(evaluation: Comparison, result: MethodResult) -> Iterator[tuple[Any, Floats]]:
    """Yield, for each curve to be averaged, which items are positive and what ranks them."""
    classes, given = classes_of(evaluation), result.probabilities or result.scores
    if given is None:
        return
    pairs: Any
    if len(classes) == 2:
        side = positive_class(classes)
        pairs = (
            (
                evaluation.target[test] == classes[side],
                values[:, side] if values.ndim == 2 else (2 * side - 1) * values,
            )
            for (_, test), values in zip(evaluation.partitions, given, strict=True)
        )
    else:
        pairs = zip(evaluation._tested() == classes[:, None], np.concatenate(given).T, strict=True)
    yield from ((marks, values) for marks, values in pairs if marks.any() and not marks.all())


def _whose(evaluation: Comparison) -> str:
    classes = classes_of(evaluation)
    return f" of {literal(classes[positive_class(classes)])}" if len(classes) == 2 else ""
