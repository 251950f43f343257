"""Labels in a file of their own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc.io._columns import ID, LABEL, NAME, as_target, key, repeats
from pbsc.io._formats import (
    ROW_IDS,
    _jsonl,
    _mat,
    _numpy,
    _xlsx,
    array_target,
    as_names,
    take_vector,
)
from pbsc.io._input_file import InputFile
from pbsc.io._options import Options, listed, option, require_ids
from pbsc.io._tables import NUMBER, Columns, Grid, columns_of, split_header, text_grid

Labels = tuple[NDArray[Any], list[str] | None]


def read_label_file(source: InputFile, options: Options) -> Labels:
    if _xlsx.recognises(source):
        target, ids = _from_grid(_xlsx.sheet_grid(source, options), options)
    elif _mat.recognises(source):
        target, ids = _from_arrays(_mat.read_variables(source), options)
    elif source.head.startswith(b"PK\x03\x04"):
        target, ids = _from_arrays(_numpy.read_npz(source), options)
    elif _numpy.recognises(source):
        target, ids = _from_arrays({"labels": _numpy.read_npy(source)}, options)
    elif _jsonl.recognises(source):
        records = _jsonl.read_records(source)
        names = _jsonl.field_names(records)
        wanted = (options.id_column, options.label_column)
        names = [n for n in names if len(names) < 3 or any(wanted) or key(n) in ID + NAME + LABEL]
        columns = Columns(names, [_jsonl.texts(records, name) for name in names])
        target, ids = _from_columns(columns, options)
    else:
        target, ids = _from_grid(_label_grid(source.text, options), options)
    if target is None:
        raise ValueError("It holds no labels.")
    return target, ids and require_ids(ids, "the labels")


def _label_grid(text: bytes, options: Options) -> Grid:
    grid = text_grid(text, options)
    if grid.separator == "\n":
        spaced = Grid(text, " ", quoting=False)
        if (spaced.widths == 2).all() and len(set(spaced.column(0))) == len(spaced) > 1:
            return Grid(text, " ")
    elif grid.separator == " " and not options.separator and repeats(grid.column(0)):
        return Grid(text, "\n")  # "class 1", "class 2"
    return grid


def _from_grid(grid: Grid, options: Options) -> tuple[Any, list[str] | None]:
    if len(grid) == 0:
        return None, None
    if len(grid) == 1 and grid.width > 2:
        return as_target(grid.row(0)), None
    header, body = split_header(grid, options)
    if header is None and options.header is None and body.width == 1 and len(body) > 2:
        first, *rest = body.column(0)
        if not NUMBER.fullmatch(first) and all(map(NUMBER.fullmatch, rest)):
            body = body[1:]
    return _from_columns(columns_of(header, body), options)


def _from_columns(table: Columns, options: Options) -> tuple[Any, list[str] | None]:
    label = table.pick(options, "label_column", LABEL)
    name = table.pick(options, "id_column", ID + NAME, label)
    free = table.free(label, name)
    if name is None and len(free) > (label is None):
        unique = [j for j in free if len(set(table.cells[j])) == len(table.cells[j])]
        name = (unique or free)[0]
        free.remove(name)
    if label is None:
        free = free if len(free) == 1 else [j for j in free if repeats(table.cells[j])]
        if len(free) != 1:
            names = listed(table.header or [column[0] for column in table.cells], 12)
            raise ValueError(
                f"It is not clear which column holds the labels: {names}. Name it 'label', or "
                f"pass {option('label_column')}."
            )
        label = free[0]
    ids = None if name is None else table.cells[name]
    return as_target(table.cells[label], ids), ids


def _from_arrays(arrays: dict[str, Any], options: Options) -> tuple[Any, list[str] | None]:
    vectors = {
        name: array
        for name, array in arrays.items()
        if isinstance(array, np.ndarray) and array.size == max(array.shape, default=0) > 0
    }
    size = max((array.size for array in vectors.values()), default=0)
    ids = take_vector(vectors, options.id_column, "id_column", ROW_IDS, size)
    labels = take_vector(vectors, options.label_column, "label_column", LABEL, size)
    if labels is None and len(vectors) != 1:
        raise ValueError(
            f"It must hold one vector of labels, or one named by {option('label_column')}."
        )
    return array_target(vectors.popitem()[1] if labels is None else labels), as_names(ids)


def matched(labels: Labels, ids: list[str] | None, n_items: int) -> NDArray[Any]:
    """Return the labels in the items' order: by ID where both sides have IDs."""
    target, label_ids = labels
    if ids is not None and label_ids is not None:
        position = {name: i for i, name in enumerate(label_ids)}
        if missing := [name for name in ids if name not in position]:
            raise ValueError(
                f"There is no label for {listed(missing)}; the labels' IDs are "
                f"{listed(label_ids)}. Label every item, under the same ID."
            )
        return target[[position[name] for name in ids]]
    if len(target) != n_items:
        hint = " If the first is a heading, name it 'label'." if len(target) == n_items + 1 else ""
        raise ValueError(
            f"There are {len(target):,} labels for {n_items:,} items, and no IDs on both sides to "
            f"match them by.{hint}"
        )
    return target
