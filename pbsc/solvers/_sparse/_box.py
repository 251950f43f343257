"""PBSC-A on a sparse matrix: accelerated coordinate descent, restarted, for eight problems at once.

Each coordinate takes its own step, so columns of any size, and the dense intercept, do not slow
it. The momentum is restarted after a number of sweeps that grows whenever a round gains too little.
"""

from collections.abc import Sequence

import numpy as np

from pbsc._kernels.sparse_lanes import WIDTHS, SparseSweeps
from pbsc._parallel import checkpoint
from pbsc._types import Floats
from pbsc.solvers._solution import Solution
from pbsc.solvers._sparse._design import SparseDesign, map_chunks, row_dots

_MOST_SWEEPS = 20_000
_FIRST_ROUND = 4
_PLAIN_SWEEPS = 2  # momentum averages points, and these put weights back on the box's faces
_GAIN_A_ROUND = 0.1
_ROUNDING = 1e-15


def solve_sparse_pbsc_a(
    design: SparseDesign,
    Y: Floats,
    q: float,
    tol: float,
    max_iter: int | None,
    starts: Sequence[Solution] | None,
    n_jobs: int | None,
) -> list[Solution]:
    """Solve for each row of Y. An iteration is one sweep over the weights."""
    sweeps, bound = SparseSweeps(design.by_columns), 1 / (design.p * q)

    def solve(chunk: slice) -> list[Solution]:
        targets = design.target(Y[chunk])
        U = np.zeros((len(targets), design.p))
        if starts:  # keeping u, not w, across values of q keeps the fitted scores
            U = np.clip([start.weights / start.q for start in starts[chunk]], -bound, bound)
        losses, gaps, n_iter = _descend(design, sweeps, targets, U, bound, tol, max_iter)
        # Dividing by the bound first puts a weight on the box's face at exactly 1 / p.
        return [
            Solution(u / bound / design.p, loss, gap, n_iter, gap <= tol, q)
            for u, loss, gap in zip(U, losses.tolist(), gaps.tolist(), strict=True)
        ]

    return [one for part in map_chunks(solve, len(Y), max(WIDTHS), n_jobs) for one in part]


def _descend(
    design: SparseDesign,
    sweeps: SparseSweeps,
    targets: Floats,
    U: Floats,
    bound: float,
    tol: float,
    max_iter: int | None,
) -> tuple[Floats, Floats, int]:
    """Improve U in place. Return its losses, their gaps, and the count of sweeps."""
    random, left = np.random.default_rng(0), max_iter or _MOST_SWEEPS
    losses, floors, going = np.zeros(len(U)), np.zeros(len(U)), np.arange(len(U))
    n_iter, length, before = 0, _FIRST_ROUND, np.inf
    while True:
        residuals = targets[going] - design.times(U[going])
        losses[going] = row_dots(residuals, residuals)
        floors[going] = np.fmax(floors[going], _floors(design, targets[going], residuals, bound))
        gaps = np.maximum(losses - floors, 0) + _ROUNDING
        residuals, going = residuals[gaps[going] > tol], going[gaps[going] > tol]
        if len(going) == 0 or n_iter >= left:
            return losses, gaps, n_iter
        length += length // 2 if gaps.max() > _GAIN_A_ROUND * before else 0
        before, n_sweeps = gaps.max(), min(length + _PLAIN_SWEEPS, left - n_iter)
        U[going] = _one_round(sweeps, U[going], residuals, bound, n_sweeps, random)
        n_iter += n_sweeps


def _floors(design: SparseDesign, targets: Floats, residuals: Floats, bound: float) -> Floats:
    """Return lower bounds on the optima. The dual point is the residual's best multiple."""
    pulls = np.abs(design.transposed_times(residuals)).sum(axis=1)
    linear = np.maximum(row_dots(residuals, targets) - bound * pulls, 0)
    return linear**2 / np.maximum(row_dots(residuals, residuals), 1e-300)


def _one_round(
    sweeps: SparseSweeps,
    U: Floats,
    residuals: Floats,
    bound: float,
    n_sweeps: int,
    random: np.random.Generator,
) -> Floats:
    (n, p), width = U.shape, min(width for width in WIDTHS if width >= len(U))
    point, rest = np.zeros((p, 2, width)), np.zeros((residuals.shape[1], 2, width))
    point[:, 0, :n], rest[:, 0, :n], theta = U.T, residuals.T, 1 / p
    for to_go in range(n_sweeps, 0, -1):
        checkpoint()
        if to_go == _PLAIN_SWEEPS:  # fold the momentum in
            for lanes in point, rest:
                lanes[:, 0] += theta**2 * lanes[:, 1]
                lanes[:, 1] = 0
            theta = 1 / p
        theta = sweeps.run(random.permutation(p), bound, theta, to_go > _PLAIN_SWEEPS, point, rest)
    return np.clip(point[:, 0, :n].T, -bound, bound)
