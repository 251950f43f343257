"""From the flags of `fit` and `evaluate` to estimators and groups, and the fit itself."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

from pbsc._advice import Message, message_of, warn
from pbsc._inputs import takes_matrix
from pbsc._learning import held_out, linked_groups
from pbsc._progress import whole_fit
from pbsc.cli._console import note, warn_unused
from pbsc.cli._flags import Linking
from pbsc.cli._inputs import similarity_for, warn_if_measurements
from pbsc.cli._ordering import naming_bad_items, take, training_order
from pbsc.cli._specs import parse_similarity
from pbsc.cli._spelling import RENAMED
from pbsc.evaluation import build_methods, is_continuous, real_targets
from pbsc.io import Data, listed
from pbsc.similarity import Similarity

_NOT_FOR_SET = {"similarity": "similarity", "verbose": "quiet"} | RENAMED
_FOR_PBSC = ("prototypes", "scoring")


def build(method: str | None, target: Any, parameters: dict[str, Any]) -> Any:
    continuous = is_continuous(target)
    if method is None:
        warn_if_measurements(target)
    method = method or ("svr" if continuous else "pbsc-a")
    return configured(build_methods([method], continuous)[0], parameters)[method]


def configured(models: dict[str, Any], parameters: dict[str, Any]) -> dict[str, Any]:
    """Give each parameter to the models that have it, of which there must be one."""
    known = {name: None for model in models.values() for name in model.get_params(deep=False)}
    methods = " or ".join(models)
    for name, value in parameters.items():
        if name in _NOT_FOR_SET:
            raise ValueError(f"{name} is not for --set. Use --{_NOT_FOR_SET[name]}.")
        if name in known or (name == "prototypes" and value in ("auto", None)):
            continue
        if name in _FOR_PBSC:
            raise ValueError(f"--{name} is for pbsc-a and pbsc-n, not {methods}.")
        others = ", ".join(name for name in known if name not in _NOT_FOR_SET)
        raise ValueError(f"--set: {methods} has no {name!r}. It has {others}.")
    for model in models.values():
        own = model.get_params(deep=False)
        model.set_params(**{name: value for name, value in parameters.items() if name in own})
    return models


def check_abilities(model: Any, on_cluster: bool, holding_out: bool) -> None:
    if on_cluster and "cluster" not in model._ABILITIES:
        raise ValueError("--scheduler is for fitting pbsc-a and pbsc-n. Leave it out.")
    if holding_out and not is_classifier(model):
        raise ValueError("--holdout certifies a classifier. For regression, use `pbsc evaluate`.")


def warn_of_unused(model: Any, folds: int | None, delta: float | None) -> None:
    """`delta` is None if a hold-out uses it."""
    is_one = isinstance(model.similarity, Similarity) or takes_matrix(model.similarity)
    if not model._ABILITIES & {"folds", "folds to compare"}:
        warn_unused("folds", folds, "this method uses no folds")
    elif "folds" not in model._ABILITIES and is_one and isinstance(model.power, int | float):
        warn_unused("folds", folds, "this method uses folds only to choose among similarities")
    if "certificate" not in model._ABILITIES:
        warn_unused("delta", delta, "this method has no certificate of its own")


def link(data: Data, similarity: Any, linking: Linking, jobs: int, quiet: bool) -> None:
    """Give the data its groups, if --link asks for some."""
    if linking.link is None:
        warn_unused("link-by", linking.link_by, "it goes with --link")
        return
    if data.groups is not None:
        raise ValueError("--link makes groups, but the data has its own. Use one or the other.")
    if linking.link_by is not None:
        similarity = similarity_for(data, parse_similarity([linking.link_by]), quiet=True)
    if not (isinstance(similarity, Similarity) or takes_matrix(similarity)):
        raise ValueError("--link needs one measure. Name it with --link-by or --similarity.")
    rows, columns = training_order(data, similarity)
    with whole_fit(not quiet, title="Linking"), naming_bad_items(data, similarity):
        X = take(data.data, rows, columns)
        groups = linked_groups(X, similarity, threshold=linking.link, n_jobs=jobs)
    data.groups = groups[np.argsort(rows)]
    sizes = np.bincount(groups)
    note(f"Linked into {len(sizes):,} groups, the largest of {sizes.max():,} items.", quiet)


def train(
    model: Any, data: Data, holdout: float | None, client: Any, quiet: bool
) -> dict[str, Any]:
    """Fit the model, rank the held-out items in it, and return what to note in its file."""
    target: Any = data.target if is_classifier(model) else real_targets(data.target)
    rows, columns = training_order(data, model.similarity)
    groups = None if data.groups is None else data.groups[rows]
    is_held = _held_out(target[rows], groups, holdout, model.random_state)
    if columns is rows:
        columns = rows[~is_held]
    rows, held = rows[~is_held], rows[is_held]
    notes: dict[str, Any] = {"n_items": len(rows)}
    options = {"client": client} if client else {}
    if groups is not None:
        options["groups"], notes["n_groups"] = groups[~is_held], len(set(groups[~is_held]))
    in_groups = f" in {notes['n_groups']:,} groups" if groups is not None else ""
    note(f"Fitting on {len(rows):,} items{in_groups}.", quiet)
    model.fit(take(data.data, rows, columns), target[rows], **options)
    if len(held):
        with whole_fit(not quiet, title="Testing on the held-out items"):
            errors = _test(model, take(data.data, held, columns), target[held])
        notes["holdout"] = [errors, len(held)]
    model._renumber(rows, columns, data.data)
    return notes


def _test(model: Any, X: Any, y: Any) -> int:
    """Return the errors on held-out items, among which the model then ranks new ones."""
    errors = int(np.sum(model._answers(X).labels != y))
    try:
        model.conformalize(X, y)
    except ValueError as error:  # no reason to lose the fit
        warn(Message("Prediction sets and familiarity stay approximate. ", message_of(error)))
    return errors


def _held_out(target: Any, groups: Any, share: float | None, seed: int) -> Any:
    if share is None:
        return np.zeros(len(target), bool)
    is_held = held_out(len(target), share, seed, groups)
    if not 0 < is_held.sum() < len(target) - 1:
        raise ValueError(
            f"--holdout {share:g} holds out {is_held.sum():,} of {len(target):,} items. Leave some "
            "on each side."
        )
    held = set(target[is_held].tolist())
    unlearnt = sorted(held - set(target[~is_held].tolist()))
    if groups is not None and len(unlearnt) == len(held):
        raise ValueError(
            f"--holdout {share:g} holds out whole classes, and none that the model could learn. "
            "Each class needs several groups."
        )
    if unlearnt:
        warn(f"--holdout took every item of {listed(unlearnt)}, which the model cannot predict.")
    return is_held
