"""The paper's solver for PBSC-N: exact minimisation over one pair of voters at a time."""

import numpy as np

from pbsc._kernels.descents import pair_pass
from pbsc._parallel import checkpoint
from pbsc._types import Floats
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._entropy._problem import ROUNDING, divergence, log_mean_cosh, weights_of
from pbsc.solvers._solution import Solution

_PASSES_BETWEEN_GAPS = 5


def solve_by_pair_descent(
    design: DenseDesign,
    y: Floats,
    q: float,
    C: float,
    tol: float,
    max_iter: int,
    start: Solution | None,
) -> Solution:
    """As in the authors' program, an iteration gives each voter one partner, drawn uniformly."""
    n_voters = 2 * design.p
    posterior = np.ones(n_voters)
    if start is not None and start.posterior is not None:
        posterior = start.posterior.copy()
    columns, target, scratch = design.transposed(), design.target(y), np.empty(design.m)
    random, n_iter = np.random.default_rng(0), 0
    while True:
        posterior /= posterior.sum()
        weights, kl = weights_of(posterior), divergence(posterior)
        residual, pull = design.products.residual(weights / q, target)
        scores = 2 * C / q * pull
        gap = max(kl + float(log_mean_cosh(scores) - scores @ weights), 0) + ROUNDING * (1 + C)
        if gap <= tol * C or n_iter >= max_iter:
            objective = C * float(residual @ residual) + kl
            return Solution(weights, objective, gap, n_iter, gap <= tol * C, q, C, posterior)
        for _ in range(min(_PASSES_BETWEEN_GAPS, max_iter - n_iter)):
            checkpoint()
            partners = random.integers(n_voters, size=n_voters, dtype=np.intp)
            pair_pass(
                columns, random.permutation(n_voters), partners, C, q, posterior, residual, scratch
            )
            n_iter += 1
