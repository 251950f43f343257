"""What a solver knows of the matrix A = [1, K]: its size, its rows' weights, and its products."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from pbsc._types import Floats, Indices


class Design(ABC):
    """The part of a matrix that one fit sees: the rows of positive weight, and the voters' columns.

    Each row is scaled by the root of its share of the weight, so that a sum of squares is the
    weighted mean. Column 0 is the intercept's. Products take a row for each problem, in float64.
    """

    def __init__(
        self, shape: tuple[int, int], weights: Floats | None, voters: Indices | None
    ) -> None:
        weights = np.ones(shape[0]) if weights is None else np.asarray(weights, dtype=np.float64)
        voters = np.arange(shape[1]) if voters is None else voters
        self.rows = np.flatnonzero(weights)
        self.columns = np.concatenate([[0], voters + 1]).astype(np.intp)
        self.scales = np.sqrt(weights[self.rows] / weights.sum())
        self.m, self.p = len(self.rows), len(self.columns)
        self.gram_error = 0.0  # the relative error in A^T A, if A only stands for summed rows
        # What a solver learnt about A, for its next problem. "hard" may be set beforehand, to say
        # that a factorisation will pay.
        self.cache: dict[str, Any] = {}

    def target(self, y: Floats) -> Floats:
        """Return the labels of all the matrix's rows, cut and scaled like this design's rows."""
        return self.scales * np.asarray(y, dtype=np.float64)[..., self.rows]

    @abstractmethod
    def times(self, U: Floats) -> Floats:
        """Return A u for each row u of U."""

    @abstractmethod
    def transposed_times(self, V: Floats) -> Floats:
        """Return A^T v for each row v of V."""
