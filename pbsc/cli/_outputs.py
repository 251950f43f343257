"""Checks on the files that a command will write."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path


def check_output(path: Path | None, *inputs: str | Path | None) -> None:
    """Refuse, before any long work, a path that cannot be written or that is an input."""
    if path is None or (path.exists() and not path.is_file() and not path.is_dir()):
        return
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OSError(f"{path} is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise OSError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        raise OSError(f"No permission to write {path}. Choose another place.")
    if target.exists() and any(map(target.samefile, _files_among(inputs))):
        raise ValueError(f"{path} is an input, and would be overwritten. Name another file.")


def _files_among(inputs: Iterable[str | Path | None]) -> Iterator[Path]:
    for path in map(Path, filter(None, inputs)):
        if path.is_dir():
            graphs = ("*.txt", "*.txt.gz", "*.graphml*")
            yield from (file for pattern in graphs for file in path.glob(pattern) if file.exists())
        elif path.exists():
            yield path


def file_or_none(path: Path | None) -> Path | None:
    """`-o -` means standard output."""
    return None if str(path) == "-" else path
