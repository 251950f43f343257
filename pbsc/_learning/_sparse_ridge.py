"""Scoring a sparse similarity by ridge regression on a few folds, since it has no closed form."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from pbsc._learning._closed_form import STRENGTHS, ClosedForm, best_strength, within
from pbsc._learning._problems import problem_signs
from pbsc._learning._task import Task
from pbsc._progress import stage
from pbsc._types import Floats
from pbsc.solvers import SparseDesign, SparseRidge

_MOST_CLASSES, _MERGED_CLASSES = 48, 16
_ROWS_TO_SCORE = 3000
_MOST_WORK = 5e7  # entries times classes times folds, beyond which one fold must do
_RANGE = 1e-4, 1e3  # of strengths, in units of a usual row's squared norm


def sparse_closed_form(
    K: sparse.csr_array,
    task: Task,
    near: float | None = None,
    strengths: Sequence[float] = STRENGTHS,
    n_jobs: int | None = None,
) -> ClosedForm:
    """Return the best held-out score of a sparse matrix, as `closed_form` does of a dense one."""
    signs = problem_signs(task.n_classes, "ovr")[:, task.y]
    folds = [_RidgeFold(K, task, fold, signs, n_jobs) for fold in range(sparse_folds(K, task))]
    squares = K.power(2).sum(axis=1)
    usual = float(np.median(squares[squares > 0])) if squares.any() else 1.0
    sizes: dict[float, float] = {}

    with stage("Tuning on held-out items") as advance:

        def votes_at(strength: float) -> Floats:
            votes, size = zip(*(fold.fit(strength) for fold in folds), strict=True)
            sizes[strength] = float(np.mean(size))
            advance()
            return np.concatenate(votes)

        rows = np.concatenate([held for _, held in task.folds[: len(folds)]])
        useful = within(strengths, _RANGE[0] * usual, _RANGE[1] * usual)
        found = best_strength(task, rows, votes_at, useful, near or 0.3 * usual)
    return replace(found, weight_size=sizes[found.strength])


def sparse_folds(K: sparse.csr_array, task: Task) -> int:
    """Return how many of the first folds are worth solving. The user's own all are."""
    if task.own_folds:
        return len(task.folds)
    sizes = np.cumsum([len(held) for _, held in task.folds])
    affordable = _MOST_WORK // ((K.nnz + len(task.y)) * task.n_classes)
    return int(max(1, min(1 + np.searchsorted(sizes[:-1], _ROWS_TO_SCORE), affordable)))


def fewer_classes(task: Task) -> Task:
    """Merge hundreds of classes into a few of equal size, on which the same setting wins.

    A merged class's ridge vote is the sum of its members', so every row is still scored.
    """
    if task.n_classes <= _MOST_CLASSES:
        return task
    places = np.argsort(-np.bincount(task.y), kind="stable").argsort()
    return replace(task, y=(places % _MERGED_CLASSES)[task.y], n_classes=_MERGED_CLASSES)


class _RidgeFold:
    """One fold's regression. In a square matrix its held-out items lose their columns."""

    def __init__(
        self, K: sparse.csr_array, task: Task, fold: int, signs: Floats, n_jobs: int | None
    ) -> None:
        train, held = task.folds[fold]
        counts = np.bincount(train, minlength=len(task.y))
        voters = np.flatnonzero(counts) if task.square else np.arange(K.shape[1])
        design = SparseDesign(K, counts * task.weights, voters)
        self._ridge, self._held = SparseRidge(design, signs, n_jobs), K[held][:, voters]
        # At one q and C, PBSC-N's ridge on the mean loss grows with the number of voters.
        self._scale = design.p / (1 + K.shape[1]) / np.count_nonzero(task.weights)

    def fit(self, strength: float) -> tuple[Floats, float]:
        """Return the held-out votes, and the root mean square of the voters' weights."""
        U = self._ridge.weights(strength * self._scale)
        size = np.linalg.norm(U[:, 1:]) / np.sqrt(U[:, 1:].size)
        return self._held @ U[:, 1:].T + U[:, 0], float(size)
