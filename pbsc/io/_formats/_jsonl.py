"""JSON Lines: one object a line, with an item and perhaps an ID and a label."""

import json
import re
import unicodedata
from typing import Any

import numpy as np

from pbsc.io._columns import ID, LABEL, NAME, SET, TEXT, as_target, chosen, find, key
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile, trimmed
from pbsc.io._limits import parse_json
from pbsc.io._matrices import matrix_data
from pbsc.io._options import Options, listed, option
from pbsc.io._sets import set_data

_VECTOR = ("vector", "features", "embedding", "x")
Records = dict[int, dict[str, Any]]  # by line number


def recognises(source: InputFile) -> bool:
    return bool(re.match(rb'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:', source.text[:4096]))


def read(source: InputFile, options: Options) -> Data:
    records = read_records(source)
    item, name, label = _fields(records, options)
    ids = None if name is None else texts(records, name)
    target = None if label is None else as_target(texts(records, label), ids, options.needs_labels)
    values = [record.get(item) for record in records.values()]
    if isinstance(values[0], list):
        if options.kind == "vector" or (options.kind is None and key(item) in _VECTOR):
            return matrix_data(_vectors(records, item), ids, None, target, Options(kind="vector"))
        return Data(
            [_set(record, item, line) for line, record in records.items()], "set", ids, target
        )
    for line, value in zip(records, values, strict=True):
        if not isinstance(value, str):
            raise ValueError(f"Line {line} has no text under {item!r}.")
    strings = [_text(value) for value in values]
    if options.kind == "set" or options.set_column or (options.kind is None and key(item) in SET):
        return set_data(strings, ids, target, options.set_separator)
    return Data(strings, "string", ids, target)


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


def _fields(records: Records, options: Options) -> tuple[str, str | None, str | None]:
    names = field_names(records)

    def pick(role: str, known: tuple[str, ...], *taken: int | None) -> int | None:
        given = chosen(getattr(options, role), role, names, len(names))
        return find(names, known, taken) if given is None else given

    role = "text_column" if options.set_column is None else "set_column"
    item = pick(role, ())
    label = pick("label_column", LABEL, item)
    name = pick("id_column", ID, item, label)
    if item is None:
        first = {"set": SET, "vector": _VECTOR}.get(options.kind or "", ())
        item = find(names, first + TEXT + SET + _VECTOR + NAME, (label, name))
    free = [j for j in range(len(names)) if j not in (label, name)]
    if item is None and len(free) != 1:
        raise ValueError(
            f"It is not clear which field holds the items: {listed(names, 12)}. Pass "
            f"{option('text_column')} or {option('set_column')}."
        )
    return (
        names[free[0] if item is None else item],
        None if name is None else names[name],
        None if label is None else names[label],
    )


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
        raise ValueError(
            f"Line {line} must have a list of texts or whole numbers under {name!r}. For a list "
            f"of measurements, pass {option('kind', 'vector')}."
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
