"""Tables whose rows are records: fields of text, categories and numbers, some of them missing."""

import re
from typing import Any

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc.io._columns import (
    ID,
    LABEL,
    MISSING,
    TOTAL,
    as_groups,
    as_one_line,
    as_target,
    chosen,
    find,
    key,
    names_in,
    repeats,
    warn_if_misspelt,
)
from pbsc.io._data import Data
from pbsc.io._messages import listed, refusal, shown
from pbsc.io._options import Options, require_ids
from pbsc.io._tables._grid import NUMBER, Grid
from pbsc.io._tables._headers import HeadedGrid
from pbsc.io._tables._item_table import Columns, columns_of

_TYPED = re.compile(r"(.*?)(?::(number|text))?", re.DOTALL)
_CODE = re.compile(r"0\d+")  # such as a postcode, which a number would shorten
_DRESSED_NUMBER = re.compile(r"[(<>~$€£¥+−-]{0,2} ?\d[\d.,' \u202f]* ?[%€$£)-]?")  # noqa: RUF001
_FAILED_NUMBER = re.compile(r"(?i:[+-]?inf(?:inity)?)|#[A-Z/0]+[!?]")
_NAMES_AN_ID = re.compile(r".*(?:[a-z]I[dD]|[\W_](?i:id))")
_FEWEST_CATEGORIES = 4


def is_like_a_matrix(table: HeadedGrid) -> bool:
    header, body, of_numbers = table
    if header is not None:
        return of_numbers and 2 * len({*header[1:]} & {*body.column(0)}) >= len(header) - 1
    return of_numbers and 0 <= body.width - len(body) <= 2


def is_mixed(table: HeadedGrid, options: Options) -> bool:
    """Whether named columns hold words that are neither IDs nor labels, and so are no slip."""
    header, body, _ = table
    if header is None or is_like_a_matrix(table) or len(header) > 1000:
        return False
    columns = columns_of(header, body[:1000])
    roles = _roles(columns, options)
    fields = [columns.cells[j] for j in columns.free(*roles)]
    words = sum(map(_is_words, fields))
    may_be_labels = roles[1] is None and not options.has_labels
    return words > may_be_labels and (words < len(fields) or words >= _FEWEST_CATEGORIES)


def _is_words(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    numbers = sum(bool(NUMBER.fullmatch(c) or _DRESSED_NUMBER.fullmatch(c)) for c in filled)
    return 2 * numbers < len(filled)


def read(table: HeadedGrid, options: Options) -> Data:
    header, body, _ = table
    columns = columns_of(header, body)
    roles = _roles(columns, options)
    fields = _fields(columns, roles, options)
    names = [_name(columns, j) for j in fields]
    values: dict[int, list[Any]] = {j: [cell or None for cell in columns.cells[j]] for j in fields}
    if numeric := sorted(j for j, type in fields.items() if type == "number"):
        numbers = body.numbers(numeric, options.decimal, missing=True)
        filled = np.where(np.isfinite(numbers), numbers, None)  # type: ignore[call-overload]
        values |= dict(zip(numeric, filled.T.tolist(), strict=True))
    require_ids(names, "the columns")
    records = [dict(zip(names, row, strict=True)) for row in zip(*values.values(), strict=True)]
    _check_rows(records, body)

    ids, labels, groups = ([] if j is None else columns.cells[j] for j in roles)
    data = Data(records, "record", ids or None, as_target(labels, ids, options.needs_labels))
    data.groups = as_groups(groups, ids, not options.predicting)
    typed = as_one_line([f"{_name(columns, j)}:{type}" for j, type in fields.items()])
    data._settled["columns"] = typed
    if options.columns is None:
        data.notes.append(
            Message("Each row is read as a record: ", Argument("columns", typed), ".")
        )
    return data


def _check_rows(records: list[dict[str, Any]], body: Grid) -> None:
    """Spreadsheets have rows of units and totals, which would pass for records."""
    *others, last = body.column(0)
    if key(last) in TOTAL and others and last not in others:
        raise ValueError(f"Line {body.line(-1)} holds totals, not an item. Remove it.")
    for row, record in enumerate(records):
        if all(value is None or str(value).lower() in MISSING for value in record.values()):
            warn(f"Line {body.line(row)} has no value in any field. If it is no item, remove it.")
            return


def _name(columns: Columns, column: int) -> str:
    return (columns.header and columns.header[column]) or str(column + 1)


def _roles(columns: Columns, options: Options) -> tuple[int | None, int | None, int | None]:
    """Return the columns of IDs, labels and groups. One that is asked for as a field is none."""
    asked = [*_asked(columns, options)]
    group = columns.pick(options, "group_column", ())
    label = columns.pick(options, "label_column", LABEL, group, *asked)
    if label is not None and options.label_column is None and columns.header:
        is_coordinate = (
            key(columns.header[label]) == "y" and find(columns.header, ["x"]) is not None
        )
        label = None if is_coordinate else label
    name = columns.pick(options, "id_column", ID, label, group, *asked)
    if name is None:
        for j, heading in enumerate(columns.header or ()):
            is_first = j == 0 and key(heading)[-2:] in ("", "id") and "." not in columns.cells[0][0]
            named = is_first or _NAMES_AN_ID.fullmatch(heading)
            unique = len({*columns.cells[j]} - {""}) == len(columns.cells[j])
            if named and unique and j not in (label, group, *asked):
                return j, label, group
    return name, label, group


def _asked(columns: Columns, options: Options) -> dict[int, str | None]:
    asked: dict[Any, str | None] = {}
    for given in names_in(options.columns or ()):
        name, type = _TYPED.fullmatch(given).groups()  # type: ignore[union-attr]
        asked[chosen(name, "columns", columns.header, len(columns.cells))] = type
    return asked


def _fields(columns: Columns, roles: tuple[int | None, ...], options: Options) -> dict[int, str]:
    """Return each field's column, and whether it holds a "number" or a "text"."""
    fields = _asked(columns, options) or dict.fromkeys(columns.free(*roles))
    if not fields:
        raise ValueError("It has no column besides its IDs and labels.")
    if roles[1] is not None and roles[1] in fields:
        name = shown(_name(columns, roles[1]))
        raise refusal(f"Column {name} holds the labels. Leave it out of ", Argument("columns"), ".")
    return {j: type or _type_of(columns.cells[j], _name(columns, j)) for j, type in fields.items()}


def _type_of(cells: list[str], name: str) -> str:
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    others = [cell for cell in filled if not NUMBER.fullmatch(cell)]
    if not others:
        return "text" if not filled or any(map(_CODE.fullmatch, filled)) else "number"
    few = len(others) <= max(1, len(filled) / 10) and len(filled) - len(others) >= 3
    if few or all(_DRESSED_NUMBER.fullmatch(c) or _FAILED_NUMBER.fullmatch(c) for c in others):
        warn(
            Message(
                f"Column {shown(name)} is read as text, since it holds {listed(others, 2)}. Write "
                f"plain numbers there, or list it as {shown(name + ':text')} in ",
                Argument("columns"),
                " to end this warning.",
            )
        )
    elif repeats(filled):
        warn_if_misspelt(set(filled), "values", f"categories of {shown(name)}")
    return "text"
