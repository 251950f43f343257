"""Measures that convert a distance, at a scale that may come from the training items."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pbsc._types import Floats, Indices
from pbsc.similarity._base import Known, Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import bad_option, is_number

CONVERSIONS: dict[str, Callable[[Floats], Floats]] = {
    "exponential": lambda d: np.exp(-d),
    "gaussian": lambda d: np.exp(-d * d),
    "reciprocal": lambda d: 1 / (1 + d),
    "linear": lambda d: np.maximum(1 - d, 0),
}
_SAMPLED_ITEMS = 64  # 2,016 pairs
_ROWS_CONVERTED = 64


class DistanceSimilarity(Similarity):
    """A conversion of distance / `scale`. The scale "median" becomes a number at fit."""

    scale: Any
    conversion: str = "exponential"

    @abstractmethod
    def _distances(self, rows: Any, columns: Any) -> Fill:
        """Return the function that writes a block of distances."""

    def _check_options(self) -> None:
        if not self._learns and not (is_number(self.scale) and self.scale > 0):
            raise bad_option(self, "scale", 'a finite number above 0, or "median"')

    @property
    def _learns(self) -> bool:
        return isinstance(self.scale, str) and self.scale == "median"

    def _fitted(self, items: Sequence[Any], known: Known | None = None) -> Similarity:
        if not self._learns:
            return self
        if known is None:
            distances = self._among(self._sample(items))
        else:
            distances = known(self._leaves()[0], _sampled_positions(len(items)))
        return self._copy(scale=median_distance(distances))

    def _sample(self, items: Sequence[Any]) -> Any:
        # All are prepared, so that a bad item is named by its own position.
        return self._prepare(items)[_sampled_positions(len(items))]

    def _among(self, sample: Any) -> Floats:
        return Distances(measure=self)._compare(sample)

    def _leaves(self) -> list[Similarity]:
        """All scales share one leaf, so that trying another computes no pair again."""
        if self.scale is None:
            return [self]
        return [Distances(measure=self._copy(scale=1.0, signed=False))]

    def _from_leaves(self, matrix_of: Callable[[Similarity], Floats]) -> Floats:
        values = matrix_of(self._leaves()[0])
        if self.scale is None:
            return values
        for start in range(0, len(values), _ROWS_CONVERTED):
            self._convert(values[start : start + _ROWS_CONVERTED], self._fixed_scale())
        return self._stretch(values)

    def _fixed_scale(self) -> float:
        if self._learns:
            raise not_fitted(self, "scale")
        return float(self.scale)

    def _scales(self, rows: Any, down: slice, columns: Any, across: slice) -> Floats | float:
        """Return what a block of distances is divided by. Without a scale, the pairs decide."""
        return self._fixed_scale()

    def _convert(self, distances: Floats, scales: Floats | float) -> None:
        with np.errstate(over="ignore"):
            distances[:] = CONVERSIONS[self.conversion](distances / scales)

    def _filler(self, rows: Any, columns: Any) -> Fill:
        write_distances = self._distances(rows, columns)

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            scales = self._scales(rows, down, columns, across)
            out[down, across] = 0  # entries above the diagonal may be skipped
            write_distances(out, down, across, triangle)
            self._convert(out[down, across], scales)

        return fill


class Distances(Similarity):
    """A measure's distances before their conversion. It is only ever a leaf, never a similarity."""

    name = "distances"

    def __init__(self, *, measure: DistanceSimilarity) -> None:
        self.measure = measure

    def __str__(self) -> str:
        return self.measure.name

    @property
    def symmetric(self) -> bool:
        return self.measure.symmetric

    def _inner(self) -> list[Similarity]:
        return [self.measure]

    def _prepare(self, items: Sequence[Any]) -> Any:
        return self.measure._prepare(items)

    def _filler(self, rows: Any, columns: Any) -> Fill:
        return self.measure._distances(rows, columns)

    def _pairs_per_block(self, rows: Any, columns: Any) -> float:
        return self.measure._pairs_per_block(rows, columns)


def _sampled_positions(n_items: int) -> Indices:
    # The legacy generator's stream is frozen, so the sample is the same in every NumPy.
    return np.sort(np.random.RandomState(0).permutation(n_items)[:_SAMPLED_ITEMS]).astype(np.intp)


def median_distance(distances: Floats) -> float:
    """Return the median of those above 0 and finite, to the six digits that `str` shows, or 1."""
    telling = distances[(distances > 0) & (distances < math.inf)]
    return float(f"{np.median(telling):g}") if len(telling) else 1.0


def not_fitted(measure: Similarity, option: str) -> ValueError:
    return ValueError(
        f"{measure.name} takes its {option} from the training items, and one pair is too few. "
        f"Give {option}= yourself, use pairwise, or call a fitted model's similarity_."
    )
