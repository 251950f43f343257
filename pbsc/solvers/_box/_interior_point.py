"""Mehrotra's interior-point method for PBSC-A, on the weights that are still in doubt.

It needs about ten factorisations however badly A is conditioned, so it takes over where gradient
steps would be slow.
"""

import numpy as np

from pbsc._types import Floats, Indices
from pbsc.solvers._box._problem import BoxProblem
from pbsc.solvers._cholesky import ShiftedGram
from pbsc.solvers._dense import DenseDesign

_USUAL_STEPS = 6
_MOST_STEPS = 60
_CAUTION = 4.0
_LEAST_START = 3e-3  # a start too near the boundary jams the steps
_TO_BOUNDARY = 0.995


def doubtful_weights(u: Floats, bound: float, pull: Floats) -> Indices:
    """Return the free weights, and those held at a bound by a pull within the current error."""
    outward = pull * np.sign(u)
    loose = (np.abs(u) < bound) | (outward <= 0)
    error = np.sqrt(np.mean(pull[loose] ** 2)) if loose.any() else np.inf
    return np.flatnonzero(loose | (outward <= _CAUTION * error))


def interior_point_flops(design: DenseDesign, n_weights: int) -> float:
    """Estimate the cost in the gradient steps' flops, which are slower than a matrix product's."""
    step = n_weights**3 / 5 + 100 * n_weights**2 + 12 * design.m * design.p + 5e6
    return design.m * n_weights * (0.6 * n_weights + 100) + _USUAL_STEPS * step


def finish_by_interior_point(problem: BoxProblem, chosen: Indices, max_iter: int) -> None:
    """Solve for the chosen weights, and again for more if one of the others has to move."""
    caution = _CAUTION
    while problem.n_iter < max_iter:
        _solve_for(problem, chosen, min(_MOST_STEPS, max_iter - problem.n_iter))
        if problem.solved or len(chosen) == problem.design.p:
            return
        outward = problem.pull * np.sign(problem.u)
        outward[chosen] = 0
        worst = -outward.min()
        chosen = np.flatnonzero(outward <= (caution * worst if worst > 0 else np.inf))
        caution *= 4


def _solve_for(problem: BoxProblem, chosen: Indices, most_steps: int) -> None:
    bound, n = problem.bound, len(chosen)
    system = ShiftedGram.of_rows(problem.design.blocks(chosen), n)
    best, best_objective, gap = problem.u, problem.objective, problem.gap
    u = problem.u.copy()
    u[chosen] *= 0.8
    problem.move_to(u)
    # Row 0 is for the lower bounds and row 1 for the upper ones.
    slack = np.array([bound + u[chosen], bound - u[chosen]])
    multiplier = max(gap, _LEAST_START) / n / slack
    pull = problem.pull[chosen]
    for step in range(1, most_steps + 1):
        problem.n_iter += 1
        system.factor((multiplier / slack).sum(axis=0))
        slack, multiplier, pull = _step(system, pull, slack, multiplier)
        u[chosen] = (slack[0] - slack[1]) / 2
        remaining = np.vdot(slack, multiplier)
        if remaining > problem.tol and step < min(most_steps, _USUAL_STEPS) and not system.ridge:
            continue  # the step's own idea of the pull will do, and saves a pass over A
        problem.move_to(u)
        pull = problem.pull[chosen]
        if remaining < problem.tol and not problem.solved:
            # At tiny q, rounding u spoils its residual as a dual point. A correction kept apart
            # from u does not round away.
            correction = np.zeros_like(u)
            correction[chosen] = system.solve(problem.pull[chosen] + multiplier[0] - multiplier[1])
            problem.offer_dual(*problem.design.products.residual(correction, problem.residual))
        if problem.objective < best_objective or problem.solved:
            best, best_objective = problem.u, problem.objective
        if problem.solved or remaining < 1e-3 * problem.tol:
            break
    if best is not problem.u:
        problem.move_to(best)


def _step(
    system: ShiftedGram, pull: Floats, slack: Floats, multiplier: Floats
) -> tuple[Floats, Floats, Floats]:
    """Predict towards zero complementarity, then correct. Return the three arguments anew."""

    def towards(products: Floats) -> tuple[Floats, Floats, float]:
        wanted = products / slack
        change = system.solve(pull + wanted[0] - wanted[1])
        d_slack = np.array([change, -change])
        d_multiplier = wanted - multiplier - multiplier / slack * d_slack
        steepest = -min((d_slack / slack).min(), (d_multiplier / multiplier).min())
        return d_slack, d_multiplier, _TO_BOUNDARY / max(steepest, _TO_BOUNDARY)

    now = np.vdot(slack, multiplier)
    d_slack, d_multiplier, length = towards(np.zeros_like(slack))
    predicted = np.vdot(slack + length * d_slack, multiplier + length * d_multiplier)
    centre = (predicted / now) ** 3 * now / slack.size
    d_slack, d_multiplier, length = towards(centre - length * d_slack * d_multiplier)
    # A full step would leave the pull equal to the multipliers' difference.
    balanced = np.diff(multiplier + d_multiplier, axis=0)[0]
    return (
        slack + length * d_slack,
        multiplier + length * d_multiplier,
        pull + length * (balanced - pull),
    )
