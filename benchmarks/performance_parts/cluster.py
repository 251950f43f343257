"""The sums of a fit with prototypes on one Dask worker and on two. Needs two idle cores."""

import time
from typing import Any
from unittest import mock

import numpy as np
from dask.distributed import Client, LocalCluster

from pbsc import PBSCN
from pbsc.estimators._pbsc._large._row_sums import RowSums

from .harness import figure, table
from .prototypes import synthetic_strings

N_STRINGS = 200_000


def fit(items: list[str], y: Any, client: Any) -> tuple[float, float, PBSCN]:
    """Return the seconds by the clock of the sums and of the whole fit, and the model."""
    stream, spent = RowSums.stream, []

    def timed_stream(*arguments: Any) -> Any:
        start = time.perf_counter()
        yield from stream(*arguments)
        spent.append(time.perf_counter() - start)

    start = time.perf_counter()
    with mock.patch.object(RowSums, "stream", timed_stream):
        model = PBSCN("spectrum", prototypes=1000).fit(items, y, client=client)
    return spent[0], time.perf_counter() - start, model


def fit_on_workers(items: list[str], y: Any, n_workers: int) -> tuple[float, float, PBSCN]:
    options = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=n_workers, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        # The workers' imports are not part of the sums.
        PBSCN("spectrum", prototypes=20).fit(items[:20_000], y[:20_000], client=client)
        return fit(items, y, client)


def section() -> str:
    items, y = synthetic_strings(N_STRINGS, seed=1)
    runs = {"none": fit(items, y, None)} | {n: fit_on_workers(items, y, n) for n in (1, 2)}
    local = runs["none"][2].coef_
    rows = [
        [
            name,
            figure(sums),
            f"{runs[1][0] / sums:.2f}",
            figure(whole),
            f"{np.abs(model.coef_ - local).max() / np.abs(local).max():.0e}",
        ]
        for name, (sums, whole, model) in runs.items()
    ]
    header = "Workers", "Sums, seconds", "Speed", "Whole fit, seconds", "Change in the weights"
    return table(header, rows)
