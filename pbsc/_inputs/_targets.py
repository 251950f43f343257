"""Checks on what comes with each row: its label, its weight and its group."""

import contextlib
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from pbsc._advice import THE_DATA, Argument, Learner, Message, Phrase
from pbsc._inputs._ids import Ids, match_rows
from pbsc._types import Floats, Indices

_MOST_WEIGHT = 1e140  # a sample weight times a class weight can then still be summed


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
            Message(
                Phrase("X", "The data"),
                f" has {n_rows} items but {name} has {len(column)}: inconsistent numbers of "
                f"samples. Give {name} one value for each row of ",
                THE_DATA,
                ".",
            )
        )
    return column


def encode_labels(labels: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """Return the sorted classes, as given, and each label's class number."""
    if labels.dtype.kind in "Of":
        _refuse_missing(labels.tolist())
        assert_all_finite(labels, input_name="y")
    if labels.dtype.kind == "O" and all(isinstance(x, bool | numbers.Integral) for x in labels):
        labels = np.array(labels.tolist())
    _refuse_measurements(labels)
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            Message(
                Phrase("y", "The data"),
                f" holds only one class, {classes.tolist()[0]!r}. A classifier needs items of at "
                "least two classes.",
            )
        )
    return classes, codes.astype(np.intp)


def encode_groups(groups: Any, row_ids: Ids | None, n_rows: int) -> Indices | None:
    """Return a number for each row's group. Groups may be of any types that can be told apart.

    Numbers follow the order of the names, if they have one, so a splitter makes the same folds.
    """
    if groups is None:
        return None
    if isinstance(groups, str) or not np.iterable(groups):
        raise TypeError(f"groups must give a group for each item, not the single value {groups!r}.")
    order = match_rows(row_ids, groups, "groups")
    if len(shape := getattr(groups, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise ValueError(f"groups has shape {shape}. Give one group for each item.")
        groups = np.asarray(groups)[:, 0]
    names = list(groups) if order is None else list(map(list(groups).__getitem__, order))
    if len(names) != n_rows:
        raise ValueError(
            f"There are {n_rows:,} items but {len(names):,} groups: inconsistent numbers of "
            "samples. Give one group for each item."
        )
    _refuse_missing(names, "group", "An item that is related to no other needs a group of its own.")
    distinct = list(dict.fromkeys(names))
    with contextlib.suppress(TypeError):
        distinct = sorted(distinct)
    numbers = {name: number for number, name in enumerate(distinct)}
    return np.array([numbers[name] for name in names], np.intp)


def _refuse_measurements(labels: NDArray[Any]) -> None:
    is_real = labels.dtype.kind == "f" or (
        labels.dtype.kind == "O" and all(isinstance(x, numbers.Real) for x in labels)
    )
    if is_real and len(fractions := labels[labels.astype(np.float64) % 1 != 0]):
        raise ValueError(
            Message(
                f"Unknown label type: continuous. Values such as {float(fractions[0]):g} are "
                "measurements, not classes. To predict them, use a regressor: ",
                *(Phrase("pbsc.", "--method "), Learner("RVR"), " or "),
                *(Phrase("pbsc.baselines.", "--method "), Learner("SimilaritySVR")),
                Phrase(". If they do name classes, pass them as text", ""),
                ".",
            )
        )


def _refuse_missing(
    labels: Sequence[Any], what: str = "label", advice: str = "Label that item or leave it out."
) -> None:
    for position, label in enumerate(labels):
        is_nan = isinstance(label, float | np.floating) and np.isnan(label)
        if is_nan or type(label).__name__ in ("NoneType", "NAType", "NaTType"):
            raise ValueError(
                f"The {what} at position {position} is missing (NaN or None). {advice}"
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
            Message(
                Argument("class_weight", class_weight),
                ' is not valid. Use "balanced", or a dict from class to weight.',
            )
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
