"""Solving many problems by splitting: batches on threads, and one shift that suits them all."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from pbsc._parallel import thread_map
from pbsc._progress import stage
from pbsc._resources import fits_in_memory
from pbsc._types import Floats, Indices
from pbsc.solvers._dense import DenseDesign
from pbsc.solvers._shared._inverse import RidgeInverse
from pbsc.solvers._shared._lockstep import Lockstep
from pbsc.solvers._shared._penalties import Penalty
from pbsc.solvers._shared._work import BATCH, factor_flops, step_flops
from pbsc.solvers._solution import Solution

_BATCHES_AT_ONCE = 16
_FIRST_ROUND, _ROUND = 16, 30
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
    # The guess at the shift tends to miss by as much as it did for the design's last problems.
    miss = np.clip(design.cache.get(_miss_key(penalty), 1.0), 1 / _MOST_CHANGE, _MOST_CHANGE)
    shift = inverse.safe_shift(penalty.first_shift * float(miss))
    if not inverse.shift or _pays(inverse, shift, design, penalty, len(Y), None):
        inverse.factor(design, shift, n_jobs)

    def begin(own: Indices) -> Lockstep:
        return Lockstep(design, Y[own], penalty, tol, max_iter[own], [starts[k] for k in own])

    parts = np.array_split(np.arange(len(Y)), math.ceil(len(Y) / BATCH))
    solutions: list[Solution] = []
    for first in range(0, len(parts), _BATCHES_AT_ONCE):
        batches = thread_map(begin, parts[first : first + _BATCHES_AT_ONCE], n_jobs)
        _run_to_the_end(batches, inverse, design, penalty, n_jobs)
        solutions += [batch.solutions[k] for batch in batches for k in sorted(batch.solutions)]
    if fits_in_memory(_KEPT_AT_ONCE * np.dtype(inverse.dtype).itemsize * design.p**2):
        design.cache["inverse"] = inverse
    return solutions


def _miss_key(penalty: Penalty) -> str:
    return f"{type(penalty).__name__}: best shift over first"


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
            outlook = np.vstack([batch.outlook[batch.live] for batch in batches])
            advance(n_live - len(outlook))
            batches = [batch for batch in batches if len(batch.live)]
            n_steps, n_live = _ROUND, len(outlook)
            wanted, to_go = outlook[~np.isnan(outlook).any(axis=1)].T
            if len(wanted) and n_changes < _MOST_CHANGES:
                change = np.clip(wanted / inverse.shift, 1 / _MOST_CHANGE, _MOST_CHANGE)
                best = inverse.shift * float(np.exp(np.log(change).mean()))
                design.cache[_miss_key(penalty)] = best / penalty.first_shift
                shift = inverse.safe_shift(best)
                # The pace slackens as the gap falls.
                if _pays(inverse, shift, design, penalty, len(wanted), 2 * float(to_go.mean())):
                    inverse.factor(design, shift, n_jobs)
                    n_changes += 1


def _pays(
    inverse: RidgeInverse,
    shift: float,
    design: DenseDesign,
    penalty: Penalty,
    n_problems: int,
    steps_to_go: float | None,
) -> bool:
    """Whether a new factor at this shift saves more steps than it costs."""
    miss = max(shift / inverse.shift, inverse.shift / shift) / penalty.latitude
    slowdown = math.sqrt(miss)
    steps = penalty.usual_steps * slowdown if steps_to_go is None else steps_to_go
    saved = steps * (1 - 1 / slowdown) * step_flops(design.p, n_problems)
    return miss > 1.5 and saved > factor_flops(design.p) * (8 if inverse.must_widen(shift) else 1)
