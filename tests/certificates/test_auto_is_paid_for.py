"""The compression bound pays for every measure that "auto" could end with, on any data."""

import networkx as nx
import numpy as np
import pytest

from pbsc import SparsePBSC, datasets
from pbsc._learning import POWERS
from pbsc.similarity import get, with_power
from pbsc.similarity._auto._table import TABLE


def sequences(alphabet, lengths):
    rng = np.random.default_rng(0)
    return ["".join(rng.choice(list(alphabet), length)) for length in lengths]


def every_measure(*kinds):
    """Spell the table out, with no data in sight."""
    plain = []
    for one in (candidate for kind in kinds for candidate in TABLE[kind]):
        scales = [{one.scaled: 2.0**e} for e in range(-64, 64)] if one.scaled else [{}]
        strands = [{}, {"both_strands": True}] if one.strands else [{}]
        plain += [get(one.name, **one.options, **a, **b) for a in scales for b in strands]
    return {str(with_power(measure, power)) for measure in plain for power in POWERS}


STRINGS, ARRAYS = ("text", "string", "dna", "protein"), ("set", "vector")
POINTS = np.random.default_rng(0).normal(size=(12, 5))
CASES = {
    "aligned dna": (sequences("ACGT", [20] * 12), "auto", STRINGS),
    "dna": (sequences("ACGT", range(20, 32)), "auto", STRINGS),
    "protein": (sequences("ACDEFGHIKLMNPQRSTVWY", range(20, 32)), "auto", STRINGS),
    "text": (sequences("abc de", range(40, 52)), "auto:text", STRINGS),
    "graphs": ([nx.path_graph(n) for n in range(2, 14)], "auto", ("graph",)),
    "sets": ([set(range(n, 2 * n)) for n in range(1, 13)], "auto", ARRAYS),
    "tiny vectors": (1e-7 * POINTS, "auto", ARRAYS),
    "vectors": (77 * POINTS, "auto", ARRAYS),
    "series": (POINTS, "auto:series", ("series",)),
}


@pytest.mark.parametrize("case", CASES)
def test_all_that_is_tried_is_in_a_fixed_table_that_is_paid_for(case):
    X, auto, kinds = CASES[case]
    model, table = SparsePBSC(auto).fit(X, [0, 1] * 6), every_measure(*kinds)
    assert str(model.similarity_) in table
    assert set(model.similarity_scores_) <= table
    assert len(table) <= model.certificate("compression").n_choices < 1.2 * len(table)


@pytest.mark.parametrize("X", [1e40 * POINTS, [{"age": n, "town": "ab"[n % 2]} for n in range(12)]])
def test_a_scale_outside_the_table_refuses_the_certificate(X):
    model = SparsePBSC("auto").fit(X, [0, 1] * 6)
    with pytest.raises(ValueError, match="scale or a weight"):
        model.certificate("compression")


@pytest.mark.parametrize(("power", "count"), [(2, 1), ([1, 2, 3], 3), ("auto", len(POWERS))])
def test_powers_are_paid_for(power, count):
    splice = datasets.load("splice")
    model = SparsePBSC(["hamming", "spectrum"], power=power)
    model.fit(splice.data[::80], splice.target[::80])
    assert model.certificate("compression").n_choices == 2 * count
