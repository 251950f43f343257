"""From JSON and array bytes to Python values. Only the types listed here can come out."""

import math
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from pbsc.io._models._encoding import DTYPE, SIMPLE, SPARSE_PARTS
from pbsc.similarity import Similarity, SparseRows, get

_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "counter": lambda pairs: Counter(dict(pairs)),
}


class Decoder:
    """Undoes `Encoder`. A malformed value raises whatever it raises, and the caller words it."""

    def __init__(self, arrays: bytes, functions: list[Any]) -> None:
        self.arrays, self.functions = arrays, functions
        self.unread = len(arrays)  # arrays that overlap could otherwise fill the memory
        self.readers: dict[str, Callable[[Any], Any]] = {
            "float": {"nan": math.nan, "inf": math.inf, "-inf": -math.inf}.__getitem__,
            "array": self._array,
            "scalar": lambda body: self._array(body).reshape(())[()],
            "objects": self._objects,
            "strings": lambda body: self._objects(body).astype("T"),
            "sparse": self._sparse,
            "graph": self._graph,
            "measure": self._measure,
            "function": lambda number: _at(self.functions, number),
        }

    def decode(self, value: Any) -> Any:
        if type(value) is list:
            return [self.decode(entry) for entry in value]
        if type(value) is not dict:
            return value
        ((tag, body),) = value.items()
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](self._list(body))
        if tag in SIMPLE:
            return SIMPLE[tag][2](*self._list(body))
        if tag not in self.readers:
            raise ValueError(f"{tag!r} is no known type of value")
        return self.readers[tag](body)

    def decode_fields(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(value) for name, value in fields.items()}

    def _list(self, body: Any) -> list[Any]:
        if type(body) is not list:
            raise ValueError("a list is expected")
        return self.decode(body)

    def _array(self, body: dict[str, Any]) -> Any:
        if not DTYPE.fullmatch(body["dtype"]):
            raise ValueError(f"arrays of dtype {body['dtype']!r} are not read")
        dtype, shape = np.dtype(body["dtype"]), _shape(body)
        self.unread -= math.prod(shape) * dtype.itemsize
        if self.unread < 0:
            raise ValueError("its arrays claim more bytes than it holds")
        flat = np.frombuffer(self.arrays, dtype, math.prod(shape), body["offset"]).copy()
        if dtype.kind in "bU":  # not every pattern of bits is a boolean or a character
            unit, most = ("u1", 1) if dtype.kind == "b" else (f"{dtype.str[0]}u4", sys.maxunicode)
            if flat.view(unit).max(initial=0) > most:
                raise ValueError(f"an array holds values that are no {dtype.name}")
        return flat.reshape(shape, order=body["order"])

    def _sparse(self, body: dict[str, Any]) -> SparseRows:
        data, indices, ends = (self._array(body[name]) for name in SPARSE_PARTS)
        if data.dtype != np.float64 or indices.dtype.kind != "i" or ends.dtype.kind != "i":
            raise ValueError("a sparse table must hold floats and their positions")
        table = SparseRows((data, indices, ends), shape=_shape(body))
        table.check_format(full_check=True)  # compiled code would trust the positions
        if (np.diff(ends) < 0).any() or not (
            table.has_canonical_format and np.isfinite(data).all()
        ):
            raise ValueError("a sparse table must hold finite values in order")
        return table

    def _objects(self, body: dict[str, Any]) -> Any:
        values = self._list(body["values"])
        return np.fromiter(values, object, len(values)).reshape(_shape(body))

    def _measure(self, body: dict[str, Any]) -> Similarity:
        return get(body["name"], **self.decode_fields(body["options"]))

    def _graph(self, body: dict[str, Any]) -> Any:
        import networkx as nx

        kinds = [[nx.Graph, nx.DiGraph], [nx.MultiGraph, nx.MultiDiGraph]]
        graph = kinds[bool(body["multigraph"])][bool(body["directed"])]()
        graph.graph.update(self._list(body["attributes"]))
        names = self._list(body["names"])
        graph.add_nodes_from(zip(names, map(dict, self._list(body["nodes"])), strict=True))
        edges = self._list(body["edges"])
        graph.add_edges_from(
            (_at(names, u), _at(names, v), *key, dict(data)) for u, v, data, *key in edges
        )
        if (len(graph), graph.number_of_edges()) != (len(names), len(edges)):
            raise ValueError("a graph repeats a node or an edge")
        return graph


def _shape(body: dict[str, Any]) -> tuple[int, ...]:
    shape = body["shape"]
    if (
        type(shape) is not list
        or len(shape) > 32
        or any(type(n) is not int or n < 0 for n in shape)
    ):
        raise ValueError("an array has no valid shape")
    return tuple(shape)


def _at(values: list[Any], position: Any) -> Any:
    if type(position) is not int or not 0 <= position < len(values):
        raise ValueError(f"{position!r} is no position among {len(values)}")
    return values[position]
