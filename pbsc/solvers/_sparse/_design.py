"""A = [1, K] for a sparse K, and the cutting of many problems into a few that share the cache."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy import sparse

from pbsc._parallel import thread_map
from pbsc._progress import stage
from pbsc._types import Floats, Indices
from pbsc.solvers._design import Design
from pbsc.solvers._sparse._preconditioner import RowClusters

R = TypeVar("R")


class SparseDesign(Design):
    """Holds its own scaled copy of the entries, by rows and by columns. Threads may share it."""

    def __init__(
        self, K: sparse.csr_array, weights: Floats | None = None, voters: Indices | None = None
    ) -> None:
        super().__init__(K.shape, weights, voters)
        part = K[self.rows] if voters is None else K[self.rows][:, voters]
        part.data = part.data * np.repeat(self.scales, np.diff(part.indptr))
        self.by_rows = sparse.hstack([sparse.csr_array(self.scales[:, None]), part], format="csr")
        self.by_rows.sum_duplicates()
        self.by_columns = self.by_rows.T.tocsr()  # A^T

    def times(self, U: Floats) -> Floats:
        return np.ascontiguousarray((self.by_rows @ U.T).T)

    def transposed_times(self, V: Floats) -> Floats:
        return np.ascontiguousarray((self.by_columns @ V.T).T)

    @cached_property
    def clusters(self) -> RowClusters:
        return RowClusters(self.by_rows[:, 1:], self.scales)


def map_chunks(
    solve: Callable[[slice], R], n_problems: int, size: int, n_jobs: int | None
) -> list[R]:
    """Call `solve` on `size` problems at a time. The cuts do not depend on `n_jobs`."""
    chunks = [slice(first, first + size) for first in range(0, n_problems, size)]
    if len(chunks) == 1:
        return [solve(chunks[0])]
    with stage(f"Solving {n_problems:,} problems", len(chunks)) as advance:

        def solve_and_count(chunk: slice) -> R:
            result = solve(chunk)
            advance()
            return result

        return thread_map(solve_and_count, chunks, n_jobs)


def row_dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->i", left, right)
