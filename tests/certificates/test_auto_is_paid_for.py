"""The compression bound pays for every measure that "auto" could list, on any data."""

import ast
import inspect
import itertools

import networkx as nx
import pytest
from certificates.samples import blobs

from pbsc.estimators._vote._choices import AUTO_MEASURES, countable
from pbsc.similarity import get
from pbsc.similarity._auto import _candidates as _auto


def nodes(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def values(node, function):
    """List all that an expression can be. Raise ValueError unless literals settle it."""
    if isinstance(node, ast.IfExp):
        return values(node.body, function) + values(node.orelse, function)
    if not isinstance(node, ast.Name):
        return [ast.literal_eval(node)]
    origins = [a.value for a in nodes(function, ast.Assign) if ast.unparse(a.targets[0]) == node.id]
    for loop in nodes(function, ast.comprehension):
        if ast.unparse(loop.target) == node.id:
            origins += getattr(loop.iter, "elts", [loop.iter])
    if not origins:
        raise ValueError(f"{node.id} is no constant")
    return [value for origin in origins for value in values(origin, function)]


def read_measures():
    """Return the measures with fixed options in the source, and the calls that compute one."""
    fixed, computed = set(), []
    for function in nodes(ast.parse(inspect.getsource(_auto)), ast.FunctionDef):
        for call in nodes(function, ast.Call):
            if ast.unparse(call.func) != "get":
                continue
            name, options = ast.literal_eval(call.args[0]), [k.arg for k in call.keywords]
            try:
                ways = list(itertools.product(*(values(k.value, function) for k in call.keywords)))
            except ValueError:
                computed.append((name, *options))
            else:
                fixed |= {get(name, **dict(zip(options, way, strict=True))) for way in ways}
    return fixed, computed


def test_gamma_is_the_only_option_computed_from_the_data():
    fixed, computed = read_measures()
    assert set(computed) == {("rbf", "gamma")}
    assert len(fixed) <= AUTO_MEASURES


@pytest.mark.parametrize(
    "items",
    [
        ["ACGTACGT", "ACGTTTGA"],
        ["ACGTACGT", "ACG"],
        ["MKVLAAGIDEFWYRST", "MKV"],
        ["Ada", "Grace"],
        ["a few words " * 5],
        ["a few words " * 50],
        [{1, 2}, {3}],
        [{"a": 2.5}, {"b": 1}],
        [[1, 2], [3, 4]],
        [nx.path_graph(3)],
    ],
)
def test_the_source_names_every_measure_that_is_listed(items):
    listed = {measure for measure in _auto.candidates(items) if measure.name != "rbf"}
    assert listed
    assert listed <= read_measures()[0]


@pytest.mark.parametrize("scale", [1e-40, 0.3, 77, 1e40])
def test_auto_keeps_gamma_on_its_grid(scale):
    measures = [countable(one, "auto") for one in _auto.candidates(scale * blobs()[0])]
    assert countable(get("rbf", gamma=0.3), ["auto", get("rbf", gamma=0.3)]).gamma == 0.3
    gammas = {measure.gamma for measure in measures if measure.name == "rbf"}
    assert gammas
    assert gammas <= {2.0**power for power in range(-64, 64)}
