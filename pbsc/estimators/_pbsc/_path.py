"""Walking through settings from a first guess, in both directions, until the score has turned."""

from collections.abc import Callable, Sequence

import numpy as np

from pbsc._learning import TIE, HeldOutLoss
from pbsc._types import Floats
from pbsc.estimators._pbsc._folds import Trial
from pbsc.estimators._pbsc._grids import Setting

Score = Callable[[Setting, Trial | None], Trial]

_NOTICEABLE = 0.003, 0.0005  # the relative and the absolute gain that a step must make
_SLIGHT, _SHRINKING = 0.01, 1 / 3  # a last gain, as a share of the loss and of the gain before
_CLOSER = 0.99  # a training loss that falls by less than this is on a plateau


def walk(
    score: Score,
    path: Sequence[Setting],
    guess: float,
    affords: Callable[[float], bool] | None = None,
) -> Trial:
    """Return the best trial of a path that leads from strong regularisation to weak.

    `guess` is the place at which ridge regression puts the best, and may lie between two. The
    walk begins on its strong side, where solving is cheaper.
    """
    first = int(np.clip(guess, 0, len(path) - 1))
    trials = [score(path[first], None)]
    for setting in path[first + 1 :]:
        if _may_stop(trials) or (affords is not None and not affords(setting.q)):
            break
        trials.append(score(setting, trials[-1]))
        _release(trials)
    for setting in path[:first][::-1]:
        if not trials[0].is_arbitrary and _best_sound(trials) is not trials[0]:
            break
        trials.insert(0, score(setting, trials[0]))
        trials[1].starts.clear()
    for trial in trials:
        trial.starts.clear()
    return _best_sound(trials)


def best_of(trials: Sequence[Trial]) -> Trial:
    """Of the trials that tie for the lead, the first is the most regularised."""
    lead = min(trial.standing for trial in trials) * (1 + TIE)
    return next(trial for trial in trials if trial.standing <= lead)


def clearly_beats(trial: HeldOutLoss, other: HeldOutLoss) -> bool:
    """Whether a gain on the same rows is both noticeable and unlikely to be chance."""
    return (
        gains(trial.loss, other.loss) and standard_errors(other.row_losses - trial.row_losses) > 1
    )


def standard_errors(differences: Floats) -> float:
    """Return how far the sum of paired differences is above 0."""
    return float(differences.sum() / max(differences.std() * np.sqrt(len(differences)), 1e-300))


def _best_sound(trials: list[Trial]) -> Trial:
    return best_of([trial for trial in trials if not trial.is_arbitrary] or trials)


def _may_stop(trials: list[Trial]) -> bool:
    """Overfitting shows as a closer fit that gains nothing. On a plateau, neither loss moves."""
    *before, last = trials
    if last.is_settled or last.interpolates:
        return True
    if not before:
        return False
    best = best_of(before)
    if last.training_loss >= _CLOSER * best.training_loss:
        return False
    return not gains(last.loss, best.loss) or (last.is_box and _levels_off(trials))


def _levels_off(trials: list[Trial]) -> bool:
    """Whether gains shrink so fast that PBSC-A's next step, its dearest, should gain nothing."""
    if len(trials) < 3:
        return False
    first, second, last = (trial.loss for trial in trials[-3:])
    return second - last < min(_SLIGHT * second, _SHRINKING * (first - second))


def _release(trials: list[Trial]) -> None:
    """Only the ends of a walk are started from, and many classes make solutions large."""
    for trial in trials[1:-1]:
        trial.starts.clear()


def gains(loss: float, before: float) -> bool:
    relative, absolute = _NOTICEABLE
    return loss < (1 - relative) * before - absolute
