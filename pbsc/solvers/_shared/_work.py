"""What splitting costs, in the flops of the solvers that take one problem at a time.

Theirs are bound by memory. A matrix product does two of its own in that time, or three in float32.
"""

import math

from pbsc._resources import fits_in_memory
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._shared._penalties import Penalty

BATCH = 40  # problems that step together; more would leave cores idle, and gain little
_SINGLE = 0.33
_CALLS_A_STEP = 4e6  # Python's share


def factor_flops(p: int) -> float:
    return _SINGLE * p**3 / 3 + 50 * p**2 + _CALLS_A_STEP


def step_flops(p: int, n_problems: int) -> float:
    n_batches = math.ceil(n_problems / BATCH)
    solving = min(4 * n_problems, 12 * n_batches + 2 * _SINGLE * n_problems)
    return solving * p**2 + 800 * p * n_problems + _CALLS_A_STEP * n_batches


def splitting_flops(design: DenseDesign, penalty: Penalty, n_problems: int) -> float:
    """Estimate the cost of solving these problems. It is infinite if the factor would not fit."""
    p = design.p
    if not fits_in_memory(2 * design.matrix.K.nbytes + 16 * p**2):
        return math.inf
    flops = (1.25 * penalty.usual_steps + 8) * step_flops(p, n_problems)  # with the proofs
    if "inverse" not in design.cache:
        flops += _gram_flops(design) + factor_flops(p) + 10 * _CALLS_A_STEP
    return flops


def _gram_flops(design: DenseDesign) -> float:
    """A fold pays for the rows that it lacks, and its share of the whole matrix's."""
    if design.is_whole or not design.follows_whole:
        return design.m * design.p * (_SINGLE * design.p + 400)
    m, p = design.matrix.K.shape
    rows = m / (design.matrix.n_folds + 1) + m - design.m
    return rows * p * (_SINGLE * p + 400) + 100 * m * p
