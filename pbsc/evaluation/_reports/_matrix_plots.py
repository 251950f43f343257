"""Plots of a matrix. Each draws on `ax`, or on new axes, and returns them."""

from typing import Any

import numpy as np

from pbsc._inputs import align_with_rows, axis_ids
from pbsc.evaluation._protocol import MAX_ITEMS, diagnose, square_sample
from pbsc.evaluation._reports._drawing import (
    GUIDE,
    MOST_NAMED_CLASSES,
    axes,
    name_classes,
)


def plot_matrix(K: Any, y: Any, *, ax: Any = None) -> Any:
    """Draw a square matrix with its items ordered by y. Of a large one, 1000 seeded items."""
    block, rows, n_items = square_sample(K, MAX_ITEMS)
    labels = align_with_rows(y, axis_ids(K, "index"), n_items, "y")[rows]
    order = np.argsort(labels, kind="stable")
    # The diagonal often dwarfs the rest, and would leave the picture blank.
    others = block[~np.eye(len(block), dtype=bool)] if len(block) > 1 else block
    low, high = np.quantile(others, [0.01, 0.99])
    limits = {"vmin": low, "vmax": high} if low < high else {}
    ax = axes(ax)
    image = ax.imshow(block[np.ix_(order, order)], cmap="viridis", **limits)
    ax.figure.colorbar(image, ax=ax, extend="both" if limits else "neither", shrink=0.85)
    classes, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
    if len(classes) <= MOST_NAMED_CLASSES:
        for edge in starts[1:] - 0.5:
            ax.axhline(edge, color="white", linewidth=0.7)
            ax.axvline(edge, color="white", linewidth=0.7)
    name_classes(ax, starts + (sizes - 1) / 2, classes)
    ax.set(xlabel="Training item", ylabel="Item being predicted")
    return ax


def plot_spectrum(K: Any, *, ax: Any = None) -> Any:
    """Draw the eigenvalues of a square matrix's symmetric part, the negative ones in red."""
    values = diagnose(K).eigenvalues
    largest = np.abs(values).max() or 1.0
    ranks, negative = np.arange(1, len(values) + 1), values < -1e-12 * largest
    ax = axes(ax)
    ax.axhline(0, **GUIDE)
    for part, colour in ((~negative, "C0"), (negative, "C3")):
        ax.plot(ranks[part], values[part], "o", color=colour, markersize=3, mew=0)
    ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(largest) - 3))
    ax.set(xlabel="Rank", ylabel="Eigenvalue of the symmetric part")
    return ax


def plot_asymmetry(K: Any, *, ax: Any = None) -> Any:
    """Draw K[i, j] against K[j, i], for up to 200 seeded items. Symmetric values form a line."""
    block, _, _ = square_sample(K, 200)
    above = np.triu_indices(len(block), 1)
    ax = axes(ax)
    ax.plot(block[above], block.T[above], "o", alpha=0.25, markersize=2.5, mew=0, rasterized=True)
    ax.axline((block[0, -1],) * 2, slope=1, linestyle="--", **GUIDE)
    ax.set(xlabel="K[i, j]", ylabel="K[j, i]")
    return ax
