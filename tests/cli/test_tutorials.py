"""The shell blocks of the tutorials and of the recipes run as they are printed."""

import csv
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pbsc

DOCS = Path(__file__).parents[2] / "docs"
TUTORIALS = (DOCS / "tutorials.md").read_text("utf-8")
SECTIONS = dict(section.split("\n", 1) for section in TUTORIALS.split("\n## ")[1:])
CODE = r"\n\n```py\n(.*?)^```"
ONE_CORE = {"LOKY_MAX_CPU_COUNT": "1"}  # starting workers would take longer than these fits

pytestmark = pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")


def session(text, folder, **environment):
    python = shlex.quote(sys.executable)
    commands = f'python() {{ {python} "$@"; }}\npbsc() {{ python -m pbsc "$@"; }}\n'
    blocks = re.findall(r"^```sh\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks
    inherited = {name: value for name, value in os.environ.items() if name != "PBSC_DATA"}
    done = subprocess.run(
        ["sh", "-ec", commands + "".join(blocks)],
        cwd=folder,
        env=inherited | ONE_CORE | environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_tutorial_has_a_test():
    assert len(SECTIONS) == 3


def test_fasta(tmp_path):
    printed = session(SECTIONS["From FASTA to predictions"], tmp_path)
    assert float(re.search(r"errs on at most ([\d.]+)%", printed)[1]) < 20  # guessing: 48
    with (tmp_path / "predictions.csv").open() as file:
        header, *rows = csv.reader(file)
    assert (header, len(rows)) == (["id", "label", "p_EI", "p_IE", "p_N"], 5)


def test_blast(tmp_path):
    printed = session(SECTIONS["From BLAST hits to a comparison"], tmp_path)
    assert float(re.search(r"asymmetry +(\S+)", printed)[1]) > 0
    assert float(re.search(r"^pbsc-n +(\S+)", printed, re.MULTILINE)[1]) < 0.33  # guessing: 0.67


def test_spreadsheet(tmp_path):
    printed = session(SECTIONS["From a spreadsheet of names to a saved model"], tmp_path)
    assert "compression: With 95% confidence" in printed
    assert re.search(r"1,person,.*,Greta Lindqvist,.*\n2,company,", printed)


def test_proteins_from_groups_to_strangers(tmp_path, data_dir):
    printed = session((DOCS / "trust.md").read_text("utf-8"), tmp_path, PBSC_DATA=str(data_dir))
    assert "came in groups" in " ".join(printed.split())
    with (tmp_path / "answers.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[-2:] == ["familiarity", "set"]
    assert sum(not row["label"] for row in rows) > 0.3 * len(rows)  # chance: 0.1


def test_the_recipes_extend_a_copy_of_the_package(tmp_path):
    page, flags = (DOCS / "extending.md").read_text("utf-8"), re.DOTALL | re.MULTILINE
    for folder in reversed(pbsc.__path__):
        shutil.copytree(folder, tmp_path / "pbsc", dirs_exist_ok=True)
    files = re.findall(r"^The file `(\S+)`:" + CODE, page, flags)
    entries = re.findall(r"to `(\w+)` in `(\S+)`:" + CODE, page, flags)
    assert len(files) + len(entries) == page.count("```py\n")
    for path, code in files:
        with (tmp_path / path).open("x", encoding="utf-8") as file:
            file.write(code)
    for registry, path, entry in entries:
        text = (tmp_path / path).read_text("utf-8")
        start = re.search(rf"^{registry}\b.* = {{\n", text, re.MULTILINE).end()
        (tmp_path / path).write_text(text[:start] + entry + text[start:], "utf-8")
    printed = session(page, tmp_path, PYTHONPATH=str(tmp_path))
    assert re.search(r"model +ClassMeans\n.*shared_ending\(length=2\)", printed, re.DOTALL)
    assert re.search(r"^new,past,.*,past$", printed, re.MULTILINE)
