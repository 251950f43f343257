"""Tables of numbers: matrices with or without IDs, triangles, and labelled vectors."""

import dataclasses

import numpy as np

from pbsc._advice import Message, warn
from pbsc._types import Floats
from pbsc.io._columns import (
    ID,
    LABEL,
    NAME,
    TOTAL,
    as_groups,
    as_target,
    chosen,
    find,
    key,
    repeats,
)
from pbsc.io._data import Data
from pbsc.io._kinds import gapped_data, matrix_data
from pbsc.io._messages import UnreadableError, listed, suggestion
from pbsc.io._options import Options
from pbsc.io._tables._grid import NUMBER, Grid
from pbsc.io._tables._headers import HeadedGrid
from pbsc.io._tables._series_table import is_in_ucr_layout
from pbsc.io._tables._triangles import unfold

_SEPARATORS = {"commas": ",", "semicolons": ";", "colons": ":", "bars": "|", "spaces": "space"}


def read(table: HeadedGrid, options: Options) -> Data:
    header, body, _ = table
    layout = _Layout(header, body, options)
    if not layout.numeric:
        ways = [(f"If {name} part the cells", {"separator": s}) for name, s in _SEPARATORS.items()]
        raise UnreadableError("It has no column of numbers.", *ways)
    values = body.numbers(layout.numeric, options.decimal, gaps=True)
    ids = None if layout.id is None else body.column(layout.id)
    rows, names = ids, None if header is None else [layout.header[j] for j in layout.numeric]
    if options.kind in (None, "distance") and _is_from_mash(layout.header, values):
        options = dataclasses.replace(options, kind="distance")
        if _lacks_distant_pairs(values, options):
            return gapped_data(values, rows, names, options)
    if np.isinf(values).any():
        whole = None if options.kind == "vector" else unfold(values, ids, names, options)
        if whole is None:
            row, position = np.argwhere(np.isinf(values))[0]
            raise body.not_a_number(row, layout.numeric[position])
        values, rows, names = whole
    _refuse_totals(body, values)
    labels = [] if layout.label is None else body.column(layout.label)
    data = matrix_data(values, rows, names, as_target(labels, ids, options.needs_labels), options)
    if layout.group is not None:
        data.groups = as_groups(body.column(layout.group), ids, not options.predicting)
    _point_to_other_kinds(data, table, layout.left_out, options)
    return data


def _is_from_mash(header: list[str], values: Floats) -> bool:
    """Whether this is the table of `mash dist -t`."""
    if "#query" not in map(str.lower, header):
        return False
    return bool(values.min() >= 0 and values.max(initial=0, where=np.isfinite(values)) <= 1)


def _lacks_distant_pairs(values: Floats, options: Options) -> bool:
    """Mash's -d leaves their cells empty, on both sides of the diagonal as no triangle does."""
    gaps = np.isinf(values)
    may_be_triangle = not options.predicting and values.shape[0] == values.shape[1]
    return bool(gaps.any() and (not may_be_triangle or (gaps == gaps.T).all()))


def _point_to_other_kinds(
    data: Data, table: HeadedGrid, left_out: list[str], options: Options
) -> None:
    is_open = data.kind == "vector" and options.kind is None
    if left_out:
        advice = suggestion((" To compare the rows as records, text and all", {"kind": "record"}))
        for name in left_out:
            warn(
                Message(
                    f"Column {listed([name])} holds text and is left out.",
                    advice if is_open else "",
                )
            )
    if is_open and table.body.separator == "\t" and is_in_ucr_layout(table):
        data.notes.append(suggestion(("If each row is a time series", {"kind": "series"})))


class _Layout:
    """Which column holds the IDs, which the labels and groups, and which the numbers."""

    def __init__(self, header: list[str] | None, body: Grid, options: Options) -> None:
        self.header, self.body, self.options = header or [], body, options
        self.width = max(body.width, len(self.header))
        self.id = chosen(options.id_column, "id_column", header, self.width)
        self.label = chosen(options.label_column, "label_column", header, self.width)
        self.group = chosen(options.group_column, "group_column", header, self.width)
        self.left_out: list[str] = []
        is_numeric = body.numeric_columns(self.width)
        if header is not None:
            self._assign_by_name(is_numeric)
        for j in self._unassigned(~is_numeric):
            self._assign_text(j)
        self.numeric = self._unassigned(is_numeric)
        if header is None and self.numeric[:1] == [0] and body.widths.min() == self.width > 1:
            self._assign_first_numbers()
        elif header is not None:
            self._drop_blank_columns()

    def _unassigned(self, mask: np.ndarray) -> list[int]:
        taken = self.id, self.label, self.group
        return [j for j in np.flatnonzero(mask).tolist() if j not in taken]

    def _assign_by_name(self, is_numeric: np.ndarray) -> None:
        # An item may be called "class" or "y", and then its column is part of the matrix.
        items = {*self.body.column(0), *(self.options.training_ids or ())}
        is_item = [j for j, name in enumerate(self.header) if name in items and is_numeric[j]]
        if self.id is None:
            self.id = find(
                self.header, ID, [self.label, self.group, *is_item[is_item[:1] == [0] :]]
            )
        if self.id is None and self.label != 0 and key(self.header[0]) in ("", *NAME):
            self.id = 0
        if self.id is None and self.label != 0 and self.header[0] not in items:
            self.id = 0 if set(self.header[1:]) == set(self.body.column(0)) else None
        if self.label is None:
            taken = {self.id, self.group, *is_item}
            self.label = find(self.header, [name for name in LABEL if name != "y"], taken)
            if self.label is None and find(self.header, ["x"]) is None:
                self.label = find(self.header, ["y"], taken)

    def _assign_text(self, column: int) -> None:
        cells = self.body.column(column)
        if self.label is None and repeats(cells) and not self._is_spare(cells):
            self.label = column
        elif self.id is None and (column == 0 or len(set(cells)) == len(cells)):
            self.id = column
        elif self.header and not any(map(NUMBER.fullmatch, cells)):
            self.left_out.append(self.header[column])
        else:
            row = next(i for i, cell in enumerate(cells) if not NUMBER.fullmatch(cell))
            raise self.body.not_a_number(row, column)

    def _is_spare(self, cells: list[str]) -> bool:
        """One value throughout is a note, except in a batch to predict."""
        return bool(self.header) and len(set(cells)) == 1 and not self.options.predicting

    def _assign_first_numbers(self) -> None:
        """A first column of whole numbers, beyond the width expected, holds labels or IDs."""
        options, cells = self.options, self.body.column(0)
        first = self.body.scan(0, 1)[0]
        if not (np.isfinite(first) & (first == first.round())).all():
            return
        expected = len(self.body) if options.n_training is None else options.n_training
        one_more = len(self.numeric) == expected + 1
        vectors = options.kind == "vector" or (
            options.kind is None and len(self.numeric) != expected
        )
        unlabelled = self.label is None and not (options.has_labels or options.predicting)
        like_labels = repeats(cells) or len(cells) <= 2
        if self.label is None and like_labels and (one_more or (vectors and unlabelled)):
            self.label = self.numeric.pop(0)
        elif self.id is None and one_more and len(set(cells)) == len(cells):
            self.id = self.numeric.pop(0)

    def _drop_blank_columns(self) -> None:
        """Leave out the empty columns that have no name, as spreadsheets add them."""
        unnamed = [j for j in self.numeric if not self.header[j]]
        spare = {j for j in unnamed if not any(self.body.column(j))}
        self.numeric = [j for j in self.numeric if j not in spare]


def _refuse_totals(body: Grid, values: Floats) -> None:
    if key(body.row(-1)[0]) in TOTAL and np.allclose(
        values[:-1].sum(axis=0), values[-1], rtol=1e-2
    ):
        raise ValueError(f"Line {body.line(-1)} holds totals, not an item. Remove it.")
