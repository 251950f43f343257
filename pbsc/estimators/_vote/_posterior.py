"""The distribution over weak voters whose mean answer is a model's vote."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from pbsc._inputs import row_blocks
from pbsc._learning import problem_signs
from pbsc._settings import require_positive
from pbsc._types import Floats, Indices


class Voters(NamedTuple):
    """Weak voters. Each answers `sign` where the similarity exceeds `threshold`, else `-sign`."""

    column: Indices  # the place of its item in `support_`, or -1 if it always answers `sign`
    threshold: Floats
    sign: Floats


class Posterior:
    """A fitted model's distribution over weak voters, as its `posterior()` returns it.

    A voter has a training item, a threshold drawn uniformly from [-1, 1], and a sign. Its mean
    answer is the sign times the similarity, so the posterior's mean answer is the model's vote.
    With more than two classes there is one posterior a two-class problem, and results gain an axis
    for the problems, in the order of `coef_`'s rows.

    Attributes
    ----------
    kl : float or array
        The KL divergence from the uniform prior.
    probabilities : array of shape (2, 1 + voters) or (problems, 2, 1 + voters)
        Of the signs +1 and -1; for the constant voter, then for each item in `support_`.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        self._weights = np.column_stack([model.intercept_, model.coef_])
        self._signs = problem_signs(len(model.classes_), model.multiclass_)
        mass = np.asarray(model._record_.mass)
        self._table = np.maximum(np.stack([mass + self._weights, mass - self._weights], 1), 0) / 2
        self.kl = _drop_single(np.array(model._record_.kl))
        self.probabilities = _drop_single(self._table)

    def margins(self, X: Any, y: Any) -> Floats:
        """Return y f(x) for each item; NaN in a one-vs-one problem that its class is not in."""
        return _drop_single(self._margins(X, y)).T

    def gibbs_risk(self, X: Any, y: Any) -> Any:
        """Return the chance that one drawn voter errs on one of these items."""
        # Thresholds end at -1 and 1, so a voter cannot tell a similarity beyond them from those.
        margins = np.ma.masked_invalid(self._margins(X, y, limit=1))
        return _drop_single((1 - margins.mean(axis=1).filled(np.nan)) / 2)

    def draw(self, n_voters: int, *, random_state: Any = None) -> Voters:
        """Draw independent voters."""
        require_positive(n_voters, "n_voters", whole=True)
        return Voters(*map(_drop_single, self._draw(n_voters, check_random_state(random_state))))

    def mean_vote(self, X: Any, n_voters: int, *, random_state: Any = None) -> Floats:
        """Return the scores from that many drawn voters.

        They tend to `decision_function`, for rows whose similarities are within [-1, 1].
        """
        require_positive(n_voters, "n_voters", whole=True)
        voters = self._draw(n_voters, check_random_state(random_state))
        votes = [
            _answers(K[rows][:, voters.column], voters).mean(axis=2)
            for K in self._blocks(X)
            for rows in row_blocks(len(K), voters.column.size)
        ]
        return self._model._scores_of(np.vstack(votes))

    def predict(self, X: Any, *, random_state: Any = None) -> NDArray[Any]:
        """Classify as the Gibbs classifier does: by a fresh voter for each item and problem.

        The class that most answers favour wins, and ties are drawn at random.
        """
        random, chosen = check_random_state(random_state), []
        for K in self._blocks(X):
            voters = self._draw(len(K), random)
            favour = _answers(K[np.arange(len(K)), voters.column], voters).T @ self._signs
            chosen.append((favour + random.random_sample(favour.shape)).argmax(axis=1))
        return self._model.classes_[np.concatenate(chosen)]

    def _blocks(self, X: Any) -> Iterator[Floats]:
        """Add the constant voter's column, last, at a value above every threshold."""
        return (np.column_stack([K, np.ones(len(K))]) for K in self._model._test_blocks(X))

    def _margins(self, X: Any, y: Any, limit: float = np.inf) -> Floats:
        weights = np.roll(self._weights, -1, axis=1)
        votes = np.hstack([weights @ K.clip(-limit, limit).T for K in self._blocks(X)])
        codes = self._model._class_numbers(X, y, votes.shape[1])
        if (codes < 0).any():
            raise ValueError(
                f"The label at position {codes.argmin()} is none of the model's classes, so it "
                "has no margin. Leave that item out."
            )
        return np.where(self._signs == 0, np.nan, self._signs)[:, codes] * votes

    def _draw(self, n_voters: int, random: np.random.RandomState) -> Voters:
        tables = self._table.reshape(len(self._table), -1)
        drawn = np.array([random.choice(len(p), n_voters, p=p / p.sum()) for p in tables])
        opposite, column = np.divmod(drawn, self._table.shape[2])
        return Voters(column - 1, random.uniform(-1, 1, drawn.shape), 1.0 - 2 * opposite)


def _answers(similarities: Floats, voters: Voters) -> Floats:
    return np.where(similarities > voters.threshold, voters.sign, -voters.sign)


def _drop_single(values: NDArray[Any]) -> Any:
    """Drop the axis of the problems when there is only one."""
    if len(values) > 1:
        return values
    return values[0] if values.ndim > 1 else float(values[0])
