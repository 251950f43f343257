"""--partitions: a count, or the user's own table."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from pbsc._types import Indices
from pbsc.io import InputFile, Options, listed, naming_file, require_ids, shown, text_grid

_ROLES = {"train": 1, "training": 1, "test": 2, "testing": 2, "": 0, "-": 0}


def read_partitions(given: str, names: list[str], order: Indices) -> Any:
    """Return a count, or (train, test) positions among the items once they are put in `order`."""
    if re.fullmatch(r"[+-]?[0-9]+", given):
        return int(given)
    if not given or not Path(given).exists():
        raise ValueError(f"--partitions {given!r} is neither a whole number nor a file.")
    with naming_file(given):
        roles = _roles(_cells(Path(given)), names)[order]
        for number, column in enumerate(roles.T, 1):
            if not {1, 2} <= set(column):
                raise ValueError(f"Partition {number} needs both train and test items.")
    return [(np.flatnonzero(column == 1), np.flatnonzero(column == 2)) for column in roles.T]


def _cells(path: Path) -> list[list[str]]:
    grid = text_grid(InputFile(path, Options()).text, Options())
    if len(grid) > 1 and not any(_ROLES.get(cell.lower()) for cell in grid.row(0)):
        grid = grid[1:]  # a header
    if len(grid) == 0:
        raise ValueError("It is empty.")
    return [grid.column(j) for j in range(grid.width)]


def _roles(columns: list[list[str]], names: list[str]) -> Any:
    """Return a row an item and a column a partition: 1 to train, 2 to test and 0 for neither."""
    if len(columns) > 1 and not any(_ROLES.get(cell.lower()) for cell in columns[0]):
        ids, columns = require_ids(columns[0], "its rows"), columns[1:]
    elif len(columns[0]) == len(names):
        ids = names
    else:
        raise ValueError(
            f"It has {len(columns[0]):,} rows for {len(names):,} items. Start each with an ID."
        )
    position = {name: i for i, name in enumerate(names)}
    if unknown := [name for name in ids if name not in position]:
        raise ValueError(f"The data has no item {listed(unknown)}; its IDs are {listed(names)}.")
    roles = np.zeros((len(names), len(columns)), np.intp)
    for j, column in enumerate(columns):
        if odd := [cell for cell in column if cell.lower() not in _ROLES]:
            raise ValueError(f"A cell holds {shown(odd[0])}. Each must be train, test or empty.")
        roles[[position[name] for name in ids], j] = [_ROLES[cell.lower()] for cell in column]
    return roles
