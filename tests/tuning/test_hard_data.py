"""Data that misleads a naive search: copies, groups, wild entries, and many classes."""

import warnings

import numpy as np
import pandas as pd
import pytest
from naive.problems import blobs
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.model_selection import StratifiedKFold

from pbsc import PBSCA, PBSCN
from pbsc.estimators._pbsc import _search, _training
from pbsc.similarity import pairwise

learners = pytest.mark.parametrize("learner", [PBSCA, PBSCN])


def gaussians(m, seed):
    y = np.arange(m) % 2
    return np.random.default_rng(seed).normal(size=(m, 2)) + 2.0 * y[:, None], y


def faint_classes(m, n_classes, seed=0):
    """Return a similarity that is far largest on its diagonal, as alignments are."""
    random, y = np.random.default_rng(seed), np.arange(m) % n_classes
    X = 0.45 * random.normal(size=(n_classes, 30))[y] + random.normal(size=(m, 30))
    return np.exp(-cdist(X, X, "sqeuclidean") / 20), y


def chosen_error(model):
    table = model.cv_results_
    return table["error"][int(np.argmin(table["loss"]))]


@learners
def test_giving_every_item_three_times_costs_no_accuracy(learner):
    test, costs = gaussians(2000, 99), []
    for seed in range(3):
        X, y = gaussians(150, seed)
        y ^= np.random.default_rng(seed).random(150) < 0.2
        once = learner("rbf").fit(X, y)
        thrice = learner("rbf").fit(X.repeat(3, axis=0), y.repeat(3))
        costs.append(once.score(*test) - thrice.score(*test))
    assert np.mean(costs) < 0.02


@learners
def test_with_groups_tuning_promises_the_error_on_new_groups(learner):
    random = np.random.default_rng(0)
    centres, labels = gaussians(400, 0)
    centres = np.column_stack([0.5 * centres, random.normal(size=(400, 6))])
    groups = np.repeat(np.arange(400), 4)
    X, y = centres[groups] + 0.05 * random.normal(size=(1600, 8)), labels[groups]
    model = learner("rbf").fit(X[:400], y[:400], groups=groups[:400])
    assert chosen_error(model) == pytest.approx(1 - model.score(X[400:], y[400:]), abs=0.08)
    assert chosen_error(learner("rbf").fit(X[:400], y[:400])) < chosen_error(model) - 0.07


@learners
@pytest.mark.parametrize("mode", ["precomputed", "distance"])
def test_a_wild_entry_is_named_and_does_not_blind_the_search(learner, mode):
    X, y = gaussians(400, 0)
    K = pairwise(X, similarity="rbf")
    K = K if mode == "precomputed" else 1 - K
    ids = [f"p{i}" for i in range(100)]
    train = pd.DataFrame(K[:100, :100].copy(), ids, ids)
    clean = learner(mode).fit(train, y[:100]).score(K[100:, :100], y[100:])
    train.loc["p7", "p31"] = 9999
    with pytest.warns(UserWarning, match="row 'p7', column 'p31' is at least"):
        model = learner(mode).fit(train, y[:100])
    assert model.score(K[100:, :100], y[100:]) > clean - 0.03


@pytest.mark.filterwarnings("ignore:This model is no better")
@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
def test_wild_entries_are_counted_with_prototypes_and_in_sparse_matrices(wrap):
    K, y = blobs(40)
    K[[6, 9], [2, 1]] = -500, 700
    with pytest.warns(UserWarning, match="row 6, column 2, like 1 more, is at least 5.. times"):
        PBSCN(prototypes=10).fit(wrap(K), y)


def test_a_sharp_or_a_sparse_similarity_has_no_wild_entries():
    y = np.arange(60) % 2
    sharp = np.eye(60) + 1e-3 * np.equal.outer(y, y) * np.random.default_rng(0).random((60, 60))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "The entry in")
        warnings.filterwarnings("ignore", "This model is no better")
        PBSCN().fit(sharp, y)
        PBSCN("features").fit(np.eye(60)[:, :40], y)


@learners
def test_weights_that_sum_to_one_give_the_same_model(learner):
    K, y = blobs(60)
    weights = np.random.default_rng(0).uniform(0.5, 2, 60)
    plain, shares = (learner().fit(K, y, w) for w in (weights, weights / weights.sum()))
    assert shares.q_ == plain.q_
    np.testing.assert_array_equal(shares.predict(K), plain.predict(K))
    assert shares.score(K, y) > 0.9


@pytest.mark.parametrize(
    ("learner", "options"), [(PBSCA, {}), (PBSCA, {"q": [0.01, 1e-4, 1e-5]}), (PBSCN, {"C": 0.01})]
)
def test_each_error_in_the_table_is_that_of_converged_refits(learner, options):
    K, y = faint_classes(180, 6)
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(K, y))
    table = learner(cv=folds, **options).fit(K, y).cv_results_
    assert len(table["q"]) >= 2
    for i, error in enumerate(table["error"]):
        model = learner(**{name: table[name][i] for name in ("q", "C") if name in table})
        scores = [
            model.fit(K[np.ix_(train, train)], y[train]).score(K[np.ix_(held, train)], y[held])
            for train, held in folds
        ]
        assert error == pytest.approx(1 - np.mean(scores), abs=0.015)


def test_a_large_C_is_found_where_few_columns_matter():
    X = np.random.default_rng(0).uniform(-1, 1, (700, 100))
    y = X[:, :2].sum(axis=1) > 0
    model, ridge = (PBSCN("features", C=C).fit(X[:100], y[:100]) for C in ("auto", 0.01))
    assert model.C_ >= 10
    assert model.score(X[100:], y[100:]) > ridge.score(X[100:], y[100:]) + 0.1


@pytest.mark.parametrize("walked", [True, False])
def test_a_sample_leads_to_the_model_and_the_probabilities_of_the_whole(walked, monkeypatch):
    K, y = faint_classes(1000, 6)
    train, test = (K[:400, :400], y[:400]), (K[400:, :400], y[400:])
    whole = PBSCN(C=0.01).fit(*train)
    monkeypatch.setattr(_training, "_MOST_EXACT", 200)
    monkeypatch.setattr(_training, "_MOST_PILOT", 150)
    monkeypatch.setattr(_search, "_MOST_WALKED_ENTRIES", np.inf if walked else 0)
    sampled = PBSCN(C=0.01).fit(*train)
    assert (len(sampled.cv_results_["q"]) > 1) == walked
    assert sampled.score(*test) > whole.score(*test) - 0.02
    confidence = sampled.predict_proba(test[0]).max(axis=1).mean()
    assert confidence == pytest.approx(sampled.score(*test), abs=0.05)


@learners
def test_similarities_are_compared_without_folds_unless_folds_are_asked_for(learner, monkeypatch):
    searches, run = [], _search.FoldSearch.run
    monkeypatch.setattr(_search.FoldSearch, "run", lambda self: searches.append(self) or run(self))
    X, y = gaussians(80, 0)
    measures = [lambda a, b: np.cos(7 * a[0] * b[1]), "rbf", "cosine"]
    assert len(learner(measures).fit(X, y).similarity_scores_) == 3
    assert len(searches) == (learner is PBSCA)
    searches.clear()
    model = learner(measures, cv=3).fit(X, y)
    assert str(model.similarity_).startswith("rbf")
    assert len(searches) >= (3 if learner is PBSCA else 1)


def test_where_the_box_fails_pbsc_a_looks_everywhere_and_knows_that_pbsc_n_is_better():
    """Each class needs an intercept near -q, and no column can stand in for it."""
    random, y = np.random.default_rng(0), np.arange(200) % 20
    X = (np.eye(20, 120)[y] + random.normal(0, 0.15, (200, 120))) / 2
    model, whole = (PBSCA("features", q=q).fit(X, y) for q in ("auto", 10.0 ** -np.arange(5)))
    assert min(model.cv_results_["loss"]) <= 1.02 * min(whole.cv_results_["loss"])
    own, other = model._pbsc_n_lead_
    assert own == chosen_error(model) > other + 0.05
    assert not hasattr(PBSCA().fit(*blobs(100)), "_pbsc_n_lead_")
