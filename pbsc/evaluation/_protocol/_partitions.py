"""Seeded partitions into training and test items, or the user's own."""

import numbers
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pbsc._advice import THE_DATA, Argument, Message, Phrase
from pbsc._inputs import Ids, encode_labels, id_order, is_positional, match_ids
from pbsc._settings import require_positive
from pbsc._types import Indices

Partition = tuple[Indices, Indices]


@dataclass(frozen=True, eq=False)
class Splits:
    """The partitions, and the labels and groups that they divide."""

    partitions: list[Partition]
    y: Any  # class numbers, or real targets
    classes: Any  # None in regression
    groups: Indices | None
    seed: int

    @cached_property
    def trained(self) -> Indices:
        """The items that some partition trains on."""
        return np.unique(np.concatenate([train for train, _ in self.partitions]))

    def labels(self, rows: Indices) -> Any:
        """Return the labels as the user gave them, which a `class_weight` refers to."""
        return self.y[rows] if self.classes is None else self.classes[self.y[rows]]

    def targets_of(self, rows: Indices) -> tuple[Any, int]:
        """Return these rows' targets as a `Task` holds them, and their number of classes."""
        if self.classes is None:
            return self.y[rows], 0
        classes, codes = encode_labels(self.labels(rows))
        return codes, len(classes)

    def groups_of(self, rows: Indices) -> Indices | None:
        return None if self.groups is None else self.groups[rows]

    def seed_of(self, number: int) -> int:
        return int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0])


def make_partitions(
    partitions: Any,
    test_size: float,
    y: Any,
    has_classes: bool,
    ids: Ids | None,
    seed: int,
    groups: Indices | None = None,
) -> list[Partition]:
    """Return (train, test) positions, from a count, a splitter or a list of pairs."""
    if isinstance(partitions, numbers.Number | str) or partitions is None:
        require_positive(partitions, "partitions", whole=True)
        random = np.random.RandomState(seed)
        strata = y if has_classes else np.zeros(len(y), np.intp)
        order, n_test = id_order(ids, len(y)), _test_count(test_size, len(y))
        count: Any = partitions
        if groups is None:
            return [_draw(order, strata, n_test, random) for _ in range(count)]
        return [_draw_groups(order, strata, groups, n_test, random) for _ in range(count)]
    if hasattr(partitions, "split"):
        partitions = _split(partitions, y, groups)
    given = [_checked(pair, number, len(y), ids) for number, pair in enumerate(partitions)]
    if not given:
        advice = " is empty. Pass a count, or a list of (train, test) pairs."
        raise ValueError(Message(Argument("partitions"), advice))
    for number, pair in enumerate(given):
        _require_whole_groups(pair, number, groups, ids)
    return given


def _split(splitter: Any, y: Any, groups: Indices | None) -> list[Partition]:
    rows = np.arange(len(y))[:, None]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")  # checked afterwards
        return list(splitter.split(rows, y, *([] if groups is None else [groups])))


def _require_whole_groups(
    pair: Partition, number: int, groups: Indices | None, ids: Ids | None
) -> None:
    train, test = pair
    if groups is None or not (is_shared := np.isin(groups[test], groups[train])).any():
        return
    tested = test[is_shared.argmax()]
    trained = train[(groups[train] == groups[tested]).argmax()]
    first, second = (item if ids is None else repr(ids[item]) for item in (trained, tested))
    raise ValueError(
        Message(
            f"Partition {number} trains on item {first} and tests on item {second}, which are of "
            "one group. Keep each group on one side, or give ",
            Argument("partitions"),
            " a count",
            Phrase(" or a group splitter such as GroupKFold", ""),
            ".",
        )
    )


def _test_count(test_size: float, n_items: int) -> int:
    require_positive(test_size, "test_size")
    if test_size < 1:
        return max(1, round(test_size * n_items))
    if not isinstance(test_size, numbers.Integral):
        advice = " is not valid. Use a share below 1, or a count."
        raise ValueError(Message(Argument("test_size", test_size), advice))
    return int(test_size)


def _draw(order: Indices, strata: Indices, n_test: int, random: np.random.RandomState) -> Partition:
    """Draw the test items at random, but leave one item of each class to train on."""
    shuffled = random.permutation(len(order))
    _, reserved = np.unique(strata[order[shuffled]], return_index=True)
    free = np.delete(shuffled, reserved)
    if n_test > min(len(free), len(order) - 2):
        raise ValueError(
            Message(
                f"{len(order)} items are too few to test on {n_test} and still train on every "
                "class. Add items or lower ",
                Argument("test_size"),
                ", and check that the labels are classes and not IDs.",
            )
        )
    test = np.sort(free[len(free) - n_test :])
    return np.delete(order, test), order[test]


def _draw_groups(
    order: Indices, strata: Indices, groups: Indices, n_test: int, random: np.random.RandomState
) -> Partition:
    """Draw whole groups until about `n_test` items test, but leave each class one to train on."""
    _, first_seen, groups = np.unique(groups[order], return_index=True, return_inverse=True)
    # Going by first appearance keeps the draw independent of what the groups are called.
    shuffled = random.permutation(np.argsort(first_seen))
    by_draw = np.argsort(np.argsort(shuffled)[groups], kind="stable")
    reserved = groups[by_draw[np.unique(strata[order][by_draw], return_index=True)[1]]]
    free = shuffled[~np.isin(shuffled, reserved)][::-1]
    if len(free) == 0:
        raise ValueError(
            Message(
                "No group can be tested on, since each is needed to train on one of the classes. ",
                "Check that ",
                Argument("groups"),
                " names sets of related items, with several in a class, and not the classes. If "
                "they were made by linking similar items, raise the threshold.",
            )
        )
    sizes, total = np.bincount(groups).tolist(), 0
    chosen: list[int] = []
    for group in free:
        if not chosen or 2 * total + sizes[group] <= 2 * n_test:  # it brings the total no further
            chosen.append(group)
            total += sizes[group]
    is_test = np.isin(groups, chosen)
    return order[~is_test], order[is_test]


def _checked(pair: Any, number: int, n_items: int, ids: Ids | None) -> Partition:
    if not hasattr(pair, "__len__") or len(pair) != 2:
        raise ValueError(f"Partition {number} is not a pair. Pass a list of (train, test) pairs.")
    train, test = (_positions(part, f"partition {number}", n_items, ids) for part in pair)
    counts = np.bincount(np.concatenate([train, test]))
    if counts.max() > 1:
        item = counts.argmax()
        raise ValueError(
            f"Partition {number} holds item {item if ids is None else ids[item]} twice. Put each "
            "item in the training part or in the test part, once."
        )
    return train, test


def _positions(part: Any, owner: str, n_items: int, ids: Ids | None) -> Indices:
    values = np.asarray(part)
    if values.dtype == bool and values.shape == (n_items,):
        values = np.flatnonzero(values)
    if values.ndim != 1 or len(values) == 0:
        raise ValueError(f"Each part of {owner} must be a list of at least one item.")
    if values.dtype.kind in "UOT" and ids is not None and not is_positional(ids):
        wanted = [str(value) for value in values]
        found = match_ids(wanted, ids, f"the items of {owner}", Message("the rows of ", THE_DATA))
        if found is not None:
            return found
    if values.dtype.kind not in "iu" or values.min() < 0 or values.max() >= n_items:
        raise ValueError(
            Message(
                f"The parts of {owner} must hold positions from 0 to {n_items - 1}, a mask of "
                f"{n_items} booleans, or some of the IDs of ",
                THE_DATA,
                " as text.",
            )
        )
    return values.astype(np.intp)
