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

learners = pytest.mark.parametrize("learner", [PBSCA, PBSCN])
UNTUNED = {"q": 0.03, "cv": 2}  # where the checks are of the input, and the search adds only time


def exceptions(estimator):
    if estimator.similarity == "precomputed":
        return {"check_decision_proba_consistency": "it ignores the pairwise tag: X is not square"}
    reason = "a repeated item is also one more voter, which changes the prior; a weight is not"
    if estimator.similarity == "features":
        reason = "the optimum is not unique, so only objectives agree, which is tested below"
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


@parametrize_with_checks(
    [
        PBSCA(),
        PBSCN(),
        PBSCA("rbf", **UNTUNED),
        PBSCA("features", **UNTUNED),
        PBSCA(prototypes=20, **UNTUNED),
    ],
    expected_failed_checks=exceptions,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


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
