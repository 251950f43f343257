"""Running every method on every partition: here, on local processes, or on a Dask cluster."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs

from pbsc._parallel import cluster_map
from pbsc.evaluation._protocol._run import Outcome, Plan, run_task


def outcomes_by_method(
    plan: Plan, n_jobs: int | None, client: Any, verbose: int
) -> Iterator[tuple[str, list[Outcome]]]:
    """Yield each method's outcomes as soon as it has run on all partitions."""
    numbers = range(len(plan.partitions))
    tasks = [(name, number) for name in plan.estimators for number in numbers]
    with _progress(len(tasks), verbose) as show:
        results = iter(_results(plan, tasks, n_jobs, client))
        for name in plan.estimators:
            outcomes = []
            show(name, 0)
            for _ in numbers:
                outcomes.append(next(results))
                show(name, 1)
            yield name, outcomes
        next(results, None)  # lets the pool finish, and remove its shared files


def _results(
    plan: Plan, tasks: list[tuple[str, int]], n_jobs: int | None, client: Any
) -> Iterable[Outcome]:
    if client is not None:
        return cluster_map(client, run_task, tasks, plan)
    n_workers = effective_n_jobs(n_jobs)
    if n_workers == 1 or 2 * len(plan.partitions) <= n_workers:
        # With so few partitions, the cores are better spent on the folds of one fit.
        threaded = replace(plan, n_threads=n_workers)
        return (run_task(threaded, task) for task in tasks)
    # Small fits are mostly Python, so threads would queue. joblib shares large arrays by mmap.
    pool = Parallel(min(n_workers, len(tasks)), return_as="generator", batch_size=1)
    return pool(delayed(run_task)(plan, task) for task in tasks)


@contextlib.contextmanager
def _progress(total: int, verbose: int) -> Iterator[Callable[[str, int], None]]:
    """Give a function that names the method and counts fits. A log gets a line a method."""
    if not verbose:
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not live
    ) as bar:
        task = bar.add_task("", total=total)

        def show(name: str, done: int) -> None:
            bar.update(task, description=escape(name), advance=done)
            if not live and not done:
                print(f"{name}: {bar.tasks[0].completed:g} of {total} fits done", file=sys.stderr)

        yield show
