"""Calls to the user's own code: each result is checked, and an error names the pair."""

import math
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._advice import warn
from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.similarity._blocks import Fill

ROUNDING = 1e-6  # a cosine computed in float32 overshoots 1 by up to this much


@dataclass
class Numbered:
    """Items with their first positions, so that an error can name a pair after slicing."""

    items: Any  # a list, or a sparse table whose rows are handed out dense, one at a time
    positions: Indices

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, indices: Any) -> "Numbered":
        chosen = np.arange(len(self))[indices]
        if sparse.issparse(self.items):
            return Numbered(self.items[chosen], self.positions[chosen])
        return Numbered([self.items[i] for i in chosen], self.positions[chosen])

    def at(self, index: int) -> Any:
        if isinstance(self.items, list):
            return self.items[index]
        row, stored = np.zeros(self.items.shape[1]), slice(*self.items.indptr[index : index + 2])
        row[self.items.indices[stored]] = self.items.data[stored]
        return row

    def describe(self, index: int) -> str:
        return f"{self.positions[index]} ({reprlib.repr(self.at(index))})"


def numbered(items: Any, prepare: Callable[[Any], Any] | None = None) -> Numbered:
    """Number the items, and pass each through the user's `prepare` if there is one."""
    given = Numbered(items if sparse.issparse(items) else list(items), np.arange(len(items)))
    if prepare is None:
        return given
    prepared = []
    for index in range(len(given)):
        checkpoint()
        try:
            prepared.append(prepare(given.at(index)))
        except Exception as error:
            raise _failure(prepare, f"item {given.describe(index)}", error) from error
    return Numbered(prepared, given.positions)


@dataclass(frozen=True)
class Allowed:
    """The values that a function may return, and what to tell the user otherwise."""

    low: float
    high: float
    rule: str


DISTANCES = Allowed(0, math.inf, "A distance must be a number of at least 0.")


def similarities_from(low: int) -> Allowed:
    return Allowed(
        low,
        1,
        f"A similarity must be a number within [{low}, 1]: rescale it, or if it is a "
        'distance, use pbsc.similarity.get("from_distance", ...).',
    )


def pair_by_pair(
    function: Callable[[Any, Any], float], rows: Numbered, columns: Numbered, allowed: Allowed
) -> Fill:
    """Return the `Fill` that calls `function` once for each pair."""

    def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
        for i in range(down.start, down.stop):
            item = rows.at(i)
            for j in range(across.start, min(across.stop, i + 1) if triangle else across.stop):
                checkpoint()
                try:
                    result = function(item, columns.at(j))
                except Exception as error:
                    raise _failure(function, _pair(rows, i, columns, j), error) from error
                value = _as_number(result)
                if not allowed.low - ROUNDING <= value <= allowed.high + ROUNDING:
                    raise _bad_value(function, result, _pair(rows, i, columns, j), allowed)
                out[i, j] = min(max(value, allowed.low), allowed.high)

    return fill


def block_by_block(
    function: Callable[[list[Any], list[Any]], Any],
    rows: Numbered,
    columns: Numbered,
    allowed: Allowed,
) -> Fill:
    """Return the `Fill` that calls `function` on two lists of items, for their matrix."""

    def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
        items = [rows.at(i) for i in range(down.start, down.stop)]
        others = [columns.at(j) for j in range(across.start, across.stop)]
        try:
            block = np.asarray(function(items, others), dtype=np.float64)
        except Exception as error:
            first = _pair(rows, down.start, columns, across.start)
            raise _failure(function, f"the block that starts at {first}", error) from error
        if block.shape != (len(items), len(others)):
            raise ValueError(
                f"{_name(function)} returned the shape {block.shape} for {len(items)} items and "
                f"{len(others)} training items. It must return a row for each item and a column "
                "for each training item."
            )
        within = (block >= allowed.low - ROUNDING) & (block <= allowed.high + ROUNDING)
        for i, j in np.argwhere(~within)[:1]:
            pair = _pair(rows, down.start + i, columns, across.start + j)
            raise _bad_value(function, float(block[i, j]), pair, allowed)
        out[down, across] = np.clip(block, allowed.low, allowed.high)

    return fill


def warn_if_reversed(name: str, values: Floats, rows: Numbered, columns: Numbered) -> None:
    """Warn if the pairs of an item with itself all gave 0, and no pair less, as distances do."""
    if rows is columns:
        own = values.diagonal()
    elif isinstance(rows.items, list) and isinstance(columns.items, list):
        column_of = {identity(item): j for j, item in enumerate(columns.items)}
        places = ((i, column_of.get(identity(item))) for i, item in enumerate(rows.items))
        own = np.array([values[i, j] for i, j in places if j is not None])
    else:
        return
    if len(own) > 1 and np.abs(own).max() <= ROUNDING < values.max() and values.min() >= -ROUNDING:
        warn(
            f"{name} gives 0 for equal items and more for others, so it looks the wrong way "
            "round: a similarity is largest for equal items. If it is a distance, pass "
            'get("from_distance", distance=..., conversion="exponential", scale="median").'
        )


def identity(item: Any) -> Any:
    """A row of a table is a new object each time, so it is known by its values."""
    is_row = type(item) is np.ndarray and item.ndim == 1 and item.dtype == np.float64
    return item.tobytes() if is_row else id(item)


def _as_number(result: Any) -> float:
    try:
        return math.nan if isinstance(result, str | bytes) else float(result)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _pair(rows: Numbered, i: int, columns: Numbered, j: int) -> str:
    return f"item {rows.describe(i)} and training item {columns.describe(j)}"


def _name(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", type(function).__name__)
    owner = getattr(function, "__self__", None)
    return f"{type(owner).__name__}.{name}" if hasattr(function, "__func__") else name


def _failure(function: Callable[..., Any], where: str, error: Exception) -> ValueError:
    return ValueError(f"{_name(function)} raised {type(error).__name__} on {where}: {error}")


def _bad_value(
    function: Callable[..., Any], result: Any, pair: str, allowed: Allowed
) -> ValueError:
    return ValueError(
        f"{_name(function)} returned {reprlib.repr(result)} for {pair}. {allowed.rule}"
    )
