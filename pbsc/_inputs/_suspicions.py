"""Warnings about a matrix that is valid, but is probably not what the user meant."""

import numpy as np

from pbsc._advice import Argument, Message, Phrase, warn
from pbsc._inputs._matrix import UserMatrix
from pbsc._types import Indices

ROUNDING = 1e-6  # float32 cosines overshoot 1 by this much, which is no reason to rescale
_FAINT = 1e-8


def warn_if_distances(matrix: UserMatrix, columns: Indices | None) -> None:
    if np.abs(matrix.diagonal(columns)).max() > ROUNDING:
        return
    if matrix.values.min() >= 0 and matrix.values.max() > ROUNDING:
        warn(
            Message(
                "This matrix looks like distances: its diagonal is zero and nothing is negative. "
                "To convert them to the similarities 1 - d / max(d), pass ",
                Argument("similarity", "distance"),
                ".",
            )
        )


def warn_if_similarities(matrix: UserMatrix, columns: Indices | None) -> None:
    """An item is nearer to itself than to the average item, even where that distance is not 0."""
    diagonal = matrix.diagonal(columns)
    others = (matrix.row_sums() - diagonal) / np.maximum(matrix.row_sizes() - 1, 1)
    if np.mean(diagonal > others * (1 + ROUNDING) + ROUNDING * diagonal.max()) > 0.5:
        warn(
            Message(
                "This matrix looks the wrong way round for distances: most items are farther from "
                "themselves than from the others. If these are similarities, pass ",
                Argument("similarity", "precomputed"),
                ".",
            )
        )


def warn_if_faint(largest_magnitude: float) -> None:
    if 0 < largest_magnitude < _FAINT:
        warn(
            Message(
                f"The matrix's largest magnitude is {largest_magnitude:.3g}, which tuning may be "
                "unable to tell from 0. Divide it by that number, ",
                Phrase("at fit and at predict", "for fitting and for predicting"),
                ".",
            )
        )
