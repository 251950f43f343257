"""Sparse matrices, powers, and matrices that are the wrong way round."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

import pbsc
from pbsc._inputs import TrainingData
from pbsc.baselines import RLSC, SimilarityKNN
from pbsc.similarity import get

RANDOM = np.random.default_rng(0)
Y = np.arange(120) % 3
POINTS = 3 * np.eye(3)[Y] + RANDOM.normal(size=(120, 3))
D = cdist(POINTS, POINTS[:90])


@pytest.mark.parametrize("learner", [pbsc.PBSCA, pbsc.PBSCN, SimilarityKNN])
def test_an_absent_distance_is_far(learner):
    search = NearestNeighbors(n_neighbors=10).fit(POINTS[:90])
    train = search.kneighbors_graph(mode="distance")  # with no diagonal
    test = search.kneighbors_graph(POINTS[90:], mode="distance")
    given = sparse.vstack([train, test]).toarray()
    K = np.where(given > 0, np.maximum(1 - given / train.max(), 0), np.eye(120, 90))
    model = learner("distance").fit(train, Y[:90])
    expected = learner().fit(K[:90], Y[:90]).decision_function(K[90:])
    np.testing.assert_allclose(model.decision_function(test), expected, atol=1e-9)
    assert model.score(test, Y[90:]) > 0.85


def test_after_a_sparse_fit_a_far_distance_counts_as_an_absent_one(tmp_path):
    cut = np.quantile(D, 0.3)
    near = sparse.csr_array(np.where(cut > D, D, 0))
    pbsc.save(pbsc.PBSCN("distance").fit(near[:90], Y[:90]), tmp_path / "model.pbsc")
    model = pbsc.load(tmp_path / "model.pbsc")
    np.testing.assert_allclose(model.decision_function(D[90:]), model.decision_function(near[90:]))


def test_a_stored_distance_of_zero_is_near():
    matrix = sparse.csr_array(([0.0, 4.0, 1.0], ([0, 0, 2], [1, 2, 0])), shape=(3, 3))
    source = TrainingData(matrix, "distance").source()
    assert source.whole().tolist() == [[1, 1, 0], [0, 1, 0], [0.75, 0, 1]]
    assert source.powered(2).sparse().toarray()[2, 0] == 0.75**2
    assert matrix.data.tolist() == [0, 4, 1]


def test_a_fault_in_a_sparse_matrix_is_named_by_its_place():
    matrix = sparse.lil_array(np.eye(6))
    matrix[4, 2] = np.inf
    with pytest.raises(ValueError, match="infinity at row 4, column 2"):
        pbsc.PBSCN().fit(matrix, Y[:6])


def test_wide_sparse_rows_are_predicted_without_being_made_dense():
    columns = sparse.random_array((60, 20_000), density=0.01, format="csr", random_state=0)
    model = pbsc.PBSCN("features", q=0.1, C=1, power=2).fit(columns, Y[:60])
    rows = sparse.vstack([columns] * 5)
    tracemalloc.start()
    scores = model.decision_function(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2**20
    expected = columns.toarray() ** 2 @ model.coef_.T + model.intercept_
    np.testing.assert_allclose(scores[:60], expected, atol=1e-12)


@pytest.mark.parametrize("learner", [pbsc.PBSCN, pbsc.SparsePBSC, pbsc.RVC, SimilarityKNN])
def test_a_power_shapes_the_scaled_matrix(learner):
    K = 2 - D
    scaled = K / np.abs(K[:90]).max()
    shaped = np.sign(scaled) * np.abs(scaled) ** 3
    model, plain = learner(power=3).fit(K[:90], Y[:90]), learner().fit(shaped[:90], Y[:90])
    assert (model.power_, plain.power_) == (3, 1)
    np.testing.assert_allclose(
        model.decision_function(K[90:]), plain.decision_function(shaped[90:]), atol=1e-6
    )


def test_a_power_is_the_measure_of_that_name():
    rbf = get("rbf", gamma=0.1)
    one = RLSC(rbf, power=4).fit(POINTS[:90], Y[:90])
    other = RLSC(get("power", measure=rbf, power=4)).fit(POINTS[:90], Y[:90])
    np.testing.assert_array_equal(one.decision_function(POINTS), other.decision_function(POINTS))


def test_each_pair_is_computed_once_whatever_the_powers():
    calls = []

    def alike(a, b):
        calls.append((a, b))
        return float(np.exp(-D[a, b]))

    pbsc.PBSCN(alike, power=[0.5, 1, 2]).fit(list(range(40)), Y[:40])
    assert len(calls) == len(set(calls)) == 40 * 40


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_similarities_passed_as_distances_are_named(container, recwarn):
    pbsc.PBSCN("distance").fit(container(D[:90] + 0.5), Y[:90])
    assert not recwarn.list
    with pytest.warns(UserWarning, match='wrong way round.*similarity="precomputed"'):
        pbsc.PBSCN("distance").fit(container(np.exp(-D[:90])), Y[:90])


def test_a_scale_from_the_training_items_is_fixed_and_voids_the_theorems():
    measure = get(
        "from_distance", distance=lambda a, b: D[a, b], conversion="linear", scale="median"
    )
    model = pbsc.PBSCA(measure, q=0.1).fit(list(range(90)), Y[:90])
    assert model.similarity_.scale == pytest.approx(np.median(D[:90]), rel=0.1)
    with pytest.raises(ValueError, match="from the data"):
        model.certificate("theorem5")
