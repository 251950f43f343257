"""A whole fit, tuning included, against scikit-learn's searches over the same five folds."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from pbsc import PBSCA, PBSCN
from pbsc.similarity import get

from .harness import (
    GAMMA,
    PAGE,
    figure,
    isolated,
    peak_bytes,
    product_seconds,
    rbf,
    table,
    timed,
    waveform_items,
)

SIZES = 200, 1000, 2000, 4000
LARGEST_ON_FEATURES = 2000  # beyond it, that one search would outlast all the rest together
N_TEST = 20_000
LANDMARKS = 200
METHODS = (
    "PBSCA",
    "PBSCN",
    "SVC on features",
    "SVC on the kernel",
    f"PBSCA, {LANDMARKS} prototypes",
    f"Nystroem ({LANDMARKS}) + LinearSVC",
)


def build(method: str) -> tuple[Any, bool]:
    """Return the estimator, and whether it takes vectors rather than the matrix."""
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    grid = {"C": 10.0 ** np.arange(-3, 4)}
    if method == "PBSCA" or method == "PBSCN":
        return (PBSCA if method == "PBSCA" else PBSCN)(cv=cv), False
    if method.startswith("SVC"):
        kernel = "linear" if method.endswith("features") else "precomputed"
        return GridSearchCV(SVC(kernel=kernel), grid, cv=cv), False
    if method.startswith("PBSCA"):
        return PBSCA(get("rbf", gamma=GAMMA), prototypes=LANDMARKS, cv=cv), True
    landmarks = Nystroem(gamma=GAMMA, n_components=LANDMARKS, random_state=0)
    return make_pipeline(landmarks, GridSearchCV(LinearSVC(), grid, cv=cv)), True


def measure(method: str, m: int) -> tuple[float, float, float]:
    """Return the seconds, the peak of memory in bytes, and the test error."""
    X, y = waveform_items(m)
    model, on_vectors = build(method)
    before = peak_bytes()
    training = X if on_vectors else rbf(X, X)
    seconds, _ = timed(lambda: model.fit(training, y))
    memory = peak_bytes() - before
    X_test, y_test = waveform_items(N_TEST, seed=1)  # only now, or it would set the peak
    parts = np.array_split(X_test, 10)
    predicted = np.concatenate([model.predict(p if on_vectors else rbf(p, X)) for p in parts])
    return seconds, memory, float(np.mean(predicted != y_test))


def section() -> str:
    rows, seconds = [], {}
    for m in SIZES:
        unit = isolated(product_seconds, m)
        for method in METHODS:
            if method == "SVC on features" and m > LARGEST_ON_FEATURES:
                continue
            seconds[method, m], memory, error = isolated(measure, method, m)
            times = (figure(seconds[method, m] / by) for by in (1, seconds["PBSCA", m], unit))
            size = m if method == "PBSCA" else ""
            rows.append([size, method, *times, f"{error:.4f}", f"{memory / 2**20:.0f}"])
    draw(seconds, PAGE.parent / "images" / "growth.png")
    return table(("m", "Method", "Seconds", "Ratio", "Products", "Test error", "MiB"), rows)


def draw(seconds: dict[tuple[str, int], float], path: Path) -> None:
    from matplotlib.figure import Figure

    page = Figure(figsize=(6.4, 4), layout="constrained")
    ax = page.subplots()
    for method in METHODS:
        style = "o-" if method.startswith("PBSC") else "s--"
        times = [seconds.get((method, m), np.nan) for m in SIZES]
        ax.loglog(SIZES, times, style, label=method, markersize=4)
    ax.set_xticks(SIZES, map(str, SIZES))
    ax.set_xticks([], minor=True)
    ax.set(xlabel="training items, m", ylabel="seconds to tune and fit")
    ax.grid(alpha=0.3)
    ax.legend(frameon=False)
    page.savefig(path, dpi=110)
