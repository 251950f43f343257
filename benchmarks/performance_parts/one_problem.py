"""One problem at a fixed setting: the default solvers against general ones and the paper's."""

import time
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, OptimizeResult, minimize

from pbsc._types import Floats
from pbsc.solvers import DenseDesign, Solution, solve_pbsc_a_many, solve_pbsc_n_many

from .harness import (
    figure,
    isolated,
    peak_bytes,
    product_seconds,
    rbf,
    table,
    timed,
    waveform_items,
)

TOL = 1e-6
PATIENCE = 10.0  # seconds, after which an iterative peer is stopped


@dataclass
class Run:
    seconds: float
    objective: float  # relative to that of w = 0
    matrices: float  # peak memory, the matrix included, in units of the matrix
    finished: bool


def measure(solver: str, m: int, q: float, C: float | None = None, goal: float = 0.0) -> Run:
    """`goal` is the objective at which a peer with no such stopping rule is stopped."""
    X, y = waveform_items(m)
    _ours(rbf(X[:300], X[:300]), y[:300], q, C, "auto")  # loads the libraries
    before = peak_bytes()
    K = rbf(X, X)
    if solver == "default":
        seconds, found = timed(lambda: _ours(K, y, q, C, "auto"))
        objective, finished = found.objective / found.C, found.converged
    elif solver in ("descent", "certified descent"):
        seconds, found = _descent(K, y, q, C, goal if solver == "descent" else None)
        objective = found.objective / found.C
        finished = objective <= goal if solver == "descent" else found.converged
    else:
        seconds, u = timed(lambda: by_piqp(K, y, q) if solver == "piqp" else _lbfgsb(K, y, q, goal))
        objective = float(np.mean((y - u[0] - K @ u[1:]) ** 2))
        finished = objective <= goal
    return Run(seconds, objective, (peak_bytes() - before) / K.nbytes, finished)


def _ours(
    K: Floats, y: Floats, q: float, C: float | None, solver: str, most: int | None = None
) -> Solution:
    if C is None:
        return solve_pbsc_a_many(DenseDesign(K), y[None], q, solver=solver, max_iter=most)[0]
    return solve_pbsc_n_many(DenseDesign(K), y[None], q, C, solver=solver, max_iter=most)[0]


def _descent(
    K: Floats, y: Floats, q: float, C: float | None, goal: float | None
) -> tuple[float, Solution]:
    """Time the descent to its own gap, or else the fewest passes, within 10%, that reach `goal`."""

    def run(passes: int) -> tuple[float, Solution]:
        return timed(lambda: _ours(K, y, q, C, "descent", passes), budget=0.01)

    passes = int(PATIENCE / run(100)[0] * 100) if goal is None else 10
    seconds, found = run(passes)
    if goal is None:
        return seconds, found
    while found.objective / found.C > goal and seconds < PATIENCE:
        passes *= 2
        seconds, found = run(passes)
    low = passes // 2
    while passes > 1.1 * low + 1 and found.objective / found.C <= goal:
        middle = (low + passes) // 2
        trial = run(middle)
        if trial[1].objective / found.C <= goal:
            passes, (seconds, found) = middle, trial
        else:
            low = middle
    return seconds, found


def by_piqp(K: Floats, y: Floats, q: float) -> Floats:
    import piqp

    A = np.column_stack([np.ones(len(K)), K])
    bound = np.full(A.shape[1], 1 / (A.shape[1] * q))
    solver = piqp.DenseSolver()
    # No tighter than it has to be, so that it stops as early as it can.
    solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = TOL
    solver.setup((A.T @ A).T * (2 / len(A)), -2 / len(A) * (y @ A), x_l=-bound, x_u=bound)
    solver.solve()
    return np.clip(solver.result.x, -bound, bound)


def _lbfgsb(K: Floats, y: Floats, q: float, goal: float) -> Floats:
    def loss(u: Floats) -> tuple[float, Floats]:
        residual = (u[0] + K @ u[1:] - y) / len(y)
        return len(y) * residual @ residual, 2 * np.append(residual.sum(), residual @ K)

    def stop(intermediate_result: OptimizeResult) -> None:
        if intermediate_result.fun <= goal or time.process_time() > deadline:
            raise StopIteration

    deadline, p = time.process_time() + PATIENCE, K.shape[1] + 1
    return minimize(
        loss,
        np.zeros(p),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(-1 / (p * q), 1 / (p * q)),
        callback=stop,
        options={"ftol": 0, "gtol": 0, "maxiter": 10**6, "maxfun": 10**6},
    ).x


def _rows(m: int, q: float, C: float | None, peers: dict[str, str], unit: float) -> list[list[str]]:
    runs = {"**default**": (ours := isolated(measure, "default", m, q, C))}
    # The peers aim at 1e-6 above our objective, which can only be easier than above the optimum.
    runs |= {n: isolated(measure, s, m, q, C, ours.objective + TOL) for n, s in peers.items()}
    lowest, rows = min(run.objective for run in runs.values()), []
    for name, run in runs.items():
        more = "" if run.finished else "> "
        problem = f"PBSC-A, q = {q:g}" if C is None else f"PBSC-N, q = {q:g}, C = {C:g}"
        times = (more + figure(run.seconds / by) for by in (1, ours.seconds, unit))
        above = f"{run.objective - lowest:.0e}".replace("0e+00", "0")
        rows.append([problem if run is ours else "", name, *times, above, f"{run.matrices:.1f}"])
    return rows


def compare(m: int, problems: list[tuple[float, float | None, dict[str, str]]]) -> str:
    """Return the table for these values of q and of C, each with its peers by their labels."""
    unit = isolated(product_seconds, m)
    rows = [row for q, C, peers in problems for row in _rows(m, q, C, peers, unit)]
    header = "Problem", "Solver", "Seconds", "Ratio", "Products", "Above best", "Memory"
    return f"One product K w takes {1e3 * unit:.2g} ms.\n\n{table(header, rows)}"
