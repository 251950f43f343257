"""A blend over the fields of records."""

import math
import reprlib
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from pbsc._advice import Message, message_of
from pbsc._types import Floats, Indices
from pbsc.similarity._base import Known, Similarity
from pbsc.similarity._checks import bad_option, check_weights, wrong_item
from pbsc.similarity._combined import Parts, inner_measure, require_matrices, weighted_mean
from pbsc.similarity._distances import not_fitted
from pbsc.similarity._items import is_graph, is_row
from pbsc.similarity._molecules import Smiles, is_molecule
from pbsc.similarity._records._fields import as_number
from pbsc.similarity._records._frames import is_missing
from pbsc.similarity._registry import get

_MOST_CATEGORIES = 20
_MOST_TRIED = 10


@dataclass(eq=False)
class Field:
    """One column: the values that are there, prepared, and each record's place among them."""

    values: Any  # None if all are missing
    places: Indices  # -1 where it is missing

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, indices: Any) -> "Field":
        places = self.places[indices]
        present = places >= 0
        values = self.values[places[present]] if present.any() else None
        return Field(values, _places(present))


class Record(Similarity):
    """A weighted mean of measures, one for each field of a DataFrame's rows or of dicts.

    A missing value (None, NaN or an absent key) gives 1 with another missing value, and 0 with
    any other.

    Parameters
    ----------
    columns : dict, optional
        Each column's measure: a name, a measure or a function. Other columns are ignored. By
        default every column is used, under a measure that suits its training values.
    weights : dict or list, optional
        Each column's weight, at least 0. They are equal by default.
    """

    name = "record"
    kind = "record"

    def __init__(
        self,
        *,
        columns: Mapping[Any, Any] | None = None,
        weights: Mapping[Any, float] | Sequence[float] | None = None,
    ) -> None:
        self.columns = columns
        self.weights = weights

    @property
    def symmetric(self) -> bool:
        return all(inner.symmetric for inner in self._inner())

    @property
    def psd(self) -> bool:
        return all(inner.psd for inner in self._inner())

    @property
    def _learns(self) -> bool:
        return self.columns is None or super()._learns

    def _inner(self) -> list[Similarity]:
        return [inner_measure(measure) for measure in (self.columns or {}).values()]

    def _check_options(self) -> None:
        if self.columns is None:
            if self.weights is not None:
                raise ValueError("record: weights need columns, to say what they weigh.")
            return
        if not isinstance(self.columns, Mapping) or not self.columns:
            example = 'a dict of measures such as {"age": "number", "town": "category"}'
            raise bad_option(self, "columns", example)
        for inner in self._inner():
            inner._validate()
        if isinstance(self.weights, Mapping) and self.weights.keys() != self.columns.keys():
            raise bad_option(self, "weights", f"a dict with the keys {[*self.columns]}")
        check_weights(self, self._weights(), len(self.columns))

    def _weights(self) -> Any:
        if isinstance(self.weights, Mapping):
            return [self.weights[name] for name in self.columns or ()]
        return [1] * len(self.columns or ()) if self.weights is None else self.weights

    def _fitted(self, items: Sequence[Any], known: Known | None = None) -> Similarity:
        self._require_dicts(items)
        names = dict.fromkeys(name for item in items for name in item)
        for name in self.columns or ():
            if len(items) and name not in names:
                raise ValueError(
                    f"record: no training item has the column {name!r}. They have "
                    f"{reprlib.repr([*names])}."
                )
        if not self._learns:
            return self
        columns = {}
        for name in self.columns or names:
            values = [item.get(name) for item in items]
            measure = inner_measure(self.columns[name]) if self.columns else field_measure(values)
            columns[name] = _on_present(measure._fitted, name, values)
        if not columns:
            raise ValueError("record: the training items have no columns.")
        return self._copy(columns=columns)

    def _prepare(self, items: Sequence[Any]) -> Parts:
        if self.columns is None:
            raise not_fitted(self, "columns")
        self._require_dicts(items)
        for position, item in enumerate(items):
            if item and item.keys().isdisjoint(self.columns) and len(self.columns) > 1:
                raise ValueError(
                    f"The record at position {position} has none of the columns "
                    f"{reprlib.repr([*self.columns])}. It has {reprlib.repr([*item])}."
                )
        fields = []
        for name, measure in zip(self.columns, self._inner(), strict=True):
            values = [item.get(name) for item in items]
            present = np.array([not is_missing(value) for value in values], dtype=bool)
            prepared = _on_present(measure._prepare, name, values) if present.any() else None
            fields.append(Field(prepared, _places(present)))
        return Parts(fields)

    def _require_dicts(self, items: Sequence[Any]) -> None:
        for position, item in enumerate(items):
            if not isinstance(item, Mapping):
                fix = "Pass a DataFrame, or a list of dicts."
                raise wrong_item(self, "records", position, item, fix)

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        columns = rows if columns is None else columns
        require_matrices(3, rows, columns)
        matrices = (
            _compare_field(measure, left, right, n_jobs, verbose)
            for measure, left, right in zip(self._inner(), rows.parts, columns.parts, strict=True)
        )
        return weighted_mean(matrices, self._weights())


def field_measure(values: Sequence[Any]) -> Similarity:
    """Return the measure for a column, from its training values alone."""
    present = [value for value in values if not is_missing(value)]
    if present and all(isinstance(value, Smiles) or is_molecule(value) for value in present):
        return get("morgan")
    if all(isinstance(value, str) for value in present):
        distinct = len(set(present))
        if distinct <= _MOST_CATEGORIES and 2 * distinct <= max(len(present), 4):
            return get("category")
        return get("spectrum", n=(1, 4), weighting="log", lowercase=True, pad=True)
    if not any(math.isnan(as_number(value)) for value in present):
        return get("number" if len(set(map(as_number, present))) > 2 else "category")
    if all(map(is_graph, present)):
        return get("wl_oa")
    if all(isinstance(value, np.ndarray) and value.ndim == 2 for value in present):
        return get("dtw")
    if all(
        is_row(value) and len(value) and isinstance(value[0], float | np.floating)
        for value in present
    ):
        return get("cosine" if len(set(map(len, present))) == 1 else "dtw")
    if all(is_row(value) or isinstance(value, Set | Mapping) for value in present):
        return get("weighted_jaccard")
    return get("category")


def _places(present: Any) -> Indices:
    return np.where(present, np.cumsum(present) - 1, -1)


def _on_present(action: Any, name: Any, values: list[Any]) -> Any:
    """Apply a measure's method to the values that are there. An error names the record."""
    present = [value for value in values if not is_missing(value)]
    try:
        return action(present)
    except (TypeError, ValueError) as first_error:
        error: Exception = first_error
    # Again with a sound value in each gap, so that positions count records.
    sound = (value for value in present[:_MOST_TRIED] if _fault(action, [value]) is None)
    if (filler := next(sound, None)) is not None:
        error = _fault(action, [filler if is_missing(v) else v for v in values]) or error
    counting = (
        " Positions skip the records without it."
        if filler is None and len(present) < len(values)
        else ""
    )
    kind = TypeError if isinstance(error, TypeError) else ValueError
    raise kind(
        Message(f"In the column {name!r}: ", message_of(error), counting)
    ) from error.__cause__


def _fault(action: Any, values: list[Any]) -> Exception | None:
    try:
        action(values)
    except (TypeError, ValueError) as error:
        return error
    return None


def _compare_field(
    measure: Similarity, rows: Field, columns: Field, n_jobs: int | None, verbose: int
) -> Floats:
    down, across = rows.places >= 0, columns.places >= 0
    if rows.values is None or columns.values is None:
        return np.outer(~down, ~across).astype(np.float64)
    known = measure._compare(rows.values, columns.values, n_jobs, verbose)
    if down.all() and across.all():
        return known
    values = np.outer(~down, ~across).astype(np.float64)
    values[np.ix_(down, across)] = known
    return values
