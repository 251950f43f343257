"""Fits with prototypes whose whole matrix would not fit in memory, and their growth."""

from typing import Any

import numpy as np

from pbsc import PBSCN

from .harness import figure, isolated, peak_bytes, table, timed

N_CLASSES, N_LETTERS, LENGTH = 20, 8, 60


def synthetic_strings(n: int, seed: int) -> tuple[list[str], Any]:
    """Return strings from a Markov chain for each class, and which chain wrote each."""
    shape = N_CLASSES, N_LETTERS
    chains = np.random.default_rng(0).dirichlet(np.full(N_LETTERS, 4.0), shape).cumsum(axis=2)
    random = np.random.default_rng(seed)
    y, letters = random.integers(0, N_CLASSES, n), np.zeros((n, LENGTH + 1), np.uint8)
    for i in range(LENGTH):
        letters[:, i + 1] = (random.random((n, 1)) > chains[y, letters[:, i], :-1]).sum(axis=1)
    return [row.tobytes().decode() for row in letters[:, 1:] + ord("a")], y


def measure_scale(n: int) -> tuple[float, int, float]:
    items, y = synthetic_strings(n, seed=1)
    seconds, model = timed(lambda: PBSCN("spectrum", prototypes=1000).fit(items, y))
    return seconds, peak_bytes(), model.score(*synthetic_strings(10_000, seed=2))


def section() -> str:
    runs = {n: isolated(measure_scale, n) for n in (100_000, 1_000_000)}
    rows = [
        [f"{n:,}", figure(seconds), figure(seconds / runs[100_000][0]), peak >> 20, f"{score:.3f}"]
        for n, (seconds, peak, score) in runs.items()
    ]
    return table(("Strings", "Seconds", "Ratio", "Whole process, MiB", "Test accuracy"), rows)
