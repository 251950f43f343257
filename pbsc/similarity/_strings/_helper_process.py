"""Long calls into a library that cannot be interrupted, made in a process that can be ended."""

import contextlib
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from pbsc._parallel import checkpoint

R = TypeVar("R")

# It works on a second thread, so that the first sees the pipe close however the parent ends.
# A fork of the parent would hold the pipe open, so a third watches for the parent to change.
_SERVE = """
import os, pickle, signal, sys, threading, time
signal.signal(signal.SIGINT, signal.SIG_IGN)

def watch(parent):
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)

threading.Thread(target=watch, args=[os.getppid()]).start()

def answer(call):
    try:
        pickle.dump(call(), sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except BaseException:
        os._exit(1)

try:
    while True:
        threading.Thread(target=answer, args=[pickle.load(sys.stdin.buffer)]).start()
finally:
    os._exit(0)
"""
_SECONDS_BETWEEN_CHECKS = 0.05


class Imported:
    """Arrives in the helper as the object of this name. Not every compiled function pickles."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self.name,)


class HelperProcesses:
    """Starts a process for each thread that needs one. They end when this object does."""

    def __init__(self) -> None:
        self.idle: list[subprocess.Popen[bytes]] = []

    def run(self, call: Callable[[], R]) -> R | None:
        """Return `call()`, which must pickle, or None where no process can answer."""
        try:
            helper = self.idle.pop()
        except IndexError:
            if (started := _start()) is None:
                return None
            helper = started
            weakref.finalize(self, _end, helper)
        answers: list[R] = []
        asking = threading.Thread(target=_ask, args=(helper, call, answers), daemon=True)
        try:
            asking.start()
            while asking.is_alive():
                asking.join(_SECONDS_BETWEEN_CHECKS)
                checkpoint()
        except BaseException:
            helper.kill()
            helper.wait()
            raise
        if not answers:
            return None
        self.idle.append(helper)
        return answers[0]


def _start() -> "subprocess.Popen[bytes] | None":
    # In a frozen application the executable is the application itself.
    if not sys.executable or getattr(sys, "frozen", False):
        return None
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
    except OSError:
        return None


def _ask(helper: Any, call: Callable[[], R], answers: list[R]) -> None:
    with contextlib.suppress(Exception):  # the caller sees that there is no answer
        pickle.dump(call, helper.stdin)
        helper.stdin.flush()
        answers.append(pickle.load(helper.stdout))


def _end(helper: Any) -> None:
    helper.kill()
    helper.wait()
    for pipe in helper.stdin, helper.stdout:
        with contextlib.suppress(OSError):
            pipe.close()
