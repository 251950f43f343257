"""What is to be learnt: checked targets, weights and groups, and the folds that tuning uses."""

import numbers
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config

from pbsc._advice import warn
from pbsc._inputs import Ids, Source, TrainingData, copies_among_rows, encode_groups
from pbsc._learning._bundles import bundles_of
from pbsc._learning._folds import Fold, can_hold_out, make_folds
from pbsc._types import Floats, Indices


@dataclass(frozen=True)
class Task:
    """Targets, weights and folds, in the order of the matrix's rows."""

    y: NDArray[Any]  # class numbers from 0, or real targets
    n_classes: int  # 0 in regression
    weights: Floats  # sample weights times class weights
    folds: list[Fold]  # (training rows, held-out rows)
    square: bool  # whether the columns are the rows' own items
    groups: Indices | None = None  # the user's, numbered from 0
    # A number a row, from 0 with none skipped. Copies of an item, and the members of a group,
    # share one, and are held out together. By default each row is alone.
    bundles: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    own_folds: bool = False  # whether the user asked for these folds
    splits_groups: bool = False  # whether there were groups, which tuning had to ignore

    def __post_init__(self) -> None:
        if not len(self.bundles):
            object.__setattr__(self, "bundles", np.arange(len(self.y)))

    @cached_property
    def held_out(self) -> Indices:
        """The rows that out-of-fold scores belong to, fold after fold."""
        return np.concatenate([held for _, held in self.folds])

    @property
    def is_honest(self) -> bool:
        """False if nothing can be held out, and the only fold tests what it trained on."""
        return bool(self.folds) and not np.array_equal(*self.folds[0])

    @property
    def has_relatives(self) -> bool:
        """Whether some group has several items."""
        is_grouped = self.groups is not None and np.bincount(self.groups).max() > 1
        return bool(is_grouped or self.splits_groups)

    def split(self, K: Floats, fold: Fold) -> tuple[Floats, Floats]:
        """Return a fold's training and held-out blocks. Held-out items lose their columns."""
        train, held = fold
        if self.square:
            return K[np.ix_(train, train)], K[np.ix_(held, train)]
        return K[train], K[held]

    def subset(self, rows: Indices) -> Self:
        """Return the task on these distinct rows. Absent classes go, and folds are cut down."""
        classes, codes = np.unique(self.y[rows], return_inverse=True)
        place = np.full(len(self.y), -1)
        place[rows] = np.arange(len(rows))
        cut = [[place[part][place[part] >= 0] for part in fold] for fold in self.folds]
        return type(self)(
            codes if self.n_classes else self.y[rows],
            len(classes) if self.n_classes else 0,
            self.weights[rows],
            [(train, held) for train, held in cut if len(train) and len(held)],
            self.square,
            None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1],
            np.unique(self.bundles[rows], return_inverse=True)[1],
            self.own_folds,
        )


def make_task(
    data: TrainingData,
    y: NDArray[Any],
    n_classes: int,
    weights: Floats,
    cv: Any = None,
    random_state: Any = 0,
) -> Task:
    """Add groups, bundles and folds to checked targets and weights."""
    groups = encode_groups(data.groups, data.row_ids, len(y))
    task = Task(y, n_classes, weights, [], data.square, groups, own_folds=cv is not None)
    # Routed groups may be meant for an outer splitter alone, as when it leaves out one of two.
    may_be_routed = task.has_relatives and get_config()["enable_metadata_routing"]
    if may_be_routed and groups is not None and not can_hold_out(y, n_classes > 0, weights, groups):
        warn(
            "No group can be held out in this fit, so its tuning ignores the groups, and may "
            "choose settings that suit new groups less well."
        )
        task = replace(task, groups=None, splits_groups=True)
    return _folded(task, _bundles(task, data.copies), data.row_ids, cv, random_state)


def with_copies(task: Task, source: Source, cv: Any, random_state: Any) -> Task:
    """Return the task in which the items that have equal rows in this source are the copies."""
    bundles = _bundles(task, copies_among_rows(source))
    if np.array_equal(bundles, task.bundles):
        return task
    if cv is None or isinstance(cv, numbers.Integral):
        return _folded(task, bundles, source.row_ids, cv, random_state)
    return replace(task, bundles=bundles)


def _bundles(task: Task, copies: Indices) -> Indices:
    bundles = bundles_of(copies, task.groups)
    if can_hold_out(task.y, task.n_classes > 0, task.weights, bundles):
        return bundles
    return np.arange(len(task.y)) if task.groups is None else task.groups


def _folded(task: Task, bundles: Indices, ids: Ids | None, cv: Any, random_state: Any) -> Task:
    stratify = task.n_classes > 0
    folds = make_folds(cv, task.y, stratify, task.weights, ids, random_state, task.groups, bundles)
    return replace(task, folds=folds, bundles=bundles)
