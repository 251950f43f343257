"""How much the rounding of A^T A can add to the gap of a solution found from it.

With D the Gram matrix's diagonal, the loss from the sums is within gram_error * u.D.u of the rows'
own. That is paid twice: at the solution, and at the optimum. Both beat w = 0, so |A u| <= 2.
"""

import numpy as np
from scipy.linalg.lapack import dtrtri

from pbsc._types import Floats
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._design import Design
from pbsc.solvers._solution import Solution

NEGLIGIBLE_ROUNDING = 1e-10


def rounding_gap(design: Design, solution: Solution) -> float:
    """Return what to add to the solution's gap. It is 0 for a design that holds the rows."""
    if design.gram_error == 0:
        return 0.0
    assert isinstance(design, DenseDesign)
    error, diagonal = solution.C * design.gram_error, _diagonal(design)
    rates = error * diagonal / solution.q**2

    # Faint similarities need a tiny q, but the intercept only has to offset the other columns.
    roots = np.sqrt(diagonal[1:]) / solution.q
    offset = roots.sum() / design.p if solution.posterior is None else roots.max(initial=0)
    apart = _from_limits(solution, np.append(0, rates[1:])) + 4 * error * (2 + offset) ** 2
    gap = min(_from_limits(solution, rates), apart)

    if gap > NEGLIGIBLE_ROUNDING * solution.C:  # if A is well conditioned, A u bounds all of u
        gap = np.fmin(gap, 8 * error * _inverse_trace(design))
    return float(gap)


def _diagonal(design: DenseDesign) -> Floats:
    if "diagonal of sums" not in design.cache:
        K, lead = design.matrix.K, design.matrix.lead
        design.cache["diagonal of sums"] = np.append(lead @ lead, np.einsum("ij,ij->j", K, K))
    return design.cache["diagonal of sums"] / design.m


def _inverse_trace(design: DenseDesign) -> float:
    """Return the trace of the inverse of the Gram matrix, scaled to a diagonal of ones."""
    if "inverse trace" not in design.cache:
        upper = np.column_stack([design.matrix.lead, design.matrix.K])[:-1]
        upper /= np.sqrt(design.m * _diagonal(design))
        with np.errstate(all="ignore"):
            inverse = dtrtri(upper.T, lower=1, overwrite_c=1)[0]
            design.cache["inverse trace"] = np.einsum("ij,ij", inverse, inverse)
    return float(design.cache["inverse trace"])


def _from_limits(solution: Solution, rates: Floats) -> float:
    """Bound the sum of rates * w^2, at the solution and at the optimum, from how far w can go."""
    if solution.posterior is None:
        return float(2 * rates.sum() / len(rates) ** 2)
    steepest = float(rates.max())
    if steepest >= 1 / 8:
        return 2 * steepest
    # By Pinsker's inequality, the optimum is within sqrt(2 * whole gap) of w in the 1-norm.
    own = 3 * float(rates @ solution.weights**2)
    return (own + 4 * steepest * solution.gap) / (1 - 4 * steepest)
