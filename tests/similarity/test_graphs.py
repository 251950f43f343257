import functools
import warnings

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import graphs as naive
from naive.laws import check_laws
from numpy.testing import assert_allclose, assert_array_equal

from pbsc.similarity import get, pairwise

NAMES = ["wl", "wl_oa", "shortest_path", "histogram", "graph_edit"]
KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


def random_graph(seed, n, kind=nx.Graph, node_labels=("C", 1, "1"), edge_labels=(1, 2)):
    rng = np.random.RandomState(seed)  # its stream is frozen, as the reference values need
    graph = kind()
    for u in range(n):
        graph.add_node(u, label=node_labels[rng.randint(len(node_labels))])
    for u, v in rng.randint(n, size=(rng.randint(2 * n), 2)).tolist() if n else ():
        graph.add_edge(u, v, label=edge_labels[rng.randint(len(edge_labels))])
    return graph


graphs = st.builds(
    random_graph,
    st.integers(0, 10**6),
    st.integers(0, 7),
    st.sampled_from(KINDS),
    st.sampled_from([("C", 1, "1"), ("C",), (None,)]),
    st.sampled_from([(1, 2), (None,)]),
)


@pytest.mark.parametrize(
    ("name", "options"), [(name, {}) for name in NAMES] + [("wl", {"rounds": 0})]
)
@given(items=st.lists(graphs, min_size=2, max_size=3))
def test_measures_follow_their_definitions(name, options, items):
    check_laws(get(name, **options), items, functools.partial(getattr(naive, name), **options))


@pytest.mark.parametrize("name", NAMES)
@given(graph=graphs, random=st.randoms(use_true_random=False))
def test_names_and_order_of_nodes_change_nothing(name, graph, random):
    new = dict(zip(graph, random.sample([0, 5, "0", (1, 2), 2.5, "b", -1], 7), strict=False))
    nodes, edges = list(graph.nodes(data=True)), list(graph.edges(data=True))
    renamed = type(graph)()
    renamed.add_nodes_from((new[u], data) for u, data in random.sample(nodes, len(nodes)))
    renamed.add_edges_from((new[u], new[v], d) for u, v, d in random.sample(edges, len(edges)))
    others = [graph, *(random_graph(0, 6, kind) for kind in KINDS)]
    assert_array_equal(pairwise([renamed], others, name), pairwise([graph], others, name))


@pytest.mark.parametrize("kind", KINDS)
def test_graph_edit_is_optimal_on_larger_graphs(kind):
    items = [random_graph(seed, 10 + 3 * seed, kind) for seed in (0, 2, 3, 5)]
    expected = [[naive.graph_edit(a, b) for b in items] for a in items]
    assert_allclose(pairwise(items, similarity="graph_edit"), expected, atol=1e-14)


@pytest.mark.parametrize("seed", range(5))
def test_graph_edit_bounds_the_true_distance(seed):
    a, b = random_graph(seed, 4), random_graph(seed + 10, 5)
    size = len(a) + len(b) + a.size() + b.size()
    exact = nx.graph_edit_distance(a, b, node_match=dict.__eq__, edge_match=dict.__eq__)
    assert 0 < (1 - get("graph_edit")(a, b)) * size <= exact + 1e-9


def grakel_examples():
    items = [random_graph(seed, 12, node_labels="CN", edge_labels=[None]) for seed in range(4)]
    for graph in items:
        nx.add_path(graph, range(12))
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    return items


# From GraKeL 0.1.11 with normalize=True: WeisfeilerLehman(n_iter=3),
# WeisfeilerLehmanOptimalAssignment(n_iter=3) and ShortestPath(). The entries above the diagonal.
GRAKEL = {
    "wl": [0.7014329595, 0.5677335894, 0.6092409777, 0.6758310869, 0.6808886721, 0.6930891263],
    "wl_oa": [0.3125, 0.2291666667, 0.25, 0.3125, 0.3125, 0.3333333333],
    "shortest_path": [
        0.8189593356,
        0.6179804285,
        0.6054995324,
        0.8919998559,
        0.8433584038,
        0.8581864706,
    ],
}


@pytest.mark.parametrize("name", GRAKEL)
def test_values_agree_with_grakel(name):
    K = pairwise(grakel_examples(), similarity=name)
    assert_allclose(K[np.triu_indices(4, 1)], GRAKEL[name], rtol=0, atol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_labels_can_be_renamed_or_ignored(name):
    items = [random_graph(seed, 8) for seed in range(3)]
    bare, moved = [nx.Graph(g) for g in items], [nx.Graph(g) for g in items]
    for plain, other in zip(bare, moved, strict=True):
        for data in [*plain.nodes.values(), *plain.edges.values()]:
            data.clear()
        for data in [*other.nodes.values(), *other.edges.values()]:
            data["type"] = [data.pop("label")]
    ignoring = get(name, node_label=None, edge_label=None)
    assert_array_equal(pairwise(items, similarity=ignoring), pairwise(bare, similarity=name))
    by_type = get(name, node_label="type", edge_label="type")
    assert_array_equal(pairwise(moved, similarity=by_type), pairwise(items, similarity=name))


@pytest.mark.parametrize("name", NAMES)
def test_views_and_tiny_graphs(name):
    view = random_graph(1, 9).subgraph([7, 1, 2, 5, 0])
    assert get(name)(view, view.copy()) == 1
    assert_array_equal(pairwise([nx.Graph(), nx.empty_graph(1)], similarity=name), np.eye(2))


def test_labels_under_another_name_give_a_warning():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, "C", "atom")
    with pytest.warns(UserWarning, match="node_label='atom'"):
        pairwise([graph], similarity="wl")
    nx.set_node_attributes(graph, 0.5, "atom")
    with pytest.warns(UserWarning, match="wasserstein\", attributes='atom'"):
        pairwise([graph], similarity="wl")


def test_a_large_graph_is_searched_in_parts():
    n = 1500  # a cycle has each distance twice a node, and the farthest once
    expected = np.sqrt(2 / (2 * (n // 2 - 1) + 0.5))
    assert get("shortest_path")(nx.cycle_graph(n), nx.path_graph(2)) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["wl", "graph_edit"])
def test_a_missing_label_is_named(name):
    graph = nx.path_graph("abc")
    graph.edges["a", "b"]["label"] = 1
    with pytest.raises(ValueError, match=r"position 1, edge \('b', 'c'\).*edge_label=None"):
        pairwise([nx.path_graph(2), graph], similarity=name)
    nx.set_node_attributes(graph, {"a": "C", "b": np.nan, "c": "N"}, "label")
    with pytest.raises(ValueError, match=r"position 1, node 'b'.*node_label=None"):
        pairwise([nx.path_graph(2), graph], similarity=name)
    with pytest.raises(TypeError, match=r"networkx graphs.*position 1"):
        pairwise([graph, np.eye(2)], similarity=name)


def with_numbers(graph, seed=0):
    rng = np.random.default_rng(seed)
    for _, node in graph.nodes(data=True):
        node["attributes"] = (rng.normal(), float(rng.integers(2)), 0.1)
    return graph


@settings(max_examples=15)
@given(st.lists(graphs, min_size=2, max_size=3), st.integers(0, 2))
def test_wasserstein_follows_its_definition(items, rounds):
    items = [with_numbers(graph, seed) for seed, graph in enumerate(items)]
    definition = functools.partial(naive.wasserstein, rounds=rounds)
    check_laws(get("wasserstein", rounds=rounds), items, definition)


def test_wasserstein_ignores_units_and_reads_attributes_by_name():
    items = [with_numbers(random_graph(seed, 9), seed) for seed in range(4)]
    K = pairwise(items, similarity="wasserstein")
    for node in (node for graph in items for node in graph.nodes.values()):
        first, *rest = node.pop("attributes")
        node.update(height=1000 * first + 50, rest=np.array(rest))
    assert_allclose(pairwise(items, None, get("wasserstein", attributes=["height", "rest"])), K)
    with pytest.raises(ValueError, match=r"node 0: it has no 'attributes', but.*'height'"):
        pairwise(items, similarity="wasserstein")


@pytest.mark.parametrize("value", [None, (1.0, 2.0), (np.nan, 0, 0), "high"])
def test_wasserstein_names_a_node_at_fault(value):
    items = [with_numbers(random_graph(seed, 5)) for seed in range(2)]
    items[1].nodes[3]["attributes"] = value
    with pytest.raises(ValueError, match="position 1, node 3"):
        pairwise(items, similarity="wasserstein")


def test_graphs_with_and_without_attributes_do_not_mix():
    plain, measured = nx.path_graph(3), with_numbers(nx.path_graph(3))
    with pytest.raises(ValueError, match="position 1 have no attributes"):
        pairwise([measured, plain], similarity="wasserstein")
    with pytest.raises(ValueError, match=r"no attributes with training nodes.*3 numbers"):
        pairwise([plain], [measured], "wasserstein")


def test_real_valued_labels_point_to_the_measure_for_attributes():
    labels = np.random.default_rng(0).random(1000).tolist()
    items = [random_graph(0, 4), random_graph(1, 20, node_labels=labels)]
    with pytest.warns(UserWarning, match="nearly all distinct.*wasserstein"):
        pairwise(items, similarity="wl_oa")
    with warnings.catch_warnings(action="error"):
        pairwise([random_graph(1, 20, node_labels=(0.5, 1.5))], similarity="wl_oa")
