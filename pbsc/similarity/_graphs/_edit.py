"""The bipartite approximation of the graph edit distance."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._kernels.star_assignment import best_savings
from pbsc._parallel import checkpoint
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.similarity._blocks import Fill
from pbsc.similarity._graphs._arrays import GraphSimilarity, Union, read_graphs
from pbsc.similarity._hashes import starts_of

_UNDIRECTED, _OUT, _IN = range(3)
_GRAPHS_PER_CHUNK = 256

End = tuple[int, int]  # an edge's label, and its direction at this node


@dataclass(eq=False)
class Stars:
    """Graphs in the form that `pbsc._kernels.star_assignment` reads."""

    graphs: list[NDArray[np.int64]]
    sizes: Floats  # nodes plus edges

    def __len__(self) -> int:
        return len(self.graphs)

    def __getitem__(self, indices: Any) -> "Stars":
        chosen = np.arange(len(self))[indices]
        return Stars([self.graphs[i] for i in chosen], self.sizes[chosen])

    @cached_property
    def joined(self) -> tuple[NDArray[np.int64], Indices]:
        return np.concatenate(self.graphs), starts_of(map(len, self.graphs))[:-1]

    def star_counts(self) -> NDArray[np.int64]:
        words, starts = self.joined
        return words[starts + 1]


class GraphEdit(GraphSimilarity):
    """1 - d / (nodes and edges of both graphs), which is indefinite. Two empty graphs give 1.

    d is the cost of the optimal assignment between the graphs' nodes, and a lower bound on their
    edit distance. To insert, delete or relabel a node or an edge costs 1. Each end of an edge
    bears half its cost, and matches only an end of the same direction.
    """

    name = "graph_edit"

    @property
    def psd(self) -> bool:
        return False

    def _prepare(self, items: Sequence[Any]) -> Stars:
        self._count_nodes(items)
        graphs: list[NDArray[np.int64]] = []
        sizes: list[int] = []
        for first in range(0, len(items), _GRAPHS_PER_CHUNK):
            checkpoint()
            chunk = self._graphs(items, slice(first, first + _GRAPHS_PER_CHUNK))
            union = read_graphs(chunk, first, self.node_label, self.edge_label)
            graphs += _encode(union, [graph.is_directed() for graph in chunk])
            sizes += (len(graph) + graph.number_of_edges() for graph in chunk)
        return Stars(graphs, np.array(sizes, dtype=float))

    def _filler(self, rows: Stars, columns: Stars) -> Fill:
        most = float(max(rows.star_counts().max(), columns.star_counts().max()))
        require_memory(
            16 * most**2, f"Assigning {most:,.0f} distinct nodes", 'Use "wl_oa" on such graphs.'
        )
        (row_words, row_starts), (column_words, column_starts) = rows.joined, columns.joined

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            width = down.start - across.start + 1 if triangle else len(columns)
            halves = best_savings(
                row_words, row_starts[down], column_words, column_starts[across], width
            )
            total = rows.sizes[down, None] + columns.sizes[across]
            out[down, across] = np.where(total > 0, halves / np.maximum(2 * total, 1), 1)

        return fill

    def _pairs_per_block(self, rows: Stars, columns: Stars) -> float:
        return 2**22 / max(np.mean((side.star_counts() + 2.0) ** 3) for side in (rows, columns))


def _encode(union: Union, directed: list[bool]) -> Iterator[NDArray[np.int64]]:
    labels = union.labels.view(np.int64).tolist()
    ends = _ends(union, np.repeat(directed, np.diff(union.node_starts)).tolist())
    for first, stop in itertools.pairwise(union.node_starts.tolist()):
        stars = Counter((labels[u], tuple(sorted(ends[u]))) for u in range(first, stop))
        words = [stop - first, len(stars)]
        for (label, own_ends), count in stars.items():
            degrees = Counter(direction for _, direction in own_ends)
            kinds = Counter(edge_label ^ direction for edge_label, direction in own_ends)
            words += [count, label, degrees[_UNDIRECTED], degrees[_OUT], degrees[_IN], len(kinds)]
            words += itertools.chain.from_iterable(sorted(kinds.items()))
        yield np.array(words, np.int64)


def _ends(union: Union, directed: list[bool]) -> list[list[End]]:
    ends: list[list[End]] = [[] for _ in directed]
    sources = np.repeat(np.arange(len(ends)), np.diff(union.arc_starts)).tolist()
    labels = union.arc_labels.view(np.int64).tolist()
    for u, v, label in zip(sources, union.targets.tolist(), labels, strict=True):
        if directed[u]:
            ends[u].append((label, _OUT))
            ends[v].append((label, _IN))
        else:
            ends[u] += [(label, _UNDIRECTED)] * (2 if u == v else 1)
    return ends
