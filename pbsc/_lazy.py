"""A folder's names are imported on first use, so that a command pays only for what it runs."""

import ast
import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any


def import_on_use(folder: str) -> Callable[[str], Any]:
    """Return the `__getattr__` of a folder that lists what it offers under `if TYPE_CHECKING:`.

    That list is then the only one, for Python, type checkers and the manual alike.
    """

    def find(name: str) -> Any:
        if name.startswith("_") or name not in (homes := _homes(folder)):
            raise AttributeError(f"module {folder!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(homes[name]), name)
        setattr(sys.modules[folder], name, value)
        return value

    return find


@functools.cache
def _homes(folder: str) -> dict[str, str]:
    loader: Any = sys.modules[folder].__loader__
    blocks = (node for node in ast.parse(loader.get_source(folder)).body if type(node) is ast.If)
    imports = (node for block in blocks for node in block.body if type(node) is ast.ImportFrom)
    return {alias.name: str(node.module) for node in imports for alias in node.names}
