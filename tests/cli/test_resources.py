"""Memory checks see every limit, a fork leaves no lock held, and threads stop when asked."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time

import psutil
import pytest
from threadpoolctl import threadpool_limits

from pbsc import _resources
from pbsc._advice import Argument, Message, message_of
from pbsc._parallel import checkpoint, cores_to_itself, thread_map
from pbsc._resources import memory_limit, require_memory, single_threaded_blas

UNDER_A_LIMIT = """
import resource, numpy
from pbsc._parallel import checkpoint, cores_to_itself, thread_map
from pbsc._resources import memory_limit
resource.setrlimit(resource.{}, (2**31, resource.RLIM_INFINITY))
print(limit := memory_limit())
numpy.empty(limit - 2**27, "u1")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
@pytest.mark.parametrize("kind", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_ulimit_is_seen_and_what_it_leaves_can_be_had(kind):
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    code = UNDER_A_LIMIT.format(kind)
    assert (
        2**30 < int(subprocess.check_output([sys.executable, "-c", code], env=one_thread)) <= 2**31
    )


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/job/step", "job/memory.max"),
        ("4:memory:/job/step", "memory/job/step/memory.limit_in_bytes"),
    ],
)
def test_a_cgroups_limit_is_seen(line, file, tmp_path, monkeypatch):
    monkeypatch.setattr(_resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_resources, "_OWN_CGROUPS", tmp_path / "own")
    (tmp_path / "own").write_text(line)
    (tmp_path / "memory.max").write_text("max\n")
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text("1000\n")
    assert memory_limit() == 1000


def test_a_system_without_posix_refuses_too(tmp_path, monkeypatch):
    monkeypatch.delattr(psutil, "RLIMIT_AS", raising=False)
    monkeypatch.setattr(_resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_resources, "_OWN_CGROUPS", tmp_path / "none")
    total = psutil.virtual_memory().total
    require_memory(total, "This", "")
    with pytest.raises(MemoryError, match="This needs about") as caught:
        require_memory(total + 1, "This", Message("Pass ", Argument("prototypes", 9)))
    assert Argument("prototypes", 9) in message_of(caught.value).parts


def blas_threads():
    return {
        one["num_threads"] for one in _resources._blas_controller().select(user_api="blas").info()
    }


def use_blas(expected):
    with single_threaded_blas():
        assert blas_threads() == {1}
    assert blas_threads() == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_predicts():
    is_inside, may_leave = threading.Event(), threading.Event()

    def predict():
        with single_threaded_blas():
            with _resources._limit.lock:
                is_inside.set()
                time.sleep(0.2)
            may_leave.wait()

    blas_threads()
    with threadpool_limits(2, "blas"):
        child = multiprocessing.get_context("fork").Process(target=use_blas, args=[blas_threads()])
        (thread := threading.Thread(target=predict)).start()
        is_inside.wait()
        child.start()
        child.join(20)
        child.kill()
        may_leave.set()
        thread.join()
    assert child.exitcode == 0


def test_a_worker_starts_threads_only_when_it_has_the_cores():
    def runs_alone():
        return (
            thread_map(lambda _: threading.get_ident(), range(2), 2) == [threading.get_ident()] * 2
        )

    def work(_):
        with cores_to_itself():
            inside = runs_alone()
        return inside, runs_alone()

    assert thread_map(work, range(2), 2) == [(False, True)] * 2


def test_inner_threads_hear_that_the_outer_map_failed():
    is_running, finished = threading.Event(), []

    def inner(_):
        is_running.set()
        for _ in range(2000):
            checkpoint()
            time.sleep(0.01)
        finished.append(True)

    def outer(fails):
        if fails:
            is_running.wait()
            raise ValueError("outer")
        with cores_to_itself():
            thread_map(inner, range(2), 2)

    with pytest.raises(ValueError, match="outer"):
        thread_map(outer, [False, True], 2)
    assert not finished
