import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import check_estimator

from pbsc.estimators._rvm._machines import RVC, RVR


def sinc(seed, noise=0.1):
    """Return Tipping's example: the matrix and targets of 100 points, and of 500 new ones."""
    random = np.random.default_rng(seed)
    x = np.r_[np.linspace(-10, 10, 100), random.uniform(-10, 10, 500)]
    K = rbf_kernel(x[:, None], x[:100, None], gamma=1 / 9)
    y = np.sinc(x / np.pi) + noise * random.normal(size=600)
    return K[:100], y[:100], K[100:], y[100:]


def blobs(n_classes, size=300):
    """Return a matrix for training and one for testing, labels, and the true test probabilities."""
    y = np.arange(2 * size) % n_classes
    X = np.random.default_rng(0).normal(size=(2 * size, 3)) + 2 * np.eye(3)[y]
    K = rbf_kernel(X, X[:size], gamma=0.05)
    odds = np.exp(2 * X[size:, :n_classes])
    return K[:size], y[:size], K[size:], odds / odds.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("machine", [RVC, RVR])
@pytest.mark.parametrize("similarity", ["precomputed", "features"])
def test_scikit_learn_checks(machine, similarity):
    exceptions = {
        "check_decision_proba_consistency": "It ignores the pairwise tag.",
    }
    exceptions = exceptions if similarity == "precomputed" else None
    check_estimator(machine(similarity=similarity), expected_failed_checks=exceptions, on_skip=None)


def test_sinc_needs_few_points_and_its_intervals_cover():
    covered, noises = [], []
    for seed in range(20):
        K, y, rows, new = sinc(seed)
        model = RVR().fit(K, y)
        assert len(model.support_) < 10
        assert (np.diff(model.evidence_path_) >= 0).all()
        mean, std = model.predict(rows, return_std=True)
        covered.append(np.abs(new - mean) < 1.96 * std)
        noises.append(model.noise_std_)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)
    assert np.mean(noises) == pytest.approx(0.1, abs=0.01)


def test_error_bars_add_the_doubt_about_the_weights_to_the_noise():
    K, y, _, _ = sinc(0)
    model = RVR(tol=1e-8).fit(K, y)
    # Over the training rows, the doubt sums to the number of well-determined weights.
    determined = (model.predict(K, return_std=True)[1] ** 2 / model.noise_std_**2 - 1).sum()
    residual = ((y - model.predict(K)) ** 2).sum()
    assert 1 < determined < len(model.support_) + 1
    assert residual / model.noise_std_**2 == pytest.approx(100 - determined, abs=0.05)


def test_targets_without_noise():
    K, y, rows, new = sinc(0, noise=0)
    assert_allclose(RVR().fit(K, y).predict(rows), new, atol=5e-3)


def test_the_unit_of_the_targets_does_not_matter():
    K, y, rows, _ = sinc(0)
    mean, std = RVR().fit(K, y).predict(rows, return_std=True)
    moved = RVR().fit(K, 1e6 * y + 1e9).predict(rows, return_std=True)
    assert_allclose(moved, (1e6 * mean + 1e9, 1e6 * std), rtol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_probabilities_are_near_the_true_ones(n_classes):
    K, y, rows, truth = blobs(n_classes)
    model = RVC().fit(K, y)
    probabilities = model.predict_proba(rows)
    assert len(model.support_) < 20
    assert np.abs(probabilities - truth).mean() < 0.05
    assert_array_equal(probabilities.argmax(axis=1), model.predict(rows))
    assert_array_equal(RVC(n_jobs=2).fit(K, y).predict_proba(rows), probabilities)
    each = expit(rows[:, model.support_] @ model.coef_.T + model.intercept_)
    each = np.column_stack([1 - each, each]) if n_classes == 2 else each
    assert_allclose(probabilities, each / each.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("machine", [RVC, RVR])
def test_duplicate_columns_are_kept_once(machine):
    K, y, rows, _ = blobs(2, size=40)
    plain = machine(similarity="features", tol=1e-7).fit(K, y)
    tripled = machine(similarity="features", tol=1e-7).fit(np.tile(K, 3), y)
    assert_array_equal(np.sort(tripled.support_ % 40), plain.support_)
    assert_allclose(tripled._scores(np.tile(rows, 3)), plain._scores(rows), atol=1e-2)


@pytest.mark.parametrize("machine", [RVC, RVR])
def test_a_weight_counts_as_repeats(machine):
    K, y, rows, _ = blobs(2, size=40)
    counts = np.arange(40) % 3
    items = np.repeat(np.arange(40), counts)
    weighted = machine(tol=1e-7).fit(K, y, counts)
    repeated = machine(tol=1e-7).fit(K[np.ix_(items, items)], y[items])
    assert counts[weighted.support_].all()
    assert_allclose(weighted._scores(rows), repeated._scores(rows[:, items]), atol=1e-2)


@pytest.mark.parametrize("value", [0, 0.3])
def test_with_every_basis_pruned_the_intercept_predicts(value):
    K, y = np.full((20, 20), value), np.arange(20) < 5
    classifier, regressor = RVC().fit(K, y), RVR().fit(K, y)
    assert len(classifier.support_) == len(regressor.support_) == 0
    assert_allclose(classifier.predict_proba(K), [[0.75, 0.25]] * 20, atol=1e-4)
    mean, std = regressor.predict(K, return_std=True)
    assert_allclose(mean, 0.25)
    assert_allclose(std, y.std(), rtol=0.06)
    assert_allclose(RVC(class_weight="balanced").fit(K, y).predict_proba(K), 0.5, atol=1e-4)


@pytest.mark.parametrize("similarity", ["levenshtein", "spectrum", lambda a, b: 1.0])
def test_every_basis_pruned_on_items(similarity):
    model = RVC(similarity=similarity).fit(["same"] * 4, ["a", "b", "b", "b"])
    assert len(model.support_items_) == 0
    assert model.predict(["other", ""]).tolist() == ["b", "b"]


def test_equal_targets():
    K, _, rows, _ = sinc(0)
    assert_allclose(RVR().fit(K, np.full(100, 0.1)).predict(rows), 0.1)


@pytest.mark.parametrize("machine", [RVC, RVR])
def test_only_the_relevance_vectors_of_the_better_similarity_are_kept(machine):
    def same_initial(a, b):
        return float(a[0] == b[0])

    words = [initial + str(number) for initial in "ab" for number in range(10)]
    model = machine(similarity=[lambda a, b: 0.5, same_initial])
    model.fit(words, [int(word[0] == "b") for word in words])
    assert len(model.support_items_) == 1
    assert_allclose(model.predict(["b99", "a99"]), [1, 0], atol=1e-3)


def test_limits():
    K, y, _, _ = sinc(0)
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        assert RVR(max_iter=1).fit(K, y).n_iter_ == 1
    with pytest.raises(ValueError, match="tol=-1"):
        RVR(tol=-1).fit(K, y)
