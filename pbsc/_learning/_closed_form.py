"""Scoring a similarity by leave-one-out ridge regression, which is PBSC-N's limit at small C.

A strength is the lambda of sum_i w_i (y_i - f_i)^2 + lambda |u|^2, for weights whose positive
ones have a mean of 1. Votes aim at +1 and -1, or at standardised real targets.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pbsc._learning._fold_loop import FoldScores
from pbsc._learning._held_out_loss import TIE, HeldOutLoss
from pbsc._learning._problems import problem_signs
from pbsc._learning._task import Task
from pbsc._types import Floats, Indices
from pbsc.solvers import LeftOutRidge, RidgeSpectrum

STRENGTHS = tuple(10 ** (-step / 2) for step in range(-24, 81))
_COARSE_STEP = 3
_LEAST_SHARE = 1e-3  # a fold that loses nearly all the weight must still have a strength
_LEAST_ROUGH_ROWS = 400  # below it, float32 saves nothing worth having

VotesAt = Callable[[float], Floats]


@dataclass(frozen=True, eq=False)
class ClosedForm(HeldOutLoss):
    """The held-out votes at the best strength. `rows` depend on the task alone."""

    strength: float
    tried: dict[float, tuple[float, float, float]]  # each strength's loss, error and squared loss
    weight_size: float = np.nan  # the root mean square of the ridge weights at this strength
    freedom: float = 0.0  # their effective number, as a share: near 1 on clean data


def closed_form(
    K: Floats,
    task: Task,
    near: float | None = None,
    strengths: Sequence[float] = STRENGTHS,
    tie: float = TIE,
) -> ClosedForm:
    """Return the best held-out score of a matrix, among `strengths` in falling order.

    One bundle is held out at a time, or one fold if the user asked for folds. With `near`, the
    search goes downhill from that strength, which scores fewer of them. Of losses within a share
    `tie` of the lowest, the strongest wins.
    """
    weights = task.weights / task.weights.max()
    weights /= weights[weights > 0].mean()
    if task.n_classes:
        targets = problem_signs(task.n_classes, "ovr").T[task.y]
    else:
        task = replace(task, y=_standardised(task.y, weights))
        targets = task.y[:, None]
    by_fold = task.own_folds and task.folds and not any(np.isin(*fold).any() for fold in task.folds)
    hold_out = _by_fold if by_fold else _by_bundle
    for rough in (True, False) if len(K) >= _LEAST_ROUGH_ROWS else (False,):
        spectrum = RidgeSpectrum.of_matrix(K, targets, weights, task.square, rough)
        useful = within(strengths, *spectrum.useful_strengths)
        found = best_strength(task, *hold_out(spectrum, task, targets, weights), useful, near, tie)
        if spectrum.resolves(found.strength):
            break
    u = spectrum.weights(found.strength)[:, 1:]
    size = float(np.linalg.norm(u) / np.sqrt(len(u) * K.shape[1]))
    return replace(found, weight_size=size, freedom=spectrum.freedom(found.strength))


def best_strength(
    task: Task,
    rows: Indices,
    votes_at: VotesAt,
    strengths: Sequence[float],
    near: float | None = None,
    tie: float = TIE,
) -> ClosedForm:
    """Search strengths, given in falling order: coarsely unless `near` says where, then downhill.

    `votes_at(strength)` gives the held-out one-vs-rest votes of `rows`.
    """
    tried: dict[float, tuple[float, float, float]] = {}
    leaders: dict[int, ClosedForm] = {}  # only those that tie for the lead keep their votes
    coarse = range(len(strengths) - 1, -1, -_COARSE_STEP)
    steps = set(coarse) if near is None else {nearest(strengths, near)}
    while steps:
        for step in sorted(steps):
            held = FoldScores(task, rows, votes_at(strengths[step]))
            leaders[step] = found = ClosedForm(held, strengths[step], tried)
            tried[found.strength] = found.loss, found.error, found.squared_loss
            lead = min(one.standing for one in leaders.values()) * (1 + tie)
            leaders = {key: one for key, one in leaders.items() if one.standing <= lead}
        # Both ends of a tie are pushed, so that a plateau does not end the search.
        first, last = min(leaders), max(leaders)
        beside = [first - 1] + (
            [] if leaders[first].is_settled else [first + 1, last - 1, last + 1]
        )
        steps = {s for s in beside if 0 <= s < len(strengths) and strengths[s] not in tried}
    return leaders[min(leaders)]


def within(strengths: Sequence[float], least: float, most: float) -> list[float]:
    """Return the strengths in this range, or else the one that is nearest to it."""
    inside = [strength for strength in strengths if least <= strength <= most]
    return inside or [strengths[nearest(strengths, most)]]


def nearest(values: Sequence[float], value: float) -> int:
    """Return the place of the value that is nearest by ratio."""
    return int(np.abs(np.log(values) - np.log(value)).argmin())


def scored_rows(task: Task) -> tuple[Indices, Indices]:
    """Return the rows whose class can be learnt without them, and the bundles that leave.

    If there are none, every row with a weight is scored, and leaves alone.
    """
    counts, n_classes = task.weights > 0, max(task.n_classes, 1)
    y = task.y if task.n_classes else np.zeros(len(counts), np.intp)
    pairs = np.unique(task.bundles[counts].astype(np.int64) * n_classes + y[counts])
    n_bundles = np.bincount(pairs % n_classes, minlength=n_classes)
    rows = np.flatnonzero(counts & (n_bundles[y] > 1))
    return (rows, task.bundles) if len(rows) else (np.flatnonzero(counts), np.arange(len(y)))


def _by_bundle(
    spectrum: RidgeSpectrum, task: Task, targets: Floats, weights: Floats
) -> tuple[Indices, VotesAt]:
    rows, bundles = scored_rows(task)
    columns = np.arange(len(weights)) if task.square else np.full(len(weights), -1)
    ridge = LeftOutRidge(spectrum, targets, weights, bundles, columns)
    return rows, lambda strength: ridge.votes(strength)[rows]


def _by_fold(
    spectrum: RidgeSpectrum, task: Task, targets: Floats, weights: Floats
) -> tuple[Indices, VotesAt]:
    """All the rows that a fold does not train on leave as one bundle.

    A fold's strength is the one that PBSC-N has there at the same q and C.
    """
    parts = []
    for train, held in task.folds:
        out = np.delete(np.arange(len(weights)), train)
        columns = out if task.square else np.full(len(out), -1)
        own = replace(spectrum, rows=spectrum.rows[out])
        ridge = LeftOutRidge(own, targets[out], weights[out], np.zeros_like(out), columns)
        voting = 1 - task.square * len(out) / (len(weights) + 1)
        share = max(voting * (1 - weights[out].sum() / weights.sum()), _LEAST_SHARE)
        parts.append((ridge, share, np.searchsorted(out, held)))

    def votes_at(strength: float) -> Floats:
        return np.vstack([ridge.votes(share * strength)[held] for ridge, share, held in parts])

    return task.held_out, votes_at


def _standardised(y: Floats, weights: Floats) -> Floats:
    centred = y - np.average(y, weights=weights)
    centred /= np.abs(centred).max() or 1.0  # so that squares cannot overflow
    return centred / (np.sqrt(np.average(centred**2, weights=weights)) or 1.0)
