"""Measures on single values, for the columns of a record."""

import datetime
import math
import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np

from pbsc._types import Floats
from pbsc.similarity._base import Known, Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import wrong_item
from pbsc.similarity._distances import DistanceSimilarity, median_distance
from pbsc.similarity._hashes import Hasher, Hashes
from pbsc.similarity._items import is_row

_EPOCH = datetime.datetime(1970, 1, 1)
_QUANTILES = 256


class Category(Similarity):
    """1 for equal values, and 0 for any others. `signed=True` gives -1 in place of 0."""

    name = "category"
    kind = "value"

    def __init__(self, *, signed: bool = False) -> None:
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return True

    @property
    def psd(self) -> bool:
        return not self.signed

    def _prepare(self, items: Sequence[Any]) -> Hashes:
        hasher, codes = Hasher(), np.empty(len(items), np.uint64)
        for position, item in enumerate(items):
            try:
                codes[position] = hasher[tuple(item) if is_row(item) else item]
            except TypeError:
                raise wrong_item(self, "strings, numbers or tuples", position, item) from None
        return codes

    def _filler(self, rows: Hashes, columns: Hashes) -> Fill:
        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            out[down, across] = rows[down, None] == columns[across]

        return fill


class Number(DistanceSimilarity):
    """exp(-|a - b| / scale), for two numbers, or two dates counted in days.

    Parameters
    ----------
    scale : float or "median", default="median"
        "median" is the median difference among unequal training values, which is fixed at fit.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "number"
    kind = "value"

    def __init__(self, *, scale: float | str = "median", signed: bool = False) -> None:
        self.scale = scale
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return True

    @property
    def psd(self) -> bool:
        return not self.signed

    def _fitted(self, items: Sequence[Any], known: Known | None = None) -> Similarity:
        if not self._learns:
            return self
        # Evenly spaced ranks with both ends, so that a rare value counts and the order does not.
        values = np.sort(self._prepare(items))
        ranks = np.linspace(0, len(values) - 1, min(len(values), _QUANTILES)).astype(np.intp)
        return self._copy(scale=median_distance(self._among(values[ranks])))

    def _prepare(self, items: Sequence[Any]) -> Floats:
        values = np.array([as_number(item) for item in items], dtype=np.float64)
        for position in np.flatnonzero(~np.isfinite(values))[:1].tolist():
            fix = 'Convert it, or compare such values with "category".'
            raise wrong_item(self, "finite numbers or dates", position, items[position], fix)
        return values

    def _distances(self, rows: Floats, columns: Floats) -> Fill:
        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            with np.errstate(over="ignore"):
                np.abs(rows[down, None] - columns[across], out=out[down, across])

        return fill


def as_number(value: Any) -> float:
    """Return a number as a float and a date as days since 1970, or NaN for anything else."""
    if isinstance(value, np.ndarray) and value.size == 1:  # a row of a table with one column
        value = value.item()
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, datetime.datetime):
        return (
            value - _EPOCH.replace(tzinfo=value.tzinfo and datetime.UTC)
        ).total_seconds() / 86400
    if isinstance(value, datetime.date):
        return (value - _EPOCH.date()).days
    try:
        return float(value) if isinstance(value, numbers.Number | np.bool_) else math.nan  # type: ignore[arg-type]
    except (TypeError, OverflowError):
        return math.nan
