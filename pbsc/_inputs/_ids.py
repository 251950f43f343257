"""Matching rows, columns and labels by ID, for DataFrames and for matrices read from files."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from pbsc._advice import THE_DATA, Message, Phrase, warn
from pbsc._types import Indices

Ids = list[str]


def axis_ids(table: Any, axis: str) -> Ids | None:
    """Return the IDs on the axis "index" or "columns" as text, or None if it has none."""
    labels = getattr(table, axis, None)
    if labels is None or callable(labels):  # list.index is a method
        return None
    return [str(label) for label in labels]


def is_positional(ids: Ids) -> bool:
    """Whether these are just 0, 1, 2, ..., which pandas gives to an axis that nobody named."""
    return all(label == str(position) for position, label in enumerate(ids))


def named_ids(ids: Ids | None, positions: Indices) -> Ids | None:
    """Return the IDs at these positions, or None if nobody named them."""
    return None if ids is None or is_positional(ids) else [ids[i] for i in positions]


def id_order(ids: Ids | None, n: int) -> Indices:
    """Return positions sorted by ID. Draws that start from it ignore a file's row order."""
    return np.arange(n) if ids is None or is_positional(ids) else np.argsort(ids, kind="stable")


def require_unique(ids: Ids, where: str) -> None:
    if len(set(ids)) < len(ids):
        repeated = [label for label, count in Counter(ids).items() if count > 1]
        raise ValueError(
            Message(
                "Repeated ID among ", where, f": {_listed(repeated)}. Give each item its own ID."
            )
        )


def match_ids(wanted: Ids | None, found: Ids | None, owner: str, where: str) -> Indices | None:
    """Return where each wanted ID stands in `found`, or None to go by position.

    IDs decide when both sides have them. A side numbered 0, 1, 2, ... has IDs only if the other
    holds the same numbers.
    """
    if wanted is None or found is None or wanted == found:
        return None
    if (is_positional(wanted) or is_positional(found)) and set(wanted) != set(found):
        return None
    require_unique(wanted, owner)
    require_unique(found, where)
    position = {label: i for i, label in enumerate(found)}
    if missing := [label for label in wanted if label not in position]:
        raise ValueError(
            Message(
                *("ID among ", owner, " but missing from ", where),
                f": {_listed(missing)}. Add what is missing",
                Phrase(", or pass plain arrays to go by position", ""),
                ".",
            )
        )
    return np.array([position[label] for label in wanted], dtype=np.intp)


def match_rows(row_ids: Ids | None, values: Any, name: str) -> Indices | None:
    """Return where each row of X stands in `values`, such as y, or None to go by position."""
    found = axis_ids(values, "index")
    if row_ids is None or found is None or row_ids == found:
        return None
    # Splitting an unnamed axis, as cross-validation does, leaves numbers with holes in them.
    if sorted([_share_of_numbers(row_ids), _share_of_numbers(found)]) == [0, 1]:
        return None
    order = match_ids(row_ids, found, Message("the rows of ", THE_DATA), name)
    if order is not None and (is_positional(row_ids) or is_positional(found)):
        warn(
            f"The rows of X and {name} are numbered in different orders, and were matched by "
            f"number. If they already stand in the same order, pass np.asarray({name}).",
        )
    return order


def _share_of_numbers(ids: Ids) -> float:
    return sum(map(str.isdecimal, ids)) / max(len(ids), 1)


def _listed(ids: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(ids) - most} more" if len(ids) > most else ""
    return ", ".join(repr(label) for label in ids[:most]) + rest
