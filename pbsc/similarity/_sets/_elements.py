"""From sets, multisets and rows of a table to hashed elements with weights."""

import itertools
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._advice import THE_DATA, Message
from pbsc._types import Floats
from pbsc.similarity._bags import FEATURES_PER_CHUNK, Features
from pbsc.similarity._base import Similarity
from pbsc.similarity._checks import wrong_item
from pbsc.similarity._hashes import Hasher, Hashes, starts_of
from pbsc.similarity._items import is_row

_HEAVIEST = 1e100  # so that no sum overflows
_WEIGHT_RULE = "A weight must be a finite number of at least 0."


def check_collections(items: Sequence[Any], measure: Similarity) -> None:
    for position, item in enumerate(items):
        if not isinstance(item, Set | Mapping) and not is_row(item):
            fix = "Do not mix strings with sets." if isinstance(item, str) else ""
            raise wrong_item(measure, "sets, lists, dicts of weights", position, item, fix)
    refuse_indicators(items, measure)


def are_table_rows(items: Sequence[Any], measure: Similarity) -> bool:
    """Whether the items are numeric arrays of one length. Integers are ambiguous, and refused."""
    if not all(isinstance(x, np.ndarray) and x.ndim == 1 and x.dtype.kind in "biuf" for x in items):
        return False
    if len({len(item) for item in items}) > 1 or len(items[0]) == 0:
        return False
    if all(item.dtype.kind in "iu" for item in items):
        raise ValueError(
            f"{measure.name} cannot tell what these arrays of integers hold. If they are rows of "
            "counts or of 0 and 1, pass row.astype(float). If they list elements, pass Counters."
        )
    return True


def refuse_indicators(items: Sequence[Any], measure: Similarity) -> None:
    if len(items) > 1 and all(_is_indicator(item, items[0]) for item in items):
        raise ValueError(
            f"{measure.name} reads a list as its elements, but these lists hold only 0 and 1. If "
            "they mark which elements are present, pass np.array(X). If not, pass Counters."
        )


def collection_features(items: Sequence[Any], first: int) -> Features:
    """Read items of which the first is at position `first`. A list counts its repeats."""
    try:
        return _read(items)
    except (TypeError, ValueError):
        for position, item in enumerate(items, first):
            try:
                _read([item])
            except (TypeError, ValueError) as error:
                message = f"The item at position {position}, {reprlib.repr(item)}, is no set"
                raise type(error)(f"{message} or multiset: {error}") from None
        raise


def keys_in_pieces(row: Any, position: int) -> Iterator[Hashes]:
    """Hash the elements of a long list, which may repeat far more than they differ."""
    for start in range(0, len(row), FEATURES_PER_CHUNK):
        yield collection_features([row[start : start + FEATURES_PER_CHUNK]], position)[1]


def table_features(table: Any, first: int) -> Features:
    """Read each row, dense or sparse, as the weights of its column numbers."""
    stored = sparse.csr_array(table)
    starts, weights = stored.indptr.astype(np.intp), stored.data
    for k in np.flatnonzero(_is_bad(weights))[:1]:
        row = first + np.searchsorted(starts, k, side="right") - 1
        place = f" holds {weights[k]:g} at row {row}, column {stored.indices[k]}. {_WEIGHT_RULE}"
        raise ValueError(Message(THE_DATA, place))
    used, which = np.unique(stored.indices, return_inverse=True)
    return starts, Hasher().many(used.tolist())[which], weights


def _read(items: Sequence[Any]) -> Features:
    if any(is_row(item) and _has_floats(item) for item in items):
        # Lists of floats that have one length are a table, so they cannot also be elements.
        raise TypeError("it lists floats. Pass a set, a dict of weights or a 2-D array of weights.")
    try:
        keys = Hasher().many(itertools.chain.from_iterable(items))
    except TypeError as error:
        raise TypeError(f"{error}. Use strings, numbers or tuples as elements.") from None
    weights = None
    if any(isinstance(item, Mapping) for item in items):
        try:
            weights = np.fromiter(itertools.chain.from_iterable(map(_weights, items)), float)
        except (TypeError, ValueError, OverflowError):
            weights = np.array([np.nan])
        if _is_bad(weights).any():
            raise ValueError(f"a dict must map each element to its weight. {_WEIGHT_RULE}")
    return starts_of(map(len, items)), keys, weights


def _weights(item: Any) -> Iterable[float]:
    return item.values() if isinstance(item, Mapping) else itertools.repeat(1.0, len(item))


def _is_bad(weights: Floats) -> np.ndarray:
    return ~((weights >= 0) & (weights <= _HEAVIEST))


def _has_floats(row: Any) -> bool:
    return any(issubclass(kind, float | np.floating) for kind in set(map(type, row)))


def _is_indicator(item: Any, first: Any) -> bool:
    if not is_row(item) or not 2 < len(item) == len(first):
        return False
    return all(isinstance(x, int | np.integer | np.bool_) and x in (0, 1) for x in item)
