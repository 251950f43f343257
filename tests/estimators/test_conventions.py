import pickle

import numpy as np
import pytest
from naive.problems import blobs
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from pbsc import PBSCA, PBSCN
from pbsc._learning._multiclass import class_margins
from pbsc.estimators._pbsc import _folds, _path

learners = pytest.mark.parametrize("learner", [PBSCA, PBSCN])


def exceptions(estimator):
    if estimator.similarity == "precomputed":
        return {"check_decision_proba_consistency": "it ignores the pairwise tag: X is not square"}
    reason = "a repeated item is also one more voter, which changes the prior; a weight is not"
    if estimator.similarity == "features":
        reason = "the optimum is not unique, so only objectives agree, which is tested below"
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


@parametrize_with_checks(
    [PBSCA(), PBSCN(), PBSCA("rbf"), PBSCA("features"), PBSCA(prototypes=20)],
    expected_failed_checks=exceptions,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@learners
@pytest.mark.parametrize("options", [{}, {"multiclass": "ovo"}])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_fold_scores_equal_a_fresh_fit_on_the_sliced_block(
    learner, options, n_classes, monkeypatch
):
    K, y = blobs(45, n_classes)
    weights = np.random.default_rng(0).uniform(0.5, 2, 45)
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(K, y))
    fixed = {"tol": 1e-14, **options} | ({"C": 3.0} if learner is PBSCN else {})
    seen = []
    monkeypatch.setattr(learner, "_calibrate", lambda *given: seen.append(given[-1]))
    monkeypatch.setattr(_path, "_best", lambda trials: trials[-1])  # the warm-started one
    learner(q=[1, 0.1], cv=folds, **fixed).fit(K, y, weights)
    fresh = [
        learner(q=0.1, **fixed).fit(K[np.ix_(train, train)], y[train], weights[train])
        for train, _ in folds
    ]
    votes = [
        K[np.ix_(held, train)] @ model.coef_.T + model.intercept_
        for model, (train, held) in zip(fresh, folds, strict=True)
    ]
    expected = class_margins(np.concatenate(votes), n_classes, fresh[0].multiclass)
    np.testing.assert_allclose(seen[0].scores, expected, atol=1e-6)


@learners
def test_many_classes_equal_scikit_learns_wrappers(learner):
    K, y = blobs(80, 4)
    train, test = K[:60, :60], K[60:, :60]
    binary = learner(q=0.05, tol=1e-12, **({"C": 3.0} if learner is PBSCN else {}))
    rest = OneVsRestClassifier(binary).fit(train, y[:60])
    pairs = OneVsOneClassifier(binary).fit(train, y[:60])
    for multiclass, peer, n_problems in [("ovr", rest, 4), ("ovo", pairs, 6)]:
        model = binary.set_params(multiclass=multiclass).fit(train, y[:60])
        assert model.coef_.shape == (n_problems, 60)
        assert model.objective_.shape == model.gap_.shape == model.intercept_.shape == (n_problems,)
        np.testing.assert_allclose(
            model.decision_function(test), peer.decision_function(test), atol=1e-5
        )


@learners
def test_the_vote_is_the_weights_times_a_row(learner):
    K, y = blobs(90)
    model = learner().fit(K[:60, :60], y[:60])
    assert model.coef_.shape == (1, 60)
    assert isinstance(model.objective_, float)
    assert isinstance(model.gap_, float)
    expected = K[60:, :60] @ model.coef_[0] + model.intercept_[0]
    np.testing.assert_allclose(model.decision_function(K[60:, :60]), expected)
    np.testing.assert_array_equal(model.predict(K[60:, :60]), expected > 0)


@learners
@pytest.mark.parametrize(("n_classes", "multiclass"), [(2, "ovr"), (4, "ovr"), (4, "ovo")])
def test_probabilities_are_calibrated_and_agree_with_the_vote(learner, n_classes, multiclass):
    K, y = blobs(900, n_classes)
    model = learner(multiclass=multiclass).fit(K[:200, :200], y[:200])
    test, truth = K[200:, :200], y[200:]
    chances, predicted = model.predict_proba(test), model.predict(test)
    np.testing.assert_array_equal(chances.argmax(axis=1), predicted)
    assert chances.max(axis=1).mean() == pytest.approx(np.mean(predicted == truth), abs=0.06)
    assert log_loss(truth, chances) < 0.5 * np.log(n_classes)


@learners
@pytest.mark.parametrize("shrink", [1, 1e-3])
def test_auto_finds_the_best_of_the_whole_path(learner, shrink):
    """A faint signal on top of a constant gives a long plateau, which must not end the search."""
    K, y = blobs(200)
    kept = np.flatnonzero((y == 0) | (np.arange(200) < 70))
    K, y = 0.5 + shrink * K[np.ix_(kept, kept)] / 2, y[kept]
    fixed = {"C": 1.0} if learner is PBSCN else {}
    whole = learner(q=10 ** (-np.arange(13) / 2), **fixed).fit(K, y)
    auto = learner(**fixed).fit(K, y)
    assert min(auto.cv_results_["loss"]) <= 1.02 * min(whole.cv_results_["loss"]) < 0.5


def test_the_path_stops_once_the_score_has_turned():
    K, y = blobs(200)
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, K.shape)
    model = PBSCA().fit(K / 2 + noise, y)
    tried = model.cv_results_["q"]
    assert tried[0] == 1
    assert model.q_ in tried[-3:-1]


@learners
def test_the_search_ends_when_clean_data_leaves_nothing_to_choose(learner):
    y = np.arange(200) % 2
    K = np.equal.outer(y, y) * 0.9 + np.random.default_rng(0).uniform(0, 0.1, (200, 200))
    table = learner().fit(K, y).cv_results_
    assert table["error"][-1] == 0
    assert table["loss"][-1] < 0.01 <= min(table["loss"][:-1])


def test_a_preview_of_the_folds_saves_the_last_step_and_changes_no_score(monkeypatch):
    K, y = blobs(400)
    K = K / 2 + np.random.default_rng(0).uniform(-0.5, 0.5, K.shape)
    whole = PBSCA().fit(K, y)
    monkeypatch.setattr(_folds, "_ROWS_TO_PREVIEW", 100)
    raced = PBSCA().fit(K, y)
    assert raced.q_ == whole.q_
    assert raced.cv_results_["loss"] == whole.cv_results_["loss"][:-1]


@pytest.mark.parametrize(("q", "C"), [(0.1, "auto"), ("auto", [1, 50]), ([0.1, 0.02], [1, 50])])
def test_pbsc_n_chooses_within_what_it_is_given(q, C):
    model = PBSCN(q=q, C=C).fit(*blobs(60))
    table = model.cv_results_
    assert q == "auto" or set(table["q"]) == set(np.atleast_1d(q))
    assert C == "auto" or set(table["C"]) == set(C)
    chosen = list(zip(table["q"], table["C"], strict=True)).index((model.q_, model.C_))
    assert table["loss"][chosen] == pytest.approx(min(table["loss"]), rel=1e-3)


@learners
def test_whole_weights_are_repeated_rows(learner):
    K, y = blobs(30)
    counts = np.arange(30) % 4
    model = learner("features", q=0.1, tol=1e-12, **({"C": 3.0} if learner is PBSCN else {}))
    repeated = model.fit(K.repeat(counts, axis=0), y.repeat(counts)).objective_
    assert model.fit(K, y, counts).objective_ == pytest.approx(repeated, abs=1e-10)


def test_class_weights_are_sample_weights():
    K, y = blobs(50)
    by_class = PBSCA(class_weight={0: 1, 1: 9}).fit(K, y)
    np.testing.assert_array_equal(by_class.coef_, PBSCA().fit(K, y, 1 + 8 * y).coef_)
    y = (np.arange(50) < 10).astype(int)
    balanced = PBSCA(class_weight="balanced", q=0.1, tol=1e-12).fit(K, y)
    by_hand = PBSCA(q=0.1, tol=1e-12).fit(K, y, 1 + 3 * y)
    assert balanced.objective_ == pytest.approx(by_hand.objective_, abs=1e-10)


@learners
def test_threads_and_pickling_change_nothing(learner):
    K, y = blobs(90, 3)
    model = pickle.loads(pickle.dumps(learner(n_jobs=2).fit(K, y)))
    np.testing.assert_array_equal(model.predict_proba(K), learner().fit(K, y).predict_proba(K))


def test_nested_searches_slice_rows_and_columns():
    K, y = blobs(90)
    search = GridSearchCV(make_pipeline(PBSCA()), {"pbsca__q": [1, 0.03]}, cv=3)
    folds = list(StratifiedKFold(3).split(K, y))
    expected = [
        search.fit(K[np.ix_(train, train)], y[train]).score(K[np.ix_(test, train)], y[test])
        for train, test in folds
    ]
    assert cross_val_score(search, K, y, cv=folds, error_score="raise").tolist() == expected
    assert min(expected) > 0.8


def test_overlapping_folds_work():
    K, y = blobs(60)
    assert PBSCA(cv=ShuffleSplit(4, test_size=0.5, random_state=0)).fit(K, y).score(K, y) > 0.9


@pytest.mark.parametrize(
    "bad",
    [
        {"q": 0},
        {"q": []},
        {"q": "best"},
        {"q": np.nan},
        {"q": 1e-200},
        {"q": 1e200},
        {"C": -1},
        {"C": 1e-300},
        {"n_jobs": 0},
        {"n_jobs": "all"},
        {"class_weight": [1, 2]},
        {"tol": 0},
        {"max_iter": 2.5},
        {"solver": "sgd"},
        {"multiclass": "all"},
        {"cv": 1},
        {"prototypes": 0},
        {"prototype_selection": "best"},
    ],
)
def test_a_bad_setting_is_named_and_the_earlier_fit_survives(bad):
    K, y = blobs(20)
    model = PBSCN().fit(K, y)
    before = model.predict_proba(K)
    with pytest.raises(ValueError, match=f"{next(iter(bad))}=.*Use "):
        model.set_params(**bad).fit(K, y)
    np.testing.assert_array_equal(model.predict_proba(K), before)
