"""Walking a grid of settings from the simplest model upwards, for as long as that can pay."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from pbsc._learning import FoldScores, Task, Tuned
from pbsc._resources import memory_limit
from pbsc._types import Floats

T = TypeVar("T")

C_GRID = [10.0**power for power in range(-3, 6)]
_LEAST_SPAN = 1e-12  # anything less is rounding
_CACHE_SHARE = 0.2  # of the machine's memory


@dataclass
class GridPoint:
    """One choice of settings, scored out of fold."""

    settings: dict[str, Any]
    held_out: FoldScores
    settled: bool = False  # every later value of the grid gives this same model
    capped: bool | None = None  # whether an iterative solver ran out of iterations on most folds


def span_of(K: Floats) -> float:
    """Return the range of K's values, rounded up to a power of ten, and at most 1.

    The grids suit a span of 1. With tiny differences they would end before learning starts.
    """
    span = float(np.ptp(K))
    return 10.0 ** min(math.ceil(math.log10(span)), 0) if span > _LEAST_SPAN else 1.0


def walk(trials: Iterable[GridPoint], task: Task, stop_early: bool) -> Iterator[GridPoint]:
    """Pass on lazily computed trials, until the model stops changing or the score has turned."""
    best, worse_in_a_row = np.inf, 0
    guessing = _error_of_guessing(task)
    for trial in trials:
        yield trial
        loss, standard_error = trial.held_out.error, trial.held_out.standard_error
        improved = loss < best
        worse_in_a_row = worse_in_a_row + 1 if loss > best else 0
        best = min(best, loss)
        # Until a model beats guessing, a rise is noise on the plateau before learning starts.
        turned = worse_in_a_row >= 2 and best + standard_error < min(loss, guessing)
        if trial.settled or (stop_early and (turned or (trial.capped and not improved))):
            return


def best_of(trials: Iterable[GridPoint]) -> Tuned:
    """Return the trial of least error, or squared error. Of equals, the first is the simplest."""
    best = Tuned(np.inf, {})
    table: dict[str, list[Any]] = {}
    for trial in trials:
        loss = trial.held_out.error
        status = {} if trial.capped is None else {"capped": trial.capped}
        for name, value in {**trial.settings, "loss": loss, **status}.items():
            table.setdefault(name, []).append(value)
        if best.scores is None or loss < best.loss:
            best = Tuned(loss, trial.settings, trial.held_out.margins, results=table)
    return best


def untuned(**settings: Any) -> Tuned:
    """Return settings that were fixed by the user, and whose score nothing needs."""
    return Tuned(np.nan, settings)


def kept_if_room(make: Callable[[int], T], sizes: Sequence[float]) -> Callable[[int], T]:
    """Remember `make(i)`, of `sizes[i]` bytes, for as many i as fit; the rest are made afresh."""
    n_kept = np.searchsorted(np.cumsum(sizes), _CACHE_SHARE * memory_limit())
    kept: dict[int, T] = {}

    def get(index: int) -> T:
        if index >= n_kept:
            return make(index)
        if index not in kept:
            kept[index] = make(index)
        return kept[index]

    return get


def _error_of_guessing(task: Task) -> float:
    """Return the held-out error of always answering the largest class, or the mean."""
    if not task.n_classes:
        votes = np.array([np.average(task.y, weights=task.weights)])
    else:
        sizes = np.bincount(task.y, task.weights, task.n_classes)
        votes = np.diff(sizes) if task.n_classes == 2 else sizes
    return FoldScores(task, task.held_out, np.tile(votes, (len(task.held_out), 1))).error
