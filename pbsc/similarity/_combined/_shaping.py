"""Powers and blends. However they nest, each distinct measure within them is computed once."""

import functools
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from pbsc._types import Floats
from pbsc.similarity._base import Known, Similarity
from pbsc.similarity._checks import bad_option, check_number, check_weights
from pbsc.similarity._combined._arithmetic import signed_power, weighted_mean
from pbsc.similarity._combined._parts import Parts, inner_measure, require_matrices


class _Shaped(Similarity):
    """A function, entry by entry, of the matrices of its leaves."""

    @property
    def kind(self) -> str:  # type: ignore[override]
        kinds = {inner.kind for inner in self._inner()}
        # Molecules are also read as strings and as graphs, and strings as sets.
        return next((kind for kind in ("molecule", "string") if kind in kinds), None) or (
            kinds.pop() if len(kinds) == 1 else "any"
        )

    @property
    def symmetric(self) -> bool:
        return all(inner.symmetric for inner in self._inner())

    def _check_options(self) -> None:
        for inner in self._inner():
            inner._validate()

    def _uses(self) -> list[Similarity]:
        """Return the leaves in the order in which `_from_leaves` asks for them, with repeats."""
        nested = (
            one._uses() if isinstance(one, _Shaped) else one._leaves() for one in self._inner()
        )
        return [leaf for leaves in nested for leaf in leaves]

    def _leaves(self) -> list[Similarity]:
        return list(dict.fromkeys(self._uses()))

    @abstractmethod
    def _holding(self, inner: list[Similarity]) -> Similarity:
        """Return a copy with these measures in place of its own."""

    def _fitted(self, items: Sequence[Any], known: Known | None = None) -> Similarity:
        fit = functools.cache(lambda measure: measure._fitted(items, known))

        def fitted(measure: Similarity) -> Similarity:
            if isinstance(measure, _Shaped):
                return measure._holding([fitted(inner) for inner in measure._inner()])
            return fit(measure)

        result = fitted(self)  # in any case, since a record checks its columns there
        return result if self._learns else self

    def _skeleton(self, stand_in: Callable[[Similarity], Similarity]) -> Similarity:
        return self._holding([inner._skeleton(stand_in) for inner in self._inner()])

    def _prepare(self, items: Sequence[Any]) -> Parts:
        return Parts([leaf._prepare(items) for leaf in self._leaves()])

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        columns = rows if columns is None else columns
        uses_left = Counter(self._uses())
        sides = dict(zip(uses_left, zip(rows.parts, columns.parts, strict=True), strict=True))
        n_blends = sum(isinstance(part, Blend) for part in self._walk())
        require_matrices(1 + n_blends + sum(n > 1 for n in uses_left.values()), rows, columns)
        kept: dict[Similarity, Floats] = {}

        def matrix_of(leaf: Similarity) -> Floats:
            if leaf not in kept:
                left, right = sides[leaf]
                kept[leaf] = leaf._compare(left, right, n_jobs, verbose)
            uses_left[leaf] -= 1
            return kept[leaf].copy() if uses_left[leaf] else kept.pop(leaf)

        return self._from_leaves(matrix_of)


class Power(_Shaped):
    """sign(s) |s|^power, where s is another measure's value. It keeps 0, 1 and the range.

    Parameters
    ----------
    measure : str, Similarity or callable
        The measure to shape.
    power : float
        Above 0. More than 1 favours near items, and less than 1 lifts faint similarities.
    """

    name = "power"

    def __init__(self, *, measure: Any, power: float) -> None:
        self.measure = measure
        self.power = power

    @property
    def psd(self) -> bool:
        inner = inner_measure(self.measure)
        if not inner.psd or self.power % 1:
            return False
        # Schur's theorem covers s^power, which an even power is only where no s is negative.
        return bool(self.power % 2) or all(map(_is_never_negative, inner._walk()))

    def _inner(self) -> list[Similarity]:
        return [inner_measure(self.measure)]

    def _holding(self, inner: list[Similarity]) -> Similarity:
        return self._copy(measure=inner[0])

    def _check_options(self) -> None:
        check_number(self, "power", 0, strict=True)
        super()._check_options()

    def _from_leaves(self, matrix_of: Callable[[Similarity], Floats]) -> Floats:
        return signed_power(inner_measure(self.measure)._from_leaves(matrix_of), self.power)


class Blend(_Shaped):
    """A weighted mean of measures on the same items.

    Parameters
    ----------
    measures : list of str, Similarity or callable
        The measures to average.
    weights : list of float, optional
        One for each measure, at least 0. They need not sum to 1, and are equal by default.
    """

    name = "blend"

    def __init__(self, *, measures: Sequence[Any], weights: Sequence[float] | None = None) -> None:
        self.measures = measures
        self.weights = weights

    @property
    def psd(self) -> bool:
        return all(inner.psd for inner in self._inner())

    def _inner(self) -> list[Similarity]:
        return [inner_measure(measure) for measure in self.measures]

    def _holding(self, inner: list[Similarity]) -> Similarity:
        return self._copy(measures=inner)

    def _check_options(self) -> None:
        if not isinstance(self.measures, list | tuple) or not self.measures:
            raise bad_option(self, "measures", "a list of at least one measure")
        check_weights(self, self._weights(), len(self.measures))
        super()._check_options()

    def _weights(self) -> Sequence[float]:
        return [1] * len(self.measures) if self.weights is None else self.weights

    def _from_leaves(self, matrix_of: Callable[[Similarity], Floats]) -> Floats:
        matrices = (inner._from_leaves(matrix_of) for inner in self._inner())
        return weighted_mean(matrices, self._weights())


def _is_never_negative(measure: Similarity) -> bool:
    """Judge a positive semi-definite measure, apart from those within it."""
    return not measure._calls_user_code and measure.name not in ("cosine", "polynomial")
