"""GraphML: one file of graphs, or a folder with a file for each."""

import warnings
from pathlib import Path
from typing import Any

from pbsc._advice import warn
from pbsc.io._columns import LABEL, as_target, find
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._limits import check_xml, damaged
from pbsc.io._options import Options, listed, option

_SUFFIXES = (".graphml", ".graphml.gz", ".graphmlz")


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
    for graph in graphs:
        _apply_defaults(graph)
    _choose_node_label(graphs, options.node_label)
    names = sorted({name for graph in graphs for name in graph.graph})
    found = find(names, LABEL)
    label = options.label_column or (None if found is None else names[found])
    if label is not None and label not in names:
        raise ValueError(f"No graph has the attribute of {option('label_column', label)}.")
    named = ids if all(ids) and (source.is_folder or len(set(ids)) == len(ids)) else None
    target = as_target([str(graph.graph.get(label, "")) for graph in graphs], named)
    return Data(graphs, "graph", named, target)


def _read_folder(folder: Path) -> tuple[list[Any], list[str]]:
    graphs, ids = [], []
    for path in _files(folder):
        try:
            found, names = _read_file(InputFile(path, Options()))
        except ValueError as error:
            raise ValueError(f"{path.name}: {error}") from None
        stem = path.name[: path.name.lower().rindex(".graphml")]
        graphs += found
        ids += [f"{stem}/{n or i}" for i, n in enumerate(names, 1)] if len(found) > 1 else [stem]
    return graphs, ids


def _read_file(source: InputFile) -> tuple[list[Any], list[str]]:
    from networkx.readwrite.graphml import GraphMLReader

    ids: list[str] = []

    def visit(tag: str, attributes: dict[str, str], depth: int) -> None:
        if depth == 1 and tag != "graphml":
            raise ValueError(f"It is XML, but its root is <{tag}>, not <graphml>.")
        if tag == "graph" and depth > 2:
            raise ValueError("It nests a graph inside another. Flatten it.")
        if tag == "graph":
            ids.append(attributes.get("id", ""))

    content = source.content
    with source.open() as file:
        check_xml(file, visit)
    namespace = b'<graphml xmlns="%s">' % GraphMLReader.NS_GRAPHML.encode()
    with damaged("GraphML"), warnings.catch_warnings(action="ignore"):
        graphs = list(GraphMLReader()(string=content.replace(b"<graphml>", namespace, 1)))
    if not graphs or len(graphs) != len(ids):
        raise ValueError("It holds no <graph> in the GraphML namespace.")
    return graphs, ids


def _apply_defaults(graph: Any) -> None:
    """networkx sets a key's <default> aside; the format means it for whatever lacks the key."""
    for part, elements in ("node", graph.nodes(data=True)), ("edge", graph.edges(data=True)):
        for name, value in graph.graph.pop(f"{part}_default", {}).items():
            for *_, attributes in elements:
                attributes.setdefault(name, value)


def _choose_node_label(graphs: list[Any], wanted: str | None) -> None:
    nodes = [attributes for graph in graphs for _, attributes in graph.nodes(data=True)]
    names = sorted({name for attributes in nodes for name in attributes})
    if wanted is None:
        if names and "label" not in names:
            warn(
                f"The nodes have no 'label'. To use one of {listed(names)}, pass "
                f"{option('node_label')}."
            )
    elif wanted not in names:
        raise ValueError(f"{option('node_label', wanted)} is not among {listed(names) or 'none'}.")
    elif wanted != "label":
        for attributes in nodes:
            attributes.pop("label", None)
            if wanted in attributes:
                attributes["label"] = attributes[wanted]
