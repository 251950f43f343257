"""One method on one partition: tune, refit, and score the test part once."""

import contextlib
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from pbsc._advice import warn
from pbsc._learning import SimilarityClassifier
from pbsc._resources import single_threaded_blas
from pbsc._types import Floats
from pbsc.evaluation._protocol._feeds import Feed
from pbsc.evaluation._protocol._foreign import ForeignFit
from pbsc.evaluation._protocol._methods import certifies, count_kept, is_ours
from pbsc.evaluation._protocol._partitions import Splits
from pbsc.evaluation._protocol._warnings import Caught, gathered

_SETTINGS = ("q", "C", "alpha", "gamma", "epsilon", "n_neighbors")


@dataclass(frozen=True)
class Entrant:
    """One method: an unfitted estimator, and what it is to be fitted on."""

    estimator: Any
    feed: Feed
    power: Any
    bytes_a_fit: float


@dataclass(frozen=True)
class Plan:
    """All that a worker needs."""

    entrants: dict[str, Entrant]
    splits: Splits
    n_folds: int
    metrics: list[str]
    notes: list[str]
    warnings: list[str]  # from comparing the items
    n_threads: int | None = None


@dataclass(frozen=True)
class Outcome:
    """What one fit chose and predicted. It has seen no test label."""

    predictions: Any  # class numbers, or real targets
    probabilities: Floats | None
    scores: Floats | None
    items_kept: int | None
    bound: float | None
    settings: dict[str, Any]
    path: dict[str, list[float]]  # the cross-validated error along q
    seconds: float
    warnings: Caught


def run_task(plan: Plan, task: tuple[str, int]) -> Outcome:
    name, number = task
    entrant, classes = plan.entrants[name], plan.splits.classes
    model = clone(entrant.estimator)
    started = time.perf_counter()
    try:
        with gathered() as caught, single_threaded_blas():
            if is_ours(model):
                X_test, similarity, power = _fit_ours(model, entrant, plan, number)
            else:
                fit = ForeignFit(plan.splits, number, entrant.feed, plan.n_folds)
                X_test, similarity, power = fit.run(model, entrant.power)
            answers = _predict(model, X_test, classes, with_scores=bool(plan.metrics))
            seconds = time.perf_counter() - started
            bound = _bound(model)
    except Exception as error:
        error.add_note(f"While evaluating {name} on partition {number}.")
        raise
    settings = _settings(model) | ({"power": power} if power != 1 else {})
    settings |= {"similarity": similarity} if similarity else {}
    return Outcome(*answers, count_kept(model), bound, settings, _path(model), seconds, caught)


def _fit_ours(model: Any, entrant: Entrant, plan: Plan, number: int) -> tuple[Any, str, float]:
    splits = plan.splits
    train, _ = partition = splits.partitions[number]
    X_train, X_test, similarity = entrant.feed.inputs(number, partition)
    model.set_params(
        similarity=similarity,
        cv=plan.n_folds if model.cv is None else model.cv,
        random_state=splits.seed_of(number),
        n_jobs=plan.n_threads,
    )
    # Only where they are used, since a user's subclass may take neither.
    if not np.array_equal(entrant.power, model.power):
        model.set_params(power=entrant.power)
    grouped = {} if splits.groups is None else {"groups": splits.groups_of(train)}
    model.fit(X_train, splits.labels(train), **grouped)
    return X_test, str(model.similarity_), model.power_


def _predict(
    model: Any, X: Any, classes: Any, with_scores: bool
) -> tuple[Any, Floats | None, Floats | None]:
    """Return predictions, probabilities and scores, with a column for each of all the classes."""
    if classes is None:
        return np.ravel(model.predict(X)).astype(np.float64), None, None
    labels, probabilities, scores = _ask(model, X, with_scores)

    def widened(values: Floats, absent: float) -> Floats:
        wide = np.full((len(values), len(classes)), absent)
        wide[:, np.searchsorted(classes, model.classes_)] = values
        return wide

    if scores is not None and (scores.ndim, len(classes)) != (1, 2):
        is_by_class = scores.shape[1:] == (len(model.classes_),)
        scores = widened(scores, scores.min() - 1) if is_by_class else None
    probabilities = None if probabilities is None else widened(probabilities, 0.0)
    return np.searchsorted(classes, labels), probabilities, scores


def _ask(model: Any, X: Any, with_scores: bool) -> tuple[Any, Floats | None, Floats | None]:
    if type(model).predict is SimilarityClassifier.predict:
        found = model._answers(X)  # one pass, so that the items are compared once
        if n_blank := np.count_nonzero(found.is_blank):
            warn(
                f"{n_blank:,} of the {len(found.labels):,} test items have no similarity to any "
                "training item that votes, so their class is a guess."
            )
        needed = with_scores or found.probabilities is None
        return found.labels, found.probabilities, found.scores if needed else None
    probabilities = model.predict_proba(X) if hasattr(model, "predict_proba") else None
    needed = hasattr(model, "decision_function") and (with_scores or probabilities is None)
    scores = np.asarray(model.decision_function(X), dtype=np.float64) if needed else None
    return np.ravel(model.predict(X)), probabilities, scores


def _bound(model: Any) -> float | None:
    if certifies(model):
        with contextlib.suppress(ValueError):  # a refusal: an assumption does not hold
            return float(model.certificate("compression").bound)
    return None


def _settings(model: Any) -> dict[str, Any]:
    found = {name: getattr(model, f"{name}_", None) for name in _SETTINGS}
    found |= getattr(model, "best_params_", {})
    return {name: _plain(value) for name, value in found.items() if value is not None}


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    finite = isinstance(value, int | float) and np.isfinite(value)
    return value if finite else str(value)


def _path(model: Any) -> dict[str, list[float]]:
    """Return the error at each q that was tried, with PBSC-N's C at its chosen value."""
    tried = getattr(model, "cv_results_", None) or {}
    if "q" not in tried or "error" not in tried:
        return {}
    rows = [i for i in np.argsort(tried["q"]) if "C" not in tried or tried["C"][i] == model.C_]
    return {name: [float(tried[name][i]) for i in rows] for name in ("q", "error")}
