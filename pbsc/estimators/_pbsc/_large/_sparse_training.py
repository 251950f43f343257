"""Fitting on a sparse matrix, where every item votes and only the entries are held."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from pbsc._advice import Argument, Message
from pbsc._learning import (
    STRENGTHS,
    ClosedForm,
    Task,
    fewer_classes,
    problem_groups,
    sparse_closed_form,
    sparse_folds,
)
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.estimators._pbsc._training import Batch, Training
from pbsc.solvers import SparseDesign, solve_pbsc_a_many

_BYTES_AN_ENTRY = 150  # the designs of a few folds, each by rows and by columns, and their blocks
_BYTES_A_WEIGHT = 80  # labels, solutions, posteriors and the model's own copy
_MOST_UNPROBED, _PROBED = 48, 8  # classes
_USUAL_SWEEPS = 300  # so many are always allowed
_MOST_WORK = 1.5e10  # entries times classes times sweeps: about 40 s


class SparseTraining(Training):
    """Tuning solves a few folds by iteration.

    Ridge regression is linear in the labels, so its search merges many classes into a few.
    PBSC-A is not, and its folds solve every class.
    """

    def __init__(
        self, K: sparse.csr_array, task: Task, multiclass: str, n_jobs: int | None
    ) -> None:
        self.K, self.task, self.n_jobs = K, task, n_jobs
        self._require_memory(multiclass)
        self.groups = problem_groups(task.y, task.n_classes, multiclass)
        self.voters = np.arange(K.shape[1])
        # It limits how small q can get. A dense row with a usual row's norm has entries this large.
        squares = K.power(2).sum(axis=1)
        usual = np.median(squares[squares > 0]) if squares.any() else 1.0
        self.magnitude = float(np.sqrt(usual / K.shape[1]))

    def _require_memory(self, multiclass: str) -> None:
        n, pairs = self.task.n_classes, multiclass == "ovo"
        n_problems = n * (n - 1) // 2 if pairs or n == 2 else n
        require_memory(
            _BYTES_AN_ENTRY * self.K.nnz + _BYTES_A_WEIGHT * n_problems * max(self.K.shape),
            f"A weight for each of {self.K.shape[1]:,} voters in {n_problems:,} two-class problems",
            Message("Pass ", Argument("multiclass", "ovr"), ".")
            if pairs
            else "Merge some classes, or fit on fewer items.",
        )

    @property
    def n_folds(self) -> int:
        return sparse_folds(self.K, self.task)

    def closed_form(self, strengths: Sequence[float]) -> ClosedForm:
        found = self._merged_search(strengths)
        if found.held.task is self.task:
            return found
        return sparse_closed_form(self.K, self.task, None, [found.strength], self.n_jobs)

    def pilot(self, thorough: bool) -> ClosedForm:
        found = self._merged_search(STRENGTHS)
        # The members of a merged class lean on different voters, so their squares add up to its.
        share = found.held.task.n_classes / self.task.n_classes
        return replace(found, weight_size=found.weight_size * np.sqrt(share))

    def _merged_search(self, strengths: Sequence[float]) -> ClosedForm:
        return sparse_closed_form(self.K, fewer_classes(self.task), None, strengths, self.n_jobs)

    def affords(self, q: float) -> bool:
        """Try PBSC-A on a few classes, of all sizes. One step in q can cost it a hundredfold."""
        if self.task.n_classes <= _MOST_UNPROBED or len(self.groups) > 1:
            return True
        (batch,) = self.batches(0)
        by_size = np.argsort(np.bincount(self.task.y), kind="stable")
        few = by_size[np.linspace(0, len(by_size) - 1, _PROBED).astype(np.intp)]
        work = (self.K.nnz + len(self.task.y)) * self.task.n_classes
        most = max(_USUAL_SWEEPS, int(_MOST_WORK / work))
        found = solve_pbsc_a_many(batch.design, batch.targets[few], q, max_iter=most)
        return all(solution.converged for solution in found)

    def batches(self, fold: int | None) -> list[Batch]:
        trains, batches = self.trains(fold), []
        for group in self.groups:
            weights, targets = np.zeros_like(trains), group.signs
            weights[group.rows] = trains[group.rows] * self.task.weights[group.rows]
            if not weights.any():  # a pair of classes with no weight abstains
                weights[group.rows], targets = 1, np.zeros_like(targets)
            # A held-out item must not vote, or it would see itself.
            voters = group.rows[trains[group.rows] > 0] if self.task.square else self.voters
            batches.append(Batch(SparseDesign(self.K, weights, voters), targets, voters))
        return batches

    def scored_rows(self, fold: int) -> Indices:
        return self.task.folds[fold][1]

    def similarities(self, rows: Indices) -> Floats:
        return self.K[rows].toarray()

    def votes(self, fold: int, weights: Floats) -> Floats:
        return self.K[self.scored_rows(fold)] @ weights[:, 1:].T + weights[:, 0]
