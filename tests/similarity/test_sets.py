import functools
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive.bags import set_measure
from naive.laws import check_laws
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from pbsc.similarity import get, pairwise

elements = st.sampled_from(["a", "b", "1", 1, 2, -1, -2, (1, "a"), ("a", 1), b"a", None])
collections = st.one_of(
    st.frozensets(elements),
    st.lists(elements, max_size=8),
    st.dictionaries(elements, st.just(0) | st.floats(0.01, 100)),
)
CASES = [
    ("jaccard", {}),
    ("weighted_jaccard", {}),
    ("dice", {}),
    ("dice", {"weighted": True}),
    ("overlap", {"weighted": True}),
    ("containment", {}),
    ("tversky", {}),
    ("tversky", {"alpha": 0, "beta": 2, "weighted": True}),
    ("tversky", {"alpha": 0.7, "beta": 0.7, "weighted": True}),
]


@pytest.mark.parametrize(("name", "options"), CASES)
@given(items=st.lists(collections, min_size=1, max_size=4))
def test_collections_follow_the_definition(name, options, items):
    check_laws(get(name, **options), items, functools.partial(set_measure, name, **options))


@pytest.mark.parametrize("name", ["weighted_jaccard", "containment", "tversky"])
@given(
    items=st.lists(st.text("ab é", max_size=10), min_size=1, max_size=4),
    options=st.sampled_from([{}, {"n": (1, 2)}, {"n": 1, "unit": "word"}]),
)
def test_strings_are_read_as_their_ngrams(name, items, options):
    check_laws(get(name, **options), items, functools.partial(set_measure, name, **options))


def test_direction_of_the_asymmetric_measures():
    assert get("containment")("spam", "no spam here") == 1
    assert get("containment")("no spam here", "spam") == 0.2
    assert get("tversky")({1}, {1, 2}) == pytest.approx(1 / 1.2)
    assert get("tversky")({1, 2}, {1}) == pytest.approx(1 / 1.8)


@pytest.mark.parametrize("name", ["jaccard", "dice"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_indicator_tables_agree_with_scipy(name, container):
    rng = np.random.default_rng(0)
    X = rng.random((400, 60)) < np.linspace(0.01, 0.7, 60)  # both rare and common elements
    K = pairwise(container(X), similarity=name, n_jobs=2)
    assert_allclose(K, 1 - cdist(X, X, name), atol=1e-15)
    assert_array_equal(K, pairwise([set(np.flatnonzero(row)) for row in X], similarity=name))


def test_one_column_at_a_time_gives_the_same_bits():
    rng = np.random.default_rng(0)
    measure = get("tversky", weighted=True)
    prepared = measure._prepare(rng.random((300, 40)) * (rng.random((300, 40)) < 0.2))
    columns = [measure._compare(prepared, prepared[np.array([j, 0])])[:, 0] for j in range(5)]
    assert_array_equal(np.transpose(columns), measure._compare(prepared)[:, :5])


def test_equal_elements_match_whatever_their_type():
    ours = {1, 2.5, "\u00e9", (0, "x"), frozenset("ab")}
    theirs = {True, np.float32(2.5), "e\u0301", (np.int8(0), np.str_("x")), frozenset("ba")}
    assert get("jaccard")(ours, theirs) == 1
    assert get("jaccard")({2**70}, {2**70 + 1}) == 0


@pytest.mark.parametrize(
    ("a", "b"),
    [(1, Decimal("1.0")), (0.5, Decimal("0.50")), (2, 2 + 0j), (2**70 + 1, Fraction(2**70 + 1))],
)
def test_equal_numbers_match_in_any_batch(a, b):
    assert get("jaccard")({a}, {b}) == pairwise([{a}, {b}], similarity="jaccard")[0, 1] == 1
    assert get("jaccard")({a}, {b + 1}) == get("jaccard")({a}, {a + 1j}) == 0


def test_a_dataclass_is_read_by_its_fields():
    @dataclass(frozen=True)
    class Atom:
        rings: frozenset
        charge: int = field(repr=False)

    atom, same = Atom(frozenset([0, 8]), 1), Atom(frozenset([8, 0]), 1)
    assert repr(atom) != repr(same)
    assert get("jaccard")({atom}, {same}) == 1
    assert get("jaccard")({atom}, {Atom(atom.rings, 2)}) == 0


def test_two_rows_give_their_entry_of_the_table():
    X, jaccard = np.array([[2, 0, 0, 1], [0, 1, 2, 1]]), get("weighted_jaccard")
    assert jaccard(*X.astype(float)) == pairwise(X, similarity=jaccard)[0, 1] == 1 / 6
    assert jaccard(*X.astype(bool)) == 1 / 4
    with pytest.raises(ValueError, match=r"astype\(float\)"):
        jaccard(*X)
    with pytest.raises(ValueError, match="only 0 and 1"):
        jaccard([1, 0, 0, 1], [0, 1, 1, 0])
    assert jaccard(np.array([4, 7]), np.array([7])) == 1 / 2


def test_vanishing_weights_give_no_nan():
    assert get("tversky", weighted=True, alpha=0.2, beta=0)({1: 5e-324}, {2: 1}) == 0


def test_hashes_do_not_depend_on_the_process():
    code = (
        "from pbsc.similarity._hashes import Hasher;"
        "print(sorted(Hasher().many({'a', ('b', frozenset('cde'))}).tolist()))"
    )
    other = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    here = get("jaccard")._prepare([{"a", ("b", frozenset("cde"))}])
    assert other.stdout.strip() == str(sorted(here.keys.tolist()))


def test_equal_length_lists_of_ids_are_elements():
    assert pairwise([[1, 2, 3], [3, 4, 5]], similarity="jaccard")[0, 1] == 0.2
    assert pairwise([[1, 1, 2]], [Counter({1: 1, 2: 3})], "weighted_jaccard")[0, 0] == 0.4


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        ([{1}, {"a": -1}], ValueError, "position 1.*at least 0"),
        ([{1}, {"a": "red"}], ValueError, "position 1.*to its weight"),
        ([{1}, {"a": np.nan}], ValueError, "position 1.*finite"),
        (np.array([[1, 0], [0, -2]]), ValueError, "-2 at row 1, column 1"),
        ([{1}, [[1], [2]]], TypeError, "position 1.*unhashable"),
        ([{1}, {object()}], TypeError, "position 1.*outlast"),
        ([{1}, "text"], TypeError, "position 1.*Do not mix"),
        ([{1}, 3], TypeError, "position 1"),
        ([[0.5], [0.5, 1.5]], TypeError, "position 0.*floats"),
        ([[0, 1, 1], [1, 0, 0]], ValueError, r"np.array\(X\)"),
    ],
)
def test_bad_items_are_named(items, error, message):
    with pytest.raises(error, match=message):
        pairwise(items, similarity="jaccard")


def test_items_of_different_forms_are_not_compared():
    with pytest.raises(TypeError, match="an array of 2 columns with sets"):
        pairwise(np.array([[3, 4]]), [[3, 4]], "jaccard")
    with pytest.raises(TypeError, match="cannot compare strings with sets"):
        pairwise(["red", "round"], [{"red", "round"}], "jaccard")


def test_equally_long_arrays_of_counts_are_a_table():
    counts = np.random.default_rng(0).poisson(0.7, (6, 20))
    K = pairwise(counts, similarity="weighted_jaccard")
    assert_array_equal(pairwise(list(counts), similarity="weighted_jaccard"), K)
    assert_array_equal(pairwise([counts[2]], list(counts), "weighted_jaccard"), K[[2]])


def test_arrays_of_tokens_stay_elements_and_say_so_if_they_could_be_counts():
    ragged = [np.array([1, 1, 1, 2]), np.array([2, 3])]
    assert pairwise([ragged[0]] * 2, ragged, "jaccard").tolist() == [[1, 1 / 3]] * 2
    with pytest.warns(UserWarning, match=r"np\.array\(X\)"):
        assert pairwise([np.array([1, 2, 3]), np.array([3, 2, 1])], None, "jaccard")[0, 1] == 1
