"""Fitting for the command line: on items in ID order, with some held out on request."""

import inspect
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from pbsc._inputs import axis_ids
from pbsc._types import Indices
from pbsc.cli._console import note, warn_unused
from pbsc.cli._inputs import take, training_order, warn_if_measurements
from pbsc.estimators import RVC, RVR, SparsePBSC
from pbsc.evaluation import build_methods, is_continuous, real_targets
from pbsc.io import Data

_OWN_FLAGS = {
    "similarity": "--similarity",
    "cv": "--folds",
    "n_jobs": "--jobs",
    "random_state": "--seed",
    "verbose": "--quiet",
}


def build(method: str | None, target: Any, parameters: dict[str, Any]) -> Any:
    continuous = is_continuous(target)
    if method is None:
        warn_if_measurements(target)
    method = method or ("svr" if continuous else "pbsc-a")
    model = build_methods([method], continuous)[0][method]
    known = [name for name in model.get_params(deep=False) if name not in _OWN_FLAGS]
    for name in parameters:
        if name in _OWN_FLAGS:
            raise ValueError(f"{name} is not for --set. Use {_OWN_FLAGS[name]}.")
        if name == "prototypes" and name not in known:
            raise ValueError(f"--prototypes is for pbsc-a and pbsc-n, not {method}.")
        if name not in known:
            raise ValueError(f"--set: {method} has no {name!r}. It has {', '.join(known)}.")
    if "prototypes" not in parameters:
        selection = parameters.get("prototype_selection")
        warn_unused("set prototype_selection", selection, "it goes with --prototypes")
    return model.set_params(**parameters)


def check_abilities(model: Any, on_cluster: bool, holding_out: bool) -> None:
    if on_cluster and "client" not in inspect.signature(model.fit).parameters:
        raise ValueError("--scheduler is for fitting pbsc-a and pbsc-n. Leave it out.")
    if holding_out and not is_classifier(model):
        raise ValueError("--holdout certifies a classifier. For regression, use `pbsc evaluate`.")


def warn_of_unused(model: Any, folds: int | None, delta: float | None) -> None:
    """`delta` is None if a hold-out uses it."""
    comparing = isinstance(model.similarity, list) or model.similarity == "auto"
    if isinstance(model, SparsePBSC):
        warn_unused("folds", folds, "sparse-pbsc uses no folds")
    elif isinstance(model, RVC | RVR) and not comparing:
        warn_unused("folds", folds, "this method uses folds only to choose among similarities")
    if not hasattr(model, "certificate"):
        warn_unused("delta", delta, "this method has no certificate of its own")


def train(
    model: Any, data: Data, holdout: float | None, delta: float, client: Any, quiet: bool
) -> dict[str, Any]:
    """Fit the model, and return what to note in its file."""
    target: Any = data.target if is_classifier(model) else real_targets(data.target)
    rows, columns = training_order(data, model.similarity)
    is_held = _held_out(len(rows), holdout, model.random_state)
    if columns is rows:
        columns = rows[~is_held]
    rows, held = rows[~is_held], rows[is_held]
    note(f"Fitting on {len(rows):,} items.", quiet)
    model.fit(take(data.data, rows, columns), target[rows], **{"client": client} if client else {})
    notes: dict[str, Any] = {"n_items": len(rows), "delta": delta}
    if len(held):
        errors = np.sum(model.predict(take(data.data, held, columns)) != target[held])
        notes["holdout"] = [int(errors), len(held)]
    _count_as_in_the_file(model, data.data, rows, columns)
    return notes


def _held_out(count: int, share: float | None, seed: int) -> Any:
    """Draw without a look at the labels, as the certificate assumes."""
    if share is None:
        return np.zeros(count, bool)
    n_held = round(share * count)
    if not 0 < n_held < count - 1:
        raise ValueError(
            f"--holdout {share:g} holds out {n_held:,} of {count:,} items. Leave some on each side."
        )
    return np.random.RandomState(seed).permutation(count) < n_held


def _count_as_in_the_file(model: Any, X: Any, rows: Indices, columns: Indices | None) -> None:
    """Make the model's positions those of the file, so that a matrix without IDs lines up.

    The voters keep their order, on which the last bits of a prediction depend.
    """
    model.support_ = (rows if columns is None else columns)[model.support_]
    if hasattr(model, "kept_"):
        model.kept_ = rows[model.kept_]
    if columns is not None:
        model.n_features_in_ = X.shape[1]
        if model.column_ids_ is not None:
            model.column_ids_ = axis_ids(X, "columns") or axis_ids(X, "index")
