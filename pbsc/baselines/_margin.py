"""What the support vector machines share: kernels for each fold, and the path along C."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from pbsc._advice import Argument, Learner, Message, warn
from pbsc._learning import Task, problem_groups, score_folds
from pbsc._parallel import thread_map
from pbsc._progress import stage
from pbsc._settings import require_choice, require_positive
from pbsc._types import Floats, Indices
from pbsc.baselines._base import weight_unit
from pbsc.baselines._machines import Machines, libsvm, stack
from pbsc.baselines._repair import REPAIRS, Repaired, require_square, symmetrised
from pbsc.baselines._search import C_GRID, GridPoint, kept_if_room, span_of, walk

_KEPT_BYTES = 2**26
_STRIP = 32  # rows that stay in the cache
_HARD_MARGIN = 1e8  # stands for C = inf, with which an indefinite kernel overflows


@dataclass
class FoldData:
    """What a solver needs for one fold. Rows of weight 0 do not train."""

    matrix: Floats  # a kernel, or features
    y: Any
    weights: Floats
    held: Floats  # the held-out rows, with the columns of `matrix`
    iterations_to_remake: int = 0  # the solver's, that cost as much as making this again


def block_of(K: Floats, rows: Indices, columns: Indices) -> Floats:
    """Return `K[np.ix_(rows, columns)]`, in half its time."""
    block = np.empty((len(rows), len(columns)))
    for start in range(0, len(rows), _STRIP):
        strip = slice(start, start + _STRIP)
        K[rows[strip]].take(columns, axis=1, out=block[strip], mode="clip")
    return block


@dataclass(frozen=True)
class Limits:
    """When a solver stops."""

    tol: float
    max_iter: int | None
    final: bool = False  # a fold's score is only compared, so it gets fewer iterations

    def __post_init__(self) -> None:
        require_positive(self.tol, "tol")
        if self.max_iter is not None:
            require_positive(self.max_iter, "max_iter", whole=True)

    def iterations(self, on_a_fold: int) -> int:
        return min(self.max_iter or on_a_fold * (100 if self.final else 1), 2**31 - 1)

    def libsvm(self, gram: Floats, y: Floats, costs: Floats, epsilon: float | None) -> Machines:
        return libsvm(gram, y, costs, self.tol, self.iterations(max(20_000, 25 * len(y))), epsilon)


def costs_of(weights: Floats, C: float) -> Floats:
    return weights * (C if np.isfinite(C) else _HARD_MARGIN / weights.max())


def binary_machines(
    solve: Callable[[Floats, Floats], Machines],
    y: Indices,
    n_classes: int,
    multiclass: str,
    costs: Floats,
    n_jobs: int | None,
) -> Machines:
    """Run `solve(signs, costs)` on each two-class problem."""

    def solve_on(problem: tuple[Indices, Floats]) -> Machines:
        rows, signs = problem
        own_costs = np.zeros(len(y))
        own_costs[rows] = costs[rows]
        return solve(signs, own_costs)

    groups = problem_groups(y, n_classes, multiclass)
    problems = [(group.rows, signs) for group in groups for signs in group.signs]
    return stack(thread_map(solve_on, problems, n_jobs))


def search_costs(
    solve: Callable[[FoldData, float], Machines],
    fold_data: Callable[[int], FoldData],
    grid: list[float] | None,
    task: Task,
    *,
    n_jobs: int | None,
    multiclass: str = "ovr",
    unit: float = 1.0,
    **settings: Any,
) -> Iterator[GridPoint]:
    """Score rising values of C on every fold. Without a grid, `C_GRID` times `unit` is walked."""
    costs = grid or [unit / weight_unit(task) * C for C in C_GRID]
    paths: list[list[_Solved]] = [[] for _ in task.folds]

    def trial(step: int) -> GridPoint:
        def vote(index: int) -> Floats:
            path = paths[index]
            if len(path) <= step and not (path and path[-1].settled):
                path += _visit(fold_data(index), solve, costs[step:])
            advance()
            return path[: step + 1][-1].votes

        with stage(f"Trying C={costs[step]:g}", len(paths)) as advance:
            held_out = score_folds(task, vote, n_jobs, multiclass)
        fits = [path[: step + 1][-1] for path in paths]
        return GridPoint(
            {**settings, "C": costs[step]},
            held_out,
            settled=all(fit.settled for fit in fits),
            capped=2 * sum(fit.capped for fit in fits) > len(fits),
        )

    return walk(map(trial, range(len(costs))), task, stop_early=grid is None)


class _Solved(NamedTuple):
    votes: Floats
    settled: bool
    capped: bool


def _visit(
    data: FoldData, solve: Callable[[FoldData, float], Machines], costs: list[float]
) -> Iterator[_Solved]:
    """Solve at the first C, and at the next ones while that is cheaper than coming back."""
    for C in costs:
        machines = solve(data, C)
        yield _Solved(machines.votes(data.held), machines.settled, machines.capped)
        if machines.settled or machines.n_iter * len(machines.coef) >= data.iterations_to_remake:
            return


def remade_if_large(make: Callable[[int], FoldData], n_bytes: int) -> Callable[[int], FoldData]:
    """Keep kernels that are quick to make only if all of them, `n_bytes`, take little memory."""

    def remake(index: int) -> FoldData:
        data = make(index)
        data.iterations_to_remake = 4 * len(data.y)  # an iteration costs about a quarter of a row
        return data

    return functools.cache(make) if n_bytes <= _KEPT_BYTES else remake


def repaired_folds(K: Floats, task: Task, repair: str, name: str) -> Callable[[int], FoldData]:
    """Return each fold's kernel, repaired without a sight of the held-out items."""
    S = _before_repair(K, task, repair, name, announce=False)

    def make(index: int) -> FoldData:
        train, held = task.folds[index]
        kernel = REPAIRS[repair](block_of(S, train, train))
        rows = kernel.rows(block_of(K, held, train))
        return FoldData(kernel.gram, task.y[train], task.weights[train], rows)

    if repair == "none":
        return remade_if_large(make, K.nbytes * len(task.folds))
    return kept_if_room(make, [K.nbytes] * len(task.folds))


def cost_unit(K: Floats, repair: str) -> float:
    """Return the factor on `C_GRID` that suits the repaired kernel."""
    return span_of(K) ** (-2 if repair == "square" else -1)


def repaired(K: Floats, task: Task, repair: str, name: str) -> Repaired:
    S = _before_repair(K, task, repair, name, announce=True)
    return REPAIRS[repair](S)


def _before_repair(K: Floats, task: Task, repair: str, name: str, announce: bool) -> Floats:
    require_choice(repair, "repair", REPAIRS)
    require_square(task, name)
    return K if repair == "square" else symmetrised(K, name, announce)


def warn_if_short(machines: Machines, C: float, name: str) -> None:
    """Say so if the final fit is not the solution that was asked for."""
    if np.isinf(C) and not machines.settled:
        what = " found no hard margin: the classes overlap, or the kernel is indefinite."
        message = Message(Learner(name), what, " Use a finite ", Argument("C"), ".")
    elif machines.capped:
        message = Message(
            Learner(name),
            f" stopped at its cap of {machines.n_iter:,} iterations, with C={C:g}. Lower C or "
            "raise ",
            Argument("max_iter"),
            ".",
        )
    else:
        return
    warn(message, ConvergenceWarning)
