"""The paper's LINEAR: PBSC-A's box with a linear loss, which has a closed form."""

from typing import Any

import numpy as np

from pbsc._learning import Task, Tuned, problem_groups, score_folds
from pbsc._types import Floats
from pbsc.baselines._base import RivalClassifier
from pbsc.baselines._search import GridPoint, best_of, untuned

_ROUNDING = 1e-13  # of the total weight: a smaller sum has no sign
# Classes often get the very same weights, and BLAS's rounding must not choose among them.
_DECIMALS = 12


class LinearVote(RivalClassifier):
    """The vote with weights sign(A^T y) / p, where A = [1, K] has p columns.

    It minimises the Gibbs risk, and shows what PBSC gains by its quadratic loss. It has nothing
    to tune but the similarity.

    Parameters
    ----------
    similarity, power, multiclass, probability, class_weight, cv, n_jobs, random_state, verbose
        As in `SimilaritySVC`.

    Attributes
    ----------
    coef_, intercept_ : a row for each two-class problem, a column for each item of `support_`.
    """

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        multiclass: str = "ovr",
        probability: bool = True,
        class_weight: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.multiclass = multiclass
        self.probability = probability
        self.class_weight = class_weight
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    def _tune(self, K: Floats, task: Task, comparing: bool) -> Tuned:
        if not self._needs_folds(comparing):
            return untuned()

        def vote(index: int) -> Floats:
            train, held = task.folds[index]
            weights = task.weights * np.bincount(train, minlength=len(task.y))
            coef, intercept = self._solve(K, task, weights)
            return (K[held] @ coef.T + intercept).round(_DECIMALS)

        return best_of([GridPoint({}, score_folds(task, vote, self.n_jobs, self.multiclass))])

    def _refit(self, K: Floats, task: Task, tuned: Tuned) -> None:
        self._keep(*self._solve(K, task, task.weights))

    def _votes(self, K: Floats) -> Floats:
        return super()._votes(K).round(_DECIMALS)

    def _solve(self, K: Floats, task: Task, weights: Floats) -> tuple[Floats, Floats]:
        """Fit the rows that have weight. In a square matrix, only those items vote."""
        problems = []
        for group in problem_groups(task.y, task.n_classes, self.multiclass):
            problems.append(np.zeros_like(group.signs))
            problems[-1][:, group.rows] = (group.signs * weights)[:, group.rows]
        signed = np.concatenate(problems)
        sums = np.column_stack([signed.sum(axis=1), signed @ K])
        votes = np.ones(sums.shape, dtype=bool)
        if task.square:
            votes[:, 1:] = signed != 0
        decided = votes & (np.abs(sums) > _ROUNDING * weights.sum())
        w = np.sign(sums) * decided / votes.sum(axis=1, keepdims=True)
        return w[:, 1:], w[:, 0]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags
