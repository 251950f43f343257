"""JSON Lines: one object a line, with an item and perhaps an ID and a label."""

import contextlib
import csv
import dataclasses
import io
import json
import re
import unicodedata
from typing import Any

import numpy as np

from pbsc._advice import Argument, Message
from pbsc.io._columns import ID, LABEL, NAME, SET, TEXT, as_groups, as_target, find, key
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile, trimmed
from pbsc.io._kinds import matrix_data, series_data, set_data
from pbsc.io._limits import parse_json
from pbsc.io._messages import UnreadableError, listed
from pbsc.io._options import ITEM_OPTIONS, TEXT_OPTIONS, Options
from pbsc.io._tables import Columns, Grid, interpret

OPTIONS = (*TEXT_OPTIONS, *ITEM_OPTIONS)

_VECTOR = ("vector", "features", "embedding", "x")
_ITEMS = TEXT + SET + _VECTOR + NAME
Records = dict[int, dict[str, Any]]  # by line number


def recognises(source: InputFile) -> bool:
    return bool(re.match(rb'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:', source.text[:4096]))


def read(source: InputFile, options: Options) -> Data:
    records = read_records(source)
    if options.kind == "record":
        return interpret(_as_grid(records), dataclasses.replace(options, header=True, decimal="."))
    item, name, label, group = _fields(records, options)
    ids = None if name is None else texts(records, name)
    target = None if label is None else as_target(texts(records, label), ids, options.needs_labels)
    data = _items(records, item, ids, target, options)
    if group is not None:
        data.groups = as_groups(texts(records, group), ids, not options.predicting)
    return data


def _items(records: Records, item: str, ids: Any, target: Any, options: Options) -> Data:
    values = [record.get(item) for record in records.values()]
    if options.kind == "series":
        series = [_series(record, item, line) for line, record in records.items()]
        return series_data(series, ids, target)
    if isinstance(values[0], list):
        if options.kind == "vector" or (options.kind is None and key(item) in _VECTOR):
            return matrix_data(_vectors(records, item), ids, None, target, Options(kind="vector"))
        sets = [_set(record, item, line) for line, record in records.items()]
        return Data(sets, "set", ids, target)
    for line, value in zip(records, values, strict=True):
        if not isinstance(value, str):
            raise ValueError(f"Line {line} has no text under {item!r}.")
    strings = [_text(value) for value in values]
    if options.kind == "set" or options.set_column or (options.kind is None and key(item) in SET):
        return set_data(strings, ids, target, options.set_separator)
    return Data(strings, "molecule" if options.kind == "molecule" else "string", ids, target)


def json_columns(source: InputFile) -> Columns | None:
    """Return the fields that hold single values, as a table, or None if this is no JSON."""
    if not recognises(source):
        return None
    records = read_records(source)
    nested = {k for one in records.values() for k, v in one.items() if isinstance(v, list | dict)}
    names = [name for name in field_names(records) if name not in nested]
    return Columns(names, [texts(records, name) for name in names])


def _as_grid(records: Records) -> Grid:
    """Records are read exactly as a table's rows are."""
    names, text = field_names(records), io.StringIO()
    rows = zip(*(texts(records, name) for name in names), strict=True)
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows([names, *rows])
    return Grid(text.getvalue().replace("\0", "").encode(), ",")


def read_records(source: InputFile) -> Records:
    text = source.text.decode()
    if text.lstrip().startswith("["):  # one JSON array: its elements count as lines
        records = dict(enumerate(_parsed(text, 1), 1))
    else:
        lines = enumerate(text.split("\n"), 1)
        records = {number: _parsed(line, number) for number, line in lines if line.strip()}
    for line, record in records.items():
        if not isinstance(record, dict):
            raise ValueError(f'Line {line} must be an object, as in {{"text": "...", "label": 1}}.')
    if not records:
        raise ValueError("It holds no items.")
    return {line: {_field(k): v for k, v in record.items()} for line, record in records.items()}


def _field(name: str) -> str:
    return name.strip().casefold()


def _parsed(text: str, line: int) -> Any:
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"Line {line + error.lineno - 1}, column {error.colno} is not JSON ({error.msg}). JSON "
            "Lines has one whole object on each line."
        ) from None


def field_names(records: Records) -> list[str]:
    return list(dict.fromkeys(name for record in records.values() for name in record))


def _fields(records: Records, options: Options) -> tuple[str, str | None, str | None, str | None]:
    """Return the fields of the items, the IDs, the labels and the groups."""
    names = field_names(records)
    table = Columns(names, [[]] * len(names))
    item = table.pick(options, "text_column" if options.set_column is None else "set_column", ())
    group = table.pick(options, "group_column", ())
    label = table.pick(options, "label_column", LABEL, item, group)
    name = table.pick(options, "id_column", ID, item, label, group)
    if item is None:
        first = {"set": SET, "vector": _VECTOR, "series": ("series", "values", *_VECTOR)}
        first["molecule"] = ("smiles",)
        item = find(names, first.get(options.kind or "", ()) + _ITEMS, (label, name, group))
    free = [j for j in range(len(names)) if j not in (label, name, group)]
    if item is None and len(free) != 1:
        cause = f"It is not clear which field holds the items: {listed(names, 12)}. Pass "
        raise UnreadableError(
            Message(cause, Argument("text_column"), " or ", Argument("set_column"), "."),
            ("If each object is a record of several fields", {"kind": "record"}),
        )
    others = (None if j is None else names[j] for j in (name, label, group))
    return names[free[0] if item is None else item], next(others), next(others), next(others)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None or value != value else json.dumps(value)
    # JSON can escape half a surrogate pair, which no encoding can write again.
    return unicodedata.normalize("NFC", trimmed(value).encode(errors="replace").decode())


def texts(records: Records, name: str) -> list[str]:
    for line, record in records.items():
        if isinstance(record.get(name), list | dict):
            raise ValueError(f"Line {line} must have one text or number under {name!r}.")
    return [_text(record.get(name)) for record in records.values()]


def _set(record: dict[str, Any], name: str, line: int) -> set[str]:
    members = record.get(name)
    if not isinstance(members, list) or not all(isinstance(m, str | int) for m in members):
        raise UnreadableError(
            f"Line {line} must have a list of texts or whole numbers under {name!r}.",
            ("For a list of measurements", {"kind": "vector"}),
            ("For a time series", {"kind": "series"}),
        )
    return set(map(_text, members))


def _vectors(records: Records, name: str) -> np.ndarray:
    rows = [record.get(name) for record in records.values()]
    width = len(next(iter(records.values()))[name])
    for line, row in zip(records, rows, strict=True):
        numbers = isinstance(row, list) and len(row) == width
        if not numbers or not all(isinstance(x, int | float) and abs(x) < 1e308 for x in row or ()):
            raise ValueError(f"Line {line} must have {width} finite numbers under {name!r}.")
    return np.array(rows, dtype=np.float64)


def _series(record: dict[str, Any], name: str, line: int) -> np.ndarray:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        values = np.array(record.get(name), dtype=np.float64)  # null becomes NaN
        if values.ndim in (1, 2) and values.size:
            return values
    raise ValueError(f"Line {line} must have a list of numbers, or one a channel, under {name!r}.")
