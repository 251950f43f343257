"""What is known about each data set without reading it."""

import functools
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pbsc.datasets._files import Origin

SUPPLIED = "supplied"


@dataclass(frozen=True)
class Entry:
    """One table of registry.toml."""

    name: str
    kind: str
    size: int
    reader: str
    credit: str
    note: str = ""
    source: Origin | None = None
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def status(self) -> str:
        """Where the data is: "built in", "on disk", "download" or "your files"."""
        if self.source is not None:
            return "on disk" if self.source.on_disk() else "download"
        return "your files" if self.reader == SUPPLIED else "built in"

    @property
    def at_hand(self) -> bool:
        """Whether `load(name)` needs neither the network nor files from the user."""
        return self.status in ("built in", "on disk")


def bundled(name: str) -> Path:
    """Return a file of the repository's datasets/ folder, which is installed as pbsc/_data."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_data"
    return (installed if installed.is_dir() else package.parent / "datasets") / name


@functools.cache
def entries() -> dict[str, Entry]:
    """Return every data set's entry, by name."""
    sources = {name: Origin(**table) for name, table in _tables("sources.toml").items()}
    return {
        name: Entry(
            name, **table | ({"source": sources[table["source"]]} if "source" in table else {})
        )
        for name, table in _tables("registry.toml").items()
    }


def _tables(name: str) -> dict[str, Any]:
    return tomllib.loads(bundled(name).read_text(encoding="utf-8"))
