"""From whatever container the user passes to a list of plain items, or a table of numbers."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._advice import THE_DATA, Argument, Message, message_of, warn
from pbsc.similarity._base import Similarity
from pbsc.similarity._molecules import without_rdkit_objects
from pbsc.similarity._records import MISSING_TYPES, frame_records, is_missing
from pbsc.similarity._registry import MEASURES, measure_class
from pbsc.similarity._tables import as_table, is_table

_ROWS_JUDGED = 200
_LABELLED = ("Series", "DataFrame")  # by name, so that pandas is not imported


@dataclass
class _Reader:
    """What the measures that will read the items ask of them."""

    kinds: set[str] = field(default_factory=set)  # "any" if one is unknown, or still to be chosen
    columns: list[Any] = field(default_factory=list)  # that a record must have
    other_columns: bool = False  # whether those beyond may be read too
    as_they_came: bool = False  # whether the user's own code may get them

    def add(self, similarity: Any) -> None:
        if isinstance(similarity, list | tuple):
            for entry in similarity:
                self.add(entry)
        elif isinstance(similarity, Similarity):
            similarity._validate()
            self._add_measure(similarity)
        else:
            self.kinds.add(_kind_named(similarity) if isinstance(similarity, str) else "any")
            self.other_columns = True
            self.as_they_came |= not isinstance(similarity, str)

    def _add_measure(self, measure: Similarity) -> None:
        self.as_they_came |= any(part._calls_user_code for part in measure._walk())
        if not measure._calls_user_code and (columns := getattr(measure, "columns", None)):
            self.kinds.add("record")
            self.columns += columns
        elif measure._inner():
            self.add(measure._inner())
        else:
            self.kinds.add(measure.kind)
            self.other_columns = True


def as_items(X: Any, similarity: Any = None, like: Any = None) -> Any:
    """Return a list of items, or a float64 table if X is a table of numbers.

    `similarity` is what will compare them, in any form that an estimator takes. `like` is what
    this returned for the training items, so that new items are read in the same way. A list of
    lists of integers stays a list, because only the measure knows whether they are vectors or
    tokens.
    """
    stored = getattr(X, "stored", X)  # a matrix with IDs, as `read` returns it, wraps its values
    if sparse.issparse(stored):
        return as_table(stored)
    _refuse_one_item(X)
    reader = _Reader()
    reader.add(similarity)
    if _is_frame(X) and _holds_records(X, reader):
        plain = (lambda column: column) if reader.as_they_came else _plain_items
        return frame_records(X, reader.columns, reader.other_columns, plain)
    if hasattr(X, "__array__"):
        array = np.asarray(X)
        if array.ndim == 0:
            raise TypeError(
                Message(THE_DATA, f" must be a list of items, not the single value {X!r}.")
            )
        if array.ndim == 2 and not _holds_objects(array):
            return _table(array, reader, _is_frame(X))
        items = _unpack(array)
    elif isinstance(X, Iterable):
        items = list(X)
        if reader.as_they_came and _is_float_table(items):
            return as_table(items)
    else:
        raise TypeError(Message(THE_DATA, f" must be a list of items, not {type(X).__name__}."))
    _refuse_missing(items)
    if reader.as_they_came:
        return items
    items = _plain_items(items)
    return as_table(items) if _is_float_table(items) or _are_counts(items, reader, like) else items


def unlabelled(item: Any) -> Any:
    """Turn a pandas Series of numbers into a row, and a DataFrame into (channels, steps)."""
    if type(item).__name__ not in _LABELLED:
        return item
    array = np.asarray(item)
    return array.T if array.dtype.kind in "biuf" else item


def _plain_items(items: list[Any]) -> list[Any]:
    """Return items that a model file can hold, in place of other libraries' objects."""
    if any(kind.__name__ in _LABELLED for kind in set(map(type, items))):
        items = [*map(unlabelled, items)]
    return without_rdkit_objects(items)


def is_graph(item: Any) -> bool:
    return hasattr(item, "adjacency") and hasattr(item, "is_directed")


def is_row(item: Any) -> bool:
    """Whether the item is a list, tuple or 1-D array."""
    return isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim == 1)


def _kind_named(name: str) -> str:
    kind = measure_class(name).kind if name in MEASURES else name.partition("auto:")[2]
    return kind if kind and isinstance(kind, str) else "any"  # a blend's depends on its options


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "__array__")


def _holds_records(frame: Any, reader: _Reader) -> bool:
    """Unless records are asked for, numbers alone are vectors, and one column lists the items."""
    if "record" in reader.kinds:
        return True
    array = np.asarray(frame)
    if array.shape[1] < 2 or array.dtype != object:
        return False
    if all(isinstance(cell, numbers.Number | np.bool_) or is_missing(cell) for cell in array.flat):
        return False
    if "any" not in reader.kinds:
        raise ValueError(
            Message(
                THE_DATA,
                f" has {array.shape[1]} columns, and not all hold numbers. Pass the one column "
                "that holds the items, or compare whole rows with ",
                Argument("similarity", "auto:record"),
                ".",
            )
        )
    return True


def _table(array: np.ndarray, reader: _Reader, is_frame: bool) -> Any:
    """Return the numbers. If some are missing, say which kind of item can do without them."""
    if is_frame and array.dtype == object:
        array = np.where(np.frompyfunc(is_missing, 1, 1)(array).astype(bool), np.nan, array)
    try:
        return as_table(array)
    except ValueError as error:
        if "NaN at row" not in str(error):
            raise
        advice = Message()
        if "series" in reader.kinds:
            advice = Message(" Series of several lengths need no padding: pass them as a list.")
        elif is_frame and "any" in reader.kinds:
            advice = Message(" To keep the gaps, pass ", Argument("similarity", "auto:record"), ".")
        raise ValueError(Message(message_of(error), advice)) from None


def _refuse_one_item(X: Any) -> None:
    if isinstance(X, os.PathLike):
        raise TypeError("X is a path. Read the file, and pass a list of its items.")
    if isinstance(X, str | bytes):
        what = "string"
    elif is_graph(X):
        what = "graph"
    elif isinstance(X, Set | Mapping):
        what = type(X).__name__
    elif hasattr(X, "GetAtoms") or hasattr(X, "GetOnBits") or hasattr(X, "GetNonzeroElements"):
        what = "molecule"
    else:
        return
    advice = f" is a single {what}, but a list of items is needed. For one item, pass [item]."
    raise ValueError(Message(THE_DATA, advice))


def _holds_objects(array: np.ndarray) -> bool:
    if array.dtype != object:
        return array.dtype.kind in "UST"
    if array.shape[1] == 1:
        return not all(isinstance(cell, numbers.Number) for cell in array.flat)
    return any(isinstance(cell, str) for cell in array.flat)


def _unpack(array: np.ndarray) -> list[Any]:
    if array.ndim > 2:
        return list(array)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0].tolist()
    if array.ndim == 2:
        warn(
            "X is a table of text, and each row is read as a bag of values that forgets their "
            "columns. If the columns matter, pass a DataFrame or [set(enumerate(row)) for row in "
            "X]; if not, X.tolist().",
        )
    return array.tolist()


def _is_float_table(items: Sequence[Any]) -> bool:
    if not items or not all(is_row(item) and len(item) == len(items[0]) for item in items):
        return False
    types: set[type] = set()
    for item in items:
        typed = isinstance(item, np.ndarray) and item.dtype != object
        types.update([item.dtype.type] if typed else map(type, item))
    return all(issubclass(kind, numbers.Number) for kind in types) and not all(
        issubclass(kind, numbers.Integral) for kind in types
    )


def _are_counts(items: list[Any], reader: _Reader, like: Any) -> bool:
    """Whether equally long integer arrays are the rows of a table, and not lists of tokens."""
    if not items or not all(
        isinstance(item, np.ndarray) and item.dtype.kind in "biu" and item.shape == items[0].shape
        for item in items
    ):
        return False
    if items[0].ndim != 1 or not len(items[0]):
        return False
    if like is not None:
        return is_table(like)
    if len(items) < 2:
        return False
    judged = items[:: 1 + len(items) // _ROWS_JUDGED]
    if 2 * sum(len(np.unique(item)) for item in judged) <= len(judged) * len(items[0]):
        return True  # most entries repeat another, as counts do and tokens do not
    if "set" in reader.kinds:
        warn(
            "These equally long arrays of integers are read as lists of elements, in any order. "
            "If they are rows of counts, pass np.array(X); if not, a list of lists."
        )
    return False


def _refuse_missing(items: list[Any]) -> None:
    suspects = {
        kind
        for kind in set(map(type, items))
        if kind.__name__ in MISSING_TYPES or issubclass(kind, float | np.floating)
    }
    for position, item in enumerate(items if suspects else ()):
        if type(item) in suspects and is_missing(item):
            raise ValueError(
                f"The item at position {position} is missing "
                f"({'NaN' if isinstance(item, numbers.Real) else item}). Drop it, or replace it "
                'with an empty item such as "".'
            )
