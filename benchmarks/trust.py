"""Make the tables of docs/trust.md: groups, prediction sets and familiarity on real data.

    python benchmarks/trust.py [groups] [sets] [familiarity]

Every model is `PBSCN(similarity="auto")`, and splits are drawn from the seeds 0, 1 and 2.
"""

import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, train_test_split

from pbsc import PBSCN, datasets

SEEDS = range(3)


def items(data: datasets.Dataset, rows: np.ndarray) -> list:
    return [data.data[row] for row in rows]


def fit(data: datasets.Dataset, rows: np.ndarray, groups: np.ndarray | None = None) -> PBSCN:
    return PBSCN(similarity="auto").fit(items(data, rows), data.target[rows], groups=groups)


def some_of_each(data: datasets.Dataset, classes: list, most: int, seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    rows = [random.permutation(np.flatnonzero(data.target == one))[:most] for one in classes]
    return random.permutation(np.concatenate(rows))


def superfamilies(data: datasets.Dataset, seed: int) -> np.ndarray:
    """Return 70 domains from each of the 12 largest superfamilies."""
    return some_of_each(data, [name for name, _ in Counter(data.target).most_common(12)], 70, seed)


def groups() -> Iterator[list[str]]:
    yield ["Tuning", "Error that tuning gave", "Error on held-out families"]
    data = datasets.load("scop40")
    rows = superfamilies(data, 0)
    splitter = StratifiedGroupKFold(4, shuffle=True, random_state=0)
    splits = list(splitter.split(rows, data.target[rows], data.groups[rows]))
    for name, grouped in ("Without groups", False), ("With families as groups", True):
        errors = []
        for train, test in (map(rows.take, split) for split in splits):
            model = fit(data, train, data.groups[train] if grouped else None)
            found = 1 - model.score(items(data, test), data.target[test])
            errors.append([model._summary().tuning_error, found])
        yield [name, *(f"{error:.3f}" for error in np.mean(errors, axis=0))]


def sets() -> Iterator[list[str]]:
    alphas = 0.1, 0.05, 0.01
    yield ["Data", "Classes", "Accuracy", *(f"alpha = {alpha}" for alpha in alphas)]
    for name, n_train in ("banking77", 2000), ("scop40", 630), ("splice", 500):
        data, found = datasets.load(name), []
        for seed in SEEDS:
            rows = superfamilies(data, seed) if name == "scop40" else np.arange(len(data.target))
            train, test = train_test_split(
                rows, train_size=n_train, stratify=data.target[rows], random_state=seed
            )
            model, X, y = fit(data, train), items(data, test[:2000]), data.target[test[:2000]]
            found.append([model.score(X, y)])
            for chosen in (model.predict_set(X, alpha) for alpha in alphas):
                found[-1] += [chosen[y[:, None] == model.classes_].mean(), chosen.sum(1).mean()]
        accuracy, *means = np.mean(found, axis=0)
        cells = (f"{share:.3f} ({size:.1f})" for share, size in np.reshape(means, (-1, 2)))
        yield [f"`{name}`, {n_train:,} items", str(len(model.classes_)), f"{accuracy:.3f}", *cells]


def new_superfamilies(data: datasets.Dataset, seed: int) -> tuple[np.ndarray, list, list]:
    rows = superfamilies(data, seed)
    others = np.flatnonzero(~np.isin(data.target, data.target[rows]))
    strangers = np.random.default_rng(seed).choice(others, 300, replace=False)
    return rows[:630], items(data, rows[630:]), items(data, strangers)


def new_intents(data: datasets.Dataset, seed: int) -> tuple[np.ndarray, list, list]:
    random = np.random.default_rng(seed)
    is_new = np.isin(data.target, random.choice(np.unique(data.target), 20, replace=False))
    train = random.choice(np.flatnonzero(~data.is_test & ~is_new), 2000, replace=False)
    return train, *(items(data, np.flatnonzero(data.is_test & side)) for side in (~is_new, is_new))


def fragments(data: datasets.Dataset, seed: int) -> tuple[np.ndarray, list, list]:
    random = np.random.default_rng(seed)
    common = [genus for genus, count in Counter(data.target).items() if count >= 6]
    rows = some_of_each(data, list(random.choice(common, 80, replace=False)), 10, seed)
    genes = items(data, rows[500:])
    starts = (random.integers(len(gene) - 250) for gene in genes)
    return rows[:500], genes, [gene[at : at + 250] for gene, at in zip(genes, starts, strict=True)]


def familiarity() -> Iterator[list[str]]:
    yield [
        "Strangers",
        "Area under the ROC curve",
        "Strangers under 0.05",
        "Known items under 0.05",
    ]
    for title, name, split in (
        ("SCOP40 domains of unseen superfamilies", "scop40", new_superfamilies),
        ("Banking77 requests of 20 unseen intents", "banking77", new_intents),
        ("250-base fragments of 16S genes", "16s", fragments),
    ):
        data, found = datasets.load(name), []
        for seed in SEEDS:
            train, known, strangers = split(data, seed)
            values = fit(data, train).familiarity(known + strangers)
            is_known = np.arange(len(values)) < len(known)
            low = [np.mean(values[side] < 0.05) for side in (~is_known, is_known)]
            found.append([roc_auc_score(is_known, values), *low])
        yield [title, *(f"{mean:.3f}" for mean in np.mean(found, axis=0))]


if __name__ == "__main__":
    tables = {table.__name__: table for table in (groups, sets, familiarity)}
    for name in sys.argv[1:] or tables:
        for number, cells in enumerate(tables[name]()):
            rule = "\n|" + "---|" * len(cells) if number == 0 else ""
            print(f"| {' | '.join(cells)} |{rule}", flush=True)
        print()
