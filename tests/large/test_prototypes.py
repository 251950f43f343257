import os
import tracemalloc

import numpy as np
import pytest
from naive.problems import blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import ShuffleSplit, StratifiedKFold

from pbsc import PBSCA, PBSCN
from pbsc._inputs import _matrix
from pbsc.estimators._pbsc._large import _streaming


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(_matrix, "_BLOCK_ENTRIES", 16 * 1024)  # 16 rows a block


def exact(learner, **options):
    return learner(q=0.05, tol=1e-13, **({"C": 3.0} if learner is PBSCN else {}), **options)


def words(n, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(n) % 2
    letters = np.array(list("abcdefgh"))
    return ["".join(letters[random.integers(0, 7, 8) + label]) for label in y], y


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
@pytest.mark.parametrize("selection", ["random", "greedy"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_streaming_equals_a_fit_on_the_prototypes_columns(learner, selection, n_classes):
    K, y = blobs(120, n_classes)
    weights = np.random.default_rng(0).uniform(0, 2, 120)
    model = exact(learner, prototypes=12, prototype_selection=selection).fit(K, y, weights)
    columns = K[:, model.support_]
    dense = exact(learner, similarity="features").fit(columns, y, weights)
    assert model.coef_.shape[1] == len(set(model.support_)) == 12
    np.testing.assert_allclose(model.objective_, dense.objective_, atol=1e-10)
    np.testing.assert_allclose(
        model.decision_function(K), dense.decision_function(columns), atol=1e-6
    )


@pytest.mark.parametrize("multiclass", ["ovr", "ovo"])
@pytest.mark.parametrize("similarity", ["precomputed", "features"])
@pytest.mark.parametrize("cv", [StratifiedKFold(3), ShuffleSplit(3, test_size=0.4, random_state=0)])
def test_all_items_as_prototypes_equal_the_plain_fit_folds_included(multiclass, similarity, cv):
    K, y = blobs(45, 3)
    options = {"q": [1, 0.3], "tol": 1e-13, "multiclass": multiclass, "cv": cv}
    plain = PBSCA(similarity, **options).fit(K, y)
    streamed = PBSCA(similarity, prototypes=99, **options).fit(K, y)
    for column in "loss", "squared_loss":
        np.testing.assert_allclose(
            streamed.cv_results_[column], plain.cv_results_[column], atol=1e-5
        )
    np.testing.assert_allclose(streamed.predict_proba(K), plain.predict_proba(K), atol=1e-4)


def smooth_problem():
    """Nearly parallel columns, whose Gram matrix is singular in float64."""
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3))
    y = np.sign(np.sin(2 * X[:, 0]) * X[:, 1] + 0.2 * random.normal(size=300))
    return np.exp(-0.002 * ((X[:, None] - X) ** 2).sum(axis=2)), y


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
@pytest.mark.parametrize("size", [1, 1e-6])
@pytest.mark.parametrize("q", [1e-2, 1e-5, 1e-7])
def test_the_gap_covers_the_rounding_of_the_sums(learner, size, q):
    K, y = smooth_problem()
    options = {"q": q * size, "cv": 2} | ({"C": 1.0} if learner is PBSCN else {})
    model = learner(prototypes=40, **options).fit(size * K, y)
    reached = np.mean((y - model.decision_function(size * K) / model.q_) ** 2)
    reached += model._record_.kl[0] if learner is PBSCN else 0
    from_rows = learner("features", tol=1e-8, **options).fit(size * K[:, model.support_], y)
    assert reached - from_rows.objective_ <= model.gap_
    assert q < 1e-2 or model.gap_ < 1.1e-6


@pytest.mark.filterwarnings("ignore:PBSCA stopped after")  # under some builds of BLAS
def test_sums_too_rough_for_tol_warn():
    with pytest.warns(ConvergenceWarning, match="rounding in the sums"):
        PBSCA(q=1e-7, prototypes=40).fit(*smooth_problem())


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
def test_well_conditioned_sums_are_certified_at_any_q(learner):
    X = np.random.default_rng(0).uniform(-1, 1, (200, 10))
    model = learner("features", q=1e-8, prototypes=10).fit(X, X[:, 0] > 0)
    assert model.gap_ <= 1.001e-6 * getattr(model, "C_", 1)


def test_random_prototypes_follow_the_classes_and_miss_none():
    K, _ = blobs(101)
    y = np.repeat([0, 1, 2], [75, 25, 1])
    assert np.bincount(y[PBSCA(prototypes=13).fit(K, y).support_]).tolist() == [9, 3, 1]


def test_rare_classes_get_a_minimum_of_prototypes():
    K, _ = blobs(300)
    y = np.repeat([0, 1, 2, 3], [240, 45, 12, 3])
    assert np.bincount(y[PBSCN(prototypes=40).fit(K, y).support_]).tolist() == [23, 7, 7, 3]


@pytest.mark.parametrize("similarity", ["precomputed", "features"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_tuning_from_the_sums_scores_what_pbsc_n_does_on_the_same_folds(similarity, n_classes):
    K, y = blobs(160, n_classes)
    weights = np.random.default_rng(0).uniform(0, 2, 160)
    options = {"C": 0.01, "prototypes": 30, "cv": StratifiedKFold(3)}
    tuned = PBSCN(similarity, **options).fit(K, y, weights)
    qs = [q for q in tuned.cv_results_["q"] if tuned.q_ / 4 < q < tuned.q_ * 4]
    refits = PBSCN(similarity, q=qs, **options).fit(K, y, weights)
    losses = dict(zip(tuned.cv_results_["q"], tuned.cv_results_["loss"], strict=True))
    assert len(qs) > 2
    np.testing.assert_allclose([losses[q] for q in qs], refits.cv_results_["loss"], atol=0.003)
    np.testing.assert_allclose(tuned.predict_proba(K), refits.predict_proba(K), atol=0.02)


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
@pytest.mark.parametrize("selection", ["random", "greedy"])
def test_tuning_holds_groups_out_together(learner, selection):
    groups = np.arange(600) // 10
    y = np.random.default_rng(0).integers(0, 2, 60)[groups]  # only its own group tells an item's
    K = 0.8 * (groups[:, None] == groups) + 0.2 * np.eye(600)
    model = learner(prototypes=150, prototype_selection=selection)
    assert min(model.fit(K, y).cv_results_["error"]) < 0.2
    assert min(model.fit(K, y, groups=groups).cv_results_["error"]) > 0.3


def test_many_rows_are_scored_in_one_fold(monkeypatch):
    monkeypatch.setattr(_streaming, "_MOST_SCORED_ROWS", 100)
    K, y = blobs(700, 3)
    model = PBSCN(prototypes=20).fit(K[:600, :600], y[:600])
    fixed = PBSCN(q=model.q_, C=model.C_, prototypes=20, cv=5).fit(K[:600, :600], y[:600])
    test = K[600:, :600]
    np.testing.assert_allclose(model.predict_proba(test), fixed.predict_proba(test), atol=0.2)
    np.testing.assert_allclose(model.objective_, fixed.objective_, rtol=1e-5)


def test_greedy_selection_finds_the_columns_that_matter():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 60))
    model = PBSCA("features", prototypes=2, prototype_selection="greedy")
    assert model.fit(X, X[:, 7] > X[:, 41]).support_.tolist() == [7, 41]


def test_greedy_selection_does_not_flatter_its_own_scores():
    random = np.random.default_rng(0)
    X, y = random.uniform(-1, 1, (400, 800)), random.integers(0, 2, 400)
    model = PBSCA("features", prototypes=30, prototype_selection="greedy").fit(X, y)
    assert min(model.cv_results_["error"]) > 0.4  # the labels are noise


@pytest.mark.parametrize("selection", ["random", "greedy"])
def test_each_pair_is_computed_once_and_prediction_needs_only_prototypes(selection):
    calls = []

    def closeness(a, b):
        calls.append((a, b))
        return 1 / (1 + abs(a - b))

    model = PBSCA(closeness, prototypes=5, prototype_selection=selection)
    model.fit(list(range(100)), np.arange(100) < 50)
    assert len(calls) == len(set(calls)) == (500 if selection == "random" else 50 * 50 + 50 * 5)
    calls.clear()
    model.predict([3])
    assert calls == [(3, i) for i in model.support_]


def test_memory_does_not_grow_with_the_similarities(monkeypatch):
    monkeypatch.setattr(_streaming, "_MOST_SCORED_ROWS", 500)
    monkeypatch.setattr(_matrix, "_BLOCK_ENTRIES", 200 * 1024)

    def peak(n):
        items, y = words(n)
        tracemalloc.start()
        PBSCA("spectrum", q=0.1, prototypes=200).fit(items, y).predict(items)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert (peak(12_000) - peak(2_000)) / 10_000 < 200 * 8 / 8  # an eighth of a row, an item


@pytest.mark.parametrize(("learner", "options"), [(PBSCN, {"prototypes": 20}), (PBSCA, {})])
def test_a_cluster_reaches_the_local_objective(dask_client, learner, options):
    items, y = words(300)
    local = learner("containment", **options).fit(items, y)
    remote = learner("containment", **options).fit(items, y, client=dask_client)
    assert remote.q_ == local.q_
    assert remote.objective_ == pytest.approx(local.objective_, abs=max(local.gap_, remote.gap_))


def test_a_cluster_survives_a_worker_killed_midway(dask_client, tmp_path):
    home, marker = os.getpid(), tmp_path / "killed"

    def closeness(a, b):
        if a == 150 and os.getpid() != home and not marker.exists():
            marker.touch()
            os._exit(1)
        return 1 / (1 + abs(a - b) / 20)

    items, y = list(range(300)), np.arange(300) // 50 % 2
    local = PBSCA(closeness, prototypes=20).fit(items, y)
    remote = PBSCA(closeness, prototypes=20).fit(items, y, client=dask_client)
    assert marker.exists()
    assert remote.objective_ == pytest.approx(local.objective_, abs=1e-6)


def test_an_address_in_place_of_a_client_is_explained():
    with pytest.raises(TypeError, match=r"Client\(address\)"):
        PBSCA(prototypes=5).fit(*blobs(20), client="a scheduler")
