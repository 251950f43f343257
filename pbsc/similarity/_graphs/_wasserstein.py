"""A measure for graphs whose nodes carry real numbers."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from pbsc._kernels.graph_walk import walk
from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import bad_option, check_integer, wrong_item
from pbsc.similarity._distances import DistanceSimilarity
from pbsc.similarity._graphs._label_checks import is_real
from pbsc.similarity._hashes import starts_of
from pbsc.similarity._items import is_graph

_SLICES = 8
_LARGEST = 1e150  # so that no sum overflows
_DEGREES, _EMPTY = 0, -1  # in place of a graph's number of attributes


@dataclass(eq=False)
class Profiles:
    """For each graph, how each attribute is distributed over its nodes after each round."""

    slices: Floats  # [graph][attribute][round][slice]
    widths: Indices

    def __len__(self) -> int:
        return len(self.widths)

    def __getitem__(self, indices: Any) -> "Profiles":
        return Profiles(self.slices[indices], self.widths[indices])

    def spreads(self, attribute: int) -> Floats:
        own = self.slices[:, attribute, 0]
        own = own - own[:, :1]  # so that equal values give exactly 0
        return np.abs(own - own.mean(axis=1, keepdims=True)).mean(axis=1)


class Wasserstein(DistanceSimilarity):
    """exp(-d / scale), where d compares how two graphs' node attributes are distributed.

    Each round replaces a node's values by the mean of its own and its neighbours' mean. Before the
    first round and after each, an attribute's sorted values are averaged in eight equal slices,
    and w is the mean difference of the two graphs' slices: a Wasserstein distance. d is the mean,
    over attributes and rounds, of w / (w + s(a) + s(b)), where s is the mean absolute deviation
    of the first slices. So an attribute's unit and origin do not matter.

    Parameters
    ----------
    attributes : str or list of str, default="attributes"
        The node attributes to read. Each holds a number, or a row of numbers. Under the default,
        graphs whose nodes hold no real numbers are described by their out-degrees.
    rounds : int, default=1
        The number of rounds of averaging. With 0 the edges are ignored.
    scale : float or "median", default=0.2
        "median" is the median distance among training items, which is fixed at fit.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "wasserstein"
    kind = "graph"

    def __init__(
        self,
        *,
        attributes: str | Sequence[str] = "attributes",
        rounds: int = 1,
        scale: float | str = 0.2,
        signed: bool = False,
    ) -> None:
        self.attributes = attributes
        self.rounds = rounds
        self.scale = scale
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return True

    def _keys(self) -> list[Any]:
        return (
            [*self.attributes] if isinstance(self.attributes, list | tuple) else [self.attributes]
        )

    def _check_options(self) -> None:
        super()._check_options()
        check_integer(self, "rounds", 0, 100)
        if not self._keys() or not all(isinstance(key, str | int) for key in self._keys()):
            raise bad_option(self, "attributes", "the name of an attribute, or a list of names")

    def _prepare(self, items: Sequence[Any]) -> Profiles:
        profiles = [self._profile(graph, position) for position, graph in enumerate(items)]
        widths = np.array([width for _, width in profiles], dtype=np.intp)
        filled = np.flatnonzero(widths != _EMPTY)
        for position in filled[widths[filled] != widths[filled[:1]]][:1]:
            raise ValueError(
                f"The nodes of the graph at position {position} have {_held(widths[position])}, "
                f"but those at position {filled[0]} have {_held(widths[filled[0]])}. Give all "
                "nodes the same attributes."
            )
        slices = np.zeros((len(items), widths.max(initial=1), self.rounds + 1, _SLICES))
        for position in filled:
            slices[position] = profiles[position][0]
        return Profiles(slices, widths)

    def _profile(self, graph: Any, position: int) -> tuple[Any, int]:
        checkpoint()
        if not is_graph(graph):
            raise wrong_item(self, "networkx graphs", position, graph)
        if not len(graph):
            return None, _EMPTY
        nodes, _, degrees, targets, _ = walk([graph], None, None)
        arcs = sparse.csr_array(
            (np.ones(len(targets)), targets, starts_of(degrees)), 2 * (len(nodes),)
        )
        arcs.sort_indices()  # the order of the edges must not reach the last bits
        values = self._values(graph, nodes, position)
        width = _DEGREES if values is None else values.shape[1]
        counts = np.array(degrees, dtype=np.float64)[:, None]
        return _slices(counts if values is None else values, arcs, counts, self.rounds), width

    def _values(self, graph: Any, nodes: list[Any], position: int) -> Floats | None:
        """Return a row of numbers for each node, or None if the degrees must do."""
        held = [graph.nodes[node] for node in nodes]
        if self.attributes == "attributes" and not any(
            "attributes" in node or any(map(is_real, node.values())) for node in held
        ):
            return None
        return np.hstack([_numbers(held, key, nodes, position) for key in self._keys()])

    def _distances(self, rows: Profiles, columns: Profiles) -> Fill:
        given, expected = rows.widths.max(), columns.widths.max()
        if given != expected and _EMPTY not in (given, expected):
            raise ValueError(
                f"wasserstein cannot compare nodes that have {_held(given)} with training nodes "
                f"that have {_held(expected)}. Give all nodes the same attributes."
            )

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            left, right = rows[down], columns[across]
            distances = _mean_share(left, right)
            distances[(left.widths[:, None] == _EMPTY) != (right.widths == _EMPTY)] = np.inf
            out[down, across] = distances

        return fill

    def _pairs_per_block(self, rows: Any, columns: Any) -> float:
        return 2**16


def _numbers(held: list[Any], key: Any, nodes: list[Any], position: int) -> Floats:
    """Return one attribute with a row a node, or name the first node at fault."""
    values = [attributes.get(key) for attributes in held]
    if (table := _as_rows(values)) is not None:
        return table
    k = next(k for k, value in enumerate(values) if _as_rows([values[0], value]) is None)
    place = f"The graph at position {position}, node {nodes[k]!r}"
    if values[k] is None:
        raise ValueError(
            f"{place}: it has no {key!r}, but {reprlib.repr([*held[k]])}. Give it one, or name "
            "those that hold its numbers in the option attributes."
        )
    raise ValueError(
        f"{place}: its {key!r} is {reprlib.repr(values[k])}. It must be a finite number, or a row "
        "of them that is as long at every node."
    )


def _as_rows(values: list[Any]) -> Floats | None:
    try:
        table = np.array(values)
    except ValueError:  # rows of several lengths
        return None
    if table.dtype.kind not in "biuf" or not table.size:
        return None
    table = table.astype(np.float64).reshape(len(values), -1)
    return table if np.abs(table).max() <= _LARGEST else None


def _slices(values: Floats, arcs: Any, degrees: Floats, rounds: int) -> Floats:
    # Measured from the least value, a constant stays exactly itself through all the sums.
    least = values.min(axis=0)
    stages = [values - least]
    for _ in range(rounds):
        checkpoint()
        around = np.where(degrees > 0, arcs @ stages[-1] / np.maximum(degrees, 1), stages[-1])
        stages.append((stages[-1] + around) / 2)
    # With each value repeated once a slice, the slices are whole runs.
    ordered = np.sort(np.transpose(stages, (2, 0, 1)), axis=2)
    means = [
        np.repeat(one, _SLICES, axis=1).reshape(rounds + 1, _SLICES, -1).mean(axis=2)
        for one in ordered
    ]
    return np.array(means) + least[:, None, None]


def _mean_share(rows: Profiles, columns: Profiles) -> Floats:
    n_attributes, n_stages = min(rows.slices.shape[1:3], columns.slices.shape[1:3])
    total = np.zeros((len(rows), len(columns)))
    for attribute in range(n_attributes):
        checkpoint()
        spreads = _SLICES * (rows.spreads(attribute)[:, None] + columns.spreads(attribute))
        spreads += np.finfo(float).tiny  # for equal constants
        for stage in range(n_stages):
            moved = cdist(
                *(side.slices[:, attribute, stage] for side in (rows, columns)), "cityblock"
            )
            total += moved / (moved + spreads)
    return total / (n_attributes * n_stages)


def _held(width: Any) -> str:
    return "no attributes" if width == _DEGREES else f"{width} number{'s' * int(width > 1)} each"
