"""The two problems, and the choice of a solver for each."""

from collections.abc import Sequence

import numpy as np

from pbsc._advice import Argument, Message, Part, warn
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
    """Solve PBSC-A for each row of Y. `start` is a solution, or a row of weights w, for each."""
    if isinstance(start, np.ndarray):
        start = [Solution(w, np.inf, np.inf, 0, False, q) for w in start]
    options = {"solver": solver, "tol": tol, "max_iter": max_iter, "warn": False}
    return [
        solve_pbsc_a(design, y, q, start=start[k] if start else None, **options)
        for k, y in enumerate(Y)
    ]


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
    """Solve PBSC-N for each row of Y. `start` is a solution, or a row of weights w, for each."""
    if isinstance(start, np.ndarray):
        start = None
    options = {"solver": solver, "tol": tol, "max_iter": max_iter, "warn": False}
    return [
        solve_pbsc_n(design, y, q, C, start=start[k] if start else None, **options)
        for k, y in enumerate(Y)
    ]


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
