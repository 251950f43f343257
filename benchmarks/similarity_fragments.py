"""Classify fragments of 16S genes by models that were trained on whole genes.

python benchmarks/similarity_fragments.py
"""

import warnings
from collections import Counter

import numpy as np
from performance_parts.harness import table
from sklearn.model_selection import train_test_split

from pbsc import PBSCN, datasets
from pbsc.similarity import get, pairwise

GENERA, FEWEST, MOST, LENGTHS = 80, 5, 10, (250, 100)
COMPLEMENTS = str.maketrans("ACGT", "TGCA")
MEASURES = [
    get("containment", n=8, both_strands=True),
    get("spectrum", n=8, both_strands=True),
    get("jaccard", n=8, both_strands=True),
    get("power", measure=get("jaccard", n=8, both_strands=True), power=4),
    get("mismatch", both_strands=True),
    get("containment", n=8),
]


def fragment(gene: str, length: int, random: np.random.Generator) -> str:
    start = random.integers(len(gene) - length)
    read = gene[start : start + length]
    return read.translate(COMPLEMENTS)[::-1] if random.random() < 0.5 else read


def main() -> None:
    genes, random = datasets.load("16s"), np.random.default_rng(0)
    y = np.asarray(genes.target)
    common = [genus for genus, count in sorted(Counter(y).items()) if count >= FEWEST]
    genera = random.choice(common, GENERA, replace=False)
    chosen = np.concatenate([np.flatnonzero(y == genus)[:MOST] for genus in genera])
    train, test = train_test_split(chosen, test_size=0.25, stratify=y[chosen], random_state=0)
    X, whole = ([genes.data[i] for i in part] for part in (train, test))
    tests = [whole, *([fragment(gene, n, random) for gene in whole] for n in LENGTHS)]
    print(f"{len(train)} genes train, and {len(test)} test.")

    rows = []
    for measure in MEASURES:
        model = PBSCN(measure).fit(X, y[train])
        with warnings.catch_warnings(
            action="ignore"
        ):  # fragments are unfamiliar, as they should be
            scores = [model.score(items, y[test]) for items in tests]
        nearest = y[train][pairwise(tests[1], X, measure).argmax(axis=1)]
        rows.append([f"`{measure}`", *(f"{s:.2f}" for s in [*scores, np.mean(nearest == y[test])])])
    lengths = (f"{length} bases" for length in LENGTHS)
    print(table(["Measure", "Whole genes", *lengths, f"Nearest gene, {LENGTHS[0]} bases"], rows))


if __name__ == "__main__":
    main()
