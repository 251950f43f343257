"""Choosing among the whole matrix, its sparse entries and prototypes, and saying what it costs."""

from dataclasses import dataclass
from typing import Any

from joblib import effective_n_jobs
from sklearn.utils import check_random_state

from pbsc._advice import Argument, Message, warn
from pbsc._inputs import Source, TrainingData
from pbsc._learning import Task
from pbsc._progress import expect
from pbsc._resources import fits_in_memory, in_size
from pbsc.estimators._pbsc._large._prototypes import SELECTIONS
from pbsc.estimators._pbsc._large._sparse_training import SparseTraining
from pbsc.estimators._pbsc._large._streaming import StreamedTraining, streaming_bytes
from pbsc.estimators._pbsc._training import Training

_MOST_SMALL_CELLS = 2500**2  # up to here a sparse matrix is made dense, for the exact tuning
_MOST_SPARSE_SHARE = 0.1
_PAIRS = 2e8  # the budget of "auto": items times prototypes
_LEAST_AUTO, _MOST_AUTO = 1000, 4000
_FLOPS_A_SECOND = 4e10  # on one core
_SPARSE_WORK_A_SECOND = 4e6  # entries times classes, over all the iterations of a usual fit

Sized = TrainingData | Source  # the plan is the same before a measure is chosen and after


@dataclass(frozen=True)
class FitPlan:
    """An estimator's arguments, as far as they decide how the similarities are held."""

    prototypes: int | str | None
    selection: str
    multiclass: str
    solver: str
    random_state: Any
    n_jobs: int | None

    def loads_whole(self, source: Source) -> bool:
        return not self._stays_sparse(source) and not self._has_prototypes(source)

    def n_prototypes(self, data: Sized, task: Task) -> int | None:
        """Return how many items vote, or None if all of them do."""
        if self._stays_sparse(data) or not self._has_prototypes(data):
            return None
        n = _budgeted_count(data, task) if self.prototypes == "auto" else self.prototypes
        return min(int(n or 0), data.shape[1])

    def training(self, source: Source, task: Task, client: Any) -> Training:
        """Return the training of a source that is not loaded whole."""
        if (n := self.n_prototypes(source, task)) is None:
            return SparseTraining(source.sparse(), task, self.multiclass, self.n_jobs)
        random = check_random_state(self.random_state)
        chosen = SELECTIONS[self.selection](source, task, n, random)
        return StreamedTraining(source, task, self.multiclass, chosen, random, client, self.n_jobs)

    def announce(self, data: Sized, task: Task) -> None:
        """Say what "auto" chose, and whether the fit will take many minutes.

        Only the algebra is counted. A slow measure is noticed from its pace, within seconds.
        """
        (n_rows, n_columns), n_threads = data.shape, effective_n_jobs(self.n_jobs)
        if self._stays_sparse(data):
            work = (data.n_entries + 5 * n_rows) * task.n_classes / _SPARSE_WORK_A_SECOND
            way_out = Message("Raising ", Argument("tol"), " or ", Argument("n_jobs"), " helps.")
            expect(work / n_threads, way_out)
        elif n := self.n_prototypes(data, task):
            if self.prototypes == "auto":
                warn(_chosen(data, n))
            flops = n * n * (n_rows + 8 * n)
            expect(flops / _FLOPS_A_SECOND / n_threads, "Fewer prototypes would be quicker.")
        elif fits_in_memory(data.whole_bytes):
            way_out = Message(
                f"With every item voting it needs up to {in_size(data.whole_bytes)}. Passing ",
                Argument("prototypes", min(_budgeted_count(data, task), n_columns // 5)),
                " is far quicker, at some cost in accuracy.",
            )
            flops = 2 * n_rows * n_columns * min(data.shape)
            expect(flops / _FLOPS_A_SECOND / n_threads, way_out)

    def _stays_sparse(self, data: Sized) -> bool:
        # The paper's descents read dense columns.
        if not data.is_sparse or self.solver != "auto" or self.prototypes not in (None, "auto"):
            return False
        n_cells = data.shape[0] * data.shape[1]
        if not fits_in_memory(data.whole_bytes):
            return True
        return n_cells > _MOST_SMALL_CELLS and data.n_entries <= _MOST_SPARSE_SHARE * n_cells

    def _has_prototypes(self, data: Sized) -> bool:
        if self.prototypes == "auto":
            return not fits_in_memory(data.whole_bytes)
        return self.prototypes is not None


def _budgeted_count(data: Sized, task: Task) -> int:
    """Return as many prototypes as the budget of pairs allows, and half of the memory."""
    n = int(min(max(round(_PAIRS / data.shape[0], -2), _LEAST_AUTO), _MOST_AUTO))
    while n > 100 and not fits_in_memory(2 * streaming_bytes(task, n, len(task.folds))):
        n -= 100
    return n


def _chosen(data: Sized, n: int) -> Message:
    return Message(
        f"The whole {data.shape[0]:,} x {data.shape[1]:,} matrix would need about "
        f"{in_size(data.whole_bytes)}, so {n:,} prototypes vote. All items are still fitted. "
        "More are slower and usually more accurate: choose with ",
        Argument("prototypes", n),
        ".",
    )
