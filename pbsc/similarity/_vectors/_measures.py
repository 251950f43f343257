"""Measures on rows of numbers."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from pbsc._advice import THE_DATA, Message
from pbsc._kernels.vector_sums import vector_sums
from pbsc._types import Floats
from pbsc.similarity._base import Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import check_integer, check_number, wrong_item
from pbsc.similarity._items import is_row
from pbsc.similarity._tables import as_table
from pbsc.similarity._vectors._sparse import sparse_on_sphere, sparse_summer


class _VectorSimilarity(Similarity):
    """A function of the squared distance, or of the dot product, of two prepared rows."""

    kind = "vector"
    _of_distance: ClassVar[bool] = True
    _added_columns: ClassVar[int] = 1

    @property
    def symmetric(self) -> bool:
        return True

    @property
    def psd(self) -> bool:
        return True

    @abstractmethod
    def _finish(self, sums: Floats, n_features: int) -> Floats:
        """Turn squared distances or dot products into similarities. It may overwrite them."""

    def _prepare(self, items: Sequence[Any]) -> Floats:
        if len(items) == 0:
            return np.empty((0, 1))
        if isinstance(items, list):
            self._require_rows(items)
        return self._embed(as_table(items))

    def _embed(self, table: Floats) -> Floats:
        return table

    def _require_rows(self, items: list[Any]) -> None:
        for position, item in enumerate(items):
            if not is_row(item) and not isinstance(item, int | float | np.number):
                raise wrong_item(self, "rows of numbers", position, item)
            if np.size(item) != np.size(items[0]):
                raise ValueError(
                    f"{self.name} compares rows of one length, but row {position} has "
                    f"{np.size(item)} numbers and row 0 has {np.size(items[0])}."
                )

    def _filler(self, rows: Floats, columns: Floats) -> Fill:
        n_features, expected = (side.shape[1] - self._added_columns for side in (rows, columns))
        if n_features != expected:
            raise ValueError(
                Message(
                    THE_DATA,
                    f" has {n_features} features, but {self.name} is expecting {expected} features "
                    "as input, like the rows it is compared with.",
                )
            )
        sums_of = (sparse_summer if _either_sparse(rows, columns) else _dense_summer)(
            rows, columns, self._of_distance
        )

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            sums = sums_of(down, across)
            with np.errstate(over="ignore"):
                out[down, across] = self._finish(sums, n_features)

        return fill

    def _pairs_per_block(self, rows: Floats, columns: Floats) -> float:
        if _either_sparse(rows, columns):
            return 2**21 / (1 + rows.size / len(rows) / 128)  # `size` counts what is stored
        return min(2**18, 2**31 / rows.shape[1])


def _either_sparse(rows: Any, columns: Any) -> bool:
    return bool(sparse.issparse(rows) or sparse.issparse(columns))


def _dense_summer(
    rows: Floats, columns: Floats, distance: bool
) -> Callable[[slice, slice], Floats]:
    return lambda down, across: vector_sums(rows[down], columns[across], distance)


class RBF(_VectorSimilarity):
    """exp(-gamma |x - y|^2). `gamma` is 1 / n_features by default."""

    name = "rbf"
    _added_columns = 0

    def __init__(self, *, gamma: float | None = None, signed: bool = False) -> None:
        self.gamma = gamma
        self.signed = signed

    @property
    def psd(self) -> bool:
        return not self.signed

    def _check_options(self) -> None:
        _check_gamma(self)

    def _finish(self, sums: Floats, n_features: int) -> Floats:
        sums *= -(self.gamma or 1 / n_features)
        return np.exp(sums, out=sums)


class Sigmoid(_VectorSimilarity):
    """tanh(gamma x.y + coef0), which is indefinite. `gamma` is 1 / n_features by default."""

    name = "sigmoid"
    _of_distance = False
    _added_columns = 0

    def __init__(self, *, gamma: float | None = None, coef0: float = 0.0) -> None:
        self.gamma = gamma
        self.coef0 = coef0

    @property
    def psd(self) -> bool:
        return False

    def _check_options(self) -> None:
        _check_gamma(self)
        check_number(self, "coef0")

    def _embed(self, table: Floats) -> Floats:
        if max(table.max(), -table.min()) > 1e150:
            raise ValueError("sigmoid would overflow on values beyond 1e150. Scale the features.")
        return table

    def _finish(self, sums: Floats, n_features: int) -> Floats:
        sums *= self.gamma or 1 / n_features
        sums += self.coef0
        return np.tanh(sums, out=sums)


class Cosine(_VectorSimilarity):
    """x.y / (|x| |y|). The zero vector gives 1 with itself and 0 with any other."""

    name = "cosine"

    def _embed(self, table: Floats) -> Floats:
        return _on_sphere(table, 0.0)

    def _finish(self, sums: Floats, n_features: int) -> Floats:
        return _cosines(sums)


class Polynomial(_VectorSimilarity):
    """k(x, y) / sqrt(k(x, x) k(y, y)), where k(x, y) = (gamma x.y + coef0)^degree.

    `gamma` is 1 / n_features by default. With `coef0=0` the zero vector is treated as by `cosine`.
    """

    name = "polynomial"

    def __init__(self, *, degree: int = 3, gamma: float | None = None, coef0: float = 1.0) -> None:
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0

    def _check_options(self) -> None:
        check_integer(self, "degree", 1)
        _check_gamma(self)
        check_number(self, "coef0", 0)

    def _embed(self, table: Floats) -> Floats:
        offset = self.coef0 / (self.gamma or 1 / table.shape[1])
        return _on_sphere(table, np.sqrt(min(offset, np.finfo(float).max)))

    def _finish(self, sums: Floats, n_features: int) -> Floats:
        return _cosines(sums) ** int(self.degree)


def _check_gamma(measure: RBF | Sigmoid | Polynomial) -> None:
    if measure.gamma is not None:
        check_number(measure, "gamma", 0, strict=True)


def _on_sphere(table: Floats, last: float) -> Floats:
    """Append the coordinate `last` and scale rows to length 1. A zero row gets that axis."""
    if sparse.issparse(table):
        return sparse_on_sphere(table, last)
    rows = np.column_stack([table, np.full(len(table), last)])
    rows[~rows.any(axis=1), -1] = 1
    rows /= np.abs(rows).max(axis=1, keepdims=True)  # so that squares neither overflow nor vanish
    rows /= np.sqrt(np.square(rows).sum(axis=1, keepdims=True))
    return rows


def _cosines(squared_distances: Floats) -> Floats:
    """Unlike a dot product of unit vectors, this is exactly 1 for equal rows."""
    return np.maximum(1 - squared_distances / 2, -1)
