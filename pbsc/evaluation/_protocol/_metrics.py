"""scikit-learn's scorers, applied to predictions that are already made."""

import difflib
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics as library
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from pbsc._advice import Argument, Message
from pbsc._types import Floats


@dataclass(frozen=True)
class Predicted:
    """What a model said of some items. Columns follow `classes`, which is None in regression."""

    predictions: Any
    classes: Any = None
    probabilities: Floats | None = None
    scores: Floats | None = None  # in `decision_function`'s layout


def score_predictions(
    metrics: Any,
    y_true: Any,
    predictions: Any,
    probabilities: Floats | None,
    classes: Any,
    scores: Floats | None = None,
) -> dict[str, float]:
    """Return each metric, or NaN where these answers leave it undefined.

    `classes` are the model's, sorted, or None in regression. `y_true` may hold others too.
    """
    classes = None if classes is None else np.asarray(classes)
    answers = Predicted(np.asarray(predictions), classes, probabilities, scores)
    return {name: score(name, y_true, answers) for name in metric_names(metrics, classes)}


def metric_names(metrics: Any, classes: Any) -> list[str]:
    """Return the distinct names, having tried each on made-up answers for this kind of task."""
    if metrics is None:
        return []
    if isinstance(metrics, str):
        metrics = [name.strip() for name in metrics.split(",") if name.strip()]
    names = list(metrics) if isinstance(metrics, Iterable) else [metrics]
    known = library.get_scorer_names()
    for name in names:
        if not isinstance(name, str) or name not in known:
            close = _near(str(name).lower(), known, classes)
            raise ValueError(
                Message(
                    Argument("metrics"),
                    f" takes the names of scikit-learn's scorers, and {name!r} is not one. ",
                    f"Did you mean {close[0]!r}?" if close else _examples(classes),
                )
            )
        if not _suits(name, classes):
            task = "real targets" if classes is None else f"{len(classes)} classes"
            kin = [other for other in known if other.startswith(name) and _suits(other, classes)]
            advice = f"Use {' or '.join(kin)}." if kin else _examples(classes)
            raise ValueError(f"The metric {name!r} is not defined for {task}. {advice}")
    return list(dict.fromkeys(names))


def score(name: str, y_true: Any, answers: Predicted) -> float:
    """Return the scorer's value, or NaN if it lacks what it needs, such as probabilities."""
    try:
        return _score(name, np.asarray(y_true), answers)
    except (AttributeError, ValueError):
        return np.nan


def positive_class(classes: Any) -> int:
    """Return which of two classes is positive: the label 1, as in scikit-learn, or the second."""
    return 0 if classes.dtype.kind in "iuf" and classes[0] == 1 else 1


def _score(name: str, y_true: Any, answers: Predicted) -> float:
    classes = answers.classes
    with warnings.catch_warnings(action="ignore"):  # they advise arguments that a name cannot take
        if classes is None:
            return float(library.get_scorer(name)(_Regressor(answers), y_true, y_true))
        present = np.unique(y_true)
        is_known = np.isin(present, classes).all()
        if len(classes) == 2 and is_known and 1 not in classes.tolist():
            # Scorers for two classes look for the label 1.
            y_true, found = (np.searchsorted(classes, y) for y in (y_true, answers.predictions))
            answers = Predicted(found, np.arange(2), answers.probabilities, answers.scores)
        if name in _OF_COLUMNS and not is_known:
            return np.nan  # no column stands for the class that the model never saw
        if name in _OF_COLUMNS and len(present) < len(classes):
            return _with_absent_classes(name, y_true, answers)
        return float(library.get_scorer(name)(_Classifier(answers), y_true, y_true))


def _each_against_the_rest(metric: Callable[..., Any], y: Any, values: Floats, labels: Any) -> Any:
    is_class = y[:, None] == labels
    present = is_class.any(axis=0)
    return metric(is_class[:, present], values[:, present]) if present.sum() > 1 else np.nan


def _auc(**options: str) -> Callable[..., Any]:
    return partial(_each_against_the_rest, partial(library.roc_auc_score, **options))


# The scorers that match columns to the classes in y, and so fail if a test part lacks one.
_OF_COLUMNS: dict[str, Callable[..., Any]] = {
    "roc_auc": _auc(),
    "roc_auc_ovr": _auc(),
    "roc_auc_ovr_weighted": _auc(average="weighted"),
    "roc_auc_ovo": partial(library.roc_auc_score, multi_class="ovo"),
    "roc_auc_ovo_weighted": partial(library.roc_auc_score, multi_class="ovo", average="weighted"),
    "average_precision": partial(_each_against_the_rest, library.average_precision_score),
    "top_k_accuracy": library.top_k_accuracy_score,
    "neg_log_loss": lambda y, values, labels: -library.log_loss(y, values, labels=labels),
    "neg_brier_score": lambda y, values, labels: (
        -library.brier_score_loss(y, values, labels=labels)
    ),
    "d2_log_loss_score": lambda *data, labels: library.d2_log_loss_score(*data, labels=labels),
    "d2_brier_score": lambda *data, labels: library.d2_brier_score(*data, labels=labels),
}
_PREFER_SCORES = ("average_precision", "top_k_accuracy")


def _with_absent_classes(name: str, y_true: Any, answers: Predicted) -> float:
    by_scores = name in _PREFER_SCORES and answers.scores is not None
    values = answers.scores if by_scores else answers.probabilities
    if values is None:
        return np.nan
    if len(answers.classes) == 2 and name == "neg_brier_score":
        return -float(np.mean((values[:, 1] - (y_true == answers.classes[1])) ** 2))
    if len(answers.classes) == 2 and name != "neg_log_loss":
        return np.nan
    return float(_OF_COLUMNS[name](y_true, values, labels=answers.classes))


def _suits(name: str, classes: Any) -> bool:
    if classes is None:
        y = np.array([0.5, 1.5, 2.75])
        answers = Predicted(y + 0.125)
    else:
        few = classes[:3]
        y, chances = np.tile(few, 2), np.tile(np.eye(len(few)) + 1, (2, 1)) / (len(few) + 1)
        answers = Predicted(y, few, chances)
    try:
        _score(name, y, answers)
    except (AttributeError, TypeError, ValueError):
        return False
    return True


def _near(name: str, known: list[str], classes: Any) -> list[str]:
    usual = {"auc": "roc_auc", "mcc": "matthews_corrcoef", "ap": "average_precision"}
    close = [usual[name]] if name in usual else difflib.get_close_matches(name, known)
    return [
        other
        for one in close
        for other in (one, f"{one}_ovr")
        if other in known and _suits(other, classes)
    ]


def _examples(classes: Any) -> str:
    if classes is None:
        return "Try r2 or neg_mean_absolute_error."
    return "Try balanced_accuracy, f1_macro, matthews_corrcoef or roc_auc_ovr."


class _Replay(BaseEstimator):
    """Stands in for the model, since a scorer asks an estimator for its answers."""

    def __init__(self, answers: Predicted) -> None:
        self.answers = answers

    def predict(self, X: Any) -> Any:
        return self.answers.predictions


class _Regressor(RegressorMixin, _Replay):
    pass


class _Classifier(ClassifierMixin, _Replay):
    @property
    def classes_(self) -> Any:
        return self.answers.classes

    @available_if(lambda self: self.answers.probabilities is not None)
    def predict_proba(self, X: Any) -> Any:
        return self.answers.probabilities

    @available_if(lambda self: self.answers.scores is not None)
    def decision_function(self, X: Any) -> Any:
        return self.answers.scores
