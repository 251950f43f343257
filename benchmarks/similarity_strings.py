"""String measures against rapidfuzz and parasail: one thread, equal values, whole matrices.

    python benchmarks/performance.py similarity_strings

Uses the bundled splice sequences, synthetic proteins and, if it is at hand, the SMS collection.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from performance_parts.harness import figure, table
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from pbsc import datasets
from pbsc.datasets._registry import entries
from pbsc.similarity import get, pairwise

REPEATS = 3
MEASURES = (
    "hamming weighted_degree lcs levenshtein jaro_winkler smith_waterman needleman_wunsch "
    "token_set subsequence damerau compression"
)


def race(*runners: Callable[[], Any], repeats: int = REPEATS) -> list[float]:
    """Return each runner's best CPU time. They take turns, so that noise falls on all alike."""
    seconds = np.empty((repeats, len(runners)))
    for repeat, index in np.ndindex(seconds.shape):
        start = time.process_time()
        runners[index]()
        seconds[repeat, index] = time.process_time() - start
    return seconds.min(axis=0).tolist()


def row(task: str, ours: Callable[[], Any], peer_name: str, peer: Callable[[], Any]) -> list[str]:
    np.testing.assert_allclose(ours(), peer(), atol=1e-12)
    mine, theirs = race(ours, peer)
    return [task, figure(mine), peer_name, figure(theirs), f"{mine / theirs:.2f}"]


def against_rapidfuzz(label: str, strings: list[str]) -> Iterator[list[str]]:
    for shape, columns in ("square", strings), ("against 1000", strings[:1000]):
        ours = partial(pairwise, strings, None if shape == "square" else columns)
        yield row(
            f"`levenshtein`, {len(strings)} {label}, {shape}",
            partial(ours, similarity="levenshtein"),
            "`cdist`",
            partial(
                cdist, strings, columns, scorer=Levenshtein.normalized_similarity, dtype=np.float64
            ),
        )


def parasail_matrix(routine: str, strings: list[str], matrix: str, gap_open: int) -> Any:
    """One triangle, with each query's profile built once."""
    import parasail

    align = getattr(parasail, routine)
    scoring = parasail.nuc44 if matrix == "dna" else parasail.blosum62
    create = getattr(parasail, f"profile_create_{routine.rpartition('_')[2]}")
    scores = np.empty((len(strings), len(strings)))
    for i, query in enumerate(strings):
        profile = create(query, scoring)
        found = [align(profile, other, gap_open, 1).score for other in strings[: i + 1]]
        scores[i, : i + 1] = scores[: i + 1, i] = found
    return scores / np.sqrt(np.outer(scores.diagonal(), scores.diagonal()))


def against_parasail(label: str, strings: list[str], matrix: str, gap_open: int) -> list[str]:
    # "sat" tries 8-bit lanes first; plain 8-bit lanes would overflow.
    routines = [f"sw_{way}_profile_{bits}" for way in ("striped", "scan") for bits in (16, "sat")]
    peers = [partial(parasail_matrix, name, strings, matrix, gap_open) for name in routines]
    with np.errstate(all="ignore"):  # a routine may overflow; the winner's values are checked
        best = int(np.argmin(race(*peers, repeats=1)))
    measure = get("smith_waterman", matrix=matrix, gap_open=gap_open)
    ours = partial(pairwise, strings, similarity=measure)
    return row(
        f"`smith_waterman`, {len(strings)} {label}", ours, f"`{routines[best]}`", peers[best]
    )


def synthetic(count: int, length: int) -> list[str]:
    """Random strings of amino acids, from half to one and a half times `length`."""
    random = np.random.default_rng(0)
    lengths = random.integers(length // 2, 3 * length // 2, count)
    return ["".join(random.choice(list("ARNDCQEGHILKMFPSTWYV"), size)) for size in lengths]


def section() -> str:
    splice = datasets.load("splice").data
    rows = [*against_rapidfuzz("splice sequences", splice)]
    for count in 4000, 1000:
        rows += against_rapidfuzz("synthetic words", synthetic(count, 10))
    if entries()["sms-spam"].at_hand:
        rows += against_rapidfuzz("SMS messages", datasets.load("sms-spam").data[:3000])
    rows.append(against_parasail("splice sequences", splice[:500], "dna", 10))
    for count, length in (300, 300), (100, 1000), (8, 1000), (6, 5000):
        label = f"synthetic proteins of {length // 2} to {3 * length // 2} letters"
        rows.append(against_parasail(label, synthetic(count, length), "blosum62", 11))

    costs = []
    for name in MEASURES.split():
        (seconds,) = race(partial(pairwise, splice[:100], splice[-1000:], name), repeats=2)
        costs.append([f"`{name}`", f"{1e6 * seconds / (100 * 1000):.2g}"])
    return "\n\n".join(
        [
            table(["Task", "pbsc (s)", "Peer", "Its time (s)", "Ratio"], rows),
            table(["Measure, on 100 x 1,000 splice sequences", "Microseconds a pair"], costs),
        ]
    )
