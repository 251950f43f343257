"""A small design that stands for many summed rows."""

import numpy as np
from scipy.linalg import solve_triangular

from pbsc._types import Floats
from pbsc.solvers._cholesky import ShiftedGram
from pbsc.solvers._dense import DenseDesign, Matrix

_SUM_ROUNDING = 1e-15  # in one entry of a Gram matrix; the entries' errors add up like noise


def design_from_sums(
    gram: Floats, moments: Floats, n_jobs: int | None = None
) -> tuple[DenseDesign, Floats]:
    """Return a design of p + 1 rows, and its targets, with the loss of the rows that were summed.

    `gram` is the mean of a a^T (its upper triangle, which is overwritten), and each row of
    `moments` the mean of y a for labels of size 1. With gram = L L^T and t = L^-1 moments, the loss
    is |t - L^T u|^2 plus a constant, which the last row carries.
    """
    system = ShiftedGram(np.asfortranarray(gram))
    system.factor(
        np.where(system.diagonal > 0, 0, 1e-300), n_jobs
    )  # a column of zeros needs a pivot
    lower = system.lower_factor
    targets = solve_triangular(lower, moments.T, lower=True).T
    constant = np.sqrt(np.maximum(1 - (targets**2).sum(axis=1), 0))
    stretch = np.sqrt(len(lower) + 1)  # a design takes the mean over its rows, not their sum
    rows = stretch * np.vstack([lower.T, np.zeros(len(lower))])
    design = DenseDesign(Matrix(rows[:, 1:], rows[:, 0]))
    design.gram_error = system.ridge + _SUM_ROUNDING * np.sqrt(design.p)
    return design, stretch * np.column_stack([targets, constant])
