import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import StratifiedKFold

from pbsc import PBSCA, PBSCN
from pbsc.estimators._pbsc._large import _choice, _sparse_training


def hits(n, n_classes=4, share=0.6, seed=0):
    """Return each item's hit on itself and on six others, of which `share` are of its class."""
    random = np.random.default_rng(seed)
    y, rows = np.arange(n) % n_classes, np.repeat(np.arange(n), 6)
    own = random.integers(0, n // n_classes, len(rows)) * n_classes + y[rows]
    columns = np.where(random.random(len(rows)) < share, own, random.integers(0, n, len(rows)))
    K = sparse.csr_array((random.uniform(20, 80, len(rows)), (rows, columns)), (n, n))
    return K + 200 * sparse.eye_array(n, format="csr"), y


@pytest.fixture
def always_sparse(monkeypatch):
    monkeypatch.setattr(_choice, "_MOST_SMALL_CELLS", 0)


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
def test_a_small_sparse_matrix_gives_the_dense_bits(learner):
    K, y = hits(80)
    np.testing.assert_array_equal(learner().fit(K, y).coef_, learner().fit(K.toarray(), y).coef_)


@pytest.mark.parametrize(("learner", "C"), [(PBSCA, {}), (PBSCN, {"C": 1.0})])
@pytest.mark.parametrize("multiclass", ["ovr", "ovo"])
@pytest.mark.parametrize("similarity", ["precomputed", "features"])
def test_sparse_folds_and_fits_equal_dense_ones(always_sparse, learner, C, multiclass, similarity):
    K, y = hits(90, 3)
    weights = np.random.default_rng(0).uniform(0, 2, 90)
    options = {"q": [0.1, 0.03], "tol": 1e-12, "cv": 3, "multiclass": multiclass, "power": 2, **C}
    found, dense = (learner(similarity, **options).fit(X, y, weights) for X in (K, K.toarray()))
    assert found.n_iter_ != dense.n_iter_ or not np.array_equal(found.coef_, dense.coef_)
    np.testing.assert_allclose(found.cv_results_["loss"], dense.cv_results_["loss"], atol=1e-4)
    np.testing.assert_allclose(found.objective_, dense.objective_, atol=1e-11)
    np.testing.assert_allclose(found.predict_proba(K), dense.predict_proba(K), atol=1e-3)


def test_ridge_tuning_scores_what_pbsc_n_does_on_the_same_folds(always_sparse):
    K, y = hits(200, 2)
    cv = StratifiedKFold(3)
    tuned = PBSCN(C=0.01, cv=cv).fit(K, y).cv_results_
    refits = PBSCN(C=0.01, q=tuned["q"], cv=cv).fit(K.toarray(), y).cv_results_
    assert len(tuned["q"]) > 2
    np.testing.assert_allclose(tuned["loss"], refits["loss"], atol=0.005)


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
def test_hundreds_of_classes_are_tuned_as_well_as_on_the_dense_matrix(always_sparse, learner):
    K, y = hits(720, 60)
    train, test = K[:540, :540], K[540:, :540]
    model = learner().fit(train, y[:540])
    assert np.max(model.gap_) <= 1.1e-6
    dense = PBSCN().fit(train.toarray(), y[:540])
    assert model.score(test, y[540:]) >= dense.score(test, y[540:]) - 0.03
    confidence = model.predict_proba(test).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(test, y[540:]), abs=0.15)


def test_the_search_of_many_classes_stops_before_a_q_that_is_too_dear(always_sparse, monkeypatch):
    K, y = hits(300, 50)
    free = PBSCA().fit(K, y)
    monkeypatch.setattr(_sparse_training, "_USUAL_SWEEPS", 6)
    monkeypatch.setattr(_sparse_training, "_MOST_WORK", 0)
    held_back = PBSCA().fit(K, y)
    assert min(held_back.cv_results_["q"]) > min(free.cv_results_["q"])
    assert np.max(held_back.gap_) <= 1e-6


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
def test_tuning_holds_groups_out_together(always_sparse, learner):
    groups = np.arange(400) // 4
    y = np.random.default_rng(0).integers(0, 2, 100)[groups]  # only its own group tells an item's
    K = sparse.block_diag([0.8 + 0.2 * np.eye(4)] * 100, format="csr")
    assert min(learner().fit(K, y).cv_results_["error"]) < 0.1
    assert min(learner().fit(K, y, groups=groups).cv_results_["error"]) > 0.35


@pytest.mark.parametrize(("learner", "prototypes"), [(PBSCA, None), (PBSCN, "auto")])
def test_all_items_vote_in_memory_that_follows_the_entries(learner, prototypes):
    K, y = hits(6000, 2)
    tracemalloc.start()
    model = learner(prototypes=prototypes).fit(K[:5000, :5000], y[:5000])
    accuracy = model.score(K[5000:, :5000], y[5000:])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(model.support_) == 5000
    assert accuracy > 0.85
    assert peak < 5000**2 * 8 / 10


@pytest.mark.filterwarnings("ignore:The entry in row")
@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
def test_one_huge_entry_does_not_blind_the_search(always_sparse, learner):
    K, y = hits(1000)
    train, test = K[:800, :800], K[800:, :800]
    plain = learner().fit(train, y[:800]).score(test, y[800:])
    train.data[77] *= 1e4
    assert learner().fit(train, y[:800]).score(test, y[800:]) >= plain - 0.03


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
def test_a_matrix_with_no_entries_gives_the_commonest_class(always_sparse, learner):
    K = sparse.csr_array((60, 60))
    assert set(learner().fit(K, np.arange(60) % 3 > 0).decision_function(K) > 0) == {True}


def test_prototypes_that_miss_most_hits_warn():
    with pytest.warns(UserWarning, match='no similarity to any prototype.*prototypes="auto"'):
        PBSCN(prototypes=10).fit(*hits(400))
