"""What the machine can give: memory and threads."""

import contextlib
import functools
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

from pbsc._advice import Message

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
_ALWAYS_FITS = 64 * 2**20


def memory_limit() -> float:
    """Return the bytes this process may use: the machine's, or a container's or `ulimit`'s."""
    import psutil

    return min([psutil.virtual_memory().total, *_cgroup_limits(), *_ulimits()])


def _cgroup_limits() -> Iterator[int]:
    """Containers set a limit at the root. Slurm and systemd set one on the way to our own group."""
    groups = {Path()}
    with contextlib.suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "memory" in controllers.split(","):
                own = Path(name.lstrip("/"))
                groups |= {own, *own.parents}
    for group in groups:
        for file in group / "memory.max", "memory" / group / "memory.limit_in_bytes":
            with contextlib.suppress(OSError, ValueError):
                yield int((_CGROUPS / file).read_text())


def _ulimits() -> Iterator[int]:
    """`ulimit -v` and `-d` also count what libraries and threads have mapped and never use."""
    import psutil

    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        used = process.memory_info()
        for kind, mapped in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield max(limit - max(mapped - used.rss, 0), 0)


def fits_in_memory(n_bytes: float) -> bool:
    return n_bytes <= _ALWAYS_FITS or n_bytes <= memory_limit()


def require_memory(n_bytes: float, what: str, way_out: str) -> None:
    """Refuse `what` before it allocates more than the process may use. Both may be a `Message`."""
    if not fits_in_memory(n_bytes):
        needed, limit = in_size(n_bytes), in_size(memory_limit())
        amounts = f" needs about {needed}, and this process may use {limit}. "
        raise MemoryError(Message(what, amounts, way_out))


def in_size(n_bytes: float) -> str:
    return f"{n_bytes / 2**30:,.1f} GiB" if n_bytes >= 2**30 else f"{n_bytes / 2**20:,.0f} MiB"


@functools.cache
def _blas_controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks)

    return ThreadpoolController()


class _SharedLimit:
    """BLAS's thread count is global, so the first user sets it and the last restores it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users: list[int] = []  # the thread of each
        self.limiter: Any = None

    def enter(self, thread: int) -> None:
        with self.lock:
            if not self.users:
                self.limiter = _blas_controller().limit(limits=1, user_api="blas")
            self.users.append(thread)

    def leave(self, thread: int) -> None:
        with self.lock:
            self.users.remove(thread)
            if not self.users:
                self.limiter.restore_original_limits()

    def continue_in_child(self) -> None:
        """Only the thread that forked lives on, so the others will never leave."""
        was_limited = bool(self.users)
        self.users = [user for user in self.users if user == threading.get_ident()]
        self.lock.release()
        if was_limited and not self.users:
            self.limiter.restore_original_limits()


_limit = _SharedLimit()
if hasattr(os, "register_at_fork"):
    # A fork waits for the lock, or the child would inherit it held and the limit half set.
    os.register_at_fork(
        before=_limit.lock.acquire,
        after_in_parent=_limit.lock.release,
        after_in_child=_limit.continue_in_child,
    )


@contextlib.contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS to one thread: `n_jobs` alone then decides how many cores are busy."""
    _limit.enter(thread := threading.get_ident())
    try:
        yield
    finally:
        _limit.leave(thread)
