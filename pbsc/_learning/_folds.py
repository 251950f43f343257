"""Splitting rows into folds, or into a held-out part, so that no group is on both sides."""

import numbers
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from pbsc._advice import Argument, Message, warn
from pbsc._inputs import Ids, id_order
from pbsc._types import Floats, Indices

Fold = tuple[Indices, Indices]
_DEFAULT_FOLDS = 5
_MANY_ROWS = 1000
_STRAY_SHARE = 0.1


def make_folds(
    cv: Any,
    y: NDArray[Any],
    stratify: bool,
    weights: Floats,
    ids: Ids | None,
    random_state: Any,
    groups: Indices | None = None,
    bundles: Indices | None = None,
) -> list[Fold]:
    """Return the folds that `cv` asks for: a count, a splitter or (train, test) pairs.

    No fold splits a group. Folds made from a count do not split a bundle either.
    """
    if cv is not None and not isinstance(cv, numbers.Integral):
        folds = _users_folds(cv, y, stratify, weights, groups)
        if groups is None or not any(np.isin(groups[a], groups[b]).any() for a, b in folds):
            return folds
        cv = max(len(folds), 2)
        warn(
            f"cv puts items of one group on both sides of a fold, so {cv} folds that keep the "
            "groups whole are used instead. Pass a count, or a splitter such as GroupKFold."
        )
    n_folds = _DEFAULT_FOLDS if cv is None else int(cv)
    if n_folds < 2:
        raise ValueError(Message(Argument("cv", n_folds), " is too few folds. Use 2 or more."))
    if bundles is None:
        bundles = np.arange(len(y)) if groups is None else groups
    rows = id_order(ids, len(y))
    rows = check_random_state(random_state).permutation(rows[weights[rows] > 0])
    if can_hold_out(y, stratify, weights, bundles):
        # By default, and in large data, one small class must not halve what every fold trains on.
        in_each = cv is not None and len(rows) < _MANY_ROWS
        return _deal(rows, _strata(y, stratify), bundles, n_folds, in_each)
    if groups is not None and len(np.unique(groups[rows])) < len(rows):
        raise ValueError(
            "No group can be held out, because each holds all the items of a class, or all items. "
            "Use finer groups, so that a class has several, or none."
        )
    return [(np.arange(len(y)),) * 2]


def can_hold_out(y: NDArray[Any], stratify: bool, weights: Floats, bundles: Indices) -> bool:
    """Whether some bundle can leave without taking a whole class with it."""
    counted = weights > 0
    strata, bundles = _strata(y, stratify)[counted], bundles[counted]
    is_needed = _bundles_of_class(strata, bundles)[strata] == 1
    return not np.isin(bundles, bundles[is_needed]).all()


def held_out(n_rows: int, share: float, seed: Any, groups: Indices | None = None) -> Any:
    """Return a mask of about this share of the rows, drawn without a look at the labels."""
    random, n_held = check_random_state(seed), round(share * n_rows)
    if groups is None:
        return random.permutation(n_rows) < n_held
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = random.permutation(len(sizes))
    n_groups = np.abs(np.cumsum(sizes[order]) - n_held).argmin() + 1 if n_held else 0
    return np.isin(groups, order[: min(n_groups, len(sizes) - 1)])


def _users_folds(
    cv: Any, y: NDArray[Any], stratify: bool, weights: Floats, groups: Indices | None
) -> list[Fold]:
    rows = np.arange(len(y))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        splitter = check_cv(cv, y, classifier=stratify)
        splits = splitter.split(rows[:, None], y, *[groups] * (groups is not None))
        folds = [(_fold_rows(train, rows), _fold_rows(held, rows)) for train, held in splits]
    if not folds or not all(weights[train].any() and len(held) for train, held in folds):
        raise ValueError(
            "cv gave no folds, or a fold with nothing to train or test on. Pass a count of "
            "folds, a splitter, or a list of (train, test) indices."
        )
    return folds


def _fold_rows(part: Any, rows: Indices) -> Indices:
    try:
        return rows[np.asarray(part)] if len(part) else rows[:0]
    except IndexError as error:
        raise ValueError(
            f"cv must give positions among the {len(rows)} rows passed to fit ({error}). Inside "
            "another cross-validation, pass a count of folds or a splitter."
        ) from None


def _strata(y: NDArray[Any], stratify: bool) -> Indices:
    return y if stratify else np.zeros(len(y), np.intp)


def _bundles_of_class(strata: Indices, bundles: Indices) -> Indices:
    width = bundles.max() + 1
    return np.bincount(np.unique(strata * width + bundles) // width)


def _deal(
    shuffled: Indices, strata: Indices, bundles: Indices, n_folds: int, in_each: bool
) -> list[Fold]:
    """`in_each` lowers the number of folds until each class that is held out is in all of them."""
    fold_of = None
    cards, first = np.unique(bundles[shuffled], return_index=True)
    if (1 - _STRAY_SHARE) * len(shuffled) <= len(cards) < len(shuffled):
        # A few stray copies follow their first, and leave the other rows' folds as they would be.
        singly = _fold_numbers(shuffled, strata, np.arange(len(strata)), n_folds, in_each)
        of_bundle = np.full(bundles.max() + 1, -1)
        of_bundle[cards] = singly[shuffled[first]]
        fold_of = of_bundle[bundles]
        folds_of_class = _bundles_of_class(strata[shuffled], fold_of[shuffled] + 1)
        is_stranded = (folds_of_class[strata[shuffled]] == 1) & (fold_of[shuffled] >= 0)
        if is_stranded.any() or not np.isin(singly[shuffled], fold_of[shuffled]).all():
            fold_of = None
    if fold_of is None:
        fold_of = _fold_numbers(shuffled, strata, bundles, n_folds, in_each)
    counted = np.sort(shuffled)
    return [
        (np.flatnonzero(fold_of != i), counted[fold_of[counted] == i])
        for i in range(fold_of.max() + 1)
    ]


def _fold_numbers(
    shuffled: Indices, strata: Indices, bundles: Indices, n_folds: int, in_each: bool
) -> Indices:
    """Deal bundles to folds like cards, a class at a time and the largest first.

    A bundle counts as its rarest class. One that holds the whole of a class gets -1, and always
    trains.
    """
    spread = _bundles_of_class(strata[shuffled], bundles[shuffled])
    rarest_first = shuffled[np.argsort(spread[strata[shuffled]], kind="stable")]
    cards, first, sizes = np.unique(bundles[rarest_first], return_index=True, return_counts=True)
    suits = strata[rarest_first[first]]
    order = np.lexsort((first, -sizes, suits))
    dealt = cards[order[spread[suits[order]] > 1]]
    if in_each:
        n_folds = min(n_folds, spread[spread > 1].min())
    fold_of = np.full(bundles.max() + 1, -1)
    fold_of[dealt] = np.arange(len(dealt)) % n_folds
    return fold_of[bundles]
