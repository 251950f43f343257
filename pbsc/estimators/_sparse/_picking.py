"""Pick-to-Learn: grow a set by its worst-fitted outsiders, refitting PBSC-A on the set alone.

The compression bound needs one property: dropping rows that were not kept changes nothing. So a
step may depend on the rows picked so far, and on a candidate's own similarities, label and rank.
It may never depend on the number of rows, on their order, or on a statistic of them all.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._inputs import Source, row_blocks, weigh_classes
from pbsc._learning import Task, problem_signs
from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.estimators._pbsc import Batch, MatrixTraining, stacked
from pbsc.estimators._sparse._columns import PickedColumns
from pbsc.solvers import Solution, solve_pbsc_a_many

_GROWTH = 32  # a step adds one row, and one more for every so many already picked
_AUTO_REACH = 1.5  # under q="auto", the most that one voter can move the vote, in units of q
_LEAST_SPREAD = 1e-6


@dataclass(frozen=True)
class Rules:
    """All that is settled before the first pick."""

    q: float | None  # None takes it from the picked rows
    margin: float
    max_items: int
    tol: float
    multiclass: str
    class_weight: Any
    classes: NDArray[Any]


@dataclass(frozen=True)
class Vote:
    """PBSC-A, fitted on the picked rows."""

    q: float
    size: float  # of a clear vote: q, unless the box keeps votes from reaching it
    batches: list[Batch]
    solutions: list[list[Solution]]
    weights: Floats  # a row a problem, with the intercept first


@dataclass(frozen=True)
class PickedSet:
    picked: Indices  # in the order of picking
    kept: Indices  # those, then the other rows that the vote gets wrong
    vote: Vote
    n_fits: int
    stopped_early: bool


def pick_to_learn(source: Source, task: Task, ranks: Indices, rules: Rules) -> PickedSet:
    """Pick until all other rows clear the margin, or up to the cap. Lower `ranks` win ties."""
    waiting = task.weights > 0
    by_rank = np.argsort(ranks)
    by_rank = by_rank[waiting[by_rank]]
    # One row of each class comes first, so the picked rows determine the set of classes too.
    new = by_rank[np.unique(task.y[by_rank], return_index=True)[1]]
    columns, picked = PickedColumns(source, rules.max_items), np.empty(0, np.intp)
    vote, n_fits = None, 0
    while len(new):
        checkpoint()
        picked, waiting[new] = np.concatenate([picked, new]), False
        columns.add(new)
        vote, n_fits = _refit(columns.rows(picked), picked, task, rules, vote), n_fits + 1
        margins = _Margins(columns.table, vote.weights, task, rules.multiclass, waiting)
        worst = margins.worst(1 + len(picked) // _GROWTH, rules.margin * vote.q, ranks)
        new = worst[: rules.max_items - len(picked)]
    assert vote is not None
    errors = margins.worst(len(ranks), margins.rounding, ranks)
    return PickedSet(picked, np.concatenate([picked, errors]), vote, n_fits, len(worst) > 0)


def _refit(K: Floats, picked: Indices, task: Task, rules: Rules, last: Vote | None) -> Vote:
    """Warm starts make the result depend on the order of picking, which the set determines."""
    y, weights = task.y[picked], task.weights[picked]
    if rules.class_weight is not None:
        weights = weigh_classes(rules.class_weight, rules.classes, y, weights)
    own_task = Task(y, task.n_classes, weights, [], task.square)
    batches = MatrixTraining(K, own_task, rules.multiclass).batches(None)
    within_reach = _auto_q(K)
    q = rules.q or within_reach

    def solve(batch: Batch, starts: list[Solution] | None) -> list[Solution]:
        padded = starts and [_padded(start, batch.design.p) for start in starts]
        return solve_pbsc_a_many(batch.design, batch.targets, q, tol=rules.tol, start=padded)

    parts = [solve(batch, last.solutions[i] if last else None) for i, batch in enumerate(batches)]
    table = stacked(batches, [[s.weights for s in part] for part in parts], K.shape[1])
    return Vote(q, min(q, within_reach), batches, parts, table)


def _padded(start: Solution, p: int) -> Solution:
    """New voters come last, at weight 0."""
    return dataclasses.replace(start, weights=np.pad(start.weights, (0, p - len(start.weights))))


def _auto_q(K: Floats) -> float:
    """Keep the box of w / q in step with the number of voters and the range of their values."""
    spread = max(float(np.ptp(K, axis=0).mean()), _LEAST_SPREAD)
    return spread / (_AUTO_REACH * (K.shape[1] + 1))


class _Margins:
    """How clearly a vote gets each waiting row right; an error has a margin of at most 0.

    BLAS rounds a row differently according to where it stands, and that would decide ties. So it
    only screens, and the rows in question are summed again in a fixed order.
    """

    def __init__(
        self, table: Floats, weights: Floats, task: Task, multiclass: str, waiting: NDArray[Any]
    ) -> None:
        self.table, self.weights, self.y = table, weights, task.y
        self.signs = problem_signs(task.n_classes, multiclass)
        self.argmax_decides = multiclass == "ovr" and task.n_classes > 2
        self.rounding = 8 * weights.shape[1] * float(np.finfo(float).eps)  # as |vote| <= 1
        self.rows = np.flatnonzero(waiting)
        self.rough = self._of_votes(weights[:, 1:] @ table, self.y)[self.rows]

    def worst(self, most: int, limit: float, ranks: Indices) -> Indices:
        """Return up to `most` rows whose margins are below `limit`, the worst first."""
        cut = limit
        if most < len(self.rough):
            cut = min(limit, np.partition(self.rough, most - 1)[most - 1])
        rows = self.rows[self.rough <= cut + self.rounding]
        exact = np.empty(len(rows))
        for part in row_blocks(len(rows), self.weights.size):
            terms = self.weights[:, 1:, None] * self.table[:, rows[part]]
            exact[part] = self._of_votes(terms.cumsum(axis=1)[:, -1], self.y[rows[part]])
        order = np.lexsort((ranks[rows], exact))[:most]
        return rows[order[exact[order] < limit]]

    def _of_votes(self, sums: Floats, y: Indices) -> Floats:
        votes, signs = sums + self.weights[:, :1], self.signs[:, y]
        if self.argmax_decides:
            return (votes[y, np.arange(len(y))] - np.where(signs > 0, -np.inf, votes).max(0)) / 2
        return np.where(signs == 0, np.inf, signs * votes).min(axis=0)
