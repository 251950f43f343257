"""How predictions compare with the labels that the file gives."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from pbsc._advice import warn
from pbsc.cli._inputs import require_labels
from pbsc.cli._predictions import Predictions
from pbsc.evaluation import metric_names, score_predictions
from pbsc.io import Data


def wanted_metrics(given: list[str] | None, model: Any, data: Data, name: str) -> list[str]:
    """Return the names of --metrics, once it is known that they can be computed."""
    if not given:
        return []
    if not _are_comparable(require_labels(data, name), model):
        raise ValueError(f"--metrics needs labels like the model's, and those of {name} are not.")
    return metric_names(",".join(given), model.classes_ if is_classifier(model) else None)


def warn_if_incomparable(model: Any, data: Data, labels: object) -> None:
    """A file's own column may hold anything, but labels that were passed are meant to be scored."""
    if labels is not None and not _are_comparable(data.target, model):
        warn(f"The labels of {labels} are not like the model's, so no error is measured.")


def _are_comparable(truth: Any, model: Any) -> bool:
    if truth is None or not is_classifier(model):
        return truth is not None and truth.dtype.kind in "iuf"
    return bool((_places(truth, model.classes_) < len(model.classes_)).any())


def _places(labels: Any, classes: Any) -> Any:
    """Number labels as `classes` does, and any others after those.

    They go by their text, since one file's 1 and 2 are numbers where another's 1, 2 and x are not.
    """
    known = {str(label): place for place, label in enumerate(classes.tolist())}
    return np.array([known.setdefault(str(label), len(known)) for label in labels.tolist()], int)


def compared_with_labels(predictions: Predictions) -> Iterator[str]:
    """Yield a line on the errors, and one on the sets, if the data has labels like the model's."""
    model, answers, answered = predictions.model, predictions.answers, predictions.is_answered
    if predictions.data.target is None or not _are_comparable(predictions.data.target, model):
        return
    truth = predictions.data.target[predictions.order]
    if not is_classifier(model):
        error = np.sqrt(np.mean((truth - answers.labels) ** 2))
        yield f"Root mean squared error on the given targets: {error:.4g}."
        return
    places = _places(truth, model.classes_)
    if answered.any():
        is_wrong = (places != _places(answers.labels, model.classes_))[answered]
        yield f"Errors on the given labels: {_share(is_wrong)}{_among(answered)}."
    if answers.sets is not None:
        is_held = (answers.sets & (places[:, None] == np.arange(len(model.classes_)))).any(axis=1)
        size = answers.sets.sum(axis=1).mean()
        yield f"Sets that hold the given label: {_share(is_held)}. Their mean size is {size:.2f}."


def _share(hits: Any) -> str:
    return f"{hits.sum():,} of {len(hits):,} ({hits.mean():.2%})"


def _among(answered: Any) -> str:
    return "" if answered.all() else ", among the items that got a label"


def metric_lines(names: list[str], predictions: Predictions) -> Iterator[str]:
    model, answers, answered = predictions.model, predictions.answers, predictions.is_answered
    if not names or predictions.data.target is None:
        return
    if not answered.any():
        warn("No item got a label, so --metrics has nothing to measure.")
        return
    truth, found = predictions.data.target[predictions.order][answered], answers.labels[answered]
    classes = model.classes_ if is_classifier(model) else None
    if classes is not None and truth.dtype.kind != classes.dtype.kind:
        truth, found, classes = (_places(x, classes) for x in (truth, found, classes))
    chances = None if answers.probabilities is None else answers.probabilities[answered]
    values = score_predictions(names, truth, found, chances, classes, answers.scores[answered])
    for name, value in values.items():
        words = "not defined for these labels" if np.isnan(value) else f"{value:.4f}"
        yield f"{name}: {words}{_among(answered)}"
