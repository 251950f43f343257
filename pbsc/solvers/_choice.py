"""Choosing, by counted work, between solving problems one at a time and splitting them together.

One at a time needs no factorisation, and wins where few problems are easy. It gets as many flops
as splitting would cost, and hands over what it has reached if those do not suffice.
"""

import dataclasses
import math
from collections.abc import Callable, Sequence

import numpy as np

from pbsc._parallel import thread_map
from pbsc._types import Floats
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._shared import Penalty, solve_by_splitting, splitting_flops
from pbsc.solvers._solution import Solution

# It takes the design, the labels, the most iterations, a start, and the most flops.
SolveOne = Callable[[DenseDesign, Floats, int, Solution | None, float], Solution]

_CALLS = 5e7  # Python's share of a problem solved alone, in flops
_LENIENCY = 3.0  # for the other problems' budgets, once the first has kept to its own
_MOST_ON_TRUST = 8000  # columns; beyond them, a trial costs little beside a factorisation
_LEAST_TOL = 1e-13  # times C; splitting takes its gap as a difference of larger numbers


class Problems:
    """A row of Y each, with the best solution so far. `n_iter` counts the steps of all solvers."""

    def __init__(
        self,
        design: DenseDesign,
        Y: Floats,
        max_iter: int,
        starts: Sequence[Solution] | None,
        n_jobs: int | None,
    ) -> None:
        self.design, self.Y, self.n_jobs = design, Y, n_jobs
        self._reached: list[Solution | None] = [*starts] if starts else [None] * len(Y)
        self._max_iter = max_iter
        self._n_iter = np.zeros(len(Y), np.intp)
        self.unsolved = list(range(len(Y)))

    def solve(self, solve_one: SolveOne, penalty: Penalty | None, tol: float) -> list[Solution]:
        """Solve them all. Without a `penalty`, splitting is not considered."""
        if penalty is not None and tol * min(penalty.C, 1) >= _LEAST_TOL:
            self._take_the_cheaper(solve_one, penalty, tol)
        self._solve_alone(solve_one, self.unsolved[:1], math.inf)
        self._solve_alone(solve_one, self.unsolved, math.inf)
        return [solution for solution in self._reached if solution is not None]

    def _take_the_cheaper(self, solve_one: SolveOne, penalty: Penalty, tol: float) -> None:
        least = 6 * penalty.least_passes * self.design.m * self.design.p + _CALLS
        while self.unsolved:
            first, n = self.unsolved[0], len(self.unsolved)
            budget = splitting_flops(self.design, penalty, n) / n
            if math.isinf(budget):
                return
            if budget > least and not self._is_known_to_be_hard():
                self._solve_alone(solve_one, [first], budget)
            if first in self.unsolved:
                self._split(penalty, tol)
                return
            self._solve_alone(solve_one, self.unsolved, _LENIENCY * budget)

    def _is_known_to_be_hard(self) -> bool:
        """By an earlier problem, or by the caller's word if the factorisation is of modest size."""
        cache = self.design.cache
        return "inverse" in cache or (cache.get("hard", False) and self.design.p <= _MOST_ON_TRUST)

    def _solve_alone(self, solve_one: SolveOne, chosen: list[int], budget: float) -> None:
        """A lone problem teaches the design. Several start from that, whichever thread is first."""

        def solve(k: int) -> Solution:
            design = self.design if len(chosen) == 1 else self.design.fork("sketch", "sample")
            left = self._max_iter - int(self._n_iter[k])
            return solve_one(design, self.Y[k], left, self._reached[k], budget)

        found = thread_map(solve, chosen, self.n_jobs) if len(chosen) > 1 else [*map(solve, chosen)]
        self._record(chosen, found, math.isinf(budget))

    def _split(self, penalty: Penalty, tol: float) -> None:
        chosen = self.unsolved
        left, starts = self._max_iter - self._n_iter[chosen], [self._reached[k] for k in chosen]
        found = solve_by_splitting(
            self.design, self.Y[chosen], penalty, tol, left, starts, self.n_jobs
        )
        self._record(chosen, found, final=False)

    def _record(self, chosen: list[int], found: list[Solution], final: bool) -> None:
        ended = set()
        for k, solution in zip(chosen, found, strict=True):
            self._n_iter[k] += solution.n_iter
            self._reached[k] = dataclasses.replace(solution, n_iter=int(self._n_iter[k]))
            if final or solution.converged or self._n_iter[k] >= self._max_iter:
                ended.add(k)
        self.unsolved = [k for k in self.unsolved if k not in ended]
