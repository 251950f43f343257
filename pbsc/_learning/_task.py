"""What is to be learnt: checked targets and weights, and the folds that tuning uses."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import check_cv
from sklearn.utils import assert_all_finite, check_array, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from pbsc._inputs import Ids, id_order, match_rows
from pbsc._types import Floats, Indices

Fold = tuple[Indices, Indices]
_DEFAULT_FOLDS = 5
_MOST_WEIGHT = 1e140  # a sample weight times a class weight can then still be summed


@dataclass(frozen=True)
class Task:
    """Targets, weights and folds, in the order of the matrix's rows."""

    y: NDArray[Any]  # class numbers from 0, or real targets
    n_classes: int  # 0 in regression
    weights: Floats  # sample weights times class weights
    folds: list[Fold]  # (training rows, held-out rows)
    square: bool  # whether the columns are the rows' own items

    @cached_property
    def held_out(self) -> Indices:
        """The rows that out-of-fold scores belong to, fold after fold."""
        return np.concatenate([held for _, held in self.folds])

    def split(self, K: Floats, fold: Fold) -> tuple[Floats, Floats]:
        """Return a fold's training and held-out blocks. Held-out items lose their columns."""
        train, held = fold
        if self.square:
            return K[np.ix_(train, train)], K[np.ix_(held, train)]
        return K[train], K[held]


def align_with_rows(values: Any, row_ids: Ids | None, n_rows: int, name: str) -> NDArray[Any]:
    """Return one value a row, matched by ID where both sides have IDs."""
    order = match_rows(row_ids, values, name)
    if isinstance(values, list | tuple):
        _refuse_missing(values)  # before numpy turns a NaN among strings into the text "nan"
    elif getattr(getattr(values, "dtype", None), "na_value", None) is not None:
        values = np.asarray(values)  # scikit-learn would turn pandas' Int64 and boolean into floats
    column = column_or_1d(values, warn=True)
    column = column if order is None else column[order]
    if len(column) != n_rows:
        raise ValueError(
            f"X has {n_rows} items but {name} has {len(column)}: inconsistent numbers of "
            f"samples. Give {name} one value for each row of X."
        )
    return column


def encode_labels(labels: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """Return the sorted classes, as given, and each label's class number."""
    if labels.dtype.kind in "Of":
        _refuse_missing(labels.tolist())
        assert_all_finite(labels, input_name="y")
    if labels.dtype.kind == "O" and all(isinstance(x, bool | numbers.Integral) for x in labels):
        labels = np.array(labels.tolist())
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"y holds only one class, {classes.tolist()[0]!r}. A classifier needs items of at "
            "least two classes."
        )
    return classes, codes.astype(np.intp)


def _refuse_missing(labels: Sequence[Any]) -> None:
    for position, label in enumerate(labels):
        is_nan = isinstance(label, float | np.floating) and np.isnan(label)
        if is_nan or type(label).__name__ in ("NoneType", "NAType", "NaTType"):
            raise ValueError(
                f"The label at position {position} is missing (NaN or None). "
                "Label that item or leave it out."
            )


def checked_weights(sample_weight: Any, row_ids: Ids | None, n_rows: int) -> Floats:
    order = match_rows(row_ids, sample_weight, "sample_weight")
    if order is not None:
        sample_weight = np.asarray(sample_weight)[order]
    if sample_weight is None or isinstance(sample_weight, numbers.Number):
        sample_weight = np.full(n_rows, 1.0 if sample_weight is None else sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}, expected ({n_rows},). Give one weight for "
            "each item."
        )
    if (weights < 0).any():
        raise ValueError(
            f"sample_weight is negative at position {np.argmax(weights < 0)}. Use weights of 0 "
            "or more."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give some items a positive weight.")
    _refuse_huge(weights, "sample_weight")
    return weights


def _refuse_huge(weights: Floats, name: str) -> None:
    if weights.max() > _MOST_WEIGHT:
        raise ValueError(
            f"{name} holds {weights.max():.3g}, and sums of such weights overflow. Divide all "
            "weights by the largest."
        )


def weigh_classes(
    class_weight: Any, classes: NDArray[Any], codes: Indices, weights: Floats
) -> Floats:
    """Return the sample weights times the class weights."""
    if isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(codes, weights)
        weights = weights / np.where(totals > 0, totals, 1)[codes] * (totals.sum() / len(classes))
    elif class_weight is not None:
        weights = weights * _class_factors(class_weight, classes.tolist())[codes]
    if len(np.unique(codes[weights > 0])) < 2:
        raise ValueError(
            "Only one class has a positive weight. Give weight to items of at least two classes."
        )
    return weights


def _class_factors(class_weight: Any, classes: list[Any]) -> Floats:
    """scikit-learn's own reading takes the label "007" for the number 7."""
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f'class_weight={class_weight!r} is not valid. Use "balanced", or a dict from class '
            "to weight."
        )
    # A class may be absent from one fold, so a spare key is a fault only if a class lacks a key.
    spare = [label for label in class_weight if label not in classes]
    if spare and (missing := [label for label in classes if label not in class_weight]):
        raise ValueError(
            f"class_weight names {spare}, which y does not hold, and not {missing}. Use y's own "
            "labels as its keys."
        )
    factors = np.array([class_weight.get(label, 1) for label in classes], dtype=np.float64)
    if not (np.isfinite(factors) & (factors >= 0)).all():
        raise ValueError(f"class_weight={class_weight!r} must hold finite weights of 0 or more.")
    _refuse_huge(factors, "class_weight")
    return factors


def make_folds(
    cv: Any, y: NDArray[Any], stratify: bool, weights: Floats, ids: Ids | None, random_state: Any
) -> list[Fold]:
    """Return the folds that `cv` asks for: a count, a splitter or (train, test) pairs."""
    if cv is None or isinstance(cv, numbers.Integral):
        n_folds = _DEFAULT_FOLDS if cv is None else int(cv)
        if n_folds < 2:
            raise ValueError(f"cv={cv!r} is too few folds. Use 2 or more.")
        rows = id_order(ids, len(y))
        rows = check_random_state(random_state).permutation(rows[weights[rows] > 0])
        return _deal(rows, y if stratify else np.zeros(len(y), np.intp), n_folds)

    rows = np.arange(len(y))
    splits = check_cv(cv, y, classifier=stratify).split(rows[:, None], y)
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


def _deal(shuffled: Indices, strata: Indices, n_folds: int) -> list[Fold]:
    """Deal rows to folds like cards, a class at a time. A class of one always trains."""
    sizes = np.bincount(strata[shuffled])
    dealt = shuffled[sizes[strata[shuffled]] > 1]
    everyone = np.arange(len(strata))
    if len(dealt) == 0:
        return [(everyone, everyone)]
    dealt = dealt[np.argsort(strata[dealt], kind="stable")]
    n_folds = min(n_folds, sizes[sizes > 1].min())
    held_out = (np.sort(dealt[first::n_folds]) for first in range(n_folds))
    return [(np.delete(everyone, held), held) for held in held_out]
