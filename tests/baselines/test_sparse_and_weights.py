import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_classifier

from pbsc import RVC, RVR, _resources
from pbsc.baselines import RLSC, FeatureSVC, LinearVote, SimilarityKNN, SimilaritySVC, SimilaritySVR
from pbsc.baselines._neighbours import nearest

MODELS = [
    FeatureSVC(cv=2),
    SimilaritySVC(cv=2),
    SimilarityKNN(),
    RLSC(),
    LinearVote(),
    RVC(),
    SimilaritySVR(cv=2),
    RVR(),
]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    arrays(float, (4, 9), elements=st.sampled_from([0, 0, 0, 0.5, 1, -0.5, -1])), st.integers(1, 7)
)
def test_sparse_neighbours_are_those_of_a_stable_sort(K, count):
    columns = np.array([5, 0, 8, 2, 3, 7, 1])
    expected = columns[np.argsort(-K[:, columns], axis=1, kind="stable")[:, :count]]
    for matrix in K, sparse.csr_array(K):
        found, values = nearest(matrix, columns, count)
        assert_array_equal(found, expected)
        assert_array_equal(values, np.take_along_axis(K, expected, axis=1))


def test_sparse_knn_is_the_dense_one(problem):
    K, rows, y = problem("asymmetric", 3)
    K, rows = K * (K > 0.5), rows * (rows > 0.5)
    dense, thin = (SimilarityKNN().fit(X, y) for X in (K, sparse.csr_array(K)))
    assert thin.cv_results_ == dense.cv_results_
    assert_array_equal(thin.predict_proba(sparse.csr_array(rows)), dense.predict_proba(rows))


def test_only_knn_takes_a_sparse_matrix_that_could_not_be_dense(monkeypatch):
    n = 8000
    rows, y = np.repeat(np.arange(n), 3), np.arange(n) // 2000
    K = sparse.csr_array((np.tile([1, 0.8, 0.6], n), (rows, (rows + np.tile([0, 1, 2], n)) % n)))
    tracemalloc.start()
    try:
        assert SimilarityKNN(n_neighbors=[1, 5]).fit(K, y).score(K, y) > 0.99
        assert tracemalloc.get_traced_memory()[1] < 0.05 * 8 * n**2
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(_resources, "memory_limit", lambda: 2**28)
    with pytest.raises(MemoryError, match=r"FeatureSVC works on a dense matrix.*keeps it sparse"):
        FeatureSVC().fit(K, y)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_weights_that_add_up_to_one_give_the_unweighted_model(problem, model):
    K, rows, y = problem(size=64)  # a power of two, so that the shares are exact
    y = y if is_classifier(model) else K[:, 0] + y
    shared = clone(model).fit(K, y, np.full(64, 1 / 64))
    assert_allclose(shared._scores(rows), clone(model).fit(K, y)._scores(rows), atol=1e-6)


@pytest.mark.parametrize(
    "model",
    [SimilaritySVC(C=0.1), FeatureSVC(C=0.01), SimilaritySVR(C=0.1), RVC(), RVR()],
    ids=repr,
)
def test_weights_that_flatten_a_model_are_named(problem, model):
    K, _, y = problem(n_classes=3)
    with pytest.warns(UserWarning, match="Scale them to a mean of 1"):
        model.fit(K, (y == 0).astype(float), np.full(len(y), 0.034))


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_power_is_the_matrix_raised_to_it(problem, model):
    K, rows, y = problem("indefinite")
    y = y if is_classifier(model) else K[:, 0] + y
    expected = clone(model).fit(K * np.abs(K), y)._scores(rows * np.abs(rows))
    assert_allclose(clone(model).set_params(power=2).fit(K, y)._scores(rows), expected, atol=1e-6)
