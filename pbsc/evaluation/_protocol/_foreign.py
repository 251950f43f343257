"""Fitting another library's estimator, with the folds and the choices that ours get."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone

from pbsc._inputs import TrainingData, raised
from pbsc._learning import Task, make_folds, make_task, problem_signs, score_folds
from pbsc._settings import positive_values
from pbsc._types import Floats, Indices
from pbsc.evaluation._protocol._feeds import Feed, Values
from pbsc.evaluation._protocol._partitions import Splits


@dataclass(frozen=True)
class _Candidate:
    values: Values
    power: float

    def block(self, rows: Indices, columns: Indices) -> Floats:
        return raised(self.values.block(rows, columns), self.power)


class ForeignFit:
    """One fit on one partition."""

    def __init__(self, splits: Splits, number: int, feed: Feed, n_folds: int) -> None:
        self.splits, self.number, self.feed, self.n_folds = splits, number, feed, n_folds
        self.train, self.test = splits.partitions[number]
        self.seed = splits.seed_of(number)

    def run(self, model: Any, power: Any) -> tuple[Any, str, float]:
        """Fit the model. Return the test input, and the similarity and power that it has."""
        unset = [name for name, value in model.get_params().items() if value is None]
        model.set_params(**{x: self.seed for x in unset if x.split("__")[-1] == "random_state"})
        powers = positive_values(power, "power") or []
        choices = [_Candidate(one, p) for one in self.feed.candidates(self.number) for p in powers]
        if len(choices) > 1:
            choices = [min(choices, key=lambda candidate: self._fold_error(model, candidate))]
        if "cv" in unset:
            model.set_params(cv=self._task.folds)
        else:
            self._keep_groups_whole(model, self.train)
        if not choices:
            X_train, X_test, _ = self.feed.inputs(self.number, (self.train, self.test))
            model.fit(X_train, self.splits.labels(self.train))
            return X_test, "", 1
        (chosen,) = choices
        model.fit(chosen.block(self.train, self.train), self.splits.labels(self.train))
        return chosen.block(self.test, self.train), chosen.values.label, chosen.power

    @cached_property
    def _task(self) -> Task:
        """Made from what our own methods get, so that it has their copies and their folds."""
        train, groups = self.train, self.splits.groups_of(self.train)
        if candidates := self.feed.candidates(self.number):
            data = TrainingData(candidates[0].block(train, train), "features", groups=groups)
        else:
            items = self.feed.inputs(self.number, (train, self.test))[0]
            data = TrainingData(items, "auto", groups=groups)
        y, n_classes = self.splits.targets_of(self.train)
        return make_task(data, y, n_classes, np.ones(len(y)), self.n_folds, self.seed)

    def _keep_groups_whole(self, model: Any, rows: Indices) -> Any:
        """Turn the model's own `cv` into folds of these rows, since it is not told the groups."""
        cv, groups = model.get_params().get("cv", "prefit"), self.splits.groups_of(rows)
        if groups is not None and not isinstance(cv, str):
            y, stratify = self.splits.y[rows], self.splits.classes is not None
            folds = make_folds(cv, y, stratify, np.ones(len(y)), None, self.seed, groups)
            model.set_params(cv=folds)
        return model

    def _fold_error(self, model: Any, candidate: _Candidate) -> float:
        task, labels = self._task, self.splits.labels

        def vote(index: int) -> Floats:
            fitted, held = (self.train[part] for part in task.folds[index])
            twin = self._keep_groups_whole(clone(model), fitted)
            twin.fit(candidate.block(fitted, fitted), labels(fitted))
            found = np.ravel(twin.predict(candidate.block(held, fitted)))
            if not task.n_classes:
                return found
            codes = np.searchsorted(np.unique(labels(self.train)), found)
            return problem_signs(task.n_classes, "ovr").T[codes]

        return score_folds(task, vote, None).error
