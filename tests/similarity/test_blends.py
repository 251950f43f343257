"""Powers and blends."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive.laws import check_laws
from numpy.testing import assert_array_equal

from pbsc.similarity import as_measure, get, names, pairwise

STRINGS = st.lists(st.text("ACGT", max_size=9), min_size=1, max_size=4)
INNER = st.sampled_from(
    [get("hamming"), get("containment", n=2), get("spectrum", n=1, signed=True), get("jaccard")]
)


def raised(value, power):
    return math.copysign(abs(value) ** power, value)


@given(STRINGS, INNER, st.sampled_from([0.25, 0.5, 1, 2, 3, 32]) | st.floats(0.1, 9))
def test_power_is_the_signed_power(strings, inner, power):
    measure = get("power", measure=inner, power=power)
    check_laws(measure, strings, lambda a, b: raised(inner(a, b), power))


@given(STRINGS, st.lists(st.tuples(INNER, st.floats(0.01, 100)), min_size=1, max_size=3))
def test_blend_is_the_weighted_mean(strings, terms):
    measures, weights = zip(*terms, strict=True)
    check_laws(
        get("blend", measures=measures, weights=weights),
        strings,
        lambda a, b: sum(w * f(a, b) for f, w in terms) / sum(weights),
    )


@pytest.mark.parametrize("name", [name for name in names() if get(name).kind in ("string", "set")])
def test_a_blend_gives_the_same_bits_in_any_batch(name):
    rng = np.random.default_rng(0)
    strings = ["".join(rng.choice([*"ACGT"], rng.integers(30, 70))) for _ in range(45)]
    inner = get(name, decay=0.7) if name == "subsequence" else name
    shaped = get("power", measure=inner, power=1.7)
    blend = get("blend", measures=[shaped, "hamming"], weights=[0.3, 1.1])
    whole = pairwise(strings, strings[:20], blend)
    for rows in slice(0, 1), slice(17, 18), slice(44, 45), slice(0, 23), slice(23, 45):
        assert_array_equal(pairwise(strings[rows], strings[:20], blend), whole[rows])


def test_a_measure_that_is_used_twice_is_computed_once():
    calls = Counter()

    def near(a, b):
        calls[a, b] += 1
        return 1 / (1 + abs(a - b))

    inner = get("blend", measures=[near, get("power", measure=near, power=4)])
    measure = get("power", measure=inner, power=2)
    K = pairwise([0, 1, 3], similarity=measure)
    assert set(calls.values()) == {1}
    assert K[0, 1] == ((0.5 + 0.5**4) / 2) ** 2
    (leaf,) = measure._leaves()
    held = pairwise([0, 1, 3], similarity=leaf)
    assert_array_equal(measure._from_leaves(lambda _: held.copy()), K)


def test_an_even_power_of_a_measure_with_negative_values_is_not_called_psd():
    circle = np.exp(2j * np.pi * np.arange(12) / 12).view(float).reshape(-1, 2)
    for power, psd in (2, False), (3, True), (0.5, False):
        measure = get("power", measure="cosine", power=power)
        assert (
            measure.psd == psd == (np.linalg.eigvalsh(pairwise(circle, None, measure))[0] > -1e-9)
        )
    assert get("power", measure="jaccard", power=2).psd


def test_the_label_shows_every_part_and_a_copy_is_deep():
    inner = get("spectrum", n=2)
    blend = get("blend", measures=[get("power", measure=inner, power=0.5), "lcs"], weights=[2.5, 1])
    label = "blend(measures=[power(measure=spectrum(n=2), power=0.5), 'lcs'], weights=[2.5, 1])"
    copy = as_measure(blend)
    inner.set_params(n=5)
    blend.weights[0] = 9
    assert str(copy) == label


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("power", {"measure": "lcs", "power": 0}, "above 0"),
        ("power", {"measure": "auto", "power": 2}, "needs labels"),
        ("blend", {"measures": "lcs"}, "a list of at least one"),
        ("blend", {"measures": ["lsc"]}, "Did you mean 'lcs'"),
        ("blend", {"measures": ["lcs"], "weights": [1, 2]}, "a list of 1"),
        ("blend", {"measures": ["lcs", "dice"], "weights": [2, -1]}, "at least 0"),
        ("blend", {"measures": ["lcs"], "weights": [0]}, "not all 0"),
    ],
)
def test_bad_options_are_named(name, options, message):
    with pytest.raises(ValueError, match=message):
        get(name, **options)
