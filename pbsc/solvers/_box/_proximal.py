"""PBSC-A's default solver: proximal gradient steps in the metric of a growing sketch of A.

A's columns are nearly parallel, which is what makes plain descent slow. The sketch takes its
largest directions out of the way, and a step then costs one pass over a float32 copy of A. When
the steps still to go look dearer than more rank, the rank doubles; when they look dearer than an
interior-point method, that finishes. Costs are counted in flops, not seconds, so that results
repeat exactly.
"""

import math
from dataclasses import replace

import numpy as np

from pbsc._kernels.box_steps import BoxSteps, ModelSolver
from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.solvers._box._interior_point import (
    doubtful_weights,
    finish_by_interior_point,
    interior_point_flops,
)
from pbsc.solvers._box._problem import BoxProblem
from pbsc.solvers._box._sketch import Sketch, first_sketch
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._solution import Solution

_DRIFT = 2e-5  # of the first gap; a few hundred times what float32 products add to it
_EXACT_FIT = 1e-5  # a loss this low may well be 0 at the optimum
_FAR_INSIDE = 0.05  # of the bound; then it probably is
_NEARLY_ALL = 0.97
_FLOPS_BETWEEN_CHECKS = 1e10  # about a third of a second
_LEAST_SIGMA = 1e-13  # relative to |A|^2; below it float32 products are noise


def solve_by_proximal_steps(
    design: DenseDesign,
    y: Floats,
    q: float,
    tol: float,
    max_iter: int,
    start: Solution | None,
    budget: float = math.inf,
) -> Solution:
    """It stops short of `tol` where that looks dearer than `budget` flops."""
    problem = BoxProblem(design, y, q, tol, start)
    if problem.solved:
        return problem.solution()
    last_q, last_flops = design.cache.get("last solve", (0.0, 0.0))
    if q < last_q and last_flops * min(last_q / q, 10) ** 0.6 > budget:  # a smaller q costs more
        return replace(start or problem.solution(), n_iter=0, converged=False)
    doubtful, spent = _take_steps(problem, max_iter, budget)
    design.cache["last solve"] = q, spent
    stepped = problem.solution()
    if problem.solved or spent + interior_point_flops(design, len(doubtful)) > budget:
        return stepped
    # An exact fit has many optima. An interior point ends at their centre, which predicts badly.
    has_other_way = budget < math.inf
    if has_other_way and np.abs(problem.u).max() < _FAR_INSIDE * problem.bound:
        return stepped
    finish_by_interior_point(problem, doubtful, max_iter)
    return stepped if has_other_way and problem.objective <= _EXACT_FIT else problem.solution()


def _take_steps(problem: BoxProblem, max_iter: int, budget: float) -> tuple[Indices, float]:
    """Step until solved, or another way looks cheaper. Return the doubtful weights, and flops."""
    design = problem.design
    sketch, steps = _begin(problem)
    n_steps, flops_at_growth, spent = 8, 0.0, 0.0
    doubtful, verified = np.arange(design.p), True
    drift = _DRIFT * problem.bound * np.abs(problem.pull).sum()
    while problem.n_iter < max_iter and not steps.stuck:
        checkpoint()
        n_steps = min(n_steps, max_iter - problem.n_iter)
        problem.n_iter += steps.run(0.9 * problem.tol, n_steps, _FLOPS_BETWEEN_CHECKS)
        # A pass in float64 is only worth its time once the gap nears `tol`, or float32's drift.
        if verified := steps.gap_estimate <= max(problem.tol, drift):
            _verify(problem, steps, sketch)
        spent = steps.flops + 3.5 * sketch.rank * design.m * design.p
        if problem.solved:
            break
        # The gap tends to fall as the fourth power of the work done.
        to_go = steps.flops * ((steps.gap_estimate / problem.tol) ** 0.25 - 1)
        doubtful = doubtful_weights(steps.point, problem.bound, steps.dual_pull)
        finish = interior_point_flops(design, len(doubtful))
        if _is_dearer(steps.flops, to_go, finish) or _is_dearer(spent, to_go, budget):
            break
        if _is_hopeless(problem, steps, spent, budget):
            break
        n_more = min(sketch.rank, _useful_rank(design) - sketch.rank)
        growth = n_more * design.m * (3 * design.p + 16 * sketch.rank)
        if n_more > 0 and to_go > 3 * growth and steps.flops - flops_at_growth > 0.1 * growth:
            sketch.grow(design, n_more)
            design.cache["model"] = ModelSolver(sketch.Bt)
            steps.use_model(design.cache["model"])
            flops_at_growth = steps.flops
        else:
            n_steps = min(n_steps + n_steps // 2, 40)
    if not verified:
        _verify(problem, steps, sketch)
    return doubtful, spent


def _begin(problem: BoxProblem) -> tuple[Sketch, BoxSteps]:
    cache = problem.design.cache
    if "sketch" not in cache:
        cache["sketch"] = first_sketch(problem.design)
    sketch = cache["sketch"]
    if "model" not in cache:
        cache["model"] = ModelSolver(sketch.Bt)
    return sketch, BoxSteps(
        problem.design.products,
        cache["model"],
        problem.u,
        problem.pull,
        problem.bound,
        sigma=np.abs(problem.pull).mean() / problem.bound,
        least_sigma=_LEAST_SIGMA * float(np.square(sketch.Bt[:, :32], dtype=np.float64).sum()),
    )


def _is_dearer(spent: float, to_go: float, other_way: float) -> bool:
    """`to_go` is a rough guess, so it only counts once half of the other way has been spent."""
    return spent > other_way or (to_go > other_way and spent > 0.5 * other_way)


def _is_hopeless(problem: BoxProblem, steps: BoxSteps, spent: float, budget: float) -> bool:
    """While hardly a weight has reached its bound, the gap foretells the work still to do."""
    gap = steps.gap_estimate
    if np.mean(np.abs(steps.point) < problem.bound) < _NEARLY_ALL or gap < 10 * problem.tol:
        return False
    # Most of it goes on reaching the bounds, so a looser `tol` saves little.
    return spent * ((gap / 1e-6) ** 0.17 - 1) > budget


def _verify(problem: BoxProblem, steps: BoxSteps, sketch: Sketch) -> None:
    """Recompute in float64 what the steps estimated."""
    problem.move_to(steps.point)
    steps.correct(problem.pull)
    if not problem.solved and steps.gap_estimate <= problem.tol:
        z, t = steps.dual_parts
        shifted = problem.target - sketch.Q @ t
        problem.offer_dual(*problem.design.products.residual(z, shifted))


def _useful_rank(design: DenseDesign) -> int:
    """Past this rank a step's small factorisations cost more than its pass over A."""
    return min(design.m, design.p, int((4 * design.m * design.p) ** (1 / 3)))
