"""From networkx graphs to arrays."""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pbsc._advice import Message
from pbsc._kernels.graph_walk import walk
from pbsc._types import Indices
from pbsc.similarity._base import Similarity
from pbsc.similarity._checks import bad_option, wrong_item
from pbsc.similarity._graphs._label_checks import ignoring_labels, warn_of_unsuited_labels
from pbsc.similarity._hashes import Hasher, Hashes, starts_of
from pbsc.similarity._items import is_graph
from pbsc.similarity._molecules import as_graph, is_molecule

UNLABELLED = np.uint64(Hasher()[None])
_MISSING = Hasher().many([None, float("nan")])


class Union(NamedTuple):
    """Graphs side by side. An undirected edge is an arc each way, and a loop is one arc."""

    node_starts: Indices  # by graph
    labels: Hashes
    arc_starts: Indices  # by source node
    targets: Indices
    arc_labels: Hashes


class GraphSimilarity(Similarity):
    """A measure on networkx graphs, or on molecules as their graphs of atoms and bonds.

    `node_label` and `edge_label` name the attributes that hold labels, and None ignores them.
    """

    kind = "graph"

    def __init__(
        self,
        *,
        node_label: str | None = "label",
        edge_label: str | None = "label",
        signed: bool = False,
    ) -> None:
        self.node_label = node_label
        self.edge_label = edge_label
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return True

    def _check_options(self) -> None:
        for option in ("node_label", "edge_label"):
            if not isinstance(getattr(self, option), str | int | None):
                raise bad_option(self, option, "the name of an attribute, or None")

    def _count_nodes(self, items: Sequence[Any]) -> list[int]:
        """Check that the items are graphs or molecules, and return about how large each is."""
        for position, item in enumerate(items):
            if not (is_graph(item) or isinstance(item, str) or is_molecule(item)):
                fix = "Convert it, for instance with networkx.from_numpy_array."
                raise wrong_item(self, "networkx graphs", position, item, fix)
        if self.node_label is not None:
            graphs = [item for item in items if is_graph(item) and len(item)]
            warn_of_unsuited_labels(graphs, self.node_label)
        return [item.GetNumAtoms() if is_molecule(item) else len(item) for item in items]

    def _graphs(self, items: Sequence[Any], run: slice) -> list[Any]:
        """Return a run of checked items, with each molecule as its graph."""
        return [
            item if is_graph(item) else self._molecule(items, position)
            for position, item in enumerate(items[run], run.start)
        ]

    def _molecule(self, items: Sequence[Any], position: int) -> Any:
        try:
            return as_graph(items, position)
        except (ImportError, ValueError) as error:
            expected = "networkx graphs or molecules"
            wrong = wrong_item(self, expected, position, items[position], str(error))
            raise NoGraphError(*wrong.args) from None


class NoGraphError(TypeError, ValueError):
    """A string that is either the wrong kind of item, or a faulty SMILES."""


def read_graphs(
    graphs: Sequence[Any], first: int, node_label: str | None, edge_label: str | None
) -> Union:
    """Read graphs of which the first is at position `first`, with labels in these attributes."""
    nodes, labels, degrees, targets, arcs = walk(graphs, node_label, edge_label)
    node_starts, arc_starts = starts_of(map(len, graphs)), starts_of(degrees)

    def edge(k: int) -> tuple[Any, Any]:
        return nodes[_owner(arc_starts, k)], nodes[targets[k]]

    return Union(
        node_starts,
        _hash_labels(labels, node_label, node_starts, first, "node", nodes.__getitem__),
        arc_starts,
        np.fromiter(targets, np.intp),
        _hash_labels(arcs, edge_label, arc_starts[node_starts], first, "edge", edge),
    )


def _hash_labels(
    values: list[Any],
    key: str | None,
    starts: Indices,
    first: int,
    part: str,
    name_of: Callable[[int], Any],
) -> Hashes:
    """Hash the labels of nodes or of arcs. In each graph all have one, or none has."""
    if all(map(operator.is_, values, itertools.repeat(None))):
        return np.full(len(values), UNLABELLED)

    def place(k: int) -> str:
        return f"The graph at position {first + _owner(starts, k)}, {part} {name_of(k)!r}"

    hasher = Hasher()
    try:
        hashes = hasher.many(values)
    except TypeError:  # a label is a list or an array, or has no lasting value
        hashes = np.empty(len(values), np.uint64)
        for k, value in enumerate(values):
            try:
                hashes[k] = hasher[tuple(value) if isinstance(value, list | np.ndarray) else value]
            except TypeError as error:
                raise TypeError(
                    f"{place(k)}: {error}. Use strings, numbers or tuples as labels."
                ) from None
    missing = np.isin(hashes, _MISSING)
    n_missing = np.diff(np.concatenate([[0], np.cumsum(missing)])[starts])
    for graph in np.flatnonzero((n_missing > 0) & (n_missing < np.diff(starts)))[:1]:
        raise ValueError(
            Message(
                f"{place(starts[graph] + missing[starts[graph] :].argmax())}: it has no "
                f"{key!r}, but other {part}s have. Give it one, or ",
                ignoring_labels(part),
                " to ignore them all.",
            )
        )
    hashes[missing] = UNLABELLED
    return hashes


def _owner(starts: Indices, k: int) -> int:
    return int(np.searchsorted(starts, k, side="right")) - 1
