import networkx as nx
import numpy as np
import pytest

from pbsc.io import read

TU = {
    "A": "1, 2\n2, 1\n1, 2\n4, 5\n5, 5\n",
    "graph_indicator": "1\n1\n1\n2\n2\n3\n",
    "graph_labels": "1\n-1\n1\n",
    "node_labels": "7\n8\n9\n7\n7\n8\n",
    "edge_labels": "3\n3\n3\n4\n5\n",
}


def tu_folder(folder, **changes):
    for part, text in (TU | changes).items():
        (folder / f"X_{part}.txt").write_text(text)
    return folder


def test_tu_with_repeated_edges_and_isolated_nodes(tmp_path):
    found = read(tu_folder(tmp_path))
    assert [[y for _, y in g.nodes("label")] for g in found.data] == [[7, 8, 9], [7, 7], [8]]
    edges = [list(graph.edges(data="label")) for graph in found.data]
    assert edges == [[(0, 1, 3)], [(0, 1, 4), (1, 1, 5)], []]
    assert (found.target.tolist(), found.format) == ([1, -1, 1], "tu")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": "1, 4\n"}, "joins two graphs"),
        ({"A": "0, 1\n"}, "outside 1 to 6"),
        ({"node_labels": "1\n"}, "1 lines for 6 nodes"),
        ({"graph_labels": "1\n"}, "1 lines for 3 graphs"),
    ],
)
def test_tu_refusals(tmp_path, change, message):
    with pytest.raises(ValueError, match=message):
        read(tu_folder(tmp_path, **change))


def test_mutag_has_its_published_size(data_dir):
    graphs = read(data_dir / "graphs/MUTAG").data
    assert (len(graphs), sum(map(len, graphs)), sum(g.size() for g in graphs)) == (188, 3371, 3721)


def test_graphml_folder(tmp_path):
    for name, graph in {"b": nx.path_graph(3), "a": nx.DiGraph([(1, 0)])}.items():
        nx.set_node_attributes(graph, "C", "atom")
        graph.graph["class"] = name.upper()
        nx.write_graphml(graph, tmp_path / f"{name}.graphml")
    found = read(tmp_path, node_label="atom")
    assert (found.ids, found.target.tolist()) == (["a", "b"], ["A", "B"])
    assert [(g.is_directed(), g.size()) for g in found.data] == [(True, 1), (False, 2)]
    assert set(dict(found.data[1].nodes("label")).values()) == {"C"}


def test_graphml_with_several_graphs_and_a_default(parse):
    found = parse(
        """<graphml>
        <key id="k" for="node" attr.name="label" attr.type="string"><default>C</default></key>
        <graph id="g" edgedefault="undirected"><node id="n"/></graph>
        <graph id="h" edgedefault="undirected"><node id="m"><data key="k">N</data></node></graph>
        </graphml>""",
        labels="id,label\nh,1\ng,0\n",
    )
    assert [list(graph.nodes("label")) for graph in found.data] == [[("n", "C")], [("m", "N")]]
    assert found.target.tolist() == [0, 1]


def test_tu_node_attributes(data_dir):
    folder = data_dir / "graphs/ENZYMES"
    values = [v for graph in read(folder).data for _, v in graph.nodes(data="attributes")]
    expected = np.loadtxt(next(folder.glob("*node_attributes.txt")), delimiter=",")
    np.testing.assert_array_equal(values, expected)


def test_damaged_node_attributes_do_not_cost_the_graphs(tmp_path):
    with pytest.warns(UserWarning, match="left out.*1 lines for 6 nodes"):
        assert len(read(tu_folder(tmp_path, node_attributes="0.5\n")).data) == 3


def graphml(keys, node="", edge="", root="<graphml>"):
    nodes = f'<node id="m">{node}</node><node id="n">{node}</node>'
    edges = f'<edge source="m" target="n">{edge}</edge>'
    return f'{root}{keys}<graph edgedefault="undirected">{nodes}{edges}</graph></graphml>'


@pytest.mark.parametrize("domain", ['for="all"', "", 'for="node"'])
@pytest.mark.parametrize("name", ['id="k" attr.name="label" attr.type="string"', 'id="label"'])
@pytest.mark.parametrize("space", ["", 'xmlns="http://graphml.graphdrawing.org/xmlns/1.0rc"'])
def test_graphml_optional_parts(parse, domain, name, space):
    key = f"<key {name} {domain}><default>N</default></key>"
    found = parse(graphml(key, root=f"<graphml {space}>"))
    assert (dict(found.data[0].nodes("label")), found.target) == ({"m": "N", "n": "N"}, None)


def test_graphml_default_of_a_graph(parse):
    key = '<key id="k" for="graph" attr.name="class" attr.type="int"><default>3</default></key>'
    assert parse(graphml(key)).target.tolist() == [3]


def test_edge_labels_under_another_name(parse):
    key = '<key id="k" for="edge" attr.name="Edge Label" attr.type="string"/>'
    content = graphml(key, edge='<data key="k">double</data>')
    with pytest.warns(UserWarning, match='edge_label="Edge Label"'):
        parse(content)
    graph = parse(content, edge_label="Edge Label").data[0]
    assert list(graph.edges(data="label")) == [("m", "n", "double")]


@pytest.mark.parametrize(
    ("attributes", "options", "expected"),
    [
        ({"mass": 2.5, "charge": -1.0, "rings": 2}, {}, (-1, 2.5)),
        ({"mass": 2.5, "rings": 2}, {"node_attributes": "rings,mass"}, (2, 2.5)),
        ({"attributes": "[0.5, 1e-3]"}, {}, (0.5, 0.001)),
        ({"x": 1.5, "y": 2.5, "size": 10.0, "r": 0, "g": 0, "b": 0}, {}, None),  # from Gephi
    ],
)
def test_graphml_node_attributes(parse, attributes, options, expected):
    graph = nx.Graph()
    graph.add_nodes_from("mn", label="C", **attributes)
    content = "\n".join(nx.generate_graphml(graph))
    found = parse(content, **options)
    assert found.data[0].nodes["n"].get("attributes") == expected
    assert parse(content, **found._settled).data[0].nodes["n"].get("attributes") == expected
    with pytest.raises(ValueError, match="Node 'm' of graph 1 lacks numbers under 'label'"):
        parse(content, node_attributes="label")
