"""The two problems, and the choice of a solver for each."""

from pbsc._advice import warn
from pbsc._resources import single_threaded_blas
from pbsc._types import Floats
from pbsc.solvers._box import solve_by_coordinate_descent, solve_by_proximal_steps
from pbsc.solvers._design import Design
from pbsc.solvers._entropy import solve_by_dual_newton, solve_by_pair_descent
from pbsc.solvers._solution import Solution

PBSC_A_SOLVERS = {"auto": solve_by_proximal_steps, "descent": solve_by_coordinate_descent}
PBSC_N_SOLVERS = {"auto": solve_by_dual_newton, "descent": solve_by_pair_descent}


def solve_pbsc_a(
    design: Design,
    y: Floats,
    q: float,
    *,
    solver: str = "auto",
    tol: float = 1e-6,
    max_iter: int | None = None,
    start: Solution | None = None,
    warn: bool = True,
) -> Solution:
    """Minimise the weighted mean of (y - A w / q)^2 with |w_i| <= 1 / p, to a gap of `tol`."""
    with single_threaded_blas():
        solution = PBSC_A_SOLVERS[solver](design, y, q, tol, max_iter, start)
    if warn:
        warn_if_short(solution, "PBSC-A")
    return solution


def solve_pbsc_n(
    design: Design,
    y: Floats,
    q: float,
    C: float,
    *,
    solver: str = "auto",
    tol: float = 1e-6,
    max_iter: int | None = None,
    start: Solution | None = None,
    warn: bool = True,
) -> Solution:
    """Minimise C times that loss plus the posterior's KL divergence, to a gap of `tol * C`."""
    with single_threaded_blas():
        solution = PBSC_N_SOLVERS[solver](design, y, q, C, tol, max_iter, start)
    if warn:
        warn_if_short(solution, "PBSC-N")
    return solution


def warn_if_short(solution: Solution, who: str) -> None:
    if solution.converged:
        return
    from sklearn.exceptions import ConvergenceWarning  # the one thing borrowed from scikit-learn

    warn(
        f"{who} stopped after {solution.n_iter} iterations at q={solution.q:.3g}, with a duality "
        f"gap of {solution.gap:.2g}, above what tol asks for. Raise max_iter or tol, or use a "
        "larger q.",
        ConvergenceWarning,
    )
