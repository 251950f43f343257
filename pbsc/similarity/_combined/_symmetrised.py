"""The symmetric part of a measure."""

from collections.abc import Sequence
from typing import Any

from pbsc._types import Floats
from pbsc.similarity._base import Known, Similarity
from pbsc.similarity._combined._parts import inner_measure, require_matrices


class Symmetrised(Similarity):
    """(f(a, b) + f(b, a)) / 2, where f is `measure`: a name, a measure or a function."""

    name = "symmetrised"
    kind = "any"

    def __init__(self, *, measure: Any) -> None:
        self.measure = measure

    @property
    def symmetric(self) -> bool:
        return True

    @property
    def psd(self) -> bool:
        return inner_measure(self.measure).psd

    def _check_options(self) -> None:
        inner_measure(self.measure)._validate()

    def _inner(self) -> list[Similarity]:
        return [inner_measure(self.measure)]

    def _fitted(self, items: Sequence[Any], known: Known | None = None) -> Similarity:
        fitted = inner_measure(self.measure)._fitted(items)
        return self._copy(measure=fitted) if self._learns else self

    def _prepare(self, items: Sequence[Any]) -> Any:
        return inner_measure(self.measure)._prepare(items)

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        measure = inner_measure(self.measure)
        if measure.symmetric:
            return measure._compare(rows, columns, n_jobs, verbose)
        square = columns is None or columns is rows
        require_matrices(2, rows, rows if square else columns)
        values = measure._compare(rows, columns, n_jobs, verbose)
        values += (values if square else measure._compare(columns, rows, n_jobs, verbose)).T
        values /= 2
        return values
