"""Matrices that list only some of their entries. An absent similarity is 0; a distance is far."""

from typing import Any, NamedTuple, Self

import numpy as np

from pbsc._types import Floats, Indices
from pbsc.io._data import NamedMatrix, is_sparse


class Entries(NamedTuple):
    """The listed cells. Those of 0 count, for a distance of 0 is not an absent one."""

    rows: Indices
    columns: Indices
    values: Floats

    @classmethod
    def of(cls, matrix: Any) -> Self:
        entries = matrix.tocoo(copy=True)
        entries.sum_duplicates()
        rows, columns = entries.row.astype(np.intp), entries.col.astype(np.intp)
        return cls(rows, columns, entries.data.astype(np.float64))

    @property
    def transposed(self) -> "Entries":
        return Entries(self.columns, self.rows, self.values)

    def at(self, chosen: np.ndarray) -> "Entries":
        return Entries(*(part[chosen] for part in self))

    def distinct(self) -> "Entries":
        """Keep the first entry of each cell, in the order of rows and columns."""
        cells = self.rows * (self.columns.max(initial=0) + 1) + self.columns
        return self.at(np.unique(cells, return_index=True)[1])

    def completed(self, others: "Entries") -> "Entries":
        """Add those of the others whose cells are not listed yet."""
        joined: list[Any] = [np.concatenate(both) for both in zip(self, others, strict=True)]
        return Entries(*joined).distinct()

    def with_diagonal(self, size: int, value: float) -> "Entries":
        return self.completed(Entries(np.arange(size), np.arange(size), np.full(size, value)))

    def array(self, shape: tuple[int, int]) -> Any:
        from scipy import sparse

        small = max(*shape, len(self.values)) < 2**31  # scikit-learn wants 32-bit indices
        cells = (part.astype(np.int32 if small else np.int64) for part in self[:2])
        return sparse.csr_array((self.values, tuple(cells)), shape=shape)


def named(values: Any, rows: list[str] | None, columns: list[str] | None, kind: str) -> NamedMatrix:
    """Give a sparse array its IDs. One that is mostly filled takes less room dense."""
    n_cells = values.shape[0] * values.shape[1]
    if kind != "distance":
        values.eliminate_zeros()
    if values.nnz == n_cells or (kind != "distance" and 2 * values.nnz > n_cells):
        return NamedMatrix(values.toarray(), rows, columns)
    values.sort_indices()
    return NamedMatrix(values, rows, columns, _far(values) if kind == "distance" else 0)


def _far(distances: Any) -> float:
    return float(2 * distances.data.max(initial=0, where=np.isfinite(distances.data)) or 1)


def with_absent(values: Any, kind: str) -> Any:
    """Return what `numpy.asarray` fills rightly, which SciPy's sparse arrays alone are not."""
    if not is_sparse(values):
        return values
    entries, shape = Entries.of(values), values.shape
    if kind == "distance" and shape[0] == shape[1]:
        entries = entries.with_diagonal(shape[0], 0)
    return named(entries.array(shape), None, None, kind)


def absent_notes(matrix: NamedMatrix) -> list[str]:
    if not matrix.absent:
        return []
    n_cells = matrix.shape[0] * matrix.shape[1]
    count = n_cells - matrix.stored.nnz
    return [f"{count:,} of {n_cells:,} pairs have no distance, and are read as far apart."]
