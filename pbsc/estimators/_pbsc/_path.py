"""Walking through settings, from strong regularisation to weak, until the score has turned."""

from collections.abc import Iterable

import numpy as np

from pbsc._types import Floats
from pbsc.estimators._pbsc._folds import FoldScorer, Setting, Trial

# Fixed before any data is seen, so that a certificate can pay for the choice among them.
AUTO_Q = tuple(10 ** (-step / 2) for step in range(25))
AUTO_C = tuple(10.0**power for power in range(-2, 6))
_AUTO_C_WITH_AUTO_Q = AUTO_C[2:6]
_LEAST_Q = 0.99e-6  # times the largest similarity; below it float64 cannot certify a gap
_NOTICEABLE = 0.003, 0.0005  # the relative and the absolute gain that a step must make
_SETTLED = 0.01  # a held-out loss this low, with no errors, leaves nothing to choose
_INTERPOLATING = 1e-3  # a training loss this low leaves nothing to fit
_TIE = 0.0005


def search(
    scorer: FoldScorer, qs: list[float] | None, Cs: list[float] | None, magnitude: float
) -> Trial:
    """Return the best trial. None stands for "auto"; every value of a list is tried."""
    auto_q = [q for q in AUTO_Q if q >= _LEAST_Q * min(magnitude, 1)]
    if qs is None and Cs is None:
        _search_both(scorer, auto_q)
    elif qs is not None and Cs is None:
        for q in qs:
            _walk(scorer, ({"q": q, "C": C} for C in AUTO_C), may_stop=True)
    else:
        for C in Cs or []:
            path = auto_q if qs is None else qs[::-1]
            _walk(scorer, ({"q": q, "C": C} for q in path), may_stop=qs is None)
    return _best(scorer.trials)


def _search_both(scorer: FoldScorer, auto_q: list[float]) -> None:
    """Follow the valley: while weights are small, the fit depends on C / q^2 alone.

    Along it, a larger C makes the posterior more peaked, and the solver slower.
    """
    first, *larger = _AUTO_C_WITH_AUTO_Q
    best = _walk(scorer, ({"q": q, "C": first} for q in auto_q), may_stop=True)
    for C in larger:
        if _is_settled(best):
            return
        level = max(auto_q.index(best.setting["q"]) - 1, 0)
        found = _walk(scorer, ({"q": q, "C": C} for q in auto_q[level:]), True, best, patience=1)
        if found.setting["q"] == auto_q[level]:
            above = ({"q": q, "C": C} for q in auto_q[:level][::-1])
            found = _walk(scorer, above, True, found, patience=1, seen=(found,))
        by_chance = _standard_errors(best.row_losses, found.row_losses) < 1
        if by_chance or not _gains(found.loss, best.loss):
            return
        best = found


def _walk(
    scorer: FoldScorer,
    settings: Iterable[Setting],
    may_stop: bool,
    start: Trial | None = None,
    patience: int = 2,
    seen: tuple[Trial, ...] = (),
) -> Trial:
    trials = list(seen)
    for setting in settings:
        # The step past the best setting is the dearest, and a few folds often tell.
        preview = scorer.preview(setting, trials[-1]) if may_stop and trials else None
        if preview is not None and _is_hopeless(preview, trials):
            break
        trials.append(scorer.score(setting, trials[-1] if trials else start))
        _release_beaten(trials)
        interpolating = trials[-1].training_loss <= max(_INTERPOLATING, scorer.most_tol)
        if may_stop and (interpolating or _is_settled(trials[-1]) or _has_turned(trials, patience)):
            break
    return _best(trials)


def _best(trials: list[Trial]) -> Trial:
    """Of the trials that tie with the lowest loss, the first is the most regularised."""
    lowest = min(trial.loss for trial in trials)
    return next(trial for trial in trials if trial.loss <= lowest * (1 + _TIE))


def _release_beaten(trials: list[Trial]) -> None:
    """Drop weights that can be neither chosen nor started from: many classes make them large."""
    lowest = min(trial.loss for trial in trials)
    for trial in trials[:-1]:
        if trial.loss > lowest * (1 + _TIE):
            trial.solutions.clear()


def _has_turned(trials: list[Trial], patience: int) -> bool:
    """Whether the loss has stopped falling because of overfitting, and not on a plateau."""
    best, last = trials[0], trials[-1]
    steps_since = 0
    for trial in trials[1:]:
        improved = _gains(trial.loss, best.loss)
        best, steps_since = (trial, 0) if improved else (best, steps_since + 1)
    # At large q only the size of the votes changes, which a calibrated loss does not see.
    lowest_before = min((trial.squared_loss for trial in trials[:-1]), default=np.inf)
    still_learning = _gains(last.squared_loss, lowest_before)
    if steps_since == 0 or still_learning:
        return False
    if patience == 1:
        return True
    clearly_worse = _standard_errors(last.row_losses, best.row_losses) > 2
    return _fits_closer(last, best) and (clearly_worse or steps_since >= patience)


def _is_hopeless(preview: Trial, trials: list[Trial]) -> bool:
    """Whether the first folds are worse than the last trial's: clearly, if that still gained."""
    last = trials[-1]
    gaining = len(trials) < 2 or _gains(last.loss, trials[-2].loss)
    worse_by = min(
        _standard_errors(preview.row_losses, last.row_losses),
        _standard_errors(preview.row_squares, last.row_squares),
    )
    return _fits_closer(preview, last) and worse_by > (2 if gaining else 0)


def _gains(loss: float, before: float) -> bool:
    relative, absolute = _NOTICEABLE
    return loss < (1 - relative) * before - absolute


def _is_settled(trial: Trial) -> bool:
    return trial.error == 0 and trial.squared_loss < _SETTLED


def _fits_closer(trial: Trial, other: Trial) -> bool:
    return trial.training_loss < 0.95 * other.training_loss


def _standard_errors(losses: Floats, others: Floats) -> float:
    """Return how far the rows' losses exceed the others', in a paired comparison."""
    change = losses - others[: len(losses)]
    return float(change.sum() / max(change.std() * np.sqrt(len(change)), 1e-300))
