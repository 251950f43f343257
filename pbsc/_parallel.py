"""Maps over threads that Ctrl-C can stop, and over a Dask cluster."""

import contextlib
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from joblib import effective_n_jobs

T = TypeVar("T")
R = TypeVar("R")


class _Stop:
    """Whether a map, or one that it works for, wants no more results."""

    def __init__(self, outer: "_Stop | None") -> None:
        self.outer, self.is_over = outer, False

    def is_set(self) -> bool:
        return self.is_over or (self.outer is not None and self.outer.is_set())


class _Worker(threading.local):
    stop: _Stop | None = None
    may_start_threads = True

    def work_until(self, stop: _Stop) -> None:
        self.stop, self.may_start_threads = stop, False


_worker = _Worker()


class _Cancelled(BaseException):
    """Unwinds a worker whose result is no longer wanted."""


def checkpoint() -> None:
    """Leave a long loop if the `thread_map` that runs it was interrupted or has failed.

    Python delivers Ctrl-C to the main thread alone, so workers have to ask.
    """
    if _worker.stop is not None and _worker.stop.is_set():
        raise _Cancelled


@contextlib.contextmanager
def cores_to_itself() -> Iterator[None]:
    """Let a worker use `thread_map`'s threads, while its siblings all wait for its result."""
    before, _worker.may_start_threads = _worker.may_start_threads, True
    try:
        yield
    finally:
        _worker.may_start_threads = before


def thread_map(function: Callable[[T], R], tasks: Iterable[T], n_jobs: int | None) -> list[R]:
    """Return `function` of each task, in order, on up to `n_jobs` threads and never nested."""
    tasks = list(tasks)
    is_serial = len(tasks) <= 1 or n_jobs == 1 or not _worker.may_start_threads
    if is_serial or (n_threads := min(effective_n_jobs(n_jobs), len(tasks))) <= 1:
        return [function(task) for task in tasks]

    stop = _Stop(_worker.stop)
    with ThreadPoolExecutor(n_threads, initializer=_worker.work_until, initargs=(stop,)) as pool:
        try:
            futures = [pool.submit(function, task) for task in tasks]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
            return [future.result() for future in futures]
        finally:
            stop.is_over = True
            pool.shutdown(cancel_futures=True)


def cluster_map(
    client: Any, function: Callable[..., R], tasks: Iterable[Any], *shared: Any
) -> Iterator[R]:
    """Yield `function(*shared, task)` for each task, in order, computed by Dask's workers.

    Only a few tasks are out at a time, so memory does not grow with their number. What is
    `shared` is sent once, and `function` with each task.
    """
    if not all(hasattr(client, name) for name in ("submit", "nthreads")):
        raise TypeError(
            f"client={client!r} is not a Dask client. Pass dask.distributed.Client(address); "
            'the extra "dask" installs it.'
        )
    # Submitted, not scattered: the scheduler can then send it again if a worker dies.
    common = [_submit(client, _Sealed.open, _Sealed(one)) for one in shared]
    window = 2 * max(sum(client.nthreads().values()), 1)
    pending: deque[Any] = deque()
    try:
        for task in tasks:
            pending.append(_submit(client, _call, function, _Sealed(task), *common))
            if len(pending) >= window:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        client.cancel([*common, *pending])


class _Sealed:
    """Keeps Dask from searching a list of items for tasks and keys."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def open(self) -> Any:
        return self.content


def _call(function: Callable[..., R], task: _Sealed, *shared: Any) -> R:
    return function(*shared, task.open())


def _submit(client: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(function, *arguments, pure=False)
