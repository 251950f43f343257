import csv
import io
import shlex
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from pbsc.cli import main


@dataclass
class Result:
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line in this process, in an empty folder, and check its status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pbsc._progress._QUIET_SECONDS", 1e6)  # however busy the machine is

    def run_line(line, status=0):
        arguments = shlex.split(line)
        if arguments[0] in ("fit", "evaluate", "reproduce"):
            arguments[1:1] = ["--jobs", "1"]
        found = main(arguments)
        result = Result(*capsys.readouterr())
        assert found == status, result.err
        return result

    return run_line


@pytest.fixture
def write(run):
    def write_rows(name, rows, separator=","):
        with Path(name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows(rows)

    return write_rows


@pytest.fixture
def words(write):
    """Write words.csv and new.csv, and return the former's rows."""
    stems = ["walk", "jump", "talk", "play", "look", "wait", "call", "open", "pull", "push"]
    pairs = [
        (stem + end, tense) for stem in stems for end, tense in [("ed", "past"), ("ing", "now")]
    ]
    rows = [[f"w{i}", word, tense] for i, (word, tense) in enumerate(pairs)]
    write("words.csv", [["id", "text", "label"], *rows])
    write("new.csv", [["id", "text"], ["z", "kicked"], ["a", "kicking"]])
    return rows


@pytest.fixture
def points():
    """Return 30 IDs, their labels, and their distances. The last 6 are to predict."""
    codes = np.arange(30) % 3
    places = 2 * np.eye(3)[codes] + np.random.RandomState(0).randn(30, 3) / 3
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    return np.array([f"p{i}" for i in range(30)]), np.array([*"abc"])[codes], distances


@pytest.fixture
def write_matrix(write, points):
    def write_block(name, values, rows, columns):
        ids = points[0]
        write(name, [["", *ids[columns]], *([ids[i], *values[i, columns].tolist()] for i in rows)])
        write("labels.csv", [["id", "label"], *zip(*points[:2], strict=True)])

    return write_block
