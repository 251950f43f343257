"""Every doctest and every ```python block of the manual runs, and links lead somewhere."""

import doctest
import importlib
import os
import re
from pathlib import Path

import pytest

from pbsc.datasets import entry_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = [path for ending in ("py", "pyx") for path in (ROOT / "pbsc").rglob(f"*.{ending}")]
WITH_EXAMPLES = sorted(path for path in SOURCES if ">>> " in path.read_text("utf-8"))


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    if os.environ.get("PBSC_DATA"):
        monkeypatch.setenv("PBSC_DATA", os.path.abspath(os.environ["PBSC_DATA"]))
    for name in re.findall(r'datasets\.load\("([\w-]+)"', "".join(blocks(page))):
        if entry_of(name).status == "download":
            pytest.skip(f"needs the data set {name}: set PBSC_DATA")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    namespace = {"__name__": "example"}
    for block in blocks(page):
        exec(compile(block, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_doctests(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    found = doctest.testmod(importlib.import_module(name))
    # An example that doctest cannot find, or that is skipped, would rot unseen.
    written = re.findall(r"^ *>>> (?!#)", path.read_text("utf-8"), re.MULTILINE)
    assert (found.failed, found.attempted) == (0, len(written))
