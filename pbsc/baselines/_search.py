"""Walking a grid of settings from the simplest model upwards, for as long as that can pay."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from pbsc._learning import Task, Tuned, class_margins, class_scores, winners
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
    scores: Floats  # for the rows of `task.held_out`
    settled: bool = False  # every later value of the grid gives this same model
    capped: bool | None = None  # whether an iterative solver ran out of iterations on most folds
    margins: Floats | None = None  # to calibrate on, if not `scores`

    @classmethod
    def of_votes(
        cls, settings: dict[str, Any], votes: Floats, task: Task, multiclass: str, **status: bool
    ) -> Self:
        """Return the trial whose out-of-fold votes these are, with a column for each problem."""
        if not task.n_classes:
            return cls(settings, votes[:, 0], margins=None, **status)
        margins = class_margins(votes, task.n_classes, multiclass)
        return cls(
            settings, class_scores(votes, task.n_classes, multiclass), margins=margins, **status
        )


def span_of(K: Floats) -> float:
    """Return the range of K's values, rounded up to a power of ten, and at most 1.

    The grids suit a span of 1. With tiny differences they would end before learning starts.
    """
    span = float(np.ptp(K))
    return 10.0 ** min(math.ceil(math.log10(span)), 0) if span > _LEAST_SPAN else 1.0


def walk(trials: Iterable[GridPoint], task: Task, stop_early: bool) -> Iterator[GridPoint]:
    """Pass on lazily computed trials, until the model stops changing or the score has turned."""
    best, worse_in_a_row = np.inf, 0
    guessing = _losses(_constant_scores(task), task)[0]
    for trial in trials:
        yield trial
        loss, standard_error = _losses(trial.scores, task)
        improved = loss < best
        worse_in_a_row = worse_in_a_row + 1 if loss > best else 0
        best = min(best, loss)
        # Until a model beats guessing, a rise is noise on the plateau before learning starts.
        turned = worse_in_a_row >= 2 and best + standard_error < min(loss, guessing)
        if trial.settled or (stop_early and (turned or (trial.capped and not improved))):
            return


def best_of(trials: Iterable[GridPoint], task: Task) -> Tuned:
    """Return the trial of least error, or squared error. Of equals, the first is the simplest."""
    best = Tuned(np.inf, {})
    table: dict[str, list[Any]] = {}
    for trial in trials:
        loss = _losses(trial.scores, task)[0]
        status = {} if trial.capped is None else {"capped": trial.capped}
        for name, value in {**trial.settings, "loss": loss, **status}.items():
            table.setdefault(name, []).append(value)
        if best.scores is None or loss < best.loss:
            scores = trial.scores if trial.margins is None else trial.margins
            best = Tuned(loss, trial.settings, scores, results=table)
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


def _losses(scores: Floats, task: Task) -> tuple[float, float]:
    """Return the weighted mean loss of out-of-fold scores, and its standard error."""
    y, weights = task.y[task.held_out], task.weights[task.held_out]
    losses = winners(scores) != y if task.n_classes else (scores - y) ** 2
    total = weights.sum() or 1.0
    mean = weights @ losses / total
    return float(mean), float(np.linalg.norm(weights * (losses - mean)) / total)


def _constant_scores(task: Task) -> Floats:
    if not task.n_classes:
        return np.full(len(task.held_out), np.average(task.y, weights=task.weights))
    return np.tile(np.bincount(task.y, task.weights), (len(task.held_out), 1))
