"""Labels and groups in a file of their own."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import Argument
from pbsc.io._columns import GROUP, ID, LABEL, NAME, as_groups, as_target, has_column, repeats
from pbsc.io._data import Data, count_rows
from pbsc.io._formats import (
    ROW_IDS,
    array_target,
    as_names,
    json_columns,
    named_arrays,
    take_vector,
)
from pbsc.io._input_file import InputFile
from pbsc.io._messages import listed, refusal
from pbsc.io._options import Options, require_ids
from pbsc.io._tables import (
    NUMBER,
    Columns,
    Grid,
    columns_of,
    is_workbook,
    sheet_grid,
    split_header,
    text_grid,
)


class Listing(NamedTuple):
    """What the file is for, its IDs if it has any, and the groups of a file of labels."""

    labels: NDArray[Any]
    ids: list[str] | None
    groups: NDArray[Any] | None = None


class _Role(NamedTuple):
    noun: str
    option: str
    names: tuple[str, ...]
    from_cells: Callable[..., Any]
    from_array: Callable[..., Any]


def _array_groups(array: NDArray[Any]) -> NDArray[Any] | None:
    return as_groups(as_names(array) or [])


_LABELS = _Role("label", "label_column", LABEL, as_target, array_target)
_GROUPS = _Role("group", "group_column", GROUP, as_groups, _array_groups)


def read_label_file(source: InputFile, options: Options) -> Listing:
    return _read(source, options, _LABELS)


def read_group_file(source: InputFile, options: Options) -> Listing:
    return _read(source, options, _GROUPS)


def _read(source: InputFile, options: Options, role: _Role) -> Listing:
    if source.is_folder:
        raise ValueError(f"It is a folder, where a file of {role.noun}s belongs.")
    if is_workbook(source):
        found = _from_columns(_columns(sheet_grid(source, options), options), options, role)
    elif (arrays := named_arrays(source)) is not None:
        found = _from_arrays(arrays, options, role)
    else:
        table = json_columns(source) or _columns(_grid(source.text, options), options)
        found = _from_columns(table, options, role)
    if found.labels is None:
        raise ValueError(f"It holds no {role.noun}s.")
    if found.ids:
        require_ids(found.ids, f"the {role.noun}s")
    return found


def _grid(text: bytes, options: Options) -> Grid:
    grid = text_grid(text, options)
    if grid.separator == "\n":
        spaced = Grid(text, " ", quoting=False)
        if (spaced.widths == 2).all() and len(set(spaced.column(0))) == len(spaced) > 1:
            return Grid(text, " ")
    elif grid.separator == " " and not options.separator and repeats(grid.column(0)):
        return Grid(text, "\n")  # "class 1", "class 2"
    return grid


def _columns(grid: Grid, options: Options) -> Columns:
    if len(grid) == 0:
        return Columns(None, [[]])
    if len(grid) == 1 and grid.width > 2:
        return Columns(None, [grid.row(0)])
    header, body, _ = split_header(grid, dataclasses.replace(options, kind="string"))
    if header is None and options.header is None and body.width == 1 and len(body) > 2:
        first, *rest = body.column(0)
        if not NUMBER.fullmatch(first) and all(map(NUMBER.fullmatch, rest)):
            body = body[1:]
    return columns_of(header, body)


def _from_columns(table: Columns, options: Options, role: _Role) -> Listing:
    group = None
    width = len(table.cells) if len(table.cells) > 2 else 0  # else a number is meant for the data
    if role is _LABELS and has_column(options.group_column, table.header, width):
        group = table.pick(options, "group_column", ())
    label = table.pick(options, role.option, role.names, group)
    name = table.pick(options, "id_column", ID + NAME, label, group)
    free = table.free(label, name, group)
    if name is None and len(free) > (label is None):
        unique = [j for j in free if len(set(table.cells[j])) == len(table.cells[j])]
        name = (unique or free)[0]
        free.remove(name)
    if label is None:
        free = free if len(free) == 1 else [j for j in free if repeats(table.cells[j])]
        if len(free) != 1 and table.free():
            names = listed(table.header or [column[0] for column in table.cells], 12)
            raise refusal(
                f"It is not clear which column holds the {role.noun}s: {names}. Name it "
                f"{role.noun!r}, or pass ",
                Argument(role.option),
                ".",
            )
        label = free[0] if free else 0
    ids = None if name is None else table.cells[name]
    groups = None if group is None else as_groups(table.cells[group], ids)
    return Listing(role.from_cells(table.cells[label], ids), ids, groups)


def _from_arrays(arrays: dict[str, Any], options: Options, role: _Role) -> Listing:
    vectors = {
        name: array
        for name, array in arrays.items()
        if isinstance(array, np.ndarray) and array.size == max(array.shape, default=0) > 0
    }
    size = max((array.size for array in vectors.values()), default=0)
    ids = take_vector(vectors, options.id_column, "id_column", ROW_IDS, size)
    groups = None
    if role is _LABELS and options.group_column in vectors:
        groups = _array_groups(take_vector(vectors, options.group_column, "group_column", (), size))
    labels = take_vector(vectors, getattr(options, role.option), role.option, role.names, size)
    if labels is None and not vectors:
        raise ValueError(f"It holds no vector of {role.noun}s.")
    if labels is None and len(vectors) > 1:
        names = listed([*vectors], 12)
        raise refusal(f"Name the {role.noun}s with ", Argument(role.option), f", from {names}.")
    labels = vectors.popitem()[1] if labels is None else labels
    return Listing(role.from_array(labels), as_names(ids), groups)


def matched(values: NDArray[Any], names: list[str] | None, data: Data, noun: str) -> NDArray[Any]:
    """Return the labels or groups in the items' order: by ID where both sides have IDs."""
    ids, n_items = data.ids, count_rows(data.data)
    is_text = data.kind in ("string", "molecule")
    if ids is None and is_text and not {*data.data}.isdisjoint(names or ()):
        ids = data.data  # strings without IDs are their own
    if ids is not None and names is not None:
        position = {name: i for i, name in enumerate(names)}
        if missing := [name for name in ids if name not in position]:
            raise ValueError(
                f"There is no {noun} for {listed(missing)}; the {noun}s' IDs are "
                f"{listed(names)}. Give every item a {noun}, under the same ID."
            )
        return values[[position[name] for name in ids]]
    if len(values) != n_items:
        hint = f" If the first is a heading, name it {noun!r}." * (len(values) == n_items + 1)
        raise ValueError(
            f"There are {len(values):,} {noun}s for {n_items:,} items, and no IDs on both sides "
            f"to match them by.{hint}"
        )
    return values
