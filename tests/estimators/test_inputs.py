"""What users bring: every estimator shares this handling, so PBSCA stands for them all."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from naive.problems import blobs
from scipy import sparse

from pbsc import PBSCA, PBSCN
from pbsc.similarity import pairwise

WHOLE, LABELS = blobs(50)
K, TEST, Y = WHOLE[:40, :40], WHOLE[40:, :40], LABELS[:40]
IDS = np.array([f"p{i:02}" for i in range(50)])
FRAME = pd.DataFrame(WHOLE, index=IDS, columns=IDS)


@pytest.mark.parametrize("block", [WHOLE[40:, 40:], WHOLE[:40, 40:], FRAME.iloc[40:, 40:]])
def test_the_wrong_block_names_both_shapes_and_the_slice(block):
    model = PBSCA().fit(FRAME.iloc[:40, :40], Y)
    with pytest.raises(
        ValueError, match=rf"\({len(block)}, 10\).*\(n_test, 40\).*ix_\(test, train"
    ):
        model.predict(block)


def test_a_rectangular_training_matrix_points_to_features():
    with pytest.raises(ValueError, match=r"\(40, 50\).*features"):
        PBSCA().fit(WHOLE[:40], Y)
    assert PBSCA("features").fit(WHOLE[:40], Y).coef_.shape == (1, 50)


@pytest.mark.parametrize("options", [{}, {"prototypes": 10}])
def test_rows_columns_labels_and_weights_are_matched_by_id(options):
    random = np.random.default_rng(0)
    weights = pd.Series(random.uniform(1, 2, 40), IDS[:40])
    labels = pd.Series(Y, IDS[:40])
    plain = PBSCA(tol=1e-12, **options).fit(K, Y, weights.to_numpy())
    rows, columns, third, fourth = (random.permutation(40) for _ in range(4))
    mixed = PBSCA(tol=1e-12, **options)
    mixed.fit(FRAME.iloc[rows, columns], labels.iloc[third], weights.iloc[fourth])
    test = FRAME.iloc[40:, random.permutation(50)]  # columns beyond the training items are spare
    np.testing.assert_allclose(mixed.predict_proba(test), plain.predict_proba(TEST), atol=1e-4)
    assert mixed.score(test, pd.Series(LABELS, IDS)[::-1]) == plain.score(TEST, LABELS[40:])


def test_a_missing_or_repeated_id_is_named():
    frame, labels = FRAME.iloc[:40, :40], pd.Series(Y, IDS[:40])
    with pytest.raises(ValueError, match="missing from y: 'p07'"):
        PBSCA().fit(frame, labels.drop("p07"))
    with pytest.raises(ValueError, match="missing from the columns: 'p03'"):
        PBSCA().fit(frame.drop(columns="p03"), labels)
    with pytest.raises(ValueError, match="missing from the rows: 'p03'"):
        PBSCA().fit(frame.drop(index="p03"), labels)
    with pytest.raises(ValueError, match=r"Repeated ID.*'p01'"):
        PBSCA().fit(frame.rename(index={"p02": "p01"}, columns={"p02": "p01"}), Y)
    with pytest.raises(ValueError, match="missing from the columns of X: 'p05'"):
        PBSCA().fit(frame, labels).predict(frame.drop(columns="p05"))


def test_distances_warn_and_are_converted_on_request():
    points = np.random.default_rng(0).normal(size=50) + 3 * LABELS
    distances = np.abs(points[:, None] - points[:40])
    with pytest.warns(UserWarning, match='looks like distances.*similarity="distance"'):
        PBSCA().fit(distances[:40], Y)
    model = PBSCA("distance").fit(distances[:40], Y)
    converted = 1 - distances / distances[:40].max()
    expected = PBSCA().fit(converted[:40], Y).decision_function(converted[40:])
    np.testing.assert_array_equal(model.decision_function(distances[40:]), expected)
    with pytest.raises(ValueError, match="negative"):
        PBSCA("distance").fit(K, Y)


@pytest.mark.parametrize(("value", "name"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_a_value_that_is_not_finite_is_located(value, name):
    broken = K.copy()
    broken[7, 3] = value
    with pytest.raises(ValueError, match=f"{name} at row 7, column 3"):
        PBSCA().fit(broken, Y)
    with pytest.raises(ValueError, match=f"{name} at row 7 \\('p07'\\), column 3 \\('p03'\\)"):
        PBSCA().fit(K, Y).predict(pd.DataFrame(broken, IDS[:40], IDS[:40]))


def mapped(matrix, folder):
    np.save(folder / "K.npy", matrix.astype(np.float32))
    return np.load(folder / "K.npy", mmap_mode="r")


@pytest.mark.parametrize(
    "convert",
    [
        lambda K, _: K.astype(np.float32),
        lambda K, _: K.astype(np.int8),
        lambda K, _: np.asfortranarray(K),
        lambda K, _: np.repeat(K, 2, axis=1)[:, ::2],
        lambda K, _: np.broadcast_to(K, K.shape),
        lambda K, _: K.tolist(),
        lambda K, _: sparse.coo_array(K),
        lambda K, _: sparse.csc_matrix(K),
        mapped,
    ],
)
@pytest.mark.parametrize("options", [{}, {"prototypes": 10}])
def test_every_layout_gives_the_result_of_float64(convert, options, tmp_path):
    whole_numbers = np.round(100 * K)
    expected = PBSCA(**options).fit(whole_numbers.copy(), Y).predict_proba(whole_numbers.copy())
    given = convert(whole_numbers, tmp_path)
    np.testing.assert_array_equal(PBSCA(**options).fit(given, Y).predict_proba(given), expected)
    np.testing.assert_array_equal(whole_numbers, np.round(100 * K))


def test_a_large_matrix_is_divided_by_the_training_blocks_magnitude():
    model, largest = PBSCA().fit(-8 * K, Y), np.abs(8 * K).max()
    assert (model.scale_, PBSCA().fit(K / 2, Y).scale_) == (largest, 1)
    expected = PBSCA().fit(-8 * K / largest, Y).decision_function(99 * TEST / largest)
    np.testing.assert_array_equal(model.decision_function(99 * TEST), expected)


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
@pytest.mark.parametrize("options", [{}, {"prototypes": 3}])
@pytest.mark.parametrize(
    ("matrix", "labels"),
    [
        ([[1, 0.5, 0.8], [1, 1, 0.1], [0.9, 1, 1]], [0, 1, 0]),
        (np.eye(2), [0, 1]),
        (np.eye(5), [0, 1, 2, 2, 2]),
        (np.zeros((8, 8)), 4 * [0, 1]),
        (np.ones((8, 8)), 2 * [0, 1, 1, 1]),
        (np.tile(K, (2, 2)), np.tile(Y, 2)),
        (np.tile(K, (2, 2)), np.concatenate([Y, 1 - Y])),
    ],
)
def test_degenerate_matrices_converge(learner, options, matrix, labels):
    model = learner(**options).fit(matrix, labels)
    assert np.max(model.gap_) <= 1.001e-6 * getattr(model, "C_", 1)
    np.testing.assert_allclose(model.predict_proba(matrix).sum(axis=1), 1)


def test_the_matrix_that_stalls_libsvm_is_fitted_as_it_is():
    matrix = np.array([[1, 0.5, 0.8], [1, 1, 0.1], [0.9, 1, 1]])
    assert PBSCN(C=10, q=0.01).fit(matrix, [0, 1, 0]).predict(matrix).tolist() == [0, 1, 0]


@pytest.mark.parametrize("names", [["NA", "007"], [False, True], [-1, 7]])
@pytest.mark.parametrize("container", [list, np.array, lambda y: pd.Series(y, dtype=object)])
def test_labels_come_back_as_given(names, container):
    predicted = PBSCA().fit(K, container([names[i] for i in Y])).predict(TEST).tolist()
    assert predicted == [names[i] for i in PBSCA().fit(K, Y).predict(TEST)]
    assert type(predicted[0]) is type(names[0])


def test_bad_labels_are_named():
    with pytest.raises(ValueError, match="only one class, 'a'"):
        PBSCA().fit(K, 40 * ["a"])
    with pytest.raises(ValueError, match="position 2 is missing"):
        PBSCA().fit(K, ["a", "b", None] + 37 * ["a"])
    with pytest.raises(ValueError, match="position 2 is missing"):
        PBSCA().fit(K, ["a", "b", np.nan] + 37 * ["a"])
    with pytest.raises(ValueError, match="40 items but y has 39"):
        PBSCA().fit(K, Y[1:])


def test_a_small_class_gives_fewer_folds_that_each_hold_it():
    from pbsc._learning import make_folds

    y = np.array(3 * [0] + 20 * [1] + [2])
    folds = make_folds(10, y, True, np.ones(24), None, 0)
    assert [np.bincount(y[held], minlength=3)[[0, 2]].tolist() for _, held in folds] == 3 * [[1, 0]]


def test_a_matrix_too_large_for_memory_is_refused_with_the_way_out():
    n = 300_000
    with pytest.raises(MemoryError, match=r"300,000 x 300,000.*GiB.*prototypes"):
        PBSCA("lcs", cv=2).fit(list(map(str, range(n))), np.arange(n) % 2)


def test_items_without_a_similarity_are_recognised():
    with pytest.raises(ValueError, match='similarity="auto"'):
        PBSCA().fit(["ab", "cd"], [0, 1])


def random_items(kind):
    random = np.random.default_rng(0)
    if kind == "graph":
        return [nx.gnp_random_graph(8, 0.2 + 0.3 * y, seed=i) for i, y in enumerate(LABELS)]
    words = ["".join(random.choice(list("abcdef"[y:][:5]), random.integers(4, 15))) for y in LABELS]
    return [set(word) for word in words] if kind == "set" else words


def shared_start(item, training_item):
    return len(set(item[:3]) & set(training_item)) / 3


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
@pytest.mark.parametrize(
    ("kind", "similarity"),
    [
        ("string", "levenshtein"),
        ("string", "containment"),
        ("string", shared_start),
        ("set", "tversky"),
        ("graph", "wl"),
    ],
)
def test_items_give_the_model_of_their_matrix(learner, kind, similarity):
    items = random_items(kind)
    matrix = pairwise(items, items[:40], similarity=similarity)
    on_items, on_matrix = learner(similarity).fit(items[:40], Y), learner().fit(matrix[:40], Y)
    np.testing.assert_array_equal(on_items.coef_, on_matrix.coef_)
    np.testing.assert_array_equal(
        on_items.predict_proba(items[40:]), on_matrix.predict_proba(matrix[40:])
    )


def test_a_list_of_similarities_is_chosen_from_with_each_pair_computed_once():
    calls = []

    def useless(a, b):
        calls.append((a, b))
        return 0.5

    items = [f"{word}{i}" for i, word in enumerate(random_items("string")[:40])]
    model = PBSCA([useless, "spectrum"]).fit(items, Y)
    assert model.similarity_.name == "spectrum"
    assert min(model.similarity_scores_, key=model.similarity_scores_.get) == "spectrum"
    assert len(calls) == len(set(calls)) == 40 * 40
    with pytest.raises(ValueError, match="list of items"):
        model.predict("one string")


def test_no_error_rate_is_claimed_when_nothing_can_be_held_out():
    assert np.isnan(PBSCA().fit(np.eye(3), [0, 1, 2]).cv_results_["error"]).all()
