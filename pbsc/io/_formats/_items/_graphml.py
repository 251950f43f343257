"""GraphML: one file of graphs, or a folder with a file for each."""

import unicodedata
import warnings
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pbsc._advice import Argument
from pbsc.io._columns import LABEL, as_groups, as_target, find
from pbsc.io._data import Data
from pbsc.io._formats._items._graph_attributes import choose_label, gather_attributes
from pbsc.io._input_file import InputFile
from pbsc.io._limits import check_xml, damaged
from pbsc.io._messages import listed, naming_file, refusal
from pbsc.io._options import Options

OPTIONS = ("label_column", "group_column", "node_label", "edge_label", "node_attributes")

_SUFFIXES = (".graphml", ".graphml.gz", ".graphmlz")
_NAMESPACE = "{http://graphml.graphdrawing.org/xmlns}"


def recognises(source: InputFile) -> bool:
    if source.is_folder:
        return bool(_files(source.path))
    head = source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return head.startswith(b"<?xml") or (head.startswith(b"<") and b"graphml" in head)


def _files(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(path for path in visible if path.name.lower().endswith(_SUFFIXES))


def read(source: InputFile, options: Options) -> Data:
    graphs, ids = _read_folder(source.path) if source.is_folder else _read_file(source)
    named = ids if all(ids) and (source.is_folder or len(set(ids)) == len(ids)) else None
    data = Data(graphs, "graph", named)
    choose_label(graphs, "node", options.node_label)
    choose_label(graphs, "edge", options.edge_label)
    data._settled |= gather_attributes(graphs, options)

    names = sorted({name for graph in graphs for name in graph.graph})
    found = find(names, LABEL, [j for j, name in enumerate(names) if name == options.group_column])
    label = options.label_column or (None if found is None else names[found])
    for option, name in ("label_column", label), ("group_column", options.group_column):
        if name is not None and name not in names:
            known = listed(names) or "none"
            raise refusal(Argument(option, name), f" is not among the graphs' attributes: {known}.")
    labels, groups = (
        [str(g.graph.get(n, "")) for g in graphs] for n in (label, options.group_column)
    )
    data.target = as_target(labels, named, options.needs_labels)
    data.groups = as_groups(groups, named, not options.predicting)
    return data


def _read_folder(folder: Path) -> tuple[list[Any], list[str]]:
    graphs, ids = [], []
    for path in _files(folder):
        with naming_file(path.name):
            found, names = _read_file(InputFile(path, Options()))
        stem = path.name[: path.name.lower().rindex(".graphml")]
        graphs += found
        ids += [f"{stem}/{n or i}" for i, n in enumerate(names, 1)] if len(found) > 1 else [stem]
    return graphs, ids


def _check_element(tag: str, attributes: dict[str, str], depth: int) -> None:
    if depth == 1 and tag.startswith("Blast"):
        raise ValueError("It is BLAST's XML. Search again with -outfmt 7.")
    if depth == 1 and tag != "graphml":
        raise ValueError(f"It is XML, but its root is <{tag}>, not <graphml>.")
    if tag == "graph" and depth > 2:
        raise ValueError("It nests a graph inside another. Flatten it.")


def _read_file(source: InputFile) -> tuple[list[Any], list[str]]:
    from networkx.readwrite.graphml import GraphMLReader

    content = source.content
    with source.open() as file:
        check_xml(file, _check_element)
    with damaged("GraphML"), warnings.catch_warnings(action="ignore"):
        root = ElementTree.fromstring(content)
        _spell_out(root)
        graphs = list(GraphMLReader()(string=ElementTree.tostring(root)))
    if not graphs:
        raise ValueError("It holds no <graph>.")
    for graph in graphs:
        del graph.graph["node_default"], graph.graph["edge_default"]
    return graphs, [graph.get("id", "") for graph in root.findall(_NAMESPACE + "graph")]


def _spell_out(root: ElementTree.Element) -> None:
    """Write in what the specification leaves optional, and networkx needs or would skip."""
    own = root.tag.removesuffix("graphml")  # none, or that of an early version
    for element in root.iter():
        element.text = element.text and unicodedata.normalize("NFC", element.text)
        if element.tag.rpartition("}")[0] == own[:-1]:
            element.tag = _NAMESPACE + element.tag.removeprefix(own)
    for key in root.findall(_NAMESPACE + "key"):
        if key.get("yfiles.type") is None:
            key.attrib.setdefault("attr.name", key.attrib["id"])
        if (default := key.find(_NAMESPACE + "default")) is not None:
            key.remove(default)
            if default.text and default.text.strip():
                _apply_default(root, key.attrib["id"], key.get("for", "all"), default.text.strip())


def _apply_default(root: ElementTree.Element, key: str, domain: str, value: str) -> None:
    for tag in ("node", "edge", "graph") if domain == "all" else (domain,):
        elements = list(root.iter(_NAMESPACE + tag))
        lacking = [
            element
            for element in elements
            if all(data.get("key") != key for data in element.findall(_NAMESPACE + "data"))
        ]
        # A label for all nodes and edges is not the graphs' class, unless one of them gives it.
        if (tag, domain) != ("graph", "all") or len(lacking) < len(elements):
            for element in lacking:
                ElementTree.SubElement(element, _NAMESPACE + "data", key=key).text = value
