"""How far a matrix is from being a kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pbsc._settings import require_positive
from pbsc._types import Floats, Indices
from pbsc.evaluation._protocol._feeds import matrix_table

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

    >>> diagnose([[1.0, 2.0], [2.0, 1.0]])
    asymmetry 0, negative eigenvalue mass 0.25
    """
    require_positive(max_items, "max_items", whole=True)
    block, _, n_items = square_sample(K, max_items)
    scale = np.abs(block).max() or 1.0
    block = block / scale
    asymmetry = np.linalg.norm(block - block.T) / (2 * np.linalg.norm(block) or 1)
    values = np.linalg.eigvalsh((block + block.T) / 2)[::-1]
    sizes = np.abs(values)
    rounding = len(values) * np.finfo(float).eps * sizes.max()
    negative_mass = sizes[values < -rounding].sum() / (sizes.sum() or 1)
    return Diagnostics(float(asymmetry), float(negative_mass), values * scale, n_items, len(block))


def square_sample(K: Any, max_items: int) -> tuple[Floats, Indices, int]:
    """Return the block of some items, their positions, and the number of all items."""
    table = matrix_table(K, "precomputed")
    n_items = table.values.shape[0]
    rows = some_of(np.arange(n_items), max_items)
    return table.block(rows, rows), rows, n_items


def some_of(rows: Indices, count: int) -> Indices:
    return np.sort(np.random.RandomState(0).permutation(rows)[:count])
