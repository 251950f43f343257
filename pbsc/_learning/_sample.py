"""A sample of rows on which ridge regression chooses as it would on all of them."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from pbsc._inputs import Ids, id_order
from pbsc._learning._task import Task
from pbsc._types import Indices

_LEAST_A_CLASS = 6


def sample_rows(task: Task, n: int, ids: Ids | None = None, random_state: Any = 0) -> Indices:
    """Return about n rows with a weight: each class's share, whatever the order of the IDs.

    A class that is thinned to one or two items cannot be learnt, and would only add noise. So
    small classes keep several members, and where there is no room for all, some stay out whole.
    Bundles are thinned like the rest: what remains of one still leaves together.
    """
    rows = id_order(ids, len(task.y))
    rows = check_random_state(random_state).permutation(rows[task.weights[rows] > 0])
    if len(rows) <= n or not task.n_classes:
        return np.sort(rows[:n])
    y = task.y[rows]
    sizes = np.bincount(y, minlength=task.n_classes)
    shares = np.ceil(sizes * n / len(rows)).astype(np.intp)
    quotas = np.maximum(shares, np.minimum(sizes, _LEAST_A_CLASS))
    by_class = np.argsort(y, kind="stable")
    place = np.empty(len(y), np.intp)
    place[by_class] = np.arange(len(y)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    # Classes come in the order of their first rows, which favours the large ones.
    arrivals = y[place == 0]
    admitted = arrivals[: max(2, np.searchsorted(np.cumsum(quotas[arrivals]), 1.2 * n))]
    return np.sort(rows[(place < quotas[y]) & np.isin(y, admitted)])
