"""Choosing how to fit data whose whole matrix is not wanted, or is too large."""

from typing import Any

from sklearn.utils import check_random_state

from pbsc._inputs import Source
from pbsc._learning import Task
from pbsc.estimators._pbsc._large._prototypes import SELECTIONS
from pbsc.estimators._pbsc._large._streaming import StreamedTraining
from pbsc.estimators._pbsc._training import Training


def large_training(
    source: Source,
    task: Task,
    multiclass: str,
    prototypes: Any,
    selection: str,
    solver: str,
    random_state: Any,
    client: Any,
    n_jobs: int | None,
) -> Training | None:
    """Return the training that suits this source, or None if its whole matrix does."""
    if prototypes is None:
        return None
    random = check_random_state(random_state)
    chosen = SELECTIONS[selection](source, task, prototypes, random)
    return StreamedTraining(source, task, multiclass, chosen, random, client, n_jobs)
