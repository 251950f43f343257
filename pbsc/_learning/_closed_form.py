"""Scoring a similarity by leave-one-out ridge regression, which is PBSC-N's limit at small C.

A strength is the lambda of sum_i w_i (y_i - f_i)^2 + lambda |u|^2, for weights whose positive
ones have a mean of 1. Votes are on the labels' scale: they aim at +1 and -1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pbsc._learning._calibration import fit_slope, probabilities
from pbsc._learning._fold_loop import FoldScores
from pbsc._learning._problems import problem_signs
from pbsc._learning._task import Task
from pbsc._types import Floats, Indices
from pbsc.solvers._ridge import LeftOutRidge, RidgeSpectrum

STRENGTHS = tuple(10 ** (-step / 2) for step in range(-24, 81))
TIE = 0.0005  # losses this close, relatively, are equal, and the stronger regularisation wins
_LARGEST_VOTE = 3.0
_LARGEST_SQUARE = 4.0  # what a confident vote for the wrong class costs
_COARSE_STEP = 3
_LEAST_ROUGH_ROWS = 400


@dataclass(frozen=True, eq=False)
class HeldOutLoss:
    """The loss that tuning minimises, of held-out votes on the labels' scale.

    Each row's part is bounded, so that one wild similarity cannot swamp the other rows.
    """

    held: FoldScores

    @cached_property
    def shares(self) -> Floats:
        return self.held.weights / self.held.weights.sum()

    @cached_property
    def margins(self) -> Floats:
        """The scores to calibrate. A wild row is shrunk, which keeps the order of its classes."""
        margins = self.held.margins
        sizes = np.abs(margins) if margins.ndim == 1 else np.abs(margins).max(1, keepdims=True)
        return margins / np.maximum(sizes / _LARGEST_VOTE, 1)

    @cached_property
    def row_squares(self) -> Floats:
        """Each row's part of the squared loss, over the problems that it takes part in."""
        task, votes = self.held.task, self.held.votes
        signs = problem_signs(task.n_classes, self.held.multiclass).T[task.y[self.held.rows]]
        squares = np.minimum((signs - votes) ** 2, _LARGEST_SQUARE)
        return np.einsum("ij,ij->i", squares, signs**2) / (signs[0] @ signs[0]) * self.shares

    @cached_property
    def row_losses(self) -> Floats:
        """Each row's part of `loss`: the squared loss, or for many classes the Brier score.

        There the squared loss favours answering "no" in every problem, though the order of the
        votes is all that counts. Calibration removes their size.
        """
        if self.held.task.n_classes == 2:
            return self.row_squares
        y = self.held.task.y[self.held.rows]
        miss = probabilities(self.margins, fit_slope(self.margins, y, self.shares))
        miss[np.arange(len(miss)), y] -= 1
        return np.einsum("ij,ij->i", miss, miss) * self.shares

    @cached_property
    def loss(self) -> float:
        return float(self.row_losses.sum())

    @property
    def squared_loss(self) -> float:
        return float(self.row_squares.sum())

    @property
    def error(self) -> float:
        return self.held.error

    @property
    def rows(self) -> Indices:
        return self.held.rows

    @property
    def votes(self) -> Floats:
        """A row for each of `rows`, and a column a problem."""
        return self.held.votes


@dataclass(frozen=True, eq=False)
class ClosedForm(HeldOutLoss):
    """The held-out votes at the best strength. `rows` depend on the task alone."""

    strength: float
    tried: dict[float, tuple[float, float, float]]  # each strength's loss, error and squared loss
    weight_size: float = np.nan  # the root mean square of the ridge weights at this strength


def closed_form(
    K: Floats, task: Task, near: float | None = None, strengths: Sequence[float] = STRENGTHS
) -> ClosedForm:
    """Return the best leave-one-out score of a matrix, among `strengths` in falling order.

    With `near`, the search goes downhill from that strength, which scores fewer of them.
    """
    weights = task.weights / task.weights.max()
    weights /= weights[weights > 0].mean()
    targets = problem_signs(task.n_classes, "ovr").T[task.y]
    columns = np.arange(len(K)) if task.square else np.full(len(K), -1)
    rows, bundles = scored_rows(task)
    for rough in (True, False) if len(K) >= _LEAST_ROUGH_ROWS else (False,):
        spectrum = RidgeSpectrum.of_matrix(K, targets, weights, task.square, rough)
        ridge = LeftOutRidge(spectrum, targets, weights, bundles, columns)
        found = best_strength(
            task,
            rows,
            lambda strength: ridge.votes(strength)[rows],  # noqa: B023  (called at once)
            within(strengths, *spectrum.useful_strengths),
            near,
        )
        if spectrum.resolves(found.strength):
            break
    u = spectrum.weights(found.strength)[:, 1:]
    size = float(np.sqrt(np.square(u).sum() / len(u) / K.shape[1]))
    return replace(found, weight_size=size)


def scored_rows(task: Task) -> tuple[Indices, Indices]:
    """Return the rows whose class can be learnt without them, and the bundles that leave.

    If there are none, every row with a weight is scored, and leaves alone.
    """
    bundles, counts = getattr(task, "bundles", np.arange(len(task.y))), task.weights > 0
    pairs = np.unique(bundles[counts].astype(np.int64) * task.n_classes + task.y[counts])
    n_bundles = np.bincount(pairs % task.n_classes, minlength=task.n_classes)
    rows = np.flatnonzero(counts & (n_bundles[task.y] > 1))
    return (rows, bundles) if len(rows) else (np.flatnonzero(counts), np.arange(len(bundles)))


def within(strengths: Sequence[float], least: float, most: float) -> list[float]:
    """Return the strengths in this range, or else the one that is nearest to it."""
    inside = [strength for strength in strengths if least <= strength <= most]
    return inside or [strengths[nearest(strengths, most)]]


def nearest(values: Sequence[float], value: float) -> int:
    return int(np.abs(np.log(values) - np.log(value)).argmin())


def best_strength(
    task: Task,
    rows: Indices,
    votes_at: Callable[[float], Floats],
    strengths: Sequence[float],
    near: float | None = None,
) -> ClosedForm:
    """Search strengths, given in falling order: coarsely unless `near` says where, then downhill.

    `votes_at(strength)` gives the held-out one-vs-rest votes of `rows`.
    """
    tried: dict[float, tuple[float, float, float]] = {}
    leaders: dict[int, ClosedForm] = {}  # only those that tie with the lowest loss keep their votes

    def score(step: int) -> None:
        strength = strengths[step]
        found = ClosedForm(FoldScores(task, rows, votes_at(strength)), strength, tried)
        tried[strength], leaders[step] = (found.loss, found.error, found.squared_loss), found
        lowest = min(one.loss for one in leaders.values())
        for beaten in [key for key, one in leaders.items() if one.loss > lowest * (1 + TIE)]:
            del leaders[beaten]

    coarse = range(len(strengths) - 1, -1, -_COARSE_STEP)
    steps = set(coarse) if near is None else {nearest(strengths, near)}
    while steps:
        for step in sorted(steps):
            score(step)
        # Both ends of a tie are pushed, so that a plateau does not end the search.
        beside = (min(leaders) - 1, min(leaders) + 1, max(leaders) - 1, max(leaders) + 1)
        steps = {s for s in beside if 0 <= s < len(strengths) and strengths[s] not in tried}
    return leaders[min(leaders)]
