"""From Python values to JSON and array bytes. docs/model-format.md lists the tags."""

import base64
import datetime
import decimal
import fractions
import math
import re
import reprlib
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

import numpy as np

from pbsc.similarity import MEASURES, Similarity, SparseRows, is_graph, measure_class

DTYPE = re.compile(r"[<>|](?:b1|[iu][1248]|f[248]|c8|c16|[SU][1-9]\d{0,7}|[mM]8(?:\[\w{1,9}\])?)")
SPARSE_PARTS = ("data", "indices", "indptr")

# Types that are rebuilt from a few plain arguments: the type, its arguments, and the way back.
SIMPLE: dict[str, tuple[type, Callable[[Any], list[Any]], Callable[..., Any]]] = {
    "bytes": (bytes, lambda x: [base64.b64encode(x).decode()], base64.b64decode),
    "complex": (complex, lambda x: [x.real, x.imag], complex),
    "range": (range, lambda x: [x.start, x.stop, x.step], range),
    "decimal": (decimal.Decimal, lambda x: [str(x)], decimal.Decimal),
    "fraction": (
        fractions.Fraction,
        lambda x: [x.numerator, x.denominator],
        lambda numerator, denominator: fractions.Fraction(numerator, denominator),
    ),
    "date": (datetime.date, lambda x: [x.isoformat()], datetime.date.fromisoformat),
    "datetime": (datetime.datetime, lambda x: [x.isoformat()], datetime.datetime.fromisoformat),
    "uuid": (uuid.UUID, lambda x: [str(x)], uuid.UUID),
}
_SIMPLE_TAGS = {kind: tag for tag, (kind, _, _) in SIMPLE.items()}
_AS_THEY_ARE = frozenset({type(None), bool, int, str})
_EXACT = frozenset({float, list, tuple, set, frozenset, dict, Counter, np.ndarray})


class UnsavableError(TypeError):
    """A value that only pickle could store."""

    def __init__(self, value: Any) -> None:
        super().__init__(f"{reprlib.repr(value)} is of type {type(value).__name__}")


def is_built_in(value: Any) -> bool:
    """Whether this is one of the package's own measures, which its name and options describe."""
    name = getattr(value, "name", None) if isinstance(value, Similarity) else None
    return name in MEASURES and type(value) is measure_class(name)


def parts_of(similarity: Any) -> Iterable[Any]:
    """Yield the measures, names, functions and options in what `similarity=` takes, in order."""
    if isinstance(similarity, list | tuple):
        inner = similarity
    elif isinstance(similarity, Mapping):  # the columns of a record
        inner = list(similarity.values())
    else:
        yield similarity
        inner = list(similarity.get_params(deep=False).values()) if is_built_in(similarity) else []
    for entry in inner:
        yield from parts_of(entry)


def functions_in(similarity: Any) -> list[Any]:
    """Return the user's own functions and measures, each once."""
    found: list[Any] = []
    for part in parts_of(similarity):
        if callable(part) and not is_built_in(part) and place_of(part, found) is None:
            found.append(part)
    return found


def place_of(function: Any, functions: list[Any]) -> int | None:
    """Equality counts, because a fitted model holds a copy of the user's own measure."""
    same = (type(other) is type(function) and other == function for other in functions)
    return next((number for number, is_same in enumerate(same) if is_same), None)


def _attribute_keys(part: Any) -> list[Any]:
    keys = getattr(part, "attributes", None) if is_built_in(part) else None
    return list(keys) if isinstance(keys, list | tuple) else [keys]


class Encoder:
    """Encodes values, and gathers the bytes of their arrays.

    `measure` is the one that will compare the items. The package's own see a subclass as its base
    type, and only the labels of a graph; the user's function may see anything, so nothing is lost.
    """

    def __init__(self, functions: list[Any], measure: Any) -> None:
        self.arrays = bytearray()
        self.functions = functions
        self.exact = bool(functions_in(measure))
        self.label_keys = [
            getattr(part, option, None)
            for part in parts_of(measure)
            for option in ("node_label", "edge_label")
        ] + ["label", *(key for part in parts_of(measure) for key in _attribute_keys(part))]

    def encode(self, value: Any) -> Any:
        if type(value) in _AS_THEY_ARE:
            return value
        if isinstance(value, np.generic):
            plain = value.dtype.kind in "biuSU" or value.dtype == np.float64
            return self.encode(value.item()) if plain else {"scalar": self._array(np.array(value))}
        if tag := _SIMPLE_TAGS.get(type(value)):
            return self._simple(tag, value)
        if is_built_in(value):
            options = self.encode_fields(value.get_params(deep=False))
            return {"measure": {"name": value.name, "options": options}}
        if callable(value) and (number := place_of(value, self.functions)) is not None:
            return {"function": number}
        if isinstance(value, SparseRows):
            arrays = {name: self._array(getattr(value, name)) for name in SPARSE_PARTS}
            return {"sparse": {"shape": [*map(int, value.shape)], **arrays}}
        if is_graph(value):
            return {"graph": self._graph(value)}
        if self.exact and type(value) not in _EXACT:
            raise UnsavableError(value)
        return self._container_or_number(value)

    def encode_fields(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in fields.items()}

    def _container_or_number(self, value: Any) -> Any:
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else {"float": repr(float(value))}
        if isinstance(value, str | int):
            return value
        if isinstance(value, list):
            return self._each(value)
        if isinstance(value, tuple):
            return {"tuple": self._each(value)}
        if isinstance(value, Set):
            tag = "frozenset" if isinstance(value, frozenset) else "set"
            return {tag: sorted(self._each(value), key=repr)}  # the same in every process
        if isinstance(value, Mapping):
            tag = "counter" if isinstance(value, Counter) else "dict"
            return {tag: [self._each(pair) for pair in value.items()]}
        if isinstance(value, np.ndarray):
            if value.dtype.kind not in "OT":
                return {"array": self._array(value)}
            tag = "objects" if value.dtype.kind == "O" else "strings"
            return {tag: {"shape": list(value.shape), "values": self._each(value.flat)}}
        raise UnsavableError(value)

    def _each(self, values: Iterable[Any]) -> list[Any]:
        return [self.encode(value) for value in values]

    def _simple(self, tag: str, value: Any) -> dict[str, Any]:
        _, to_arguments, rebuild = SIMPLE[tag]
        arguments = to_arguments(value)
        if repr(rebuild(*arguments)) != repr(value):  # such as a time in a named zone
            raise UnsavableError(value)
        return {tag: self._each(arguments)}

    def _array(self, array: Any) -> dict[str, Any]:
        if not DTYPE.fullmatch(array.dtype.str):
            raise UnsavableError(array.dtype)
        # BLAS rounds differently for the two orders, and predictions must keep every bit.
        order = "F" if np.isfortran(array) else "C"
        offset = len(self.arrays)
        self.arrays += array.tobytes(order)
        return {"dtype": array.dtype.str, "shape": [*array.shape], "order": order, "offset": offset}

    def _graph(self, graph: Any) -> dict[str, Any]:
        position = {node: i for i, node in enumerate(graph)}
        keyed = {"keys": True} if graph.is_multigraph() else {}
        return {
            "directed": graph.is_directed(),
            "multigraph": graph.is_multigraph(),
            "attributes": self._attributes(graph.graph),
            "names": self._names(list(graph)),
            "nodes": [self._attributes(data) for _, data in graph.nodes(data=True)],
            "edges": [
                [position[u], position[v], self._attributes(data), *self._names(key, [None])]
                for u, v, *key, data in graph.edges(data=True, **keyed)
            ],
        }

    def _names(self, names: list[Any], instead: list[Any] | None = None) -> list[Any]:
        try:
            return self._each(names)
        except UnsavableError:
            if self.exact:
                raise
            return instead or list(range(len(names)))

    def _attributes(self, attributes: Mapping[Any, Any]) -> list[Any]:
        pairs = []
        for pair in attributes.items():
            try:
                pairs.append(self._each(pair))
            except UnsavableError:
                if self.exact or pair[0] in self.label_keys:
                    raise
        return pairs
