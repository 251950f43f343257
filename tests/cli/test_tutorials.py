"""The shell blocks of each tutorial run as they are printed."""

import csv
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/tutorials.md").read_text("utf-8")
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")


def session(title, folder):
    python = shlex.quote(sys.executable)
    commands = f'python() {{ {python} "$@"; }}\npbsc() {{ python -m pbsc "$@"; }}\n'
    blocks = re.findall(r"^```sh\n(.*?)^```", SECTIONS[title], re.DOTALL | re.MULTILINE)
    done = subprocess.run(
        ["sh", "-ec", commands + "".join(blocks)],
        cwd=folder,
<<<<<<< Updated upstream
        env={name: value for name, value in os.environ.items() if name != "PBSC_DATA"},
=======
        env={name: value for name, value in os.environ.items() if name != "PBSC_DATA"}
        | environment,
>>>>>>> Stashed changes
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_tutorial_has_a_test():
    assert len(SECTIONS) == 3


def test_fasta(tmp_path):
    printed = session("From FASTA to predictions", tmp_path)
    assert float(re.search(r"errs on at most ([\d.]+)%", printed)[1]) < 20  # guessing: 48
    with (tmp_path / "predictions.csv").open() as file:
        header, *rows = csv.reader(file)
    assert (header, len(rows)) == (["id", "label", "p_EI", "p_IE", "p_N"], 5)


def test_blast(tmp_path):
    printed = session("From BLAST hits to a comparison", tmp_path)
    assert float(re.search(r"asymmetry +(\S+)", printed)[1]) > 0
    assert float(re.search(r"^pbsc-a +(\S+)", printed, re.MULTILINE)[1]) < 0.33  # guessing: 0.67


def test_spreadsheet(tmp_path):
    printed = session("From a spreadsheet of names to a saved model", tmp_path)
    assert "compression: With 95% confidence" in printed
    assert re.search(r"1,person,.*,Greta Lindqvist,.*\n2,company,", printed)
