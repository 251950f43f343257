"""Approximate inverses of A diag(mass) A^T + ridge I, the main part of PBSC-N's dual Hessian."""

from collections.abc import Callable

import numpy as np

from pbsc._types import Floats, Indices
from pbsc.solvers._cholesky import ShiftedGram
from pbsc.solvers._dense import DenseDesign

Inverse = Callable[[Floats], Floats]
_COLUMNS_A_BLOCK = 256
_FLOPS_BETWEEN_CHECKS = 1e10


def is_exact(design: DenseDesign, n_columns: int) -> bool:
    """Whether a sample this large costs about as much as all the columns, which then serve."""
    return n_columns >= design.p or 3 * n_columns >= design.m


def building_flops(design: DenseDesign, n_columns: int) -> float:
    if is_exact(design, n_columns):
        n_columns = design.p
    size = min(n_columns, design.m)
    return design.m * n_columns * (size + 150) + size**3 / 3


def approximate_inverse(design: DenseDesign, mass: Floats, ridge: float, n_columns: int) -> Inverse:
    """Invert the sum over a sample of columns, drawn in proportion to their mass."""
    if is_exact(design, n_columns):
        # Columns this light change the matrix by less than a tenth of the ridge, all together.
        columns = np.flatnonzero(mass >= min(0.1 * ridge / design.p, mass.max()))
        roots = np.sqrt(mass[columns])
    else:
        chance = _inclusion_chances(mass, n_columns)
        columns = np.flatnonzero(np.random.default_rng(0).random(design.p) < chance)
        roots = np.sqrt(mass[columns] / chance[columns])
    if 2 * len(columns) > design.m:
        return _dense_inverse(design, columns, roots, ridge)

    sample = design.block(slice(None), columns)
    sample *= roots
    step = int(_FLOPS_BETWEEN_CHECKS / max(len(columns), 1) ** 2) + 1
    blocks = (sample[start : start + step] for start in range(0, design.m, step))
    small = ShiftedGram.of_rows(blocks, len(columns))
    # Woodbury's formula cancels digits in proportion to the condition number.
    ridge = max(ridge, 1e-11 * small.diagonal.sum())
    small.factor(ridge)
    return lambda r: (r - sample @ small.solve(r @ sample)) / ridge


def _dense_inverse(design: DenseDesign, columns: Indices, roots: Floats, ridge: float) -> Inverse:
    parts = (slice(i, i + _COLUMNS_A_BLOCK) for i in range(0, len(columns), _COLUMNS_A_BLOCK))
    blocks = (design.block(slice(None), columns[part]) * roots[part] for part in parts)
    system = ShiftedGram.of_rows((np.ascontiguousarray(block.T) for block in blocks), design.m)
    system.factor(ridge)
    return system.solve


def _inclusion_chances(mass: Floats, n_columns: int) -> Floats:
    """Return min(1, c * mass) with a sum of n_columns: heavy columns are certain to be in."""
    heaviest_first = np.sort(mass)[::-1]
    rest = np.cumsum(heaviest_first[::-1])[::-1][:n_columns]
    threshold = (rest / (n_columns - np.arange(n_columns))).min()
    return np.minimum(1, mass / max(threshold, 1e-300))
