"""One method's outcomes, scored against the test labels."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from pbsc._types import Floats
from pbsc.evaluation._protocol._metrics import Predicted, score
from pbsc.evaluation._protocol._run import Outcome, Plan
from pbsc.evaluation._protocol._statistics import balanced_error, log_loss

# Attributes that a method may lack: the heading of their mean, and its format.
OPTIONAL_COLUMNS = {
    "balanced_errors": ("balanced", ".4f"),
    "log_losses": ("log loss", ".3f"),
    "absolute_errors": ("MAE", ".4g"),
    "items_kept": ("kept", ".0f"),
    "bounds": ("bound", ".4f"),
}


@dataclass(frozen=True, eq=False, repr=False)
class MethodResult:
    """One method's results. Arrays and lists have an entry a partition; None means not available.

    Attributes
    ----------
    errors : the share of test items misclassified; in regression, the root mean squared error.
    mean, std : their mean and sample standard deviation (0 for one partition).
    balanced_errors, log_losses : the mean of the classes' errors; the log loss in nats.
    absolute_errors : in regression, the mean absolute error.
    items_kept : how many training items prediction needs.
    bounds : `SparsePBSC`'s certified error at delta = 0.05.
    seconds : the time to tune, fit and predict, summed over the partitions.
    settings : what cross-validation chose, the similarity included.
    predictions, probabilities : for the test items, with a column for each class.
    scores : their `decision_function`, where a metric was asked for or there are no probabilities.
    metrics : for each name in `metrics=`, its values; NaN where it is not defined.
    """

    errors: Floats
    balanced_errors: Floats | None
    log_losses: Floats | None
    absolute_errors: Floats | None
    items_kept: Any
    bounds: Floats | None
    seconds: float
    settings: list[dict[str, Any]]
    predictions: list[Any]
    probabilities: list[Any] | None
    _paths: list[dict[str, list[float]]]
    scores: list[Any] | None = None
    metrics: dict[str, Floats] = field(default_factory=dict)

    @property
    def mean(self) -> float:
        return float(self.errors.mean())

    @property
    def std(self) -> float:
        return float(self.errors.std(ddof=1)) if len(self.errors) > 1 else 0.0

    def __repr__(self) -> str:
        return f"<MethodResult: error {self.mean:.4g}, std {self.std:.4g}>"

    @classmethod
    def _score(cls, outcomes: list[Outcome], plan: Plan) -> Self:
        splits = plan.splits
        truths = [splits.y[test] for _, test in splits.partitions]
        found = [outcome.predictions for outcome in outcomes]
        chances = [outcome.probabilities for outcome in outcomes]
        regression, has_chances = splits.classes is None, chances[0] is not None
        labels = [splits.labels(test) for _, test in splits.partitions]
        answers = [_answers(outcome, splits.classes) for outcome in outcomes]

        def each(function: Any, given: list[Any] = found) -> Floats:
            return np.array([function(*pair) for pair in zip(truths, given, strict=True)])

        def known(values: list[Any]) -> Any:
            return None if None in values else np.array(values)

        return cls(
            errors=each(
                lambda a, b: np.mean((a - b) ** 2) ** 0.5 if regression else np.mean(a != b)
            ),
            balanced_errors=None if regression else each(balanced_error),
            log_losses=each(log_loss, chances) if has_chances else None,
            absolute_errors=each(lambda a, b: np.abs(a - b).mean()) if regression else None,
            items_kept=known([outcome.items_kept for outcome in outcomes]),
            bounds=known([outcome.bound for outcome in outcomes]),
            seconds=sum(outcome.seconds for outcome in outcomes),
            settings=[outcome.settings for outcome in outcomes],
            predictions=[one.predictions for one in answers],
            probabilities=chances if has_chances else None,
            _paths=[outcome.path for outcome in outcomes if outcome.path],
            scores=None if answers[0].scores is None else [one.scores for one in answers],
            metrics={
                name: np.array([score(name, *pair) for pair in zip(labels, answers, strict=True)])
                for name in plan.metrics
            },
        )

    def _summary(self) -> dict[str, Any]:
        main = ("errors", "mean", "std", "seconds")
        plain = {name: getattr(self, name) for name in (*main, *OPTIONAL_COLUMNS, "settings")}
        return plain | {"metrics": {name: summary(v) for name, v in self.metrics.items()}}


def _answers(outcome: Outcome, classes: Any) -> Predicted:
    predictions = outcome.predictions if classes is None else classes[outcome.predictions]
    return Predicted(predictions, classes, outcome.probabilities, outcome.scores)


def summary(values: Floats) -> dict[str, Any]:
    """Return a metric's values, with the mean and deviation of those that are defined."""
    defined = values[~np.isnan(values)]
    if len(defined) == 0:
        return {"values": values, "mean": np.nan, "std": np.nan}
    spread = defined.std(ddof=1) if len(defined) > 1 else 0.0
    return {"values": values, "mean": float(defined.mean()), "std": float(spread)}


def usual_settings(settings: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the combination of settings that was chosen most often."""
    return dict(Counter(tuple(chosen.items()) for chosen in settings).most_common(1)[0][0])


def describe_settings(settings: dict[str, Any]) -> str:
    shown = {name: f"{v:.3g}" if isinstance(v, float) else v for name, v in settings.items()}
    similarity = shown.pop("similarity", "precomputed")
    parts = [] if similarity == "precomputed" else [similarity]
    return ", ".join(parts + [f"{name}={value}" for name, value in shown.items()])
