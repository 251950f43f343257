"""Measures made from the user's own function or distance."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from pbsc._types import Floats
from pbsc.similarity._base import Known, Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import bad_option, check_choice
from pbsc.similarity._distances import CONVERSIONS, Distances, DistanceSimilarity, median_distance
from pbsc.similarity._tables import as_table, dense_parts
from pbsc.similarity._user_code import (
    DISTANCES,
    ROUNDING,
    Numbered,
    identity,
    pair_by_pair,
    similarities_from,
    warn_if_reversed,
)

# SciPy estimates these two metrics' parameters from the batch.
_BATCH_METRICS = ("mahalanobis", "mahal", "mah", "seuclidean", "se", "s")


class FromCallable(Similarity):
    """`function(item, training_item)`, which must return a number within [-1, 1].

    With `assume_symmetric` it is called for one triangle only. With `signed` its values must be
    within [0, 1].
    """

    name = "callable"
    _calls_user_code = True

    def __init__(
        self,
        *,
        function: Callable[[Any, Any], float],
        assume_symmetric: bool = False,
        signed: bool = False,
    ) -> None:
        self.function = function
        self.assume_symmetric = assume_symmetric
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return bool(self.assume_symmetric)

    def _check_options(self) -> None:
        if not callable(self.function):
            raise bad_option(self, "function", "a function of two items")

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        values = super()._compare(rows, columns, n_jobs, verbose)
        returned = (values + 1) / 2 if self.signed else values
        name = getattr(self.function, "__name__", type(self.function).__name__)
        warn_if_reversed(name, returned, rows, rows if columns is None else columns)
        return values

    def _filler(self, rows: Numbered, columns: Numbered) -> Fill:
        allowed = similarities_from(0 if self.signed else -1)
        return pair_by_pair(self.function, rows, columns, allowed)

    def _pairs_per_block(self, rows: Any, columns: Any) -> float:
        return 256


class FromDistance(DistanceSimilarity):
    """A distance d, converted with t = d / scale.

    Parameters
    ----------
    distance : callable or str
        A function of two items, or the name of a metric of SciPy's `cdist` for rows of numbers.
        An infinite distance gives 0.
    conversion : {"exponential", "gaussian", "reciprocal", "linear"}
        exp(-t), exp(-t^2), 1 / (1 + t) or max(1 - t, 0).
    scale : float or "median", default=1.0
        "median" is the median distance among training items, which is fixed at fit.
    assume_symmetric : bool, default=False
        Whether to compute one triangle only.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "from_distance"
    _sampled: "_Sampled | None" = None

    def __init__(
        self,
        *,
        distance: Callable[[Any, Any], float] | str,
        conversion: str,
        scale: float | str = 1.0,
        assume_symmetric: bool = False,
        signed: bool = False,
    ) -> None:
        self.distance = distance
        self.conversion = conversion
        self.scale = scale
        self.assume_symmetric = assume_symmetric
        self.signed = signed

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_sampled": None}

    @property
    def symmetric(self) -> bool:
        return bool(self.assume_symmetric) or isinstance(self.distance, str)

    @property
    def _calls_user_code(self) -> bool:  # type: ignore[override]
        return not isinstance(self.distance, str)

    def _check_options(self) -> None:
        check_choice(self, "conversion", CONVERSIONS)
        super()._check_options()
        if not isinstance(self.distance, str):
            if not callable(self.distance):
                raise bad_option(self, "distance", "a function of two items or a metric's name")
        elif self.distance.lower() in _BATCH_METRICS:
            raise bad_option(self, "distance", "a metric that depends on its two rows alone")

    def _copy(self, **changes: Any) -> Self:
        copy = super()._copy(**changes)
        copy._sampled = self._sampled
        return copy

    def _fitted(self, items: Sequence[Any], known: Known | None = None) -> Similarity:
        if not self._learns or known is not None or isinstance(self.distance, str):
            return super()._fitted(items, known)
        sampled, sample = _Sampled(self.distance), self._sample(items)
        distances = self._copy(distance=sampled.recording())._among(sample)
        fitted = self._copy(scale=median_distance(distances))
        fitted._sampled = sampled
        return fitted

    def _leaves(self) -> list[Similarity]:
        """All conversions share one leaf too."""
        return [Distances(measure=self._copy(scale=1.0, signed=False, conversion="exponential"))]

    def _skeleton(self, stand_in: Callable[[Similarity], Similarity]) -> Similarity:
        return self._copy(distance=stand_in(self._leaves()[0]))

    def _prepare(self, items: Sequence[Any]) -> Any:
        if isinstance(self.distance, str) and len(items):
            return as_table(items)
        return super()._prepare(items)

    def _pairs_per_block(self, rows: Any, columns: Any) -> float:
        return 2**24 / rows.shape[1] if isinstance(self.distance, str) else 256

    def _distances(self, rows: Any, columns: Any) -> Fill:
        if isinstance(self.distance, str):
            return _by_metric(self.distance, rows, columns)
        distance = self.distance
        if self._sampled is not None and self._sampled.distance is distance:
            distance = self._sampled.recalling()
        return pair_by_pair(distance, rows, columns, DISTANCES)


class _Sampled:
    """The distances that set the scale, kept so that the user's function sees no pair twice."""

    def __init__(self, distance: Callable[[Any, Any], float]) -> None:
        self.distance = distance
        self.kept: dict[tuple[Any, Any], list[tuple[float, Any, Any]]] = {}

    def recording(self) -> Callable[[Any, Any], float]:
        @functools.wraps(self.distance, updated=())
        def record(a: Any, b: Any) -> float:
            value = self.distance(a, b)
            # The items are kept too, so that no other object can take their identity.
            self.kept.setdefault((identity(a), identity(b)), []).append((value, a, b))
            return value

        return record

    def recalling(self) -> Callable[[Any, Any], float]:
        """Each distance serves once, since the user may later change the items."""
        self.kept = {pair: values for pair, values in self.kept.items() if values}

        @functools.wraps(self.distance, updated=())
        def recall(a: Any, b: Any) -> float:
            try:
                return self.kept[identity(a), identity(b)].pop()[0]
            except LookupError:
                pass
            return self.distance(a, b)

        return recall if self.kept else self.distance


def _by_metric(metric: str, rows: Any, columns: Any) -> Fill:
    def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
        for top, left in dense_parts(rows, down):
            for side, right in dense_parts(columns, across):
                distances = cdist(left, right, metric)
                for i, j in np.argwhere(~(distances >= -ROUNDING))[:1]:
                    raise ValueError(
                        f"The {metric} distance of rows {top.start + i} and {side.start + j} is "
                        f"{distances[i, j]}. Drop those rows, or choose a metric that is defined "
                        "for them."
                    )
                out[top, side] = np.maximum(distances, 0)

    return fill
