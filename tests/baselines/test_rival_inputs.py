import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import check_estimator

from pbsc._parallel import thread_map
from pbsc.baselines import RLSC, FeatureSVC, LinearVote, SimilarityKNN, SimilaritySVC, SimilaritySVR
from pbsc.baselines._interrupt import interruptible

CLASSIFIERS = [
    FeatureSVC(),
    FeatureSVC(kernel="rbf", C=[0.1, 10]),
    FeatureSVC(penalty="l1", C=[0.1, 1]),
    FeatureSVC(multiclass="crammer_singer", C=[0.1, 1]),
    SimilarityKNN(),
    SimilarityKNN(weights="similarity"),
    SimilaritySVC(),
    SimilaritySVC(multiclass="ovo", repair="clip"),
    RLSC(),
    LinearVote(),
]
every_classifier = pytest.mark.parametrize(
    "model", [model.set_params(cv=2) for model in CLASSIFIERS], ids=repr
)
pytestmark = pytest.mark.filterwarnings("ignore:.*(no better than|no similarity to)")


@pytest.mark.parametrize(
    "model",
    [
        FeatureSVC(C=100, cv=2),
        SimilarityKNN(cv=2),
        SimilaritySVC(C=100, cv=2),
        SimilaritySVR(C=100, epsilon=0.1),
        RLSC(alpha=[1, 0.01], cv=2),
        LinearVote(cv=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_scikit_learn_checks(model):
    exceptions = {
        "check_decision_proba_consistency": "It ignores the pairwise tag.",
    }
    if isinstance(model, RLSC):
        exceptions["check_class_weight_classifiers"] = "Its linear kernel needs an intercept."
    check_estimator(model, expected_failed_checks=exceptions, on_skip=None)


@every_classifier
@pytest.mark.parametrize("n_classes", [2, 3])
def test_probabilities_agree_with_predict_and_threads_change_nothing(problem, model, n_classes):
    K, rows, y = problem(n_classes=n_classes)
    labels = np.array(["ant", "bee", "cat"])[y]
    K.flags.writeable = False
    model = clone(model).fit(K, labels)
    probabilities = model.predict_proba(rows)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(rows))
    assert model.score(K, labels) > 1 / n_classes + 0.15
    threaded = clone(model).set_params(n_jobs=2).fit(K, labels)
    assert_array_equal(threaded.predict_proba(rows), probabilities)


@every_classifier
@pytest.mark.parametrize("value", [0, 0.7])
def test_a_constant_matrix_gives_the_commonest_class(model, value):
    y = [0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2]
    model = clone(model).fit(np.full((14, 14), value), y)
    rows = np.full((2, 14), value)
    assert np.isfinite(model.predict_proba(rows)).all()
    if value or not isinstance(model, RLSC):  # without an intercept, zeros give zeros
        assert model.predict(rows).tolist() == [1, 1]


@every_classifier
def test_tiny_classes_and_contradictory_duplicates(problem, model):
    K, rows, y = problem(size=30)
    items, y = np.r_[np.arange(30), 0, 1, 2, 3], np.r_[y, 1 - y[0], 2, 2, 3]
    model = clone(model).fit(K[np.ix_(items, items)], y)
    assert_allclose(model.predict_proba(rows[:, items]).sum(axis=1), np.ones(20))


@every_classifier
def test_a_fold_that_lacks_classes(problem, model):
    K, rows, y = problem(n_classes=3)
    folds = [(np.flatnonzero(kept), np.flatnonzero(~kept)) for kept in (y > 0, y == 0)]
    model = clone(model).set_params(cv=folds).fit(K, y)
    assert np.isfinite(model.predict_proba(rows)).all()


@every_classifier
def test_a_heavier_class_is_predicted_more(problem, model):
    K, _, y = problem()
    light, heavy = (clone(model).set_params(class_weight={1: w}).fit(K, y) for w in (0.1, 10))
    assert heavy.predict(K).sum() > light.predict(K).sum()


@pytest.mark.parametrize(
    "model",
    [
        SimilaritySVC(C=1, tol=1e-8),
        SimilaritySVR(C=1, epsilon=0.1, tol=1e-8),
        SimilarityKNN(n_neighbors=3),
        RLSC(alpha=1),
        LinearVote(),
    ],
    ids=repr,
)
def test_an_item_of_weight_zero_is_absent(problem, model):
    K, rows, y = problem()
    kept = np.arange(len(y)) % 3 > 0
    expected = clone(model).fit(K[np.ix_(kept, kept)], y[kept])._scores(rows[:, kept])
    assert_allclose(clone(model).fit(K, y, kept)._scores(rows), expected, atol=1e-5)


@pytest.mark.parametrize("rival", [FeatureSVC, SimilarityKNN, SimilaritySVC, RLSC, LinearVote])
def test_the_better_similarity_is_chosen_for_items(rival):
    def useless(a, b):
        return 0.5

    def same_initial(a, b):
        return 1.0 if a[0] == b[0] else -1.0

    words = [initial + str(number) for initial in "ab" for number in range(10)]
    model = rival(similarity=[useless, same_initial]).fit(words, [word[0] for word in words])
    assert model.predict(["b99", "a99"]).tolist() == ["b", "a"]


def test_the_iteration_cap_warns(problem):
    K, _, y = problem()
    with pytest.warns(ConvergenceWarning, match="cap of 3 iterations"):
        model = SimilaritySVC(C=10, max_iter=3).fit(K, y)
    assert model.cv_results_["capped"] == [True]


@pytest.mark.parametrize("kind", ["contradictory", "indefinite"])
def test_no_hard_margin_warns(problem, kind):
    K, _, y = problem("indefinite")
    K = np.ones_like(K) if kind == "contradictory" else K
    with pytest.warns(ConvergenceWarning, match="no hard margin"):
        model = SimilaritySVC(C=np.inf).fit(K, y)
    assert np.isfinite(model.predict_proba(K)).all()


def test_rlsc_survives_a_ridge_that_cancels_an_eigenvalue():
    K = np.kron(np.eye(5), [[0.0, -1], [-1, 0]])
    assert np.isfinite(RLSC(alpha=1).fit(K, np.arange(10) % 2).predict_proba(K)).all()


def test_a_long_solve_can_be_abandoned():
    started, released = threading.Event(), threading.Event()

    def task(fails):
        if fails:
            started.wait(10)
            raise ValueError("stop")
        return interruptible(lambda: started.set() or released.wait(10) or released.set(), np.inf)

    with pytest.raises(ValueError, match="stop"):
        thread_map(task, [False, True], 2)
    assert not released.is_set()
    released.set()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SimilaritySVC(C=-1), "C=-1"),
        (SimilaritySVC(repair="mend"), 'repair="mend"'),
        (SimilaritySVC(multiclass="crammer_singer"), "multiclass="),
        (SimilaritySVC(tol=0), "tol=0"),
        (SimilaritySVC(max_iter=-1), "max_iter=-1"),
        (SimilaritySVC(probability="yes"), "probability="),
        (SimilaritySVC(similarity="features"), "use FeatureSVC"),
        (SimilaritySVR(epsilon=-1), "epsilon=-1"),
        (SimilaritySVR(epsilon="wide"), 'epsilon="wide"'),
        (FeatureSVC(penalty="l1", kernel="rbf"), "do not combine"),
        (FeatureSVC(gamma=0), "gamma=0"),
        (SimilarityKNN(n_neighbors=1.5), "whole numbers"),
        (SimilarityKNN(n_neighbors=61), "from 1 to 60"),
        (SimilarityKNN(weights="distance"), 'weights="distance"'),
        (RLSC(alpha=[]), "alpha="),
        (LinearVote(multiclass="all"), "multiclass='all'"),
    ],
)
def test_bad_settings_are_named(problem, model, message):
    K, _, y = problem()
    with pytest.raises(ValueError, match=message):
        model.fit(K, y)


@pytest.mark.parametrize(
    "model", [SimilaritySVC(C=10), FeatureSVC(C=10, kernel="rbf", gamma=0.1)], ids=repr
)
def test_one_vs_one_probabilities_are_as_good_as_one_vs_rest(model):
    """Calibrated counts of wins have over twice the log loss here."""
    X, y = load_digits(return_X_y=True)
    chosen = np.random.RandomState(0).permutation(len(y))[:700]
    K, y = rbf_kernel(X[chosen], X[chosen[:200]], gamma=1e-3), y[chosen]
    losses = {}
    for scheme in ("ovr", "ovo"):
        model.set_params(multiclass=scheme, cv=3).fit(K[:200], y[:200])
        probabilities = model.predict_proba(K[200:])
        assert_array_equal(probabilities.argmax(axis=1), model.predict(K[200:]))
        losses[scheme] = log_loss(y[200:], probabilities)
    assert losses["ovo"] < 1.3 * losses["ovr"]
