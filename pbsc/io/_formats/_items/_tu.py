"""Graph folders in the layout of the TU Dortmund collection."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import warn
from pbsc._types import Indices
from pbsc.io._columns import whole_if_possible
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._messages import naming_file
from pbsc.io._options import Options
from pbsc.io._tables import Grid

OPTIONS = ()

_INDICATOR = "_graph_indicator.txt"


def recognises(source: InputFile) -> bool:
    return source.is_folder


def read(source: InputFile, options: Options) -> Data:
    graphs, target = read_tu(source.path)
    numbers = [str(number) for number in range(1, len(graphs) + 1)]
    return Data(graphs, "graph", numbers, target)


def read_tu(folder: str | os.PathLike[str]) -> tuple[list[Any], NDArray[Any] | None]:
    """Return a folder's undirected networkx graphs, and their labels if it has any.

    Nodes are numbered from 0 in each graph. Nodes and edges have a "label" where the files give
    one, and nodes have their real values as the tuple "attributes". An edge listed more than
    once, either way round, is one edge with its smallest label.
    """
    import networkx as nx

    files = _Files(Path(folder))
    owner = files.required("graph_indicator", width=1)[:, 0] - 1
    if len(owner) == 0 or owner.min() < 0 or owner.max() >= len(owner):
        raise ValueError(f"{files.name('graph_indicator')} must number the graphs 1, 2, 3, ...")
    target = _graph_labels(files, int(owner.max()) + 1)
    graphs = [nx.Graph() for _ in range(int(owner.max()) + 1)]
    local = _numbers_within_graphs(owner)

    node_labels = files.labels("node_labels", len(owner), "nodes")
    described = _attributes(node_labels, len(owner))
    if (reals := _node_attributes(files, len(owner))) is not None:
        rows = zip(described, reals.tolist(), strict=True)
        described = [{**labels, "attributes": tuple(row)} for labels, row in rows]
    for graph, node, attributes in zip(owner.tolist(), local.tolist(), described, strict=True):
        graphs[graph].add_node(node, **attributes)

    ends, edge_labels = _distinct_edges(files, owner)
    edges = zip(
        owner[ends[:, 0]].tolist(),
        *local[ends].T.tolist(),
        _attributes(edge_labels, len(ends)),
        strict=True,
    )
    for graph, u, v, attributes in edges:
        graphs[graph].add_edge(u, v, **attributes)
    return graphs, target


class _Files:
    """The files NAME_A.txt, NAME_graph_indicator.txt and so on, of one folder."""

    def __init__(self, folder: Path) -> None:
        names = [path.name for path in folder.iterdir() if not path.name.startswith(".")]
        prefixes = sorted({name.partition(_INDICATOR)[0] for name in names if _INDICATOR in name})
        if len(prefixes) != 1:
            raise ValueError(
                f"A TU folder holds one file named NAME{_INDICATOR}, but {folder} holds "
                f"{len(prefixes)}. Give the folder of one data set, or of GraphML files."
            )
        self.folder, self.prefix = folder, prefixes[0]

    def name(self, part: str) -> str:
        return f"{self.prefix}_{part}.txt"

    def optional(self, part: str, whole: bool = True) -> NDArray[Any] | None:
        path = self.folder / self.name(part)
        if not path.exists() and not (path := path.with_suffix(".txt.gz")).exists():
            return None
        with naming_file(path.name):
            source = InputFile(path, Options())
            grid = Grid(source.text if source.content.strip() else b"", ",")
            table = grid.numbers(range(grid.width), ".") if len(grid) else np.empty((0, 1))
        if whole and (table := whole_if_possible(table)).dtype.kind != "i":
            raise ValueError(f"{path.name} must hold whole numbers.")
        return table

    def required(self, part: str, width: int) -> NDArray[Any]:
        table = self.optional(part)
        if table is None:
            raise FileNotFoundError(f"The TU folder {self.folder} lacks {self.name(part)}.")
        if table.size and table.shape[1] != width:
            raise ValueError(f"Each line of {self.name(part)} must hold {width} number(s).")
        return table.reshape(-1, width)

    def labels(self, part: str, count: int, what: str, whole: bool = True) -> NDArray[Any] | None:
        table = self.optional(part, whole)
        if table is not None and len(table) != count:
            raise ValueError(f"{self.name(part)} has {len(table)} lines for {count} {what}.")
        return table


def _node_attributes(files: _Files, n_nodes: int) -> NDArray[Any] | None:
    """Most measures do without them, so a fault in their file does not stop the reading."""
    try:
        return files.labels("node_attributes", n_nodes, "nodes", whole=False)
    except ValueError as error:
        warn(f"The node attributes are left out. {str(error).partition('. ')[0].rstrip('.')}.")
        return None


def _graph_labels(files: _Files, n_graphs: int) -> NDArray[Any] | None:
    for part in "graph_labels", "graph_attributes":
        if (table := files.optional(part, whole=False)) is not None:
            if len(table) != n_graphs:
                raise ValueError(
                    f"{files.name(part)} has {len(table)} lines for {n_graphs} graphs."
                )
            return whole_if_possible(table[:, 0] if table.shape[1] == 1 else table)
    return None


def _numbers_within_graphs(owner: Indices) -> Indices:
    order = np.argsort(owner, kind="stable")
    local = np.empty_like(owner)
    local[order] = np.arange(len(owner)) - np.searchsorted(owner[order], owner[order])
    return local


def _distinct_edges(files: _Files, owner: Indices) -> tuple[Indices, NDArray[Any] | None]:
    ends = np.sort(files.required("A", width=2), axis=1) - 1
    if (outside := (ends[:, 0] < 0) | (ends[:, 1] >= len(owner))).any():
        raise ValueError(
            f"Edge {outside.argmax() + 1} of {files.name('A')} names a node outside 1 to "
            f"{len(owner)}, the lines of {files.name('graph_indicator')}."
        )
    if (across := owner[ends[:, 0]] != owner[ends[:, 1]]).any():
        raise ValueError(f"Edge {across.argmax() + 1} of {files.name('A')} joins two graphs.")
    labels = files.labels("edge_labels", len(ends), "edges")
    order = np.arange(len(ends)) if labels is None else np.lexsort(labels.T[::-1])
    kept = order[np.unique((ends[:, 0] * len(owner) + ends[:, 1])[order], return_index=True)[1]]
    return ends[kept], None if labels is None else labels[kept]


def _attributes(labels: NDArray[Any] | None, count: int) -> list[dict[str, Any]]:
    if labels is None:
        return [{}] * count
    if labels.shape[1] == 1:
        return [{"label": label} for label in labels[:, 0].tolist()]
    return [{"label": tuple(label)} for label in labels.tolist()]
