"""What a fitted model says of new items, and of itself, for callers that want it all at once."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pbsc._types import Floats

_FIRST_COLUMNS = 16


@dataclass(frozen=True, kw_only=True)
class Answers:
    """A row for each item, from one pass over the similarities. None is what a model cannot say."""

    labels: NDArray[Any]  # classes, or predicted targets
    scores: Floats
    is_blank: NDArray[np.bool_]  # whether the item has no similarity to any voter
    probabilities: Floats | None = None
    std: Floats | None = None
    familiarity: Floats | None = None
    sets: NDArray[np.bool_] | None = None
    is_refused: NDArray[np.bool_] | None = None  # whether it is less familiar than was asked for
    strangers: tuple[int, float] | None = None  # see `KnownItems.surplus`

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        columns = {field.name: [getattr(one, field.name) for one in parts] for field in fields(cls)}
        found: dict[str, Any] = {
            k: np.concatenate(v) for k, v in columns.items() if v[0] is not None
        }
        return cls(**found)


class Voter(NamedTuple):
    """A training item that a model kept. What the model does not know is None."""

    position: int
    id: str | None
    item: Any
    label: Any


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What a fit came to."""

    settings: dict[str, Any]  # the chosen values
    tuning_error: float | None  # optimistic, since the settings were chosen by it
    duality_gap: float | None
    kind: str | None  # of the data that it predicts from, as the readers name it
    columns: list[str] | int  # the IDs of the columns that X must have, or else their number


def blank_rows(K: Any) -> NDArray[np.bool_]:
    """Return which rows are all 0. A model that kept no voter has no blank rows."""
    if K.shape[1] == 0:
        return np.zeros(K.shape[0], bool)
    if sparse.issparse(K):
        return np.diff(K.indptr) == 0
    is_blank = ~K[:, :_FIRST_COLUMNS].any(axis=1)  # nearly every row is cleared by these
    is_blank[is_blank] = ~K[is_blank].any(axis=1)
    return is_blank
