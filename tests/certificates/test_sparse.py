import itertools
import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from certificates.samples import blobs, skewed
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import lsq_linear
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from pbsc import SparsePBSC, bounds, datasets
from pbsc.estimators._sparse._marks import _key
from pbsc.similarity import pairwise

pytestmark = pytest.mark.filterwarnings("ignore:SparsePBSC reached max_items")


def problem(kind, n_classes, noise):
    """Return a similarity, labels, and what gives the training data of any rows.

    Rounded points repeat and tie all the time, and under noise repeat with opposite labels.
    """
    X, y = blobs(n_classes, 130, noise)
    X = np.round(X / 2)
    K, marks = skewed(X, X), np.random.default_rng(1).random(len(y))
    frame = pd.DataFrame(K)
    if kind == "matrix":
        return "precomputed", y, lambda rows, train: K[np.ix_(rows, train)], marks
    if kind == "ids":
        return "precomputed", y, lambda rows, train: frame.iloc[rows, train], None
    if kind == "features":
        return "features", y, lambda rows, train: K[rows, :12], None
    texts = ["".join("abcdefgh"[int(value) + 3] for value in x) for x in X]
    similarity, items = {
        "vectors": ("rbf", list(X)),
        "strings": ("levenshtein", texts),
        "sets": ("jaccard", [set(enumerate(text)) for text in texts]),
        "graphs": ("wl", [path_of(text) for text in texts] if kind == "graphs" else None),
    }[kind]
    return similarity, y, lambda rows, train: [items[i] for i in rows], None


def path_of(text):
    graph = nx.path_graph(len(text))
    nx.set_node_attributes(graph, dict(enumerate(text)), "label")
    return graph


KINDS = ["matrix", "ids", "features", "vectors", "strings", "sets", "graphs"]
SETTINGS = {
    "clean": (2, 0, {}),
    "noisy": (2, 0.2, {}),
    "capped": (3, 0.2, {"max_items": 9}),
    "pairs": (3, 0, {"multiclass": "ovo", "class_weight": "balanced"}),
    "capped-pairs": (4, 0.1, {"multiclass": "ovo", "max_items": 7, "q": 0.01}),
}
# A kind decides only the marks and the columns, so one meets every setting, and the rest two each.
_CYCLE = itertools.cycle(SETTINGS)
PAIRS = [(kind, next(_CYCLE)) for kind in KINDS for _ in range(5 if kind == "matrix" else 2)]


@pytest.mark.parametrize(("kind", "setting"), PAIRS)
def test_the_kept_items_determine_the_model(kind, setting):
    n_classes, noise, options = SETTINGS[setting]
    similarity, y, take, marks = problem(kind, n_classes, noise)
    every, random = np.arange(len(y)), np.random.default_rng(0)

    def fit(rows):
        own_marks = None if marks is None else marks[rows]
        model = SparsePBSC(similarity, **options).fit(take(rows, rows), y[rows], marks=own_marks)
        return model, model.predict_proba(take(every, rows))

    model, probabilities = fit(every)
    others = np.delete(every, model.kept_)
    assert len(others) > 20
    assert model.stopped_early_ == ("max_items" in options)
    assert_array_equal(probabilities[others].argmax(axis=1), y[others])
    for n_added in (0, len(others) // 2, len(others)):
        rows = random.permutation([*model.kept_, *random.permutation(others)[:n_added]])
        again, same_probabilities = fit(rows)
        assert_array_equal(again.coef_, model.coef_)
        assert_array_equal(again.marks_, model.marks_)
        assert_array_equal(y[rows[again.kept_]], y[model.kept_])
        assert_allclose(same_probabilities, probabilities, rtol=1e-12)


def test_it_follows_a_naive_pick_to_learn():
    X, y = blobs(size=200)
    K, signs, marks = skewed(X, X), 2 * y - 1, np.random.default_rng(0).random(200)
    picked, q = [np.where(y == c, marks, 1).argmin() for c in (0, 1)], 0.3
    while len(picked) < 12:
        A = np.column_stack([np.ones(200), K[:, picked]])
        bound = 1 / A.shape[1]
        w = lsq_linear(A[picked] / q, signs[picked], (-bound, bound), "bvls").x
        margins = signs * (A @ w) / q
        margins[picked] = np.inf
        picked.append(margins.argmin())
    model = SparsePBSC(q=q, margin=1, max_items=12, tol=1e-12).fit(K, y, marks=marks)
    assert model.support_.tolist() == picked


def test_errors_left_at_the_cap_count():
    X, y = blobs(size=300, noise=0.3)
    with pytest.warns(ConvergenceWarning, match="reached max_items=40"):
        model = SparsePBSC("rbf", max_items=40).fit(X, y)
    wrong = np.flatnonzero(model.predict(X) != y)
    assert len(model.support_) == len(model.support_items_) == 40
    assert sorted(model.kept_) == sorted({*model.support_, *wrong})
    assert model.certificate("compression").bound == bounds.compression(len(model.kept_), 300)
    assert f"errs on {len(model.kept_) - 40} of the others" in str(model.certificate("compression"))


def test_all_other_items_clear_the_margin():
    X, y = blobs(size=300)
    model = SparsePBSC("rbf", margin=0.3).fit(X, y)
    margins = np.delete(model.posterior().margins(X, y), model.support_)
    assert len(margins) > 200
    assert margins.min() >= 0.3 * model.q_


def test_a_class_of_one_is_kept():
    X, y = blobs()
    y[77] = 2
    assert 77 in SparsePBSC("rbf", max_items=3).fit(X, y).support_


def test_only_the_picked_columns_are_computed():
    calls = []

    def similarity(a, b):
        calls.append((a, b))
        return 1 / (1 + ((a - b) / 100) ** 2)

    model = SparsePBSC(similarity).fit(list(range(400)), np.arange(400) > 150)
    assert len(model.support_) < 20
    assert sorted(calls) == [(a, b) for a in range(400) for b in sorted(model.support_)]


def test_a_choice_of_similarity_is_one_of_the_runs_paid_for():
    X, y = blobs(3, 200)
    model = SparsePBSC("auto").fit(X, y)
    alone = SparsePBSC(model.similarity_).fit(X[model.kept_], y[model.kept_])
    assert_array_equal(alone.coef_, model.coef_)
    assert len(model.kept_) == round(200 * min(model.similarity_scores_.values()))
    found = model.certificate("compression")
    assert found.bound == bounds.compression(len(model.kept_), 200, 0.05 / found.n_choices)


@pytest.mark.parametrize("q", ["auto", 0.1, 1])
def test_probabilities_do_not_flatten_at_a_q_that_votes_cannot_reach(q):
    data = datasets.load("ringnorm")
    X, y = data.data[:3000], data.target[:3000]
    model = SparsePBSC("rbf", q=q, max_items=60).fit(X[:500], y[:500])
    doubt = 1 - model.predict_proba(X[500:]).max(axis=1).mean()
    assert doubt == pytest.approx(1 - model.score(X[500:], y[500:]), abs=0.12)


def test_ties_do_not_favour_the_first_rows():
    y = np.repeat([0, 1], 50)
    firsts = [
        SparsePBSC(max_items=2, random_state=s).fit(np.eye(100), y).support_[0] for s in range(30)
    ]
    assert len(set(firsts)) > 15


def test_marks_ignore_the_process_and_the_spelling():
    item = {"a", ("b", 2.5), frozenset("xyz")}
    code = f"from pbsc.estimators._sparse._marks import _key; print(_key({item!r}))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == str(_key(item))
    renamed = nx.relabel_nodes(path_of("abc"), {0: "z", 2: 0})
    assert _key(renamed) == _key(path_of("cba")) != _key(path_of("acb"))
    assert _key("\u00e9") == _key("e\u0301")
    assert _key([1, 2.0]) == _key((np.int8(1), 2)) != _key([2, 1])


@pytest.mark.parametrize("value", [0.0, 1.0])
def test_a_constant_matrix_certifies_nothing_useful(value):
    model = SparsePBSC().fit(np.full((40, 40), value), np.arange(40) % 2)
    assert model.certificate("compression").bound > 0.5


def test_every_form_of_a_matrix_gives_one_model():
    X, y = blobs()
    K, marks = (
        pairwise(X, similarity="rbf").astype(np.float32),
        np.random.default_rng(0).random(120),
    )
    ids = [f"i{i}" for i in range(120)]
    expected = SparsePBSC().fit(K.astype(float), y, marks=marks).coef_
    for form in (
        np.asfortranarray(K),
        sparse.csc_array(K),
        pd.DataFrame(K, ids, ids).iloc[:, ::-1],
    ):
        assert_array_equal(SparsePBSC().fit(form, y, marks=marks).coef_, expected)


def test_weights_count_in_the_loss():
    X, y = blobs(noise=0.1)
    model, present = SparsePBSC("rbf"), np.arange(120) % 3 > 0
    without = clone(model).fit(X[present], y[present])
    assert_array_equal(model.fit(X, y, sample_weight=present).coef_, without.coef_)
    by_class = SparsePBSC("rbf", class_weight={0: 1, 1: 9}).fit(X, y)
    assert_array_equal(model.fit(X, y, sample_weight=1 + 8 * y).coef_, by_class.coef_)
    assert not np.array_equal(model.fit(X, y).coef_, by_class.coef_)
    assert not by_class.certificate("compression").vacuous


@pytest.mark.parametrize(
    ("options", "marks", "message"),
    [
        ({"max_items": 2}, None, "each class. Use 3"),
        ({"max_items": 2.5}, None, "whole number"),
        ({"margin": 0}, None, "margin=0"),
        ({"q": 1e-30}, None, "too small"),
        ({"multiclass": "all"}, None, "multiclass"),
        ({}, np.ones(3), "inconsistent"),
        ({}, np.full(120, np.nan), "finite"),
    ],
)
def test_bad_settings(options, marks, message):
    with pytest.raises(ValueError, match=message):
        SparsePBSC("rbf", **options).fit(*blobs(3), marks=marks)


@pytest.mark.parametrize("similarity", ["precomputed", "features", "rbf"])
def test_scikit_learn_checks(similarity):
    repeats = "A repeated item is picked on its own, so a weight of 2 is not a repeat."
    exceptions = {
        f"check_sample_weight_equivalence_on_{form}_data": repeats for form in ("dense", "sparse")
    }
    if similarity == "precomputed":
        exceptions = {"check_decision_proba_consistency": "It ignores the pairwise tag."}
    model = SparsePBSC(similarity, max_items=40)  # random labels would have every item picked
    check_estimator(model, expected_failed_checks=exceptions, on_skip=None)


@pytest.mark.parametrize(
    ("name", "similarity", "most"),
    [("ringnorm", "rbf", 0.06), ("mushroom", "jaccard", 0.015), ("sms-spam", "spectrum", 0.07)],
)
def test_certified_errors_on_half_the_data(name, similarity, most, request):
    if name != "ringnorm":
        request.getfixturevalue("data_dir")
    data = datasets.load(name)
    halves = np.split(np.random.default_rng(0).permutation(len(data.target)), 2)
    train, test = (([data.data[i] for i in half], data.target[half]) for half in halves)
    model = SparsePBSC(similarity).fit(*train)
    assert 1 - model.score(*test) < model.certificate("compression").bound <= most
    assert name != "mushroom" or len(model.kept_) <= 40
