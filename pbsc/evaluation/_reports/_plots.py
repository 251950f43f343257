"""Plots of an evaluation. Each draws on `ax`, or on new axes, and returns them."""

from typing import Any

import numpy as np

from pbsc.evaluation._protocol import Comparison
from pbsc.evaluation._reports._classes import confusion_counts
from pbsc.evaluation._reports._drawing import (
    GUIDE,
    axes,
    classes_of,
    literal,
    name_classes,
    with_legend,
)

_MOST_COUNTED_CLASSES = 12
_CALIBRATION_BINS = 10


def plot_errors(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw each method's test error in each partition, and its mean as a bar."""
    ax = axes(ax)
    errors = np.array([result.errors for result in evaluation.methods.values()])
    count = errors.shape[1]
    offsets = np.linspace(-0.22, 0.22, count) if count > 1 else np.zeros(1)
    for row, values in enumerate(errors):
        ax.plot(values, row + offsets, "o", color=f"C{row}", alpha=0.6, markersize=4, mew=0)
        ax.vlines(values.mean(), row - 0.34, row + 0.34, color="0.15", linewidth=2, zorder=3)
    ax.set_yticks(range(len(errors)), [literal(name) for name in evaluation.methods])
    ax.set_ylim(len(errors) - 0.5, -0.5)
    metric = "RMSE" if evaluation.classes is None else "error"
    ax.set_xlabel(f"Test {metric} (a dot a partition; the bar is the mean)")
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    return ax


def plot_confusion(evaluation: Comparison, method: str | None = None, *, ax: Any = None) -> Any:
    """Draw a method's confusion matrix, summed over the partitions. By default the best one's."""
    classes = classes_of(evaluation)
    method = method or evaluation.best
    counts = confusion_counts(evaluation, method)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = axes(ax)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(classes) <= _MOST_COUNTED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "0.1"
            ax.text(column, row, count, ha="center", va="center", color=colour, size="small")
    name_classes(ax, np.arange(len(classes)), classes)
    ax.set(xlabel=f"Predicted by {literal(method)}", ylabel="True class")
    return ax


def plot_calibration(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw how often each method's predicted class was right, against its probability."""
    classes, true = classes_of(evaluation), evaluation._tested()
    if all(result.probabilities is None for result in evaluation.methods.values()):
        raise ValueError("None of these methods gives probabilities. Add one that does.")
    ax, lines = axes(ax), {}
    ax.plot([1 / len(classes), 1], [1 / len(classes), 1], linestyle="--", **GUIDE)
    for row, (name, result) in enumerate(evaluation.methods.items()):
        if result.probabilities is not None:
            chances = np.concatenate(result.probabilities)
            confidence, right = chances.max(axis=1), classes[chances.argmax(axis=1)] == true
            edges = np.quantile(confidence, np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1])
            _, bins = np.unique(np.searchsorted(edges, confidence), return_inverse=True)
            means = (np.bincount(bins, v) / np.bincount(bins) for v in (confidence, right))
            (lines[name],) = ax.plot(*means, "o-", color=f"C{row}", markersize=3, linewidth=1.2)
    ax.set(xlabel="Probability of the predicted class", ylabel="Share of those that were right")
    return with_legend(ax, lines)


def plot_path(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw PBSC's cross-validated error along q: each partition faintly, and their mean."""
    if not any(result._paths for result in evaluation.methods.values()):
        raise ValueError("None of these methods tunes q. Evaluate pbsc-a or pbsc-n.")
    ax, lines = axes(ax), {}
    for row, (name, result) in enumerate(evaluation.methods.items()):
        at_q: dict[float, list[float]] = {}
        for path in result._paths:
            ax.plot(path["q"], path["error"], color=f"C{row}", alpha=0.15, linewidth=0.8)
            for q, error in zip(path["q"], path["error"], strict=True):
                at_q.setdefault(q, []).append(error)
        if at_q:
            # Paths stop at different places, and a mean over a few would not be comparable.
            most = max(map(len, at_q.values()))
            usual = sorted(q for q in at_q if 2 * len(at_q[q]) >= most)
            means = [np.mean(at_q[q]) for q in usual]
            (lines[name],) = ax.plot(usual, means, "o-", color=f"C{row}", markersize=3)
    ax.set(xscale="log", xlabel="q (smaller regularises less)", ylabel="Cross-validated error")
    return with_legend(ax, lines)


def plot_predictions(evaluation: Comparison, method: str | None = None, *, ax: Any = None) -> Any:
    """Draw a regressor's predictions against the targets. By default the best one's."""
    if evaluation.classes is not None:
        raise ValueError("This plot is for regression. For classes, use plot_confusion.")
    method, true = method or evaluation.best, evaluation._tested()
    found = np.concatenate(evaluation._result(method).predictions)
    ax = axes(ax)
    ax.plot([true.min(), true.max()], [true.min(), true.max()], linestyle="--", **GUIDE)
    ax.plot(true, found, "o", alpha=0.4, markersize=3, mew=0, rasterized=True)
    ax.set(xlabel="Target", ylabel=f"Predicted by {literal(method)}")
    return ax
