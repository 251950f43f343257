"""The paper's solver for PBSC-A: exact minimisation along one weight at a time."""

import numpy as np

from pbsc._kernels.descents import coordinate_pass
from pbsc._parallel import checkpoint
from pbsc._types import Floats
from pbsc.solvers._box._problem import BoxProblem
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._solution import Solution

_PASSES_BETWEEN_GAPS = 10  # a gap costs as much as a pass


def solve_by_coordinate_descent(
    design: DenseDesign,
    y: Floats,
    q: float,
    tol: float,
    max_iter: int,
    start: Solution | None,
) -> Solution:
    """An iteration is one pass over all weights, in a new seeded order."""
    problem = BoxProblem(design, y, q, tol, start)
    columns = design.transposed()
    squares = np.einsum("ij,ij->i", columns, columns)
    random = np.random.default_rng(0)
    while not problem.solved and problem.n_iter < max_iter:
        for _ in range(min(_PASSES_BETWEEN_GAPS, max_iter - problem.n_iter)):
            checkpoint()
            order = random.permutation(design.p)
            coordinate_pass(columns, squares, order, problem.bound, problem.u, problem.residual)
            problem.n_iter += 1
        problem.move_to(problem.u)
    return problem.solution()
