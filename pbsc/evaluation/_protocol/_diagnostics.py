"""How far a matrix is from being a kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import norm as sparse_norm

from pbsc._inputs import TrainingData
from pbsc._settings import require_positive
from pbsc._types import Floats, Indices
from pbsc.evaluation._protocol._feeds import UserValues

MAX_ITEMS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics:
    """What `diagnose` returns. It prints as one line.

    Attributes
    ----------
    asymmetry : |K - K^T| / (2 |K|) in the Frobenius norm: 0 if symmetric, 1 if antisymmetric.
    negative_mass : the negative eigenvalues' share of the sum of all magnitudes; 0 for a kernel.
    eigenvalues : those of (K + K^T) / 2, largest first.
    n_items, n_used : the matrix's size, and how many of its items the figures come from.
    """

    asymmetry: float
    negative_mass: float
    eigenvalues: Floats
    n_items: int
    n_used: int

    def __repr__(self) -> str:
        part = f" (on {self.n_used} of {self.n_items} items)" if self.n_used < self.n_items else ""
        return (
            f"asymmetry {self.asymmetry:.3g}, negative eigenvalue mass "
            f"{self.negative_mass:.3g}{part}"
        )


def diagnose(K: Any, *, max_items: int = MAX_ITEMS) -> Diagnostics:
    """Measure a square matrix's asymmetry and negative eigenvalue mass.

    Columns are matched to rows by ID. Of a larger matrix, a seeded sample of `max_items` items is
    used. The negative mass tends to grow with the number of items, so a sample understates it.
    Of a sparse matrix, the sample is of linked items, and the asymmetry is that of all entries.

    >>> diagnose([[1.0, 2.0], [2.0, 1.0]])
    asymmetry 0, negative eigenvalue mass 0.25
    """
    require_positive(max_items, "max_items", whole=True)
    matrix = UserValues.of(TrainingData(K, "precomputed"))
    every = matrix.table.row_of
    rows = matrix.sample(every, max_items)
    block = matrix.block(rows, rows)
    scale = np.abs(block).max() or 1.0
    block = block / scale
    asymmetry = _asymmetry(matrix.table.stored(every, every) if matrix.is_sparse else block)
    values = np.linalg.eigvalsh((block + block.T) / 2)[::-1]
    sizes = np.abs(values)
    rounding = len(values) * np.finfo(float).eps * sizes.max()
    negative_mass = sizes[values < -rounding].sum() / (sizes.sum() or 1)
    return Diagnostics(asymmetry, float(negative_mass), values * scale, len(every), len(block))


def _asymmetry(K: Any) -> float:
    norm = sparse_norm if sparse.issparse(K) else np.linalg.norm
    K = K / (abs(K).max() or 1.0)
    return float(norm(K - K.T) / (2 * norm(K) or 1))


def square_sample(K: Any, max_items: int) -> tuple[Floats, Indices, int]:
    """Return the block of some items, their positions, and the number of all items."""
    matrix = UserValues.of(TrainingData(K, "precomputed"))
    rows = matrix.sample(matrix.table.row_of, max_items)
    return matrix.block(rows, rows), rows, len(matrix.table.row_of)
