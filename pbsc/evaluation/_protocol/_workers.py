"""Running every method on every partition: here, on local processes, or on a Dask cluster."""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs

from pbsc._advice import Argument, Message, printable
from pbsc._parallel import cluster_map
from pbsc._progress import stage, whole_fit
from pbsc._resources import memory_limit
from pbsc.evaluation._protocol._run import Outcome, Plan, run_task

_WAY_OUT = Message("To be quicker, pass ", Argument("partitions", 3), " or fewer methods.")


def run_methods(
    plan: Plan,
    n_jobs: int | None,
    client: Any,
    verbose: int,
    on_outcomes: Callable[[str, list[Outcome]], None],
) -> None:
    """Hand over each method's outcomes as soon as it has run on all partitions."""
    numbers = range(len(plan.splits.partitions))
    tasks = [(name, number) for name in plan.entrants for number in numbers]
    with (
        whole_fit(verbose, _WAY_OUT, title=""),
        stage("Evaluating", len(tasks)) as advance_all,
        _stopped_on_exit(_results(plan, tasks, n_jobs, client)) as results,
    ):
        for done, name in enumerate(plan.entrants):
            if verbose and not sys.stderr.isatty():  # a log gets a line a method
                line = f"{printable(name)}: {done * len(numbers)} of {len(tasks)} fits done"
                print(line, file=sys.stderr)
            outcomes = []
            with stage(name, len(numbers)) as advance:
                for _ in numbers:
                    outcomes.append(next(results))
                    advance()
                    advance_all()
            on_outcomes(name, outcomes)
        next(results, None)  # lets the pool finish, and remove its shared files


@contextlib.contextmanager
def _stopped_on_exit(results: Any) -> Iterator[Iterator[Outcome]]:
    """Closing the generator ends its workers and removes their files, whatever interrupted us."""
    try:
        yield results
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib remarks on the abandoned tasks
            results.close()


def _results(
    plan: Plan, tasks: list[tuple[str, int]], n_jobs: int | None, client: Any
) -> Iterator[Outcome]:
    if client is not None:
        return cluster_map(client, run_task, tasks, plan)
    n_cores = effective_n_jobs(n_jobs)
    largest = max(entrant.bytes_a_fit for entrant in plan.entrants.values())
    n_workers = int(min(n_cores, len(tasks), memory_limit() / max(largest, 1)))
    if n_workers <= 1 or 2 * len(plan.splits.partitions) <= n_cores:
        # With so few partitions, or so little memory, the cores go to the folds of one fit.
        threaded = replace(plan, n_threads=n_cores)
        return (run_task(threaded, task) for task in tasks)
    # Small fits are mostly Python, so threads would queue. joblib shares large arrays by mmap.
    pool = Parallel(n_workers, return_as="generator", batch_size=1)
    return pool(delayed(run_task)(plan, task) for task in tasks)  # type: ignore[no-any-return]
