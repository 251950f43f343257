"""Choosing which training items vote."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import RandomState

from pbsc._advice import Argument, Message
from pbsc._inputs import Source, id_order, row_blocks
from pbsc._kernels.cholesky import add_gram, restore_lower
from pbsc._learning import Task, held_out
from pbsc._parallel import checkpoint
from pbsc._progress import stage
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices

_EVEN_SHARE = 0.75  # of the prototypes are shared evenly: a class with few is seldom predicted
_UNSEEN_SHARE = 0.25
_LEAST_POOL = 3000
_RIDGE = 1e-3  # relative to a column's variance; without it, near-copies of chosen columns win


@dataclass(frozen=True)
class Prototypes:
    """The chosen columns, and the rows whose labels chose them, with their similarities."""

    columns: Indices
    known_rows: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    known_block: Floats | None = None


def choose_at_random(source: Source, task: Task, n: int, random: RandomState) -> Prototypes:
    return Prototypes(_draw_columns(source, task, n, random))


def choose_greedily(source: Source, task: Task, n: int, random: RandomState) -> Prototypes:
    """Forward selection on a subsample, which leaves half the rows or more for honest scores."""
    pool = max(2 * n, _LEAST_POOL)
    rows = _shuffled_rows(source, random)
    if task.groups is not None:  # some groups must stay wholly unseen, to be scored
        rows = rows[~held_out(len(rows), _UNSEEN_SHARE, random, task.bundles)[rows]]
    rows = _draw_by_class(rows, task, min(pool, source.shape[0] // 2), 1)
    own_columns = source.square and len(rows) > n
    candidates = rows if own_columns else _draw_columns(source, task, pool, random)
    if len(candidates) <= n:
        return Prototypes(candidates)
    require_memory(
        32.0 * len(rows) * len(candidates),
        f"Choosing {n:,} prototypes greedily",
        Message("Use fewer, or pass ", Argument("prototype_selection", "random"), "."),
    )
    with stage(f"Choosing {n:,} prototypes"):
        block = source.against(candidates)(source.row_inputs(rows, candidates))
        indicators = (task.y[rows, None] == np.arange(task.n_classes)).astype(float)
        chosen = np.sort(_forward_selection(block, indicators, task.weights[rows], n))
    return Prototypes(candidates[chosen], rows, block[:, chosen])


SELECTIONS = {"random": choose_at_random, "greedy": choose_greedily}


def _draw_by_class(rows: Indices, task: Task, n: int, least: int) -> Indices:
    """Take n of these shuffled rows: `least` of each class first, then each class in proportion."""
    rows = rows[np.argsort(task.y[rows], kind="stable")]
    sizes = np.bincount(task.y[rows])
    places = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    turns = np.where(places < least, places - least, places / sizes[task.y[rows]])
    return np.sort(rows[np.argsort(turns, kind="stable")[:n]])


def _shuffled_rows(source: Source, random: RandomState) -> Indices:
    return random.permutation(id_order(source.row_ids, source.shape[0]))


def _draw_columns(source: Source, task: Task, n: int, random: RandomState) -> Indices:
    if source.square:
        least = int(_EVEN_SHARE * n / task.n_classes)
        return _draw_by_class(_shuffled_rows(source, random), task, n, least)
    columns = id_order(getattr(source, "column_ids", None), source.shape[1])
    return np.sort(random.permutation(columns)[:n])


def _forward_selection(block: Floats, targets: Floats, weights: Floats, n: int) -> Indices:
    """Add, n times, the column that most lowers a ridge regression's loss.

    This is a Cholesky factorisation of the columns' covariance, pivoted by that gain.
    """
    weights = weights / weights.sum() if weights.any() else np.full(len(block), 1 / len(block))
    centred = np.ascontiguousarray((block - weights @ block) * np.sqrt(weights)[:, None])
    covariance = np.zeros((block.shape[1], block.shape[1]))
    for rows in row_blocks(*centred.shape):  # Ctrl-C is heard between blocks
        checkpoint()
        add_gram(covariance.T, centred[rows])
    restore_lower(covariance.T, covariance.diagonal().copy())
    pull = centred.T @ (targets * np.sqrt(weights)[:, None])
    ridge = _RIDGE * covariance.diagonal().mean() + 1e-300
    unexplained = covariance.diagonal() + ridge
    factor, chosen = np.empty((n, len(covariance))), np.empty(n, np.intp)
    for k in range(n):
        checkpoint()
        gain = (pull**2).sum(axis=1) / unexplained
        gain[chosen[:k]] = -1
        chosen[k] = best = gain.argmax()
        pivot = np.sqrt(unexplained[best])
        factor[k] = (covariance[best] - factor[:k, best] @ factor[:k]) / pivot
        pull -= np.outer(factor[k], pull[best] / pivot)
        unexplained = np.maximum(unexplained - factor[k] ** 2, ridge)
    return chosen
