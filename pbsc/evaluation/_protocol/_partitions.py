"""Seeded partitions into training and test items, or the user's own."""

import numbers
from typing import Any

import numpy as np

from pbsc._inputs import Ids, is_positional, match_ids
from pbsc._settings import require_positive
from pbsc._types import Indices

Partition = tuple[Indices, Indices]


def make_partitions(
    partitions: Any, test_size: float, y: Any, has_classes: bool, ids: Ids | None, seed: int
) -> list[Partition]:
    """Return (train, test) positions, from a count, a splitter or a list of pairs."""
    if isinstance(partitions, numbers.Number | str) or partitions is None:
        require_positive(partitions, "partitions", whole=True)
        random = np.random.RandomState(seed)
        strata = y if has_classes else np.zeros(len(y), np.intp)
        order, n_test = _id_order(ids, len(y)), _test_count(test_size, len(y))
        count: Any = partitions
        return [_draw(order, strata, n_test, random) for _ in range(count)]
    if hasattr(partitions, "split"):
        partitions = partitions.split(np.arange(len(y))[:, None], y)
    given = [_checked(pair, number, len(y), ids) for number, pair in enumerate(partitions)]
    if not given:
        raise ValueError("partitions is empty. Pass a count, or a list of (train, test) pairs.")
    return given


def _id_order(ids: Ids | None, n_items: int) -> Indices:
    """Going by ID makes every result independent of a file's row order."""
    if ids is None or is_positional(ids):
        return np.arange(n_items)
    return np.argsort(ids, kind="stable")


def _test_count(test_size: float, n_items: int) -> int:
    require_positive(test_size, "test_size")
    if test_size < 1:
        return max(1, round(test_size * n_items))
    if not isinstance(test_size, numbers.Integral):
        raise ValueError(f"test_size={test_size!r} is not valid. Use a share below 1, or a count.")
    return int(test_size)


def _draw(order: Indices, strata: Indices, n_test: int, random: np.random.RandomState) -> Partition:
    """Draw the test items at random, but leave one item of each class to train on."""
    shuffled = random.permutation(len(order))
    _, reserved = np.unique(strata[order[shuffled]], return_index=True)
    free = np.delete(shuffled, reserved)
    if n_test > min(len(free), len(order) - 2):
        raise ValueError(
            f"{len(order)} items are too few to test on {n_test} and still train on every class. "
            "Add items or lower test_size, and check that the labels are classes and not IDs."
        )
    test = np.sort(free[len(free) - n_test :])
    return np.delete(order, test), order[test]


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
        found = match_ids(wanted, ids, f"the items of {owner}", "the rows of X")
        if found is not None:
            return found
    if values.dtype.kind not in "iu" or values.min() < 0 or values.max() >= n_items:
        raise ValueError(
            f"The parts of {owner} must hold positions from 0 to {n_items - 1}, a mask of "
            f"{n_items} booleans, or some of the IDs of X as text."
        )
    return values.astype(np.intp)
