"""One method on one partition: tune, refit, and score the test part once."""

import contextlib
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from pbsc._learning import Fold, Task, make_folds, problem_signs
from pbsc._learning._fold_loop import score_folds
from pbsc._resources import single_threaded_blas
from pbsc._types import Floats, Indices
from pbsc.evaluation._protocol._feeds import Feed, PairValues
from pbsc.evaluation._protocol._methods import certifies, count_kept, is_ours
from pbsc.evaluation._protocol._partitions import Partition
from pbsc.evaluation._protocol._warnings import gathered

_SETTINGS = ("q", "C", "alpha", "gamma", "epsilon", "n_neighbors")


@dataclass(frozen=True)
class Plan:
    """All that a worker needs."""

    estimators: dict[str, Any]
    feeds: dict[str, Feed]
    y: Any  # class numbers, or real targets
    classes: Any  # None in regression
    partitions: list[Partition]
    n_folds: int
    seed: int
    n_threads: int | None = None

    def labels(self, rows: Indices) -> Any:
        """Return the labels as the user gave them, which a `class_weight` refers to."""
        return self.y[rows] if self.classes is None else self.classes[self.y[rows]]


@dataclass(frozen=True)
class Outcome:
    """What one fit chose and predicted. It has seen no test label."""

    predictions: Any  # class numbers, or real targets
    probabilities: Floats | None
    items_kept: int | None
    bound: float | None
    settings: dict[str, Any]
    path: dict[str, list[float]]  # the cross-validated error along q
    seconds: float
    warnings: list[tuple[type[Warning], str]]


def partition_seed(seed: int, number: int) -> int:
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0])


def run_task(plan: Plan, task: tuple[str, int]) -> Outcome:
    name, number = task
    train, test = plan.partitions[number]
    seed = partition_seed(plan.seed, number)
    model = clone(plan.estimators[name])
    fit = _fit_ours if is_ours(model) else _fit_foreign
    started = time.perf_counter()
    try:
        with gathered() as caught, single_threaded_blas():
            X_test, similarity = fit(model, plan.feeds[name], plan, train, test, seed)
            predictions, probabilities = _predict(model, X_test, plan.classes)
            seconds = time.perf_counter() - started
            bound = _bound(model)
    except Exception as error:
        error.add_note(f"While evaluating {name} on partition {number}.")
        raise
    kept = count_kept(model)
    settings = _settings(model) | ({"similarity": similarity} if similarity else {})
    return Outcome(predictions, probabilities, kept, bound, settings, _path(model), seconds, caught)


def _fit_ours(
    model: Any, feed: Feed, plan: Plan, train: Indices, test: Indices, seed: int
) -> tuple[Any, str]:
    X_train, X_test, similarity = feed.inputs(train, test)
    cv = plan.n_folds if model.cv is None else model.cv
    model.set_params(similarity=similarity, cv=cv, random_state=seed, n_jobs=plan.n_threads)
    model.fit(X_train, plan.labels(train))
    return X_test, str(model.similarity_)


def _fit_foreign(
    model: Any, feed: Feed, plan: Plan, train: Indices, test: Indices, seed: int
) -> tuple[Any, str]:
    y = plan.labels(train)
    stratify = plan.classes is not None
    folds = make_folds(plan.n_folds, plan.y[train], stratify, np.ones(len(y)), None, seed)
    unset = [name for name, value in model.get_params().items() if value is None]
    model.set_params(**{name: seed for name in unset if name.split("__")[-1] == "random_state"})
    tables = feed.tables
    if len(tables) > 1:
        tables = [min(tables, key=lambda table: _fold_error(model, table, plan, train, folds))]
    if "cv" in unset:
        model.set_params(cv=folds)
    if not tables:
        X_train, X_test, _ = feed.inputs(train, test)
    else:
        X_train, X_test = tables[0].block(train, train), tables[0].block(test, train)
    model.fit(X_train, y)
    return X_test, tables[0].label if tables else ""


def _fold_error(
    model: Any, table: PairValues, plan: Plan, train: Indices, folds: list[Fold]
) -> float:
    n_classes = 0 if plan.classes is None else len(plan.classes)

    def vote(index: int) -> Floats:
        fitted, held = (train[part] for part in folds[index])
        twin = clone(model).fit(table.block(fitted, fitted), plan.labels(fitted))
        found = np.ravel(twin.predict(table.block(held, fitted)))
        return (
            problem_signs(n_classes, "ovr").T[np.searchsorted(plan.classes, found)]
            if n_classes
            else found
        )

    task = Task(plan.y[train], n_classes, np.ones(len(train)), folds, True)
    return score_folds(task, vote, None).error


def _predict(model: Any, X: Any, classes: Any) -> tuple[Any, Floats | None]:
    predictions = np.ravel(model.predict(X))
    if classes is None:
        return predictions.astype(np.float64), None
    probabilities = None
    if hasattr(model, "predict_proba"):
        probabilities = np.zeros((len(predictions), len(classes)))
        probabilities[:, np.searchsorted(classes, model.classes_)] = model.predict_proba(X)
    return np.searchsorted(classes, predictions), probabilities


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
