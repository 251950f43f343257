"""Finding the rows that hold one and the same item."""

from collections.abc import Hashable, Mapping, Set
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._inputs._matrix import row_blocks
from pbsc._inputs._sources import Source
from pbsc._types import Indices
from pbsc.similarity import is_graph

_PROJECTIONS = 3
_ALIKE = 1e-6  # as much as float32 rounds by


def copies_among_items(items: Any) -> Indices:
    """Return a number for each item, the same for equal items."""
    if sparse.issparse(items):
        ends = zip(items.indptr[:-1], items.indptr[1:], strict=True)
        items = [(items.indices[a:b], items.data[a:b]) for a, b in ends]
    numbers: dict[Hashable, int] = {}

    def number(item: Any) -> int:
        try:
            return numbers.setdefault(_key(item), len(numbers))
        except (TypeError, ValueError, RecursionError):  # the user's own items may be anything
            return numbers.setdefault(("the very object", id(item)), len(numbers))

    return np.array([number(item) for item in items], np.intp)


def copies_among_rows(source: Source) -> Indices:
    """Return a number for each row of similarities, the same for rows equal but for rounding.

    Equal rows have equal random projections, so sorting brings them together in one pass over the
    matrix. Rows of zeros say nothing about their items, and stay apart.
    """
    _ = source.scale  # a fault or a warning about the matrix comes first
    directions = np.random.default_rng(0).standard_normal((source.shape[1], _PROJECTIONS))
    parts = (
        source.blocks(keep_sparse=True)
        if source.is_sparse
        else map(source.block, row_blocks(*source.shape))
    )
    shadows = np.vstack([block @ directions for block in parts])
    order = np.argsort(shadows[:, 0], kind="stable")
    steps = np.abs(np.diff(shadows[order], axis=0)).max(axis=1)
    is_new = steps >= _ALIKE * np.abs(shadows[order[1:]]).max(axis=1)
    numbers = np.zeros(len(order), np.intp)
    numbers[order[1:]] = np.cumsum(is_new)
    return numbers


def _key(item: Any) -> Hashable:
    if isinstance(item, str | bytes | int):
        return item
    if isinstance(item, np.ndarray) and item.dtype != object:
        return item.shape, item.tobytes()
    if isinstance(item, Set):
        return frozenset(item)
    if isinstance(item, list | tuple):
        return tuple(map(_key, item))
    if isinstance(item, Mapping):
        return frozenset((name, _key(value)) for name, value in item.items())
    if is_graph(item):
        return _key(list(item.nodes(data=True))), tuple(item.edges)
    if isinstance(item, float) and item != item:  # missing values in records are alike
        return None
    return item if isinstance(item, Hashable) else ("the very object", id(item))
