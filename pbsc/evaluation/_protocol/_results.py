"""What the protocol found, as objects, as a table and as JSON."""

from collections import Counter
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any, Self

import numpy as np

import pbsc
from pbsc._types import Floats
from pbsc.evaluation import _text
from pbsc.evaluation._protocol._partitions import Partition
from pbsc.evaluation._protocol._run import Outcome, Plan
from pbsc.evaluation._protocol._statistics import balanced_error, log_loss, wilcoxon

# Attributes that a method may lack: the heading of their mean, and its format.
_OPTIONAL_COLUMNS = {
    "balanced_errors": ("balanced", ".4f"),
    "log_losses": ("log loss", ".3f"),
    "absolute_errors": ("MAE", ".4g"),
    "items_kept": ("kept", ".0f"),
    "bounds": ("bound", ".4f"),
}


def versions() -> dict[str, str]:
    libraries = ("numpy", "scipy", "scikit-learn")
    return {"pbsc": pbsc.__version__} | {name: metadata.version(name) for name in libraries}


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
        truths = [plan.y[test] for _, test in plan.partitions]
        found = [outcome.predictions for outcome in outcomes]
        chances = [outcome.probabilities for outcome in outcomes]
        regression, has_chances = plan.classes is None, chances[0] is not None

        def each(score: Any, answers: list[Any] = found) -> Floats:
            return np.array([score(*pair) for pair in zip(truths, answers, strict=True)])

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
            predictions=found if regression else [plan.classes[codes] for codes in found],
            probabilities=chances if has_chances else None,
            _paths=[outcome.path for outcome in outcomes if outcome.path],
        )

    def _summary(self) -> dict[str, Any]:
        main = ("errors", "mean", "std", "seconds")
        return {name: getattr(self, name) for name in (*main, *_OPTIONAL_COLUMNS, "settings")}


def usual_settings(settings: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the combination of settings that was chosen most often."""
    return dict(Counter(tuple(chosen.items()) for chosen in settings).most_common(1)[0][0])


def describe_settings(settings: dict[str, Any]) -> str:
    shown = {name: f"{v:.3g}" if isinstance(v, float) else v for name, v in settings.items()}
    similarity = shown.pop("similarity", "precomputed")
    parts = [] if similarity == "precomputed" else [similarity]
    return ", ".join(parts + [f"{name}={value}" for name, value in shown.items()])


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The figures of an `Evaluation`, which is all that its plots and its page need."""

    methods: dict[str, MethodResult]
    partitions: list[Partition]
    target: Any
    classes: Any
    folds: int
    seed: int
    warnings: list[str]
    title: str = ""
    _sample: Any = field(default=None)  # (label, square matrix, its items' targets), to draw

    @property
    def best(self) -> str:
        """The name of the method with the lowest mean error."""
        return min(self.methods, key=lambda name: round(self.methods[name].mean, 12))

    def wilcoxon(self, method: str, rival: str) -> float | None:
        """Return the two-sided signed-rank p-value over the partitions; None if there is one.

        Partitions share items, so it overstates the evidence.
        """
        return wilcoxon(self._result(method).errors, self._result(rival).errors)

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain data, without the predictions."""
        methods = {
            name: result._summary()
            | {"wilcoxon": {x: self.wilcoxon(name, x) for x in self.methods if x != name}}
            for name, result in self.methods.items()
        }
        content = {
            "methods": methods,
            "best": self.best,
            "title": self.title,
            "metric": "rmse" if self.classes is None else "error",
            "n_items": len(self.target),
            "classes": self.classes,
            "partitions": len(self.partitions),
            "folds": self.folds,
            "seed": self.seed,
            "warnings": self.warnings,
            "versions": versions(),
        }
        return dict(_text.strict(content))

    def to_json(self) -> str:
        """Return `to_dict()` as strictly valid JSON."""
        return _text.to_json(self.to_dict())

    def __repr__(self) -> str:
        heading = f"{self.title}: {self._heading()}" if self.title else self._heading()
        usual = {name: self._usual(name) for name in self.methods}
        chosen = [f"  {name}: {text}" for name, text in usual.items() if text]
        notes = [*self._notes(), *(["Chosen most often:", *chosen] if chosen else [])]
        parts = heading, _text.plain_table(self._rows()), _text.paragraphs(notes)
        return "\n\n".join(parts).rstrip()

    def _result(self, name: str) -> MethodResult:
        if name not in self.methods:
            raise ValueError(f"{name!r} was not evaluated. Use one of: {', '.join(self.methods)}.")
        return self.methods[name]

    def _usual(self, name: str) -> str:
        return describe_settings(usual_settings(self.methods[name].settings))

    def _heading(self) -> str:
        task = "regression" if self.classes is None else f"{len(self.classes)} classes"
        count = len(self.partitions)
        train, test = np.mean([[len(part) for part in pair] for pair in self.partitions], axis=0)
        return (
            f"{len(self.target)} items, {task}; {count} partition{'s' * (count > 1)} into "
            f"{train:.0f} + {test:.0f}; {self.folds}-fold tuning; seed {self.seed}"
        )

    def _rows(self) -> _text.Rows:
        results, several = self.methods.values(), len(self.partitions) > 1
        metric, spec = ("RMSE", ".4g") if self.classes is None else ("error", ".4f")
        columns = {"method": list(self.methods), metric: [f"{r.mean:{spec}}" for r in results]}
        if several:
            columns["std"] = [f"{r.std:{spec}}" for r in results]
        for attribute, (heading, spec) in _OPTIONAL_COLUMNS.items():
            values = [getattr(result, attribute) for result in results]
            if any(value is not None for value in values):
                means = (None if value is None else value.mean() for value in values)
                columns[heading] = [_text.number(mean, spec) for mean in means]
        columns["seconds"] = [f"{result.seconds:.2f}" for result in results]
        if several and len(results) > 1:
            columns["p"] = [
                "best" if name == self.best else _text.number(self.wilcoxon(name, self.best), ".2g")
                for name in self.methods
            ]
        return [list(columns), *map(list, zip(*columns.values(), strict=True))]

    def _notes(self) -> list[str]:
        notes = {
            "p": "p: Wilcoxon test against the best. Partitions overlap, so it overstates the "
            "evidence.",
            "bound": "bound: the mean of the errors certified with 95% confidence.",
        }
        return [notes[heading] for heading in self._rows()[0] if heading in notes]
