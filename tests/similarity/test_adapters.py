import math
from collections import Counter

import numpy as np
import pytest
from naive.laws import check_laws
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.base import clone

from pbsc.similarity import get, pairwise


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("symmetric", [False, True])
def test_a_callable_is_called_once_a_pair(symmetric, n_jobs):
    calls, n = [], 270

    def product(a, b):
        calls.append((a, b))
        return a * b / n**2

    measure = get("callable", function=product, assume_symmetric=symmetric)
    K = pairwise(range(n), similarity=measure, n_jobs=n_jobs)
    assert_array_equal(K, np.outer(range(n), range(n)) / n**2)
    assert set(Counter(calls).values()) == {1}
    assert len(calls) == (n * (n + 1) // 2 if symmetric else n * n)


def test_the_row_is_the_first_argument():
    assert_array_equal(pairwise(["a", "abc"], ["ab"], lambda a, b: a in b), [[1], [0]])


@pytest.mark.parametrize("result", [1.5, -2, math.nan, None, "0.5", [0.1, 0.2]])
def test_a_bad_value_names_the_pair(result):
    with pytest.raises(ValueError, match=r"item 1 \('b'\) and training item 0 \('x'\)"):
        pairwise(["a", "b"], ["x"], lambda a, b: result if a == "b" else 0)


def test_an_exception_names_the_pair_by_its_first_positions():
    measure = get("callable", function=lambda a, b: 1 / (a - b))
    prepared = measure._prepare([1, 5, 9])
    with pytest.raises(ValueError, match=r"item 2 \(9\) and training item 2") as caught:
        measure._compare(prepared[np.array([2])], prepared)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_rounding_beyond_one_is_clipped():
    assert pairwise([0], similarity=lambda a, b: 1 + 1e-7)[0, 0] == 1


@pytest.mark.parametrize("distance", [math.dist, "euclidean"])
@pytest.mark.parametrize(
    ("conversion", "formula"),
    [
        ("exponential", lambda t: math.exp(-t)),
        ("gaussian", lambda t: math.exp(-t * t)),
        ("reciprocal", lambda t: 1 / (1 + t)),
        ("linear", lambda t: max(1 - t, 0)),
    ],
)
def test_distances_are_converted_as_stated(distance, conversion, formula):
    measure = get(
        "from_distance", distance=distance, conversion=conversion, scale=2, assume_symmetric=True
    )
    points = [[0, 0], [1, 0.5], [3, 4]]
    check_laws(measure, points, lambda a, b: formula(math.dist(a, b) / 2))


def test_bad_distances():
    def convert(distance):
        return get("from_distance", distance=distance, conversion="linear")

    assert convert(lambda a, b: math.inf)(1, 2) == 0
    with pytest.raises(ValueError, match=r"returned -1 for item 0.*at least 0"):
        convert(lambda a, b: a - b)(1, 2)
    with pytest.raises(ValueError, match="rows 0 and 0 is nan"):
        convert("correlation")([1, 1], [1, 2])
    with pytest.raises(ValueError, match="two rows alone"):
        convert("mahalanobis")


@pytest.mark.parametrize("inner", ["containment", get("tversky", n=2), get("jaccard")], ids=str)
def test_symmetrised_is_the_mean_of_both_directions(inner):
    f = get(inner) if isinstance(inner, str) else inner
    measure = get("symmetrised", measure=inner)
    assert measure.symmetric
    check_laws(measure, ["spam", "no spam here", "", "ham"], lambda a, b: (f(a, b) + f(b, a)) / 2)


def by_median(distance, **options):
    options |= {"conversion": "exponential", "scale": "median"}
    return get("from_distance", distance=distance, **options)


@pytest.mark.parametrize("distance", [math.dist, "euclidean"])
def test_the_median_scale_comes_from_the_training_items_alone(distance):
    training, new = np.array([[0.0], [0.0], [1.0], [7.0]]), np.array([[100.0]])
    expected = np.exp(-np.abs(new - training.T) / 6)  # the median of 1, 1, 6, 7 and 7
    assert_allclose(pairwise(new, training, by_median(distance)), expected)
    nested = get("blend", measures=[get("symmetrised", measure=by_median(distance))])
    assert nested._learns
    assert not nested._fitted(training)._learns
    assert_allclose(pairwise(new, training, nested), expected)
    with pytest.raises(ValueError, match="from the training items"):
        by_median(distance)([0.0], [1.0])


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("container", [np.array, list])
def test_the_median_scale_costs_no_second_call(symmetric, container):
    calls = Counter()

    def distance(a, b):
        calls[a[0], b[0]] += 1
        return abs(a[0] - b[0])

    items = container([[n**2] for n in range(70)])
    measure = by_median(distance, assume_symmetric=symmetric)
    K = pairwise(items, similarity=measure)
    assert set(calls.values()) == {1}
    assert_array_equal(K, pairwise(items, similarity=clone(measure._fitted(items))))


def test_scales_of_one_distance_share_their_pairs():
    calls = Counter()

    def distance(a, b):
        calls[a, b] += 1
        return abs(a - b)

    near, far = (
        get("from_distance", distance=distance, conversion="gaussian", scale=scale, signed=True)
        for scale in (1, 5)
    )
    K = pairwise(range(4), similarity=get("blend", measures=[near, far]))
    assert set(calls.values()) == {1}
    assert_array_equal(K, (pairwise(range(4), None, near) + pairwise(range(4), None, far)) / 2)


def test_a_scale_can_come_from_distances_that_are_already_known():
    items = np.random.default_rng(0).normal(size=(80, 2))
    measure = get("power", measure=by_median("euclidean"), power=2)
    doubled = measure._fitted(items, lambda _, at: 2 * cdist(items[at], items[at]))
    assert doubled.measure.scale == pytest.approx(2 * measure._fitted(items).measure.scale, 1e-5)
