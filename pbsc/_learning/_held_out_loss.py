"""The loss by which settings and similarities are compared."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from pbsc._learning._calibration import fit_slope, probabilities
from pbsc._learning._fold_loop import FoldScores
from pbsc._learning._problems import problem_signs
from pbsc._types import Floats, Indices

TIE = 0.0005  # losses this close, relatively, are equal, and the stronger regularisation wins
_LARGEST_VOTE = 3.0
_LARGEST_SQUARE = 4.0  # what a confident vote for the wrong class costs
_SETTLED = 0.01

_problem_signs = lru_cache(maxsize=2)(problem_signs)  # each setting that is scored asks again


@dataclass(frozen=True, eq=False)
class HeldOutLoss:
    """The loss that tuning minimises, of held-out votes on the labels' scale.

    Each row's part is bounded, so that one wild similarity cannot swamp the other rows.
    """

    held: FoldScores

    @cached_property
    def shares(self) -> Floats:
        return self.held.weights / self.held.weights.sum()

    @cached_property
    def margins(self) -> Floats:
        """The scores to calibrate. A wild row is shrunk, which keeps the order of its classes."""
        margins = self.held.margins
        sizes = np.abs(margins) if margins.ndim == 1 else np.abs(margins).max(1, keepdims=True)
        return margins / np.maximum(sizes / _LARGEST_VOTE, 1)

    @cached_property
    def row_squares(self) -> Floats:
        """Each row's part of the squared loss, over the problems that it takes part in."""
        task, votes = self.held.task, self.held.votes
        if not task.n_classes:
            return np.minimum(self.held.row_errors, _LARGEST_SQUARE) * self.shares
        signs = _problem_signs(task.n_classes, self.held.multiclass).T[task.y[self.held.rows]]
        squares = np.minimum((signs - votes) ** 2, _LARGEST_SQUARE)
        return np.einsum("ij,ij->i", squares, signs**2) / (signs[0] @ signs[0]) * self.shares

    @cached_property
    def row_losses(self) -> Floats:
        """Each row's part of `loss`: the squared loss, or for many classes the Brier score.

        There the squared loss favours answering "no" in every problem, though the order of the
        votes is all that counts. Calibration removes their size.
        """
        if self.held.task.n_classes <= 2:
            return self.row_squares
        y = self.held.task.y[self.held.rows]
        miss = probabilities(self.margins, fit_slope(self.margins, y, self.shares))
        miss[np.arange(len(miss)), y] -= 1
        return np.einsum("ij,ij->i", miss, miss) * self.shares

    @cached_property
    def loss(self) -> float:
        return float(self.row_losses.sum())

    @property
    def squared_loss(self) -> float:
        return float(self.row_squares.sum())

    @property
    def is_settled(self) -> bool:
        """Whether the votes are so good that less regularisation would only cost time."""
        return self.loss < _SETTLED and self.error == 0 and self.squared_loss < _SETTLED

    @property
    def standing(self) -> float:
        """What settings are ranked by: the loss, but all that are settled tie."""
        return 0.0 if self.is_settled else self.loss

    @property
    def error(self) -> float:
        return self.held.error

    @property
    def rows(self) -> Indices:
        return self.held.rows

    @property
    def votes(self) -> Floats:
        """A row for each of `rows`, and a column a problem."""
        return self.held.votes
