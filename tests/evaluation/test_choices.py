"""Searches, powers, the newer kinds of item, and data too large to be dense."""

import pickle
import tracemalloc
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from pbsc import PBSCN, _resources, evaluation
from pbsc.baselines import RLSC, SimilarityKNN
from pbsc.evaluation._protocol import _memory, _workers
from pbsc.evaluation._protocol._feeds import _pairs, _shortlists
from pbsc.similarity import get, pairwise

evaluate = partial(evaluation.evaluate, partitions=2, folds=3, n_jobs=1)
SPLIT = np.arange(30), np.arange(30, 40)
SEED = int(np.random.SeedSequence([0, 0]).generate_state(1)[0])
pytestmark = pytest.mark.filterwarnings("ignore:.*(no better than|no similarity to|asymmetric)")


def test_the_search_gives_each_method_what_its_own_fit_would_choose(words):
    items, y = words
    found = evaluate(items, y, "pbsc-n,knn", "auto", partitions=[SPLIT]).methods
    chosen = PBSCN("auto", random_state=SEED).fit(items[:30], y[:30]).similarity_
    models = {"pbsc-n": PBSCN(chosen), "knn": SimilarityKNN("auto")}
    for name, model in models.items():
        model.set_params(cv=3, random_state=SEED).fit(items[:30], y[:30])
        np.testing.assert_allclose(found[name].probabilities[0], model.predict_proba(items[30:]))
    assert found["pbsc-n"].settings[0]["similarity"] == str(chosen)


def test_no_test_item_reaches_the_search():
    random = np.random.RandomState(0)
    X, y = random.normal(size=(40, 3)), np.arange(40) % 2
    X[:, 0] += 2 * y
    moved = np.vstack([X[:31], 1000 * X[31:]])  # which would change any width taken from all items
    first, second = (evaluate(data, y, "pbsc-n", partitions=[SPLIT]) for data in (X, moved))
    first, second = first.methods["pbsc-n"], second.methods["pbsc-n"]
    assert first.settings == second.settings
    np.testing.assert_allclose(first.probabilities[0][0], second.probabilities[0][0])


@pytest.mark.parametrize("few_items", [2000, 0], ids=["at once", "growing"])
def test_the_searches_of_all_partitions_compare_each_pair_once(words, few_items, monkeypatch):
    seen, compare = Counter(), _pairs._GrowingTable._compare

    def spy(table, rows, columns):
        among = rows if columns is None else columns
        seen.update((str(table.measure), i, j) for i in rows for j in among)
        return compare(table, rows, columns)

    monkeypatch.setattr(_pairs._GrowingTable, "_compare", spy)
    monkeypatch.setattr(_shortlists, "_FEW_ITEMS", few_items)
    found = evaluate(*words, "pbsc-n,knn,sparse-pbsc", "auto:text")
    assert set(seen.values()) == {1}
    assert len({name for name, *_ in seen}) > 2
    assert found.methods["pbsc-n"].mean < 0.2
    assert "sparse-pbsc chooses from a fixed table" in str(found)


def test_a_growing_table_holds_an_asymmetric_measures_values(words):
    measure, data = get("containment", n=2), _shortlists.TrainingData(words[0], "auto")
    pairs, expected = _pairs.SharedPairs(np.arange(30)), pairwise(words[0], similarity=measure)
    for rows in np.arange(20, 25), np.array([22, 3, 9]):
        found = pairs.block(measure, data, rows, rows, at_once=False)
        np.testing.assert_array_equal(found, expected[np.ix_(rows, rows)])
    known = pairs.known([measure], data)[measure]
    np.testing.assert_array_equal(known.block(np.arange(40), np.arange(30)), expected[:, :30])


def test_a_distance_is_scaled_on_each_training_part_and_computed_once():
    calls, items = Counter(), [float(i**2) for i in range(24)]

    def distance(a, b):
        calls[a, b] += 1
        return abs(a - b)

    measure = get("from_distance", distance=distance, conversion="exponential", scale="median")
    found = evaluate(items, np.arange(24) // 12, "knn", measure, partitions=3).methods["knn"]
    assert len({settings["similarity"] for settings in found.settings}) > 1
    assert set(calls.values()) == {1}


def test_shaping_the_users_functions_neither_repeats_a_pair_nor_sends_them_to_workers(monkeypatch):
    calls, items = Counter(), [float(i**2) for i in range(24)]

    def distance(a, b):
        calls[a, b] += 1
        return abs(a - b)

    near, far = (
        get("from_distance", distance=distance, conversion=conversion, scale=scale)
        for conversion, scale in (("gaussian", "median"), ("reciprocal", 9))
    )
    blend = get("blend", measures=[far, lambda a, b: a <= b, near], weights=[1, 2, 4])
    y, split = np.arange(24) % 3 // 2, (np.arange(18), np.arange(18, 24))
    run_task = _workers.run_task  # pickle takes no local function
    monkeypatch.setattr(_workers, "run_task", lambda *a: run_task(*pickle.loads(pickle.dumps(a))))
    found = evaluate(items, y, "rlsc", blend, partitions=[split]).methods["rlsc"]
    assert set(calls.values()) == {1}
    model = RLSC(blend, cv=3, random_state=SEED).fit(items[:18], y[:18])
    np.testing.assert_allclose(found.probabilities[0], model.predict_proba(items[18:]))


def test_a_power_reaches_every_method(problem):
    K, y = problem
    methods = ["pbsc-n", "rlsc", LogisticRegression()]
    found, expected = evaluate(K, y, methods, power=2), evaluate(K**2, y, methods)
    for ours, theirs in zip(found.methods.values(), expected.methods.values(), strict=True):
        np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=1e-6)
        assert ours.settings[0]["power"] == 2
    np.testing.assert_allclose(found._sample[1], expected._sample[1])  # which the report draws
    notes = evaluate(K, y, methods, power="auto").notes
    assert notes == ["LogisticRegression gets the values as they are, without the others' power."]


def test_records_reach_pbsc_and_a_column_transformer():
    random = np.random.RandomState(0)
    frame = pd.DataFrame({"colour": random.choice(["red", "blue"], 40), "size": random.rand(40)})
    encoder = make_column_transformer((OneHotEncoder(), ["colour"]))
    methods = {"ours": "pbsc-n", "theirs": make_pipeline(encoder, LogisticRegression())}
    found = evaluate(frame, frame["colour"] == "red", methods)
    assert [result.mean for result in found.methods.values()] == [0, 0]
    assert "record" in found.methods["ours"].settings[0]["similarity"]


def test_ragged_series_are_compared_by_warping():
    series = [np.sin(np.linspace(0, 6 * (1 + i % 2), 20 + i)) for i in range(24)]
    found = evaluate(series, np.arange(24) % 2, "pbsc-n", "auto:series").methods["pbsc-n"]
    assert found.mean == 0
    assert "dtw" in found.settings[0]["similarity"]


def test_an_absent_distance_is_far_for_a_foreign_estimator_too():
    y = np.arange(40) // 20
    distances = sparse.csr_array(
        np.where(y[:, None] == y, np.abs(np.arange(40.0)[:, None] - np.arange(40)), 0)
    )
    methods = ["knn", KNeighborsClassifier(3, metric="precomputed")]
    assert [r.mean for r in evaluate(distances, y, methods, "distance").methods.values()] == [0, 0]


@pytest.fixture
def little_memory(monkeypatch):
    for module in _resources, _memory, _workers:
        monkeypatch.setattr(module, "memory_limit", lambda: 2**25)


def test_a_large_sparse_matrix_stays_sparse_and_dense_methods_are_left_out(little_memory):
    n = 3000
    rows, y = np.repeat(np.arange(n), 5), 2 * np.arange(n) // n
    K = sparse.csr_array(
        (np.tile([0.5, 0.7, 1, 0.7, 0.5], n), (rows, (rows + np.tile(range(-2, 3), n)) % n))
    )
    tracemalloc.start()
    try:
        found = evaluate(K, y, partitions=1, folds=2, prototypes="auto")
        assert tracemalloc.get_traced_memory()[1] < 0.25 * 8 * n**2
    finally:
        tracemalloc.stop()
    assert list(found.methods) == ["pbsc-a", "pbsc-n", "knn"]
    assert max(result.mean for result in found.methods.values()) < 0.05
    assert "svm-features is left out" in str(found)
    with pytest.raises(MemoryError, match=r"svm works on a dense matrix.*Leave it out"):
        evaluate(K, y, "knn,svm")
    found = evaluation.diagnose(sparse.triu(K, format="csr"), max_items=50)
    assert found.asymmetry == pytest.approx(np.sqrt(2 * 0.74 / 1.74) / 2, abs=1e-3)
    assert found.eigenvalues[0] > 2  # a random 50 items would give the identity


def test_automatic_prototypes_change_nothing_that_fits(words):
    plain, auto = (evaluate(*words, "pbsc-n,knn", "lcs", prototypes=p) for p in (None, "auto"))
    np.testing.assert_array_equal(*(r.methods["pbsc-n"].probabilities for r in (plain, auto)))
    assert evaluate(*words, "knn", "lcs", prototypes="auto").methods["knn"].mean < 0.5
