"""Certified errors on real data: python benchmarks/certificates_tables.py"""

import argparse
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss

from pbsc import PBSCA, SparsePBSC, datasets

CASES = {"mushroom": "jaccard", "ringnorm": "rbf", "sms-spam": "spectrum"}


def halves(name, seed=0):
    data = datasets.load(name)
    rows = np.split(np.random.default_rng(seed).permutation(len(data.target)), 2)
    return [([data.data[i] for i in half], data.target[half]) for half in rows]


def table(*headings):
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")


def row(*cells):
    texts = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def certified():
    table(
        *("Data", "Similarity", "Items", "Kept", "Compression bound", "Test error"),
        *("`PBSCA`: hold-out bound", "Test error", "Theorem 1", "Theorem 5"),
    )
    for name, similarity in CASES.items():
        (X, y), test = halves(name)
        sparse, cut = SparsePBSC(similarity).fit(X, y), round(0.7 * len(y))
        dense = PBSCA(similarity).fit(X[:cut], y[:cut])
        row(
            *(name, similarity, len(y), len(sparse.kept_)),
            *(sparse.certificate("compression").bound, 1 - sparse.score(*test)),
            *(dense.certificate("holdout", X=X[cut:], y=y[cut:]).bound, 1 - dense.score(*test)),
            *(f"{dense.certificate(kind).bound:.2g}" for kind in ("theorem1", "theorem5")),
        )


def spread():
    table("Data", "Similarity", "Kept", "Compression bound", "Test error")
    for name, similarity in [*CASES.items(), ("sms-spam", "auto")]:
        results = []
        for seed in range(10):
            train, test = halves(name, seed)
            model = SparsePBSC(similarity).fit(*train)
            bound = model.certificate("compression").bound
            results.append((len(model.kept_), bound, 1 - model.score(*test)))
        ranges = zip(np.min(results, axis=0), np.max(results, axis=0), (0, 4, 4), strict=True)
        row(
            name,
            similarity,
            *(f"{low:.{digits}f} to {high:.{digits}f}" for low, high, digits in ranges),
        )


def overlapping():
    """Yield a name, a training half and a test half, for two problems whose classes overlap."""
    warnings.filterwarnings("ignore", ".*reached max_items", ConvergenceWarning)
    for name, flipped in (("waveform", 0), ("ringnorm", 0.1)):
        (X, y), (X_test, y_test) = halves(name)
        y, y_test = (
            (labels == y[0]) ^ (np.random.default_rng(seed).random(len(labels)) < flipped)
            for seed, labels in enumerate((y, y_test))
        )
        yield name + f", {flipped:.0%} of labels flipped" * (flipped > 0), (X, y), (X_test, y_test)


def noisy():
    table("Data", "Items", "Picked", "Kept", "Compression bound", "Test error", "`PBSCA`")
    for name, (X, y), test in overlapping():
        sparse, dense = SparsePBSC("rbf").fit(X, y), PBSCA("rbf").fit(X, y)
        row(
            *(name, len(y), len(sparse.support_), len(sparse.kept_)),
            sparse.certificate("compression").bound,
            *(1 - model.score(*test) for model in (sparse, dense)),
        )


def calibration():
    table("Data", "Test error", "Predicted error", "Log loss", "At the best slope")
    for name, similarity, (train, (X, y)) in [
        *((name, similarity, halves(name)) for name, similarity in CASES.items()),
        *((name, "rbf", parts) for name, *parts in overlapping()),
    ]:
        model = SparsePBSC(similarity).fit(*train)
        probabilities = model.predict_proba(X)
        margins = np.where(y == model.classes_[1], 1, -1) * model.decision_function(X)
        slopes = model.platt_slope_ * np.geomspace(0.01, 100, 401)
        least = np.logaddexp(0, -np.outer(slopes, margins)).mean(axis=1).min()
        doubt = 1 - probabilities.max(axis=1).mean()
        row(name, 1 - model.score(X, y), doubt, log_loss(y, probabilities), least)


if __name__ == "__main__":
    tables = {make.__name__: make for make in (certified, spread, noisy, calibration)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, help="print one table")
    only = parser.parse_args().only
    for name in [only] if only else tables:
        tables[name]()
