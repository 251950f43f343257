"""Dynamic time warping against dtaidistance's C code: one thread, equal distances.

python benchmarks/performance.py similarity_series
"""

from typing import Any

import numpy as np
from performance_parts.harness import figure, table, timed

from pbsc import datasets
from pbsc.datasets._registry import entries
from pbsc.similarity import get, pairwise

SETS = {"italy-power-demand": 1000, "gunpoint": 200, "osuleaf": 60, "japanese-vowels": 500}
SCALE = 100


def row(label: str, series: list[Any], window: float) -> list[str]:
    from dtaidistance import dtw, dtw_ndim

    peer = dtw if series[0].ndim == 1 else dtw_ndim
    steps = [np.ascontiguousarray(one.T) for one in series]
    width = 1 + int(window * max(map(len, steps)))  # its window counts the diagonal too
    measure = get("dtw", window=window, scale=SCALE)
    if len(series) == 2:
        ours, K = timed(lambda: measure(*series), budget=0.5)
        theirs, D = timed(lambda: peer.distance(*steps, window=width, use_c=True), budget=0.5)
    else:
        ours, K = timed(lambda: pairwise(series, similarity=measure), budget=0.5)
        options = {"window": width, "use_c": True, "parallel": False}
        theirs, D = timed(lambda: peer.distance_matrix(steps, **options), budget=0.5)
    np.testing.assert_allclose(-SCALE * np.log(K), D, rtol=1e-10, atol=1e-10)
    return [label, f"{window:g}", figure(ours), figure(theirs), f"{ours / theirs:.2f}"]


def section() -> str:
    rows = []
    for name, count in SETS.items():
        if entries()[name].at_hand:
            series = list(datasets.load(name).data[:count])
            lengths = sorted({one.shape[-1] for one in series})
            steps = f"{lengths[0]} to {lengths[-1]}" if len(lengths) > 1 else lengths[0]
            channels = f" in {len(series[0])} channels" if series[0].ndim == 2 else ""
            label = f"{name}, {count:,} series of {steps} steps{channels}"
            # The peer takes one width for all pairs, which is ours only at equal lengths.
            rows += [row(label, series, window) for window in (1, 0.1)[: 1 + (len(lengths) == 1)]]
    noise = np.random.default_rng(0).normal(size=(2, 10_000))
    rows.append(row("one pair of 10,000 random steps", list(noise), 1))
    return table(["Task", "Window", "pbsc (s)", "dtaidistance (s)", "Ratio"], rows)
