"""Timing and peak memory of one call, in a process of its own."""

import multiprocessing
import platform
import re
import resource
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from pbsc._types import Floats
from pbsc.datasets._generators import waveform

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
GAMMA = 0.02


def isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a new process, on one thread."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_on_one_thread, function, *arguments).result()


def _on_one_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    with threadpool_limits(1):
        return function(*arguments)


def peak_bytes() -> int:
    """Return this process's largest resident size so far."""
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage would also count the parent before exec
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def timed(function: Callable[[], Any], budget: float = 2.0) -> tuple[float, Any]:
    """Return the least CPU time of up to five calls, and the last result. Slow calls run once."""
    seconds: list[float] = []
    while len(seconds) < 5 and sum(seconds) < budget:
        start = time.process_time()
        result = function()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def waveform_items(m: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Return generated Waveform vectors, labelled +1 for class 0 and -1 for the rest."""
    X, classes = waveform(m, seed)
    return X, np.where(classes == 0, 1.0, -1.0)


def rbf(X: Floats, Y: Floats) -> Floats:
    """Computed in place, so that making the matrix does not set the peak of memory."""
    K = X @ np.ascontiguousarray(2 * Y.T)
    K -= (X**2).sum(axis=1)[:, None]
    K -= (Y**2).sum(axis=1)
    K *= GAMMA
    return np.exp(np.minimum(K, 0, out=K), out=K)


def product_seconds(m: int) -> float:
    """Return the time of one product K w, which no fit can be faster than."""
    X, y = waveform_items(m)
    K, repeats = rbf(X, X), max(1, 10**8 // m**2)
    return timed(lambda: [K @ y for _ in range(repeats)])[0] / repeats


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def machine() -> str:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    kernel = next((pool.get("architecture") for pool in threadpool_info()), None)
    packages = ", ".join(f"{p} {version(p)}" for p in ("numpy", "scipy", "scikit-learn", "piqp"))
    python = ".".join(map(str, sys.version_info[:2]))
    processor = names[0] if names else platform.machine()
    return f"Machine: {processor} (BLAS kernel: {kernel}), Python {python}, {packages}."
