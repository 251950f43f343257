import contextlib
import os
import subprocess
import sys
import time

import psutil
import pytest


def running(processes):
    def is_running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return list(filter(is_running, processes))


def soon(condition, seconds):
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.05)
    return condition()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to handle")
def test_sigterm_leaves_no_workers_and_no_files(tmp_path):
    shared = tmp_path / "shared"
    shared.mkdir()
    rows = (f"word{i}s,{'ab'[i % 2]}" for i in range(600))  # enough for a matrix in a shared file
    (tmp_path / "words.csv").write_text("\n".join(["text,label", *rows]))
    arguments = f"evaluate {tmp_path}/words.csv -s levenshtein --partitions 200 --jobs 2"
    with subprocess.Popen(
        [sys.executable, "-m", "pbsc", *arguments.split()],
        env=os.environ | {"JOBLIB_TEMP_FOLDER": str(shared)},
        stderr=subprocess.DEVNULL,
    ) as command:
        children = []
        try:
            assert soon(lambda: any(path.is_file() for path in shared.rglob("*")), 60)
            children = psutil.Process(command.pid).children(recursive=True)
            assert len(children) >= 2
            command.terminate()
            assert command.wait(30) != 0
            assert soon(lambda: not running(children), 20)
            assert list(shared.iterdir()) == []
        finally:
            command.kill()
            for child in running(children):
                child.kill()
