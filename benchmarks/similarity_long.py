"""Very long items: peak memory, and the longest wait for Ctrl-C.

python benchmarks/performance.py similarity_long
"""

import contextlib
import signal
import time
from typing import Any

import networkx as nx
import numpy as np
from performance_parts.harness import figure, isolated, peak_bytes, table

from pbsc.similarity import get, names, pairwise

GENOME = 10_000_000
BAGS = [
    ("mismatch", {}),
    ("mismatch", {"both_strands": True}),
    ("spectrum", {"n": (1, 8)}),
    ("containment", {"n": 21, "both_strands": True}),
]
SECONDS_WATCHED = 1.5


def dna(length: int, seed: int) -> str:
    codes = np.random.default_rng(seed).integers(4, size=length, dtype=np.uint8)
    return np.frombuffer(b"ACGT", np.uint8)[codes].tobytes().decode()


def genome_row(name: str, options: dict[str, Any]) -> list[str]:
    measure, items = get(name, **options), [dna(150, seed) for seed in range(1, 101)]
    items.insert(50, dna(GENOME, 0))
    start = time.process_time()
    pairwise(items, similarity=measure)
    return [f"`{measure}`", figure(time.process_time() - start), figure(peak_bytes() / 2**20)]


def long_pair(name: str) -> list[Any]:
    kind, rng = get(name).kind, np.random.default_rng(0)
    if kind in ("series", "vector"):
        return list(rng.normal(size=(2, 2_000_000)))
    if kind == "molecule":
        return ["C" * 1000, "CO" * 500]
    if kind != "graph":
        return [dna(2_000_000 if name != "subsequence" else 100_000, seed) for seed in (0, 1)]
    size = 3000 if name == "graph_edit" else 50_000
    graphs = [nx.gnm_random_graph(size, 2 * size, seed) for seed in (0, 1)]
    for graph in graphs:
        nx.set_node_attributes(
            graph, dict(enumerate(rng.integers(500, size=size).tolist())), "label"
        )
    return graphs


def longest_wait(name: str) -> float:
    """Return the most CPU time that passed without a signal being answered, or the time to stop."""
    pair, answered = long_pair(name), [time.process_time()]
    give_up = time.monotonic() + SECONDS_WATCHED

    def answer(*_: Any) -> None:
        answered.append(time.process_time())
        if time.monotonic() > give_up:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, answer)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    with contextlib.suppress(KeyboardInterrupt):
        get(name)(*pair)
        signal.setitimer(signal.ITIMER_REAL, 0)
    return float(np.diff([*answered, time.process_time()]).max())


def waits() -> dict[str, float]:
    return {name: longest_wait(name) for name in names()}


def section() -> str:
    rows = [isolated(genome_row, *measure) for measure in BAGS]
    found = isolated(waits)
    slowest = max(found, key=found.__getitem__)
    return (
        table(["Measure", "CPU time (s)", "Peak of the process (MiB)"], rows)
        + f"\n\nOver all {len(found)} measures, the longest wait for Ctrl-C was "
        f"{found[slowest]:.2f} s, under `{slowest}`."
    )
