"""What the protocol found, as objects, as a table and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any

import numpy as np

import pbsc
from pbsc._advice import printable
from pbsc.evaluation import _text
from pbsc.evaluation._protocol._method_result import (
    OPTIONAL_COLUMNS,
    MethodResult,
    describe_settings,
    summary,
    usual_settings,
)
from pbsc.evaluation._protocol._metrics import positive_class
from pbsc.evaluation._protocol._partitions import Partition
from pbsc.evaluation._protocol._statistics import wilcoxon

_OF_THE_POSITIVE_CLASS = (
    "average_precision",
    "f1",
    "jaccard",
    "precision",
    "recall",
    "positive_likelihood_ratio",
    "neg_negative_likelihood_ratio",
)


def versions() -> dict[str, str]:
    libraries = ("numpy", "scipy", "scikit-learn")
    return {"pbsc": pbsc.__version__} | {name: metadata.version(name) for name in libraries}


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
    groups: Any = None
    notes: list[str] = field(default_factory=list)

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
            "n_groups": self._n_groups(),
            "notes": self._findings(),
            "warnings": self.warnings,
            "versions": versions(),
        }
        return dict(_text.strict(content))

    def to_json(self) -> str:
        """Return `to_dict()` as strictly valid JSON."""
        return _text.to_json(self.to_dict())

    def __repr__(self) -> str:
        chosen = [f"  {line}" for line in self._choices()]
        notes = [*self._notes(), *(["Chosen most often:", *chosen] if chosen else [])]
        parts = printable(self._titled()), _text.plain_table(self._rows()), _text.paragraphs(notes)
        return "\n\n".join(parts).rstrip()

    def _repr_html_(self) -> str:
        chosen = [f"Chosen most often by {line}" for line in self._choices()]
        return _text.notebook_view(self._titled(), self._rows(), self._notes() + chosen)

    def _titled(self) -> str:
        return f"{self.title}: {self._heading()}" if self.title else self._heading()

    def _result(self, name: str) -> MethodResult:
        if name not in self.methods:
            raise ValueError(f"{name!r} was not evaluated. Use one of: {', '.join(self.methods)}.")
        return self.methods[name]

    def _choices(self) -> Iterator[str]:
        for name, result in self.methods.items():
            usual, count = usual_settings(result.settings), len(result.settings)
            if text := describe_settings(usual):
                is_rare = 2 * (times := result.settings.count(usual)) <= count
                yield f"{name}: {text}" + f" ({times} of {count} partitions)" * is_rare

    def _heading(self) -> str:
        task = "regression" if self.classes is None else f"{len(self.classes)} classes"
        count = len(self.partitions)
        train, test = np.mean([[len(part) for part in pair] for pair in self.partitions], axis=0)
        grouped = "" if self.groups is None else f" in {self._n_groups()} groups"
        return (
            f"{len(self.target)} items{grouped}, {task}; {count} partition{'s' * (count > 1)} into "
            f"{train:.0f} + {test:.0f}; {self.folds}-fold tuning; seed {self.seed}"
        )

    def _rows(self) -> _text.Rows:
        results, several = self.methods.values(), len(self.partitions) > 1
        metric, spec = ("RMSE", ".4g") if self.classes is None else ("error", ".4f")
        columns = {"method": list(self.methods), metric: [f"{r.mean:{spec}}" for r in results]}
        if several:
            columns["std"] = [f"{r.std:{spec}}" for r in results]
        for attribute, (heading, spec) in OPTIONAL_COLUMNS.items():
            values = [getattr(result, attribute) for result in results]
            if any(value is not None for value in values):
                means = (None if value is None else value.mean() for value in values)
                columns[heading] = [_text.number(mean, spec) for mean in means]
        for name in self._metric_names():
            means = (summary(result.metrics[name])["mean"] for result in results)
            columns[name] = [
                _text.number(mean, ".4g" if self.classes is None else ".4f") for mean in means
            ]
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
        return [
            notes[heading] for heading in self._rows()[0] if heading in notes
        ] + self._findings()

    def _findings(self) -> list[str]:
        """Return what a reader of the figures must know."""
        return [*self.notes, *self._metric_notes(), *self._unpredicted_classes()]

    def _metric_notes(self) -> Iterator[str]:
        names, count = self._metric_names(), len(self.partitions)
        sided = [name for name in names if name in _OF_THE_POSITIVE_CLASS]
        if sided and len(self.classes) == 2:
            positive = self.classes.tolist()[positive_class(self.classes)]
            yield f"{', '.join(sided)}: the positive class is {positive!r}."
        for name in names:
            defined = {m: int((~np.isnan(r.metrics[name])).sum()) for m, r in self.methods.items()}
            if short := [f"{method} on {n}" for method, n in defined.items() if n < count]:
                yield (
                    f"{name} is not defined on all {count} partition(s): {', '.join(short)}. It "
                    "may need probabilities, or classes that a test part lacks."
                )

    def _unpredicted_classes(self) -> Iterator[str]:
        if self.classes is None:
            return
        tested = np.unique(self._tested())
        if self.groups is not None and (untested := len(self.classes) - len(tested)):
            yield (
                f"{untested} of the {len(self.classes)} classes had no test item in any partition. "
                "A class needs two groups to be both trained and tested on."
            )
        for name, result in self.methods.items():
            missed = np.setdiff1d(tested, np.concatenate(result.predictions)).tolist()
            if missed:
                some = ", ".join(map(repr, missed[:3])) + ", ..." * (len(missed) > 3)
                share = f"{len(missed)} of the {len(tested)} classes that were tested"
                yield f"{name} never predicted {share}: {some}"

    def _metric_names(self) -> list[str]:
        return list(next(iter(self.methods.values())).metrics)

    def _n_groups(self) -> int | None:
        return None if self.groups is None else len(np.unique(self.groups))

    def _tested(self) -> Any:
        """Return the true labels of the test items of all partitions in turn."""
        return np.concatenate([self.target[test] for _, test in self.partitions])
