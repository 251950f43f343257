"""What a few prototypes cost in accuracy on real text, beside all voters and TF-IDF."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from pbsc import PBSCN, datasets
from pbsc.similarity import get

from .harness import figure, isolated, table, timed


def tfidf_svm() -> Any:
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(tfidf, GridSearchCV(LinearSVC(), {"C": [0.1, 0.3, 1, 3, 10]}))


def measure(name: str, model: Any) -> list[Any]:
    """Use the set's published split, or else a seeded 80/20 one."""
    data = datasets.load(name)
    X, y = np.array(data.data, object), data.target
    if data.is_test is None:
        train, test = train_test_split(np.arange(len(y)), test_size=0.2, random_state=0, stratify=y)
    else:
        train, test = ~data.is_test, data.is_test
    seconds, _ = timed(lambda: model.fit(X[train], y[train]))
    answers = model.predict(X[test])
    scores = np.mean(answers == y[test]), f1_score(y[test], answers, average="macro")
    return [figure(seconds), *(f"{score:.3f}" for score in scores), len(set(y) - set(answers))]


def section() -> str:
    letters = get("weighted_jaccard", n=(1, 3))
    models = {
        "banking77": {
            "TF-IDF + LinearSVC, tuned": tfidf_svm(),
            '`"auto"`, 3,000 at random': PBSCN("auto", prototypes=3000),
            '`"auto"`, 3,000, greedy': PBSCN("auto", prototypes=3000, prototype_selection="greedy"),
        },
        "surnames": {
            "500 at random": PBSCN(letters, prototypes=500),
            '500 at random, `scoring="f1_macro"`': PBSCN(
                letters, prototypes=500, scoring="f1_macro"
            ),
            "500, greedy": PBSCN(letters, prototypes=500, prototype_selection="greedy"),
        },
        "sms-spam": {
            "all 4,459": PBSCN("spectrum"),
            "500 at random": PBSCN("spectrum", prototypes=500),
            "500, greedy": PBSCN("spectrum", prototypes=500, prototype_selection="greedy"),
        },
    }
    rows = [
        [name, label, *isolated(measure, name, model)]
        for name, choices in models.items()
        for label, model in choices.items()
    ]
    return table(("Data", "Voters", "Seconds", "Accuracy", "Macro-F1", "Never predicted"), rows)
