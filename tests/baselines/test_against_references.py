"""With fixed settings, each rival is the model that scikit-learn or its definition gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, SVR, LinearSVC

from pbsc.baselines import RLSC, FeatureSVC, LinearVote, SimilarityKNN, SimilaritySVC, SimilaritySVR

TIGHT = {"tol": 1e-7}
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, 60)


def one_vs_rest(reference, K, y, rows, weights=None):
    classes = np.unique(y)[1:] if y.max() == 1 else np.unique(y)
    scores = [reference.fit(K, y == c, weights).decision_function(rows) for c in classes]
    return np.column_stack(scores).squeeze()


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_kernel_svm(problem, n_classes, weights):
    K, rows, y = problem(n_classes=n_classes)
    reference = SVC(kernel="precomputed", C=3, **TIGHT)
    model = SimilaritySVC(C=3, **TIGHT).fit(K, y, weights)
    expected = one_vs_rest(reference, K, y, rows, weights)
    assert_allclose(model.decision_function(rows), expected, atol=1e-5)
    model.set_params(multiclass="ovo").fit(K, y, weights)
    expected = reference.fit(K, y, weights).decision_function(rows)
    assert_allclose(model.decision_function(rows), expected, atol=1e-5)


def test_balanced_classes(problem):
    K, rows, y = problem(n_classes=4)
    options = {"C": 1, "class_weight": "balanced", **TIGHT}
    expected = SVC(kernel="precomputed", **options).fit(K, y == 0).decision_function(rows)
    found = SimilaritySVC(**options).fit(K, y == 0).decision_function(rows)
    assert_allclose(found, expected, atol=1e-5)


def test_hard_margin_separates_with_margin_one(problem):
    K, _, y = problem()
    model = SimilaritySVC(C=np.inf, tol=1e-5).fit(K, y)
    margins = (2 * y - 1) * model.decision_function(K)
    assert margins.min() == pytest.approx(1, abs=1e-2)
    assert_allclose(margins[model.support_], 1, atol=1e-2)


@pytest.mark.parametrize("epsilon", [0, 0.2])
def test_svr(problem, epsilon):
    K, rows, y = problem()
    targets = 5 * K[:, 0] + y + 100
    reference = SVR(kernel="precomputed", C=2, epsilon=epsilon, **TIGHT).fit(K, targets, WEIGHTS)
    model = SimilaritySVR(C=2, epsilon=epsilon, **TIGHT).fit(K, targets, WEIGHTS)
    assert_allclose(model.predict(rows), reference.predict(rows), atol=1e-4)
    assert_array_equal(model.support_, np.sort(reference.support_))


@pytest.mark.parametrize("probability", [True, False])  # by the spectrum, and by one solve
@pytest.mark.parametrize("kind", ["definite", "indefinite"])
@pytest.mark.filterwarnings("ignore:Singular matrix")
def test_rlsc(problem, kind, probability):
    K, rows, y = problem(kind, n_classes=3)
    signs = np.where(y[:, None] == np.arange(3), 1.0, -1.0)
    expected = KernelRidge(kernel="precomputed", alpha=0.1).fit(K, signs, WEIGHTS).predict(rows)
    model = RLSC(alpha=0.1, probability=probability).fit(K, y, WEIGHTS)
    assert_allclose(model.decision_function(rows), expected, atol=1e-8)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_feature_svm(problem, kernel, n_classes):
    K, rows, y = problem("asymmetric", n_classes)
    options = {"C": 0.5, "kernel": kernel, "gamma": 0.3, **TIGHT}
    found = FeatureSVC(**options).fit(K, y, WEIGHTS).decision_function(rows)
    assert_allclose(found, one_vs_rest(SVC(**options), K, y, rows, WEIGHTS), atol=1e-4)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"penalty": "l1"}, {"penalty": "l1"}),
        ({"multiclass": "crammer_singer"}, {"multi_class": "crammer_singer"}),
    ],
)
def test_liblinear_feature_svms(problem, ours, theirs):
    K, rows, y = problem("asymmetric", 3)
    centre = K.mean(axis=0)  # liblinear penalises the intercept, so the origin matters
    reference = LinearSVC(C=0.5, max_iter=10**5, random_state=0, **theirs, **TIGHT)
    reference.fit(K - centre, y, WEIGHTS)
    model = FeatureSVC(C=0.5, **ours, **TIGHT).fit(K, y, WEIGHTS)
    expected = reference.decision_function(rows - centre)
    assert_allclose(model.decision_function(rows), expected, atol=1e-3)
    assert_array_equal(model.support_, np.flatnonzero(reference.coef_.any(axis=0)))


@pytest.mark.parametrize("k", [1, 5, 59])
@pytest.mark.parametrize("weights", ["uniform", "similarity"])
def test_knn(problem, k, weights):
    K, rows, y = problem("asymmetric")
    by_similarity = "uniform" if weights == "uniform" else lambda d: np.maximum(1 - d, 0)
    reference = KNeighborsClassifier(k, metric="precomputed", weights=by_similarity).fit(1 - K, y)
    found = SimilarityKNN(n_neighbors=k, weights=weights).fit(K, y).decision_function(rows)
    assert_allclose(found, np.diff(reference.predict_proba(1 - rows))[:, 0], atol=1e-8)


def test_knn_gives_a_tied_vote_to_the_nearest():
    model = SimilarityKNN(n_neighbors=2).fit(np.eye(4), list("aabb"))
    assert model.predict([[0.9, 0, 0.8, 0], [0.8, 0, 0.9, 0]]).tolist() == ["a", "b"]


def test_knn_does_not_rank_equal_similarities_by_position():
    model = SimilarityKNN(n_neighbors=50).fit(np.eye(100), np.arange(100) >= 50)
    assert abs(model.decision_function(np.zeros((1, 100)))[0]) < 0.5


def test_linear_vote(problem):
    K, _, y = problem("asymmetric")
    w = np.sign(np.column_stack([np.ones(60), K]).T @ (WEIGHTS * (2 * y - 1))) / 61
    model = LinearVote().fit(K, y, WEIGHTS)
    assert_allclose(np.r_[model.intercept_, model.coef_[0]], w)


def test_linear_vote_fits_each_pair_on_its_own_block(problem):
    K, _, y = problem("asymmetric", 3)
    pair = np.flatnonzero(y != 1)
    alone = LinearVote().fit(K[np.ix_(pair, pair)], y[pair] == 0)
    assert_allclose(LinearVote(multiclass="ovo").fit(K, y).coef_[1, pair], alone.coef_[0])
