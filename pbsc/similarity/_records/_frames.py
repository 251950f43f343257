"""From a DataFrame to dicts of plain values."""

import datetime
import numbers
import reprlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pbsc._advice import THE_DATA, Message

MISSING_TYPES = ("NoneType", "NAType", "NaTType")  # by name, so that pandas is not imported
_PLAIN = frozenset({str, int, bool, type(None)})


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(value != value)
    return type(value).__name__ in MISSING_TYPES


def are_records(items: Sequence[Any]) -> bool:
    """Whether the items are dicts that cannot be multisets, since some value is no weight."""
    if not isinstance(items, list) or not all(isinstance(item, Mapping) for item in items):
        return False
    values = (value for item in items for value in item.values())
    return not all(isinstance(value, numbers.Real) and float(value) >= 0 for value in values)


def frame_records(
    frame: Any, needed: Sequence[Any], others_too: bool, convert: Callable[[list[Any]], list[Any]]
) -> list[dict[Any, Any]]:
    """Return the rows, with None for what is missing. Each column goes through `convert`."""
    counts = Counter(_plain(name) for name in frame.columns)
    names = list(dict.fromkeys([*(counts if others_too else ()), *needed]))
    for name in names:
        if counts[name] != 1:
            fault = "more than one column" if counts[name] else "no column"
            known = f" has {fault} named {name!r}. Its columns are {reprlib.repr([*counts])}."
            raise ValueError(Message(THE_DATA, known))
    columns = [convert([*map(_plain, frame[name].to_list())]) for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _plain(value: Any) -> Any:
    """Return a value of one of Python's own types, which a model file can hold."""
    if type(value) in _PLAIN:
        return value
    if is_missing(value):
        return None
    if isinstance(value, datetime.datetime):
        moment = value.astimezone(datetime.UTC) if value.tzinfo else value
        return datetime.datetime.combine(moment.date(), moment.time())
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(days=1)
    if type(value).__name__ in ("Interval", "Period", "time"):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value
