"""Solving many problems by splitting: batches on threads, and one shift that suits them all."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from pbsc._parallel import thread_map
from pbsc._progress import stage
from pbsc._resources import memory_limit
from pbsc._types import Floats, Indices
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._shared._inverse import RidgeInverse
from pbsc.solvers._shared._lockstep import Lockstep
from pbsc.solvers._shared._penalties import Penalty
from pbsc.solvers._shared._work import BATCH, factor_flops, step_flops
from pbsc.solvers._solution import Solution

_BATCHES_AT_ONCE = 16
_FIRST_ROUND, _ROUND = 14, 30
_MOST_CHANGE = 30.0  # of the shift, from one round to the next
_MOST_CHANGES = 6  # splitting converges at any fixed shift, so the changes must end
_KEPT_AT_ONCE = 24  # factors that must fit in memory, if a design is to keep its own


def solve_by_splitting(
    design: DenseDesign,
    Y: Floats,
    penalty: Penalty,
    tol: float,
    max_iter: Indices,
    starts: Sequence[Solution | None],
    n_jobs: int | None,
) -> list[Solution]:
    """Return a solution for each row of Y. One that has stalled comes back short of `tol`."""
    inverse = design.cache.pop("inverse", None) or RidgeInverse(design)
    _retune(inverse, design, penalty, _first_shift(design, penalty), len(Y), n_jobs)

    def begin(own: Indices) -> Lockstep:
        return Lockstep(design, Y[own], penalty, tol, max_iter[own], [starts[k] for k in own])

    parts = np.array_split(np.arange(len(Y)), math.ceil(len(Y) / BATCH))
    solutions: list[Solution] = []
    for first in range(0, len(parts), _BATCHES_AT_ONCE):
        batches = thread_map(begin, parts[first : first + _BATCHES_AT_ONCE], n_jobs)
        _run_to_the_end(batches, inverse, design, penalty, n_jobs)
        solutions += [batch.solutions[k] for batch in batches for k in sorted(batch.solutions)]
    design.cache["shift"] = type(penalty), penalty.first_shift, inverse.shift
    if _KEPT_AT_ONCE * np.dtype(inverse.dtype).itemsize * design.p**2 < memory_limit():
        design.cache["inverse"] = inverse
    return solutions


def _first_shift(design: DenseDesign, penalty: Penalty) -> float:
    """Go on from the shift that the design's last problems came to, if they were alike."""
    kind, guessed, found = design.cache.get("shift", (None, 0.0, 0.0))
    if kind is not type(penalty) or penalty.persistence is None:
        return penalty.first_shift
    return float(found * (penalty.first_shift / guessed) ** penalty.persistence)


def _run_to_the_end(
    batches: list[Lockstep],
    inverse: RidgeInverse,
    design: DenseDesign,
    penalty: Penalty,
    n_jobs: int | None,
) -> None:
    n_steps, n_changes, n_live = _FIRST_ROUND, 0, sum(len(batch.live) for batch in batches)
    with stage("Solving", n_live) as advance:
        while batches:
            run = functools.partial(Lockstep.run, inverse=inverse, n_steps=n_steps)
            thread_map(run, batches, n_jobs)
            wanted = np.concatenate([batch.wanted_shifts[batch.live] for batch in batches])
            advance(n_live - len(wanted))
            batches = [batch for batch in batches if len(batch.live)]
            n_steps, n_live, wanted = _ROUND, len(wanted), wanted[~np.isnan(wanted)]
            if len(wanted) and n_changes < _MOST_CHANGES:
                change = np.clip(wanted / inverse.shift, 1 / _MOST_CHANGE, _MOST_CHANGE)
                shift = inverse.shift * float(np.exp(np.log(change).mean()))
                n_changes += _retune(inverse, design, penalty, shift, n_live, n_jobs)


def _retune(
    inverse: RidgeInverse,
    design: DenseDesign,
    penalty: Penalty,
    shift: float,
    n_problems: int,
    n_jobs: int | None,
) -> bool:
    """Factorise at this shift if the steps that it saves are worth more. Say whether it did."""
    if inverse.shift:
        shift = inverse.safe_shift(shift)
        miss = max(shift / inverse.shift, inverse.shift / shift) / penalty.latitude
        saved = penalty.usual_steps * (math.sqrt(miss) - 1)
        if saved * step_flops(design.p, n_problems) < factor_flops(design.p) or miss < 1.5:
            return False
    inverse.factor(design, shift, n_jobs)
    return True
