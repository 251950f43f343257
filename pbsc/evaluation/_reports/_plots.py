"""Plots of an evaluation and of a matrix. Each draws on `ax`, or on new axes, and returns them."""

from typing import Any

import numpy as np

from pbsc._inputs import axis_ids
from pbsc._learning import align_with_rows
from pbsc.evaluation._protocol import MAX_ITEMS, Comparison, diagnose, square_sample

_MOST_NAMED_CLASSES = 25
_MOST_COUNTED_CLASSES = 12
_CALIBRATION_BINS = 10
_GUIDE = {"color": "0.6", "linewidth": 0.8, "zorder": 0}


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise ImportError("Plots and the report need matplotlib: pip install matplotlib.") from None


def plot_errors(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw each method's test error in each partition, and its mean as a bar."""
    ax = _axes(ax)
    errors = np.array([result.errors for result in evaluation.methods.values()])
    count = errors.shape[1]
    offsets = np.linspace(-0.22, 0.22, count) if count > 1 else np.zeros(1)
    for row, values in enumerate(errors):
        ax.plot(values, row + offsets, "o", color=f"C{row}", alpha=0.6, markersize=4, mew=0)
        ax.vlines(values.mean(), row - 0.34, row + 0.34, color="0.15", linewidth=2, zorder=3)
    ax.set_yticks(range(len(errors)), [_literal(name) for name in evaluation.methods])
    ax.set_ylim(len(errors) - 0.5, -0.5)
    metric = "RMSE" if evaluation.classes is None else "error"
    ax.set_xlabel(f"Test {metric} (a dot a partition; the bar is the mean)")
    ax.grid(axis="x", color="0.92")
    ax.set_axisbelow(True)
    return ax


def plot_confusion(evaluation: Comparison, method: str | None = None, *, ax: Any = None) -> Any:
    """Draw a method's confusion matrix, summed over the partitions. By default the best one's."""
    classes = _classes(evaluation)
    method = method or evaluation.best
    found = np.concatenate(evaluation._result(method).predictions)
    counts = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(counts, tuple(np.searchsorted(classes, [_tested(evaluation), found])), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = _axes(ax)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(classes) <= _MOST_COUNTED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "0.1"
            ax.text(column, row, count, ha="center", va="center", color=colour, size="small")
    _name_classes(ax, np.arange(len(classes)), classes)
    ax.set(xlabel=f"Predicted by {_literal(method)}", ylabel="True class")
    return ax


def plot_calibration(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw how often each method's predicted class was right, against its probability."""
    classes, true = _classes(evaluation), _tested(evaluation)
    if all(result.probabilities is None for result in evaluation.methods.values()):
        raise ValueError("None of these methods gives probabilities. Add one that does.")
    ax, lines = _axes(ax), {}
    ax.plot([1 / len(classes), 1], [1 / len(classes), 1], linestyle="--", **_GUIDE)
    for row, (name, result) in enumerate(evaluation.methods.items()):
        if result.probabilities is not None:
            chances = np.concatenate(result.probabilities)
            confidence, right = chances.max(axis=1), classes[chances.argmax(axis=1)] == true
            edges = np.quantile(confidence, np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1])
            _, bins = np.unique(np.searchsorted(edges, confidence), return_inverse=True)
            means = (np.bincount(bins, v) / np.bincount(bins) for v in (confidence, right))
            (lines[name],) = ax.plot(*means, "o-", color=f"C{row}", markersize=3, linewidth=1.2)
    ax.set(xlabel="Probability of the predicted class", ylabel="Share of those that were right")
    return _with_legend(ax, lines)


def plot_path(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw PBSC's cross-validated error along q: each partition faintly, and their mean."""
    if not any(result._paths for result in evaluation.methods.values()):
        raise ValueError("None of these methods tunes q. Evaluate pbsc-a or pbsc-n.")
    ax, lines = _axes(ax), {}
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
    return _with_legend(ax, lines)


def plot_predictions(evaluation: Comparison, method: str | None = None, *, ax: Any = None) -> Any:
    """Draw a regressor's predictions against the targets. By default the best one's."""
    if evaluation.classes is not None:
        raise ValueError("This plot is for regression. For classes, use plot_confusion.")
    method, true = method or evaluation.best, _tested(evaluation)
    found = np.concatenate(evaluation._result(method).predictions)
    ax = _axes(ax)
    ax.plot([true.min(), true.max()], [true.min(), true.max()], linestyle="--", **_GUIDE)
    ax.plot(true, found, "o", alpha=0.4, markersize=3, mew=0, rasterized=True)
    ax.set(xlabel="Target", ylabel=f"Predicted by {_literal(method)}")
    return ax


def plot_matrix(K: Any, y: Any, *, ax: Any = None) -> Any:
    """Draw a square matrix with its items ordered by y. Of a large one, 1000 seeded items."""
    block, rows, n_items = square_sample(K, MAX_ITEMS)
    labels = align_with_rows(y, axis_ids(K, "index"), n_items, "y")[rows]
    order = np.argsort(labels, kind="stable")
    # The diagonal often dwarfs the rest, and would leave the picture blank.
    others = block[~np.eye(len(block), dtype=bool)] if len(block) > 1 else block
    low, high = np.quantile(others, [0.01, 0.99])
    limits = {"vmin": low, "vmax": high} if low < high else {}
    ax = _axes(ax)
    image = ax.imshow(block[np.ix_(order, order)], cmap="viridis", **limits)
    ax.figure.colorbar(image, ax=ax, extend="both" if limits else "neither", shrink=0.85)
    classes, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    if len(classes) <= _MOST_NAMED_CLASSES:
        for edge in starts[1:] - 0.5:
            ax.axhline(edge, color="white", linewidth=0.7)
            ax.axvline(edge, color="white", linewidth=0.7)
    _name_classes(ax, starts + (sizes - 1) / 2, classes)
    ax.set(xlabel="Training item", ylabel="Item being predicted")
    return ax


def plot_spectrum(K: Any, *, ax: Any = None) -> Any:
    """Draw the eigenvalues of a square matrix's symmetric part, the negative ones in red."""
    values = diagnose(K).eigenvalues
    largest = np.abs(values).max() or 1.0
    ranks, negative = np.arange(1, len(values) + 1), values < -1e-12 * largest
    ax = _axes(ax)
    ax.axhline(0, **_GUIDE)
    for part, colour in ((~negative, "C0"), (negative, "C3")):
        ax.plot(ranks[part], values[part], "o", color=colour, markersize=3, mew=0)
    ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(largest) - 3))
    ax.set(xlabel="Rank", ylabel="Eigenvalue of the symmetric part")
    return ax


def plot_asymmetry(K: Any, *, ax: Any = None) -> Any:
    """Draw K[i, j] against K[j, i], for up to 200 seeded items. Symmetric values form a line."""
    block, _, _ = square_sample(K, 200)
    above = np.triu_indices(len(block), 1)
    ax = _axes(ax)
    ax.plot(block[above], block.T[above], "o", alpha=0.25, markersize=2.5, mew=0, rasterized=True)
    ax.axline((block[0, -1],) * 2, slope=1, linestyle="--", **_GUIDE)
    ax.set(xlabel="K[i, j]", ylabel="K[j, i]")
    return ax


def _axes(ax: Any) -> Any:
    if ax is None:
        require_matplotlib()
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _literal(label: Any) -> str:
    """Return a label that is short, and that matplotlib will not read as mathematics."""
    text = " ".join(str(label).split())
    return (text if len(text) <= 24 else f"{text[:21]}...").replace("$", r"\$")


def _with_legend(ax: Any, lines: dict[str, Any]) -> Any:
    ax.legend(lines.values(), map(_literal, lines), frameon=False, fontsize="small")
    return ax


def _name_classes(ax: Any, places: Any, classes: Any) -> None:
    if len(classes) <= _MOST_NAMED_CLASSES:
        names = [_literal(label) for label in classes]
        crowded = max(map(len, names)) * len(names) > 30
        ax.set_xticks(places, names, **({"rotation": 45, "ha": "right"} if crowded else {}))
        ax.set_yticks(places, names)


def _classes(evaluation: Comparison) -> Any:
    if evaluation.classes is None:
        raise ValueError("This plot needs classes. For regression, use plot_predictions.")
    return evaluation.classes


def _tested(evaluation: Comparison) -> Any:
    return np.concatenate([evaluation.target[test] for _, test in evaluation.partitions])
