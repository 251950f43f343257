"""Whole fits on 2 to 200 classes, clean and noisy, and what solving them together saves."""

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from pbsc import PBSCA, PBSCN
from pbsc._types import Floats, Indices
from pbsc.solvers import DenseDesign, solve_pbsc_a_many, solve_pbsc_n_many
from pbsc.solvers._box import solve_by_proximal_steps
from pbsc.solvers._entropy import solve_by_dual_newton

from .harness import figure, isolated, peak_bytes, rbf, table, timed

M, N_TEST, N_CLUSTERS = 2000, 4000, 200
SPREADS = {"clean": 0.5, "noisy": 0.9}
CASES = ("clean", 2), ("clean", 20), ("clean", 200), ("noisy", 20)
N_ALONE = 4  # problems that are timed one at a time


def clusters(n: int, data: str, n_classes: int, seed: int) -> tuple[Floats, Indices]:
    """Return points around 200 fixed centres, which are dealt out to the classes."""
    centres = np.random.default_rng(0).normal(size=(N_CLUSTERS, 16))
    own = np.arange(n) % N_CLUSTERS
    noise = SPREADS[data] * np.random.default_rng(seed).normal(size=(n, 16))
    return 1.8 * (centres[own] + noise), own % n_classes


def measure_fit(method: str, data: str, n_classes: int) -> tuple[float, float, int, float, float]:
    """Return the seconds, the test error, the peak of memory, and the chosen q and C if any."""
    X, y = clusters(M, data, n_classes, seed=1)
    if method == "SVC on the kernel":
        model = GridSearchCV(SVC(kernel="precomputed"), {"C": 10.0 ** np.arange(-1, 3)})
    else:
        model = PBSCA() if method == "PBSCA" else PBSCN()
    before = peak_bytes()
    K = rbf(X, X)
    seconds, _ = timed(lambda: model.fit(K, y))
    memory = peak_bytes() - before
    X_test, y_test = clusters(N_TEST, data, n_classes, seed=2)
    error = 1 - model.score(rbf(X_test, X), y_test)
    return seconds, error, memory, getattr(model, "q_", 0.0), getattr(model, "C_", 0.0)


def measure_solvers(data: str, n_classes: int, q: float, C: float) -> tuple[float, float]:
    """Return the seconds for all problems together, and for all of them one at a time."""
    X, y = clusters(M, data, n_classes, seed=1)
    K, classes = rbf(X, X), np.arange(n_classes == 2, n_classes)
    Y, setting = np.where(y == classes[:, None], 1.0, -1.0), (q, C) if C else (q,)
    solve_many = solve_pbsc_n_many if C else solve_pbsc_a_many
    solve_one = solve_by_dual_newton if C else solve_by_proximal_steps
    together, found = timed(lambda: solve_many(DenseDesign(K), Y, *setting), budget=0.5)
    design, seconds = DenseDesign(K), []
    for labels, other in zip(Y[:N_ALONE], found, strict=False):
        spent, one = timed(lambda y=labels: solve_one(design, y, *setting, 1e-6, 10**5, None), 1e-9)
        assert one.converged
        assert other.converged
        assert abs(one.objective - other.objective) <= one.gap + other.gap
        seconds.append(spent)
    # The first problem also pays for what the others inherit.
    return together, seconds[0] + (len(Y) - 1) * float(np.mean(seconds[1:] or [0]))


def section() -> str:
    rows = []
    for data, n_classes in CASES:
        methods = "PBSCN", "PBSCA", "SVC on the kernel"
        runs = {method: isolated(measure_fit, method, data, n_classes) for method in methods}
        for method, (seconds, error, memory, q, C) in runs.items():
            case = [data, n_classes] if method == "PBSCN" else ["", ""]
            times = map(figure, (seconds, seconds / runs["PBSCN"][0]))
            last = map(figure, isolated(measure_solvers, data, n_classes, q, C)) if q else ["", ""]
            rows.append([*case, method, *times, f"{error:.4f}", f"{memory / 2**20:.0f}", *last])
    header = "Data", "Classes", "Method", "Seconds", "Ratio", "Test error", "MiB"
    return table((*header, "Last solve", "One at a time"), rows)
