"""Finished cells of a table, kept on disk so that an interrupted run resumes."""

import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from pbsc.evaluation._text import strict, to_json

Cell = dict[str, Any]


class CellCache:
    """One JSON file a cell, named by a hash of all that the cell depends on."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise OSError(
                f"Cannot keep finished cells in {folder}: {error.strerror}. Name another cache "
                "folder, or set PBSC_CACHE."
            ) from error

    def get(self, key: dict[str, Any]) -> Cell | None:
        try:
            stored = json.loads(self._path(key).read_text(encoding="utf-8"))
            return dict(stored["cell"]) if stored["key"] == strict(key) else None
        except (OSError, ValueError, KeyError, TypeError):  # absent or damaged: run it again
            return None

    def put(self, key: dict[str, Any], cell: Cell) -> None:
        path = self._path(key)
        unfinished = path.with_suffix(f".{os.getpid()}.tmp")
        try:
            unfinished.write_text(to_json({"key": key, "cell": cell}), encoding="utf-8")
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)

    def _path(self, key: dict[str, Any]) -> Path:
        return self.folder / f"{hashlib.sha256(to_json(key).encode()).hexdigest()[:24]}.json"
