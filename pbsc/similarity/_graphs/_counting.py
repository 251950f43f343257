"""Graph kernels that count labelled parts: subtrees, shortest paths, nodes and edges."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pbsc._kernels.graph_keys import arc_keys, path_keys, subtree_keys
from pbsc._parallel import checkpoint
from pbsc._types import Indices
from pbsc.similarity._bags import BagSimilarity, Features
from pbsc.similarity._checks import check_integer
from pbsc.similarity._graphs._arrays import UNLABELLED, GraphSimilarity, Union, read_graphs
from pbsc.similarity._hashes import Hasher, Hashes

_WORK_PER_NODE = 16  # reading a node from networkx, in features
_STEPS_PER_SEARCH = 2**22


class _GraphKernel(GraphSimilarity, BagSimilarity):
    """The cosine of two graphs' counts of parts."""

    @abstractmethod
    def _parts(self, graphs: Union) -> Iterator[Features]: ...

    def _features(self, items: Sequence[Any]) -> Iterator[Features]:
        for chunk in self._chunks([_WORK_PER_NODE * n for n in self._count_nodes(items)]):
            graphs = self._graphs(items, chunk)
            yield from self._parts(
                read_graphs(graphs, chunk.start, self.node_label, self.edge_label)
            )


class WeisfeilerLehman(_GraphKernel):
    """The Weisfeiler-Lehman subtree kernel: the cosine of the counts of node colours.

    A node's first colour is its label. Each of the `rounds` gives it a new one, made of its colour
    and those of its neighbours, each with the edge's label and direction. All rounds count.
    """

    name = "wl"

    def __init__(
        self,
        *,
        rounds: int = 3,
        node_label: str | None = "label",
        edge_label: str | None = "label",
        signed: bool = False,
    ) -> None:
        super().__init__(node_label=node_label, edge_label=edge_label, signed=signed)
        self.rounds = rounds

    def _check_options(self) -> None:
        super()._check_options()
        check_integer(self, "rounds", 0, 100)

    def _parts(self, graphs: Union) -> Iterator[Features]:
        yield graphs.node_starts * (self.rounds + 1), subtree_keys(*graphs[1:], self.rounds), None


class OptimalAssignment(WeisfeilerLehman):
    """The best matching of two graphs' nodes, where a pair scores the colours it shares.

    That score k is the sum of the smaller counts of the Weisfeiler-Lehman colours, and the value
    is k(a, b) / sqrt(k(a, a) k(b, b)).
    """

    name = "wl_oa"
    _minimum = True


class Histogram(_GraphKernel):
    """The cosine of the counts of node labels and of (source label, edge label, target label).

    An unlabelled node takes its out-degree as its label.
    """

    name = "histogram"

    def _parts(self, graphs: Union) -> Iterator[Features]:
        degrees = np.diff(graphs.arc_starts)
        unique, which = np.unique(degrees, return_inverse=True)
        by_degree = Hasher().many(("degree", degree) for degree in unique.tolist())[which]
        labels = np.where(graphs.labels == UNLABELLED, by_degree, graphs.labels)
        # Each node goes before its arcs, so that a graph's keys are consecutive.
        keys = np.insert(arc_keys(labels, *graphs[2:]), graphs.arc_starts[:-1], labels)
        yield graphs.node_starts + graphs.arc_starts[graphs.node_starts], keys, None


class ShortestPath(_GraphKernel):
    """The cosine of the counts of (source label, distance, target label), over ordered pairs.

    The distance counts edges. Each edge stands for its own pair, with its label in place of the
    distance. A graph with no edges counts its node labels.
    """

    name = "shortest_path"

    def _parts(self, graphs: Union) -> Iterator[Features]:
        edges = arc_keys(*graphs[1:])
        for first, stop in itertools.pairwise(graphs.node_starts.tolist()):
            arcs = slice(graphs.arc_starts[first], graphs.arc_starts[stop])
            labels = graphs.labels[first:stop]
            arc_starts = graphs.arc_starts[first : stop + 1] - arcs.start
            paths = _paths(labels, arc_starts, graphs.targets[arcs] - first)
            keys = edges[arcs] if arcs.stop > arcs.start else labels
            yield self._counted(itertools.chain([keys], paths))


def _paths(labels: Hashes, arc_starts: Indices, targets: Indices) -> Iterator[Hashes]:
    """A large graph is searched in parts, which bounds the memory and answers Ctrl-C."""
    step = max(1, _STEPS_PER_SEARCH // (len(labels) + len(targets) + 1))
    for source in range(0, len(labels), step):
        checkpoint()
        last = min(source + step, len(labels))
        yield path_keys(labels, arc_starts, targets, source, last, len(labels))
