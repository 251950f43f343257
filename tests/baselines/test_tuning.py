import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold

from pbsc._learning._multiclass import class_margins
from pbsc._learning._task import Task
from pbsc.baselines import (
    RLSC,
    FeatureSVC,
    LinearVote,
    SimilarityKNN,
    SimilaritySVC,
    SimilaritySVR,
    _margin,
)
from pbsc.baselines import _search as search

pytestmark = pytest.mark.filterwarnings("ignore:The matrix is asymmetric")

FIXED = [
    SimilaritySVC(C=0.2, tol=1e-8),
    SimilaritySVC(C=2, tol=1e-8, repair="clip", multiclass="ovo"),
    SimilaritySVC(C=2, tol=1e-8, repair="square"),
    FeatureSVC(C=2, tol=1e-8),
    FeatureSVC(C=2, tol=1e-8, kernel="rbf", gamma=0.2),
    FeatureSVC(C=2, tol=1e-8, similarity="features"),
    FeatureSVC(C=0.5, penalty="l1"),
    FeatureSVC(C=0.5, multiclass="crammer_singer", tol=0.1),
    SimilarityKNN(n_neighbors=4, weights="similarity"),
    RLSC(alpha=0.3),
    LinearVote(),
    LinearVote(multiclass="ovo"),
]


@pytest.mark.parametrize("model", FIXED, ids=repr)
def test_fold_scores_are_those_of_a_fresh_fit_on_the_sliced_block(problem, model):
    K, _, y = problem("asymmetric", 3)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    # The last rows are in neither part of any fold.
    folds = list(KFold(3, shuffle=True, random_state=0).split(y[:-5]))
    task = Task(y, 3, weights, folds, square=model.similarity != "features")
    expected = []
    for fold in folds:
        block, rows = task.split(K, fold)
        fresh = clone(model).set_params(probability=False).fit(block, y[fold[0]], weights[fold[0]])
        if model.multiclass == "ovo":
            expected.append(class_margins(fresh._votes(rows[:, fresh.support_]), 3, "ovo"))
        else:
            expected.append(fresh.decision_function(rows))
    assert_allclose(fresh._tune(K, task, True).scores, np.concatenate(expected), atol=1e-3)


@pytest.mark.parametrize(
    ("model", "name", "grid", "scoring"),
    [
        (SimilaritySVC(), "C", [0.01, 1, 100], None),
        (FeatureSVC(), "C", [0.001, 0.1, 10], None),
        (RLSC(), "alpha", [100, 1, 0.001], None),
        (SimilarityKNN(), "n_neighbors", [1, 2, 9, 30], None),
        (SimilaritySVR(epsilon=0.1), "C", [0.01, 1, 100], "neg_mean_squared_error"),
    ],
)
def test_a_list_is_searched_as_grid_search_does(problem, model, name, grid, scoring):
    K, _, y = problem(n_classes=3)
    fixed = model if scoring else clone(model).set_params(probability=False)  # so no inner folds
    reference = GridSearchCV(fixed, {name: grid}, cv=KFold(4), scoring=scoring, refit=False).fit(
        K, y
    )
    tuned = clone(model).set_params(cv=KFold(4), **{name: grid}).fit(K, y)
    losses = (0 if scoring else 1) - reference.cv_results_["mean_test_score"]
    assert_allclose(tuned.cv_results_["loss"], losses, atol=1e-3)
    assert getattr(tuned, name + "_") == grid[np.argmin(losses.round(9))]


def test_the_walk_stops_early_and_loses_little(problem):
    K, _, y = problem("indefinite", size=150)
    walked, whole = SimilaritySVC().fit(K, y), SimilaritySVC(C=search.C_GRID).fit(K, y)
    assert len(walked.cv_results_["C"]) < len(whole.cv_results_["C"])
    least = min(whole.cv_results_["loss"])
    standard_error = np.sqrt(least * (1 - least) / len(y))
    assert min(walked.cv_results_["loss"]) <= least + standard_error


def test_the_walk_crosses_the_plateau_before_learning_starts(problem):
    K, _, y = problem(n_classes=4, size=150)
    model = SimilaritySVC().fit(1e-4 * K + np.outer(*2 * [np.arange(150) == 0]), y == 0)
    assert model.C_ >= 1e3
    assert min(model.cv_results_["loss"]) < 0.2


@pytest.mark.parametrize(
    ("model", "shift"),
    [
        (SimilaritySVC(), 0),
        (SimilaritySVC(repair="square"), 0),
        (SimilaritySVR(), 0),
        (FeatureSVC(), 0),
        (FeatureSVC(), 0.9),
        (FeatureSVC(kernel="rbf", C=1), 0),  # gamma absorbs the span
        (FeatureSVC(penalty="l1"), 0),
        (FeatureSVC(multiclass="crammer_singer"), 0),
        (RLSC(), 0),
    ],
    ids=repr,
)
def test_tiny_similarities_do_not_handicap_a_rival(problem, model, shift):
    K, rows, y = problem(n_classes=4)
    y = np.minimum(y, 2)
    expected = model.set_params(cv=2).fit(K, y)._scores(rows)
    found = model.fit(shift + 1e-7 * K, y)._scores(shift + 1e-7 * rows)
    assert_allclose(found, expected, atol=0.02)


def test_the_walk_ends_once_no_weight_is_at_its_bound():
    y = np.arange(20) % 2
    assert SimilaritySVC().fit(y[:, None] == y, y).cv_results_["C"][-1] <= 10


def test_svr_does_not_depend_on_the_unit_of_the_targets(problem):
    K, rows, y = problem()
    targets = K[:, 0] + 0.1 * y
    small, large = (SimilaritySVR(cv=2).fit(K, unit * targets) for unit in (2.0**-20, 2.0**20))
    assert_allclose(2.0**40 * small.predict(rows), large.predict(rows), rtol=1e-6)


@pytest.mark.parametrize(
    "model", [FeatureSVC(), SimilaritySVC(), SimilaritySVC(repair="flip")], ids=repr
)
def test_folds_that_do_not_fit_in_memory_are_remade(problem, model, monkeypatch):
    K, _, y = problem("indefinite")
    expected = model.fit(K, y).cv_results_
    monkeypatch.setattr(search, "memory_limit", lambda: 12 * K.nbytes)
    monkeypatch.setattr(_margin, "_KEPT_BYTES", 0)
    assert model.fit(K, y).cv_results_ == expected


def test_fixed_settings_without_probabilities_run_no_folds(problem):
    K, rows, y = problem()
    model = SimilaritySVC(C=1, probability=False).fit(K, y)
    assert model.cv_results_ == {}
    assert not hasattr(model, "predict_proba")
    assert not hasattr(model.set_params(probability=True), "predict_proba")
    assert_allclose(model.decision_function(rows), SimilaritySVC(C=1).fit(K, y)._scores(rows))


@pytest.mark.parametrize("model", [SimilaritySVC(n_jobs=2), FeatureSVC(penalty="l1")], ids=repr)
def test_a_cap_is_reported_once_and_global_state_is_left_alone(problem, model):
    K, _, y = problem()
    generator = np.random.get_state()  # noqa: NPY002
    with pytest.warns(ConvergenceWarning, match="cap of 2 iterations") as caught:  # noqa: PT031
        filters = list(warnings.filters)
        model.set_params(C=10, max_iter=2).fit(K, y)
        assert warnings.filters == filters
    assert [warning.category for warning in caught].count(ConvergenceWarning) == 1
    assert model.cv_results_["capped"] == [True]
    np.testing.assert_equal(np.random.get_state(), generator)  # noqa: NPY002
