"""A sparse matrix as items gives the dense values, and is never made dense."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import pbsc
from pbsc.similarity import get, pairwise

MEASURES = [
    *map(get, ["jaccard", "weighted_jaccard", "containment", "rbf", "sigmoid", "cosine"]),
    get("polynomial"),
    get("from_distance", distance="cityblock", conversion="exponential", scale="median"),
    get("callable", function=lambda a, b: 1 / (1 + abs(a - b).sum())),
]


@pytest.mark.parametrize("measure", MEASURES, ids=lambda measure: measure.name)
def test_sparse_rows_give_the_dense_values_in_any_batch(measure):
    rng = np.random.default_rng(0)
    table = rng.random((12, 100)) * (rng.random((12, 100)) < 0.1)
    table[0], table[1], table[2] = 0, table[3], table[3] * (1 + 1e-7)
    stored = sparse.coo_matrix(table)
    K = pairwise(stored, similarity=measure)
    assert_allclose(K, pairwise(table, similarity=measure), rtol=0, atol=1e-14)
    assert_allclose(pairwise(table[:5], stored, measure), K[:5], rtol=0, atol=1e-14)
    assert_array_equal(pairwise(stored.tocsc()[[5, 0]], stored, measure), K[[5, 0]])
    assert measure.name == "sigmoid" or K[1, 3] == K[0, 0] == 1


def test_a_large_offset_does_not_swamp_a_small_distance():
    table = np.zeros((2, 100))
    table[:, 7] = 1e9 + np.array([0.25, 1.25])
    assert pairwise(sparse.csr_array(table), similarity=get("rbf", gamma=1))[0, 1] == np.exp(-1)


def test_stored_zeros_and_repeats_are_read_without_changing_the_input():
    messy = sparse.csr_array(([1.0, 0.0, 1.0, 2.0], [9, 3, 9, 9], [0, 3, 4]), shape=(2, 100))
    assert pairwise(messy, similarity="weighted_jaccard")[0, 1] == 1
    assert messy.indices.tolist() == [9, 3, 9, 9]
    messy.data[3] = np.nan
    with pytest.raises(ValueError, match="NaN at row 1, column 9"):
        pairwise(messy, similarity="cosine")


@pytest.mark.parametrize("name", ["jaccard", "cosine"])
def test_a_wide_matrix_fits_saves_and_predicts_in_little_memory(name, tmp_path):
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    columns = np.column_stack([y, rng.integers(2, 10**9, (40, 4))]).ravel()
    X = sparse.csr_array((np.ones(200), columns, np.arange(0, 201, 5)), shape=(40, 10**9))
    tracemalloc.start()
    try:
        pbsc.save(pbsc.PBSCN(name).fit(X[:30], y[:30]), tmp_path / "model")
        assert pbsc.load(tmp_path / "model").score(X[30:], y[30:]) == 1
        assert tracemalloc.get_traced_memory()[1] < 2**27
    finally:
        tracemalloc.stop()
