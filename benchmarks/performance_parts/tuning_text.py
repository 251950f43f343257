"""A whole fit on real text under one measure, against a tuned TF-IDF and LinearSVC."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from pbsc import PBSCA, PBSCN, datasets
from pbsc.similarity import get

from .harness import figure, isolated, peak_bytes, table, timed

PEER = "TF-IDF + LinearSVC"
CASES = {"banking77": (2000, get("weighted_jaccard", n=(1, 3))), "sms-spam": (4459, "spectrum")}


def build(method: str, similarity: Any) -> Any:
    if method != PEER:
        return {"PBSCA": PBSCA, "PBSCN": PBSCN}[method](similarity)
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(tfidf, GridSearchCV(LinearSVC(), {"C": [0.1, 0.3, 1, 3, 10]}))


def measure(name: str, method: str) -> tuple[float, float, float]:
    """Return the seconds, the peak of memory in bytes, and the test accuracy."""
    found, (m, similarity) = datasets.load(name), CASES[name]
    X, y = np.array(found.data, dtype=object), found.target
    pool = np.arange(len(y)) if found.is_test is None else np.flatnonzero(~found.is_test)
    train, rest = train_test_split(pool, train_size=m, stratify=y[pool], random_state=0)
    test = rest if found.is_test is None else found.is_test
    model, before = build(method, similarity), peak_bytes()
    seconds, _ = timed(lambda: model.fit(X[train], y[train]))
    return seconds, peak_bytes() - before, model.score(X[test], y[test])


def section() -> str:
    rows = []
    for name, (m, _) in CASES.items():
        runs = {method: isolated(measure, name, method) for method in (PEER, "PBSCN", "PBSCA")}
        for method, (seconds, memory, accuracy) in runs.items():
            times = map(figure, (seconds, seconds / runs[PEER][0]))
            case = f"{name}, {m:,}" if method == PEER else ""
            rows.append([case, method, *times, f"{accuracy:.4f}", f"{memory / 2**20:.0f}"])
    return table(("Data", "Method", "Seconds", "Ratio", "Test accuracy", "MiB"), rows)
