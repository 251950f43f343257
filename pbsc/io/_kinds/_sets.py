"""Sets that are written in one cell each."""

import re
from typing import Any

from pbsc.io._data import Data

_QUOTED = re.compile(r"""(?:'([^']*)'|"([^"]*)")""")
_ALL_QUOTED = re.compile(rf"(?:\s*+{_QUOTED.pattern}\s*+,?)*")


def set_data(cells: list[str], ids: list[str] | None, target: Any, separator: str | None) -> Data:
    """Split on the separator given, else the first of ; | , in the column, else on blanks."""
    bracketed = all(cell[:1] + cell[-1:] in ("[]", "{}", "") or cell == "set()" for cell in cells)
    if bracketed:
        cells = ["" if cell == "set()" else cell[1:-1] for cell in cells]
    if bracketed and all(map(_ALL_QUOTED.fullmatch, cells)):  # as Python prints a list of texts
        sets = [{(a or b).strip() for a, b in _QUOTED.findall(cell)} - {""} for cell in cells]
        return Data(sets, "set", ids, target)
    if not separator:
        marks = ", " if bracketed else ";|, "
        separator = next((mark for mark in marks if any(mark in cell for cell in cells)), None)
    mark = None if separator == " " else separator
    padding = " \t\n'\"" if bracketed else None
    sets = [{part.strip(padding) for part in cell.split(mark)} - {""} for cell in cells]
    data = Data(sets, "set", ids, target)
    if separator:
        data._settled["set_separator"] = separator
    return data
