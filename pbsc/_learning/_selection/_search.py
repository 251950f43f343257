"""Choosing a power for each measure, and a blend of the best, by the closed-form score."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pbsc._inputs import raised
from pbsc._learning._closed_form import ClosedForm, closed_form
from pbsc._learning._task import Task
from pbsc._types import Floats
from pbsc.similarity import Similarity, get, weighted_mean, with_power

POWERS = tuple(2.0**step for step in range(-2, 6))
_TYPICAL = 0.15  # votes do best near this mean similarity, on data of every kind
_LEAST_GAIN = 0.005
_HOPELESS = 1.5  # times the best loss; beyond it, no other power is tried
_USUAL_MEMBERS, _MOST_MEMBERS = 3, 4
_PAIRS_JUDGED = 100_000

# From a power, and perhaps a strength to start from, to a score.
Scorer = Callable[[float, float | None], ClosedForm]


@dataclass(frozen=True, eq=False)
class Scored:
    """A measure, its matrix on the rows of the search, and that matrix's score."""

    measure: Similarity
    K: Floats
    score: ClosedForm
    power: float = 1.0  # one that the user asked for, which K has and the measure has not
    plain: Similarity | None = None  # the candidate that the measure is a power of

    @property
    def loss(self) -> float:
        return self.score.loss


def clearly_better(
    new: ClosedForm, old: ClosedForm, errors: float = 1, least: float = _LEAST_GAIN
) -> bool:
    """Whether the gain exceeds this many standard errors, and this share of the loss."""
    return _is_clear(old.row_losses - new.row_losses, old, errors, least * old.loss)


def _is_clear(row_gains: Floats, old: ClosedForm, errors: float, least: float) -> bool:
    # Copies and the members of a group err together, so each bundle counts as one draw.
    bundles = np.unique(old.held.task.bundles[old.rows], return_inverse=True)[1]
    gains = np.bincount(bundles, row_gains)
    return bool(gains.sum() > max(errors * gains.std() * math.sqrt(len(gains)), least))


def _errs_less(new: ClosedForm, old: ClosedForm) -> bool:
    """Whether clearly fewer items get a wrong class, whatever the loss says."""
    gains = (old.held.row_errors - new.held.row_errors) * old.shares
    return _is_clear(gains, old, 1, _LEAST_GAIN * old.error)


def walk_powers(
    score_at: Scorer, home: float, at_home: ClosedForm, likely: float = 0.0
) -> tuple[float, dict[float, ClosedForm]]:
    """Go downhill from `home` by factors of 2, and stay there unless the gain is clear.

    Returns the power, and the scores of all that were tried. A `likely` power far above `home` is
    tried too, since a flat matrix scores alike at all low powers.
    """
    tried = {home: at_home} | ({likely: score_at(likely, None)} if likely > 2 * home else {})
    best = min(tried, key=lambda power: tried[power].loss)
    while steps := [p for p in (best / 2, best * 2) if p in POWERS and p not in tried]:
        tried |= {power: score_at(power, tried[best].strength) for power in steps}
        best = min(tried, key=lambda power: tried[power].loss)
    return best if clearly_better(tried[best], at_home) else home, tried


def settle_power(score_at: Scorer, likely: float) -> tuple[float, ClosedForm]:
    """Walk from 1, and among many classes go one step higher if that clearly errs less.

    Where an item has only faint hits, a higher power shrinks all its votes. The loss counts that
    against the power, even when the votes are then in a better order.
    """
    power, tried = walk_powers(score_at, 1.0, score_at(1.0, None), likely)
    score, higher = tried[power], tried.get(2 * power)
    if higher is not None and score.held.task.n_classes > 2 and _errs_less(higher, score):
        return 2 * power, higher
    return power, score


def typical_power(K: Floats) -> float:
    """Return the power that brings the mean similarity of unlike items nearest to the typical."""
    sizes = np.abs(_some_pairs(K))
    means = np.array([np.mean(sizes**power) for power in POWERS])
    misses = np.abs(np.log(np.maximum(means, 1e-300) / _TYPICAL))
    return 1.0 if np.ptp(misses) < 1e-9 else POWERS[misses.argmin()]


def shape_each(matrices: Iterable[tuple[Similarity, Floats]], task: Task) -> list[Scored]:
    """Return each measure at its best power, the best first."""
    starts, near = [], None
    for measure, K in matrices:
        power = typical_power(K)
        starts.append((measure, K, power, closed_form(raised(K, power), task, near)))
        near = starts[-1][-1].strength
    hopeless, shaped = _HOPELESS * min(score.loss for *_, score in starts), []
    for measure, K, power, score in starts:
        if score.loss <= hopeless:
            power, tried = walk_powers(scorer(K, task), power, score)
            score = tried[power]
        shaped.append(Scored(with_power(measure, power), raised(K, power), score, plain=measure))
    return sorted(shaped, key=lambda one: one.loss)


def scorer(K: Floats, task: Task) -> Scorer:
    return lambda power, near: closed_form(raised(K, power), task, near)


def grow_blend(ranked: Sequence[Scored], task: Task, cheap: bool) -> Scored:
    """Add measures to the best one, in order.

    Which of several good measures scores best is largely luck, and their mean does better than the
    pick. So where they are `cheap`, the first few join unless they clearly harm. Any others must
    clearly help.
    """
    members, best = [ranked[0]], ranked[0]
    for one in ranked[1:]:
        if len(members) == _MOST_MEMBERS or not spread(best.K):
            break
        if not spread(one.K):
            continue
        tried = _blend([*members, one], task, best.score.strength)
        if cheap and len(members) < _USUAL_MEMBERS:
            joins = not clearly_better(best.score, tried.score)
        else:
            joins = clearly_better(tried.score, best.score)
        if joins:
            members, best = [*members, one], tried
    return best


def _blend(members: Sequence[Scored], task: Task, near: float) -> Scored:
    """Weigh each by 1 / its standard deviation, so that all have the same say."""
    weights = rounded([1 / spread(one.K) for one in members])
    K = weighted_mean((one.K.copy() for one in members), weights)
    measure = get("blend", measures=[one.measure for one in members], weights=weights)
    return Scored(measure, K, closed_form(K, task, near))


def spread(K: Floats) -> float:
    """Return the standard deviation among unlike items, or 0 if it is mere rounding."""
    deviation = float(_some_pairs(K).std())
    return deviation if deviation > 1e-9 else 0.0


def rounded(weights: Sequence[float]) -> list[float]:
    """Return shares of 1 to two digits, which are easier to read and serve as well."""
    return [float(f"{weight / sum(weights):.2g}") for weight in weights]


def _some_pairs(K: Floats) -> Floats:
    """Return entries off the diagonal, from evenly spaced rows."""
    rows = np.arange(0, len(K), 1 + K.size // _PAIRS_JUDGED)
    pairs = K[rows][rows[:, None] != np.arange(K.shape[1])]
    return pairs if len(pairs) else K.ravel()
