"""The two problems, and the choice of a solver for each."""

from collections.abc import Sequence

import numpy as np

from pbsc._advice import Argument, Message, Part, warn
from pbsc._resources import single_threaded_blas
from pbsc._types import Floats
from pbsc.solvers._box import solve_by_coordinate_descent, solve_by_proximal_steps
from pbsc.solvers._choice import Problems
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._design import Design
from pbsc.solvers._entropy import solve_by_dual_newton, solve_by_pair_descent
from pbsc.solvers._shared import Box, Entropy
from pbsc.solvers._solution import Solution

_MOST_ITERATIONS_A = {"auto": 100_000, "descent": 200_000}
_MOST_ITERATIONS_N = {"auto": 3000, "descent": 100_000}


def solve_pbsc_a_many(
    design: Design,
    Y: Floats,
    q: float,
    *,
    solver: str = "auto",
    tol: float = 1e-6,
    max_iter: int | None = None,
    start: Sequence[Solution] | Floats | None = None,
    n_jobs: int | None = None,
) -> list[Solution]:
    """Minimise the weighted mean of (y - A w / q)^2 with |w_i| <= 1 / p, to a gap of `tol`.

    Each row y of Y is a problem. `start` has a solution, or a row of weights w, for each.
    """
    starts = _as_solutions(start, q, 1.0)

    def solve_one(
        design: DenseDesign, y: Floats, most: int, start: Solution | None, budget: float
    ) -> Solution:
        if solver == "descent":
            return solve_by_coordinate_descent(design, y, q, tol, most, start)
        return solve_by_proximal_steps(design, y, q, tol, most, start, budget)

    with single_threaded_blas():
        if not isinstance(design, DenseDesign):
            from pbsc.solvers._sparse import SparseDesign, solve_sparse_pbsc_a

            assert isinstance(design, SparseDesign)
            return solve_sparse_pbsc_a(design, Y, q, tol, max_iter, starts, n_jobs)
        problems = Problems(design, Y, max_iter or _MOST_ITERATIONS_A[solver], starts, n_jobs)
        return problems.solve(solve_one, Box(design.p, q, tol) if solver == "auto" else None, tol)


def solve_pbsc_n_many(
    design: Design,
    Y: Floats,
    q: float,
    C: float,
    *,
    solver: str = "auto",
    tol: float = 1e-6,
    max_iter: int | None = None,
    start: Sequence[Solution] | Floats | None = None,
    n_jobs: int | None = None,
) -> list[Solution]:
    """Minimise C times that loss plus the posterior's KL divergence, to a gap of `tol * C`."""
    starts = _as_solutions(start, q, C)

    def solve_one(
        design: DenseDesign, y: Floats, most: int, start: Solution | None, budget: float
    ) -> Solution:
        if solver == "descent":
            return solve_by_pair_descent(design, y, q, C, tol, most, start)
        return solve_by_dual_newton(design, y, q, C, tol, most, start, budget)

    with single_threaded_blas():
        if not isinstance(design, DenseDesign):
            from pbsc.solvers._sparse import SparseDesign, solve_sparse_pbsc_n

            assert isinstance(design, SparseDesign)
            return solve_sparse_pbsc_n(design, Y, q, C, tol, max_iter, starts, n_jobs)
        problems = Problems(design, Y, max_iter or _MOST_ITERATIONS_N[solver], starts, n_jobs)
        return problems.solve(
            solve_one, Entropy(design.p, q, C, tol) if solver == "auto" else None, tol
        )


def _as_solutions(
    start: Sequence[Solution] | Floats | None, q: float, C: float
) -> list[Solution] | None:
    if isinstance(start, np.ndarray):
        return [Solution(weights, np.inf, np.inf, 0, False, q, C) for weights in start]
    return list(start) if start else None


def warn_if_short(solution: Solution, who: Part) -> None:
    if solution.converged:
        return
    from sklearn.exceptions import ConvergenceWarning  # the one thing borrowed from scikit-learn

    warn(
        Message(
            who,
            f" stopped after {solution.n_iter} iterations at q={solution.q:.3g}, with a duality "
            f"gap of {solution.gap:.2g}, above the tolerance. Raise ",
            Argument("max_iter"),
            " or ",
            Argument("tol"),
            ", or use a larger q.",
        ),
        ConvergenceWarning,
    )
