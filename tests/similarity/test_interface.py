import json
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone

from pbsc.similarity import get, names, pairwise
from pbsc.similarity._items import as_items
from pbsc.similarity._resolve import resolve

EXAMPLES = {
    "string": ["GATTACA", "GATACCA", "", "GATT"],
    "graph": [nx.path_graph(4), nx.star_graph(3), nx.Graph(), nx.path_graph(3, nx.DiGraph)],
    "set": [{1, 2}, {2, 3, 4}, set(), {2}],
    "molecule": ["CCO", "CCN", "", "c1ccccc1"],
    "series": [[0, 1, 2, 1], [0, 2, 1], [], [3]],
    "vector": np.array([[1, 2], [0, 0], [-3, 0.5]]),
}


@pytest.mark.parametrize("name", names())
def test_every_measure_has_the_same_surface(name):
    measure = get(name)
    assert str(measure) == measure.name == name
    saved = get(name, **json.loads(json.dumps(measure.get_params())))
    assert measure == saved == clone(measure) == pickle.loads(pickle.dumps(measure))
    items = EXAMPLES[measure.kind]
    K = pairwise(items, similarity=name)
    assert K.dtype == np.float64
    assert K[0, 1] == measure(items[0], items[1])
    assert np.array_equal(K, K.T) == measure.symmetric
    if "signed" in measure.get_params():
        signed = get(name, signed=True)
        assert_array_equal(pairwise(items, similarity=signed), 2 * K - 1)
        assert not signed.psd


def test_labels_and_equality_follow_the_options():
    assert str(get("spectrum", n=(1, 2), unit="word")) == "spectrum(n=(1, 2), unit='word')"
    nested = get("symmetrised", measure=get("tversky", alpha=0.9))
    assert str(nested) == "symmetrised(measure=tversky(alpha=0.9))"
    assert str(get("callable", function=max)) == "callable(function=max)"
    assert get("spectrum", n=(1, 2)) == get("spectrum", n=[1, 2]) != get("spectrum")
    assert get("wl") != get("wl_oa")


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("jacard", {}, ValueError, "Did you mean 'jaccard'"),
        ("wl", {"n_iter": 2}, TypeError, "Its options are: rounds"),
        ("wl", {"rounds": -1}, ValueError, "rounds must be an integer"),
        ("wl", {"signed": "false"}, ValueError, "True or False"),
        ("spectrum", {"n": (3, 2)}, ValueError, "n must be"),
        ("spectrum", {"n": 2.5}, ValueError, "n must be"),
        ("spectrum", {"unit": "line"}, ValueError, "'char', 'word'"),
        ("mismatch", {"n": 2, "mismatches": 2}, ValueError, "from 0 to 1"),
        ("tversky", {"alpha": 0, "beta": 0}, ValueError, "above 0"),
        ("rbf", {"gamma": "scale"}, ValueError, "gamma must be a finite number"),
        ("from_distance", {"distance": max}, TypeError, "conversion"),
    ],
)
def test_bad_options_are_named(name, options, error, message):
    with pytest.raises(error, match=message):
        get(name, **options)


def test_resolve_drops_repeats_and_copies():
    mine = get("spectrum", n=2)
    measures = resolve([mine, "spectrum", get("spectrum"), max], ["a"])
    mine.set_params(n=5)
    assert measures == [get("spectrum", n=2), get("spectrum"), get("callable", function=max)]


@pytest.mark.parametrize("similarity", [None, "auto", ["dice"], 3, type(get("dice"))])
def test_pairwise_needs_one_measure(similarity):
    with pytest.raises((TypeError, ValueError), match=r"measure|how to compare"):
        pairwise(["a"], similarity=similarity)


@pytest.mark.parametrize("container", [tuple, iter, np.array, pd.Series, pd.DataFrame])
def test_any_container_gives_a_list(container):
    assert as_items(container(["NA", "007"])) == ["NA", "007"]


@pytest.mark.parametrize(
    "items", [[["a", "b"], ["c", "d"]], [[1, 2], [3, 4]], [{1}, {2}], [nx.path_graph(2)] * 2]
)
def test_items_of_one_length_are_left_whole(items):
    assert as_items(items) == as_items(pd.Series(items)) == items


@pytest.mark.parametrize("container", [list, np.float32, pd.DataFrame, sparse.coo_array])
def test_numbers_give_a_table(container):
    table = as_items(container([[1, 0.5], [0, 2]]))
    assert table.dtype == np.float64
    assert_array_equal(table, [[1, 0.5], [0, 2]])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one string", r"single string.*\[item\]"),
        (nx.path_graph(3), "single graph"),
        ({"a", "b"}, "single set"),
        (["a", None], "position 1"),
        (["a", "b", np.nan], "position 2"),
        (pd.Series(["a", pd.NA], dtype="string"), "position 1"),
        (pd.DataFrame({"id": [1], "text": ["a"]}), "the one column.*auto:record"),
        (np.array([[0, 1], [np.inf, 2]]), "infinity at row 1, column 0"),
    ],
)
def test_bad_containers_are_explained(X, message):
    with pytest.raises(ValueError, match=message):
        as_items(X, "spectrum")


def test_a_matrix_too_large_is_refused():
    with pytest.raises(MemoryError, match="2,000,000 x 2,000,000"):
        pairwise(np.zeros((2_000_000, 1)), similarity="rbf")


def test_a_table_of_categories_warns_that_its_columns_are_forgotten():
    with pytest.warns(UserWarning, match=r"set\(enumerate\(row\)\)"):
        assert as_items(np.array([["y", "n"], ["n", "y"]])) == [["y", "n"], ["n", "y"]]
