"""Delimited text as rows and columns, whose cells become text or numbers only on demand."""

import copy
import re
from collections.abc import Sequence

import numpy as np

from pbsc._advice import Argument
from pbsc._kernels import delimited
from pbsc._types import Floats, Indices
from pbsc.io._columns import MISSING
from pbsc.io._input_file import line_at, trimmed
from pbsc.io._limits import require_table
from pbsc.io._messages import AS_LINES, UnreadableError, Way, refusal, shown
from pbsc.io._write import unescaped

_SAMPLE_ROWS = 60
EMPTY = np.inf  # an empty cell among numbers; a cell of text is NaN
NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Grid:
    """The rows that are not empty. `widths` counts each row's cells up to its last filled one."""

    def __init__(self, text: bytes, separator: str, quoting: bool = True) -> None:
        self.text, self.separator = text, separator
        rows, malformed = find_rows(text, separator, quoting)
        if malformed >= 0 and separator in "\t\n":  # there, quotes are mostly part of the text
            quoting = False
            rows, malformed = find_rows(text, separator, quoting)
        if malformed >= 0:
            raise UnreadableError(
                f"Line {line_at(text, malformed)} opens a quotation that does not end with its "
                'cell. Inside quotes, write " as "".',
                AS_LINES,
            )
        self._dialect = (text, ord(separator), quoting)
        self._offsets, self.widths = rows[:, 0], rows[:, 1]
        self._is_plain = b"'" not in text and text.isascii()

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, rows: slice | np.ndarray) -> "Grid":
        part = copy.copy(self)
        part._offsets, part.widths = self._offsets[rows], self.widths[rows]
        return part

    @property
    def width(self) -> int:
        return int(self.widths.max(initial=0))

    def line(self, row: int) -> int:
        return line_at(self.text, self._offsets[row])

    def row(self, row: int) -> list[str]:
        cells = delimited.row_texts(*self._dialect, self._offsets[row])
        return self._plain(cells[: self.widths[row]])

    def column(self, column: int) -> list[str]:
        return self._plain(delimited.column_texts(*self._dialect, self._offsets, column))

    def _plain(self, cells: list[str]) -> list[str]:
        return cells if self._is_plain else [unescaped(trimmed(cell)) for cell in cells]

    def scan(
        self, first: int = 0, stop: int | None = None, marks: str = ".,"
    ) -> tuple[Floats, int]:
        """Return these columns as numbers, EMPTY or NaN, and the count of decimal commas."""
        shape = len(self), (self.width if stop is None else stop) - first
        require_table(*shape)
        values = np.empty(shape)
        commas = delimited.read_numbers(
            *self._dialect, self._offsets, marks.encode(), first, values
        )
        return values, commas

    def numeric_columns(self, width: int) -> np.ndarray:
        """Mark the columns that are not mostly text, judging by rows spread through the table."""
        values = self[:: max(1, len(self) // _SAMPLE_ROWS)].scan(0, width)[0]
        return np.isfinite(values).sum(axis=0) >= np.isnan(values).sum(axis=0)

    def numbers(
        self, columns: Sequence[int], decimal: str | None, gaps: bool = False, missing: bool = False
    ) -> Floats:
        """Return these ascending columns, all under one decimal mark.

        `gaps` allows EMPTY, and `missing` also makes it of the words for a missing value.
        """
        values, commas = self._chosen(columns, decimal or ".,")
        if commas and not decimal:
            with_points = self._chosen(columns, ".")[0]
            values = self._chosen(columns, ",")[0]
            if np.isnan(with_points).sum() <= np.isnan(values).sum():
                values = with_points
            else:
                self._require_plain_commas(columns, np.isnan(with_points) & np.isfinite(values))
        if missing:
            self._empty_missing(columns, values)
        bad = np.isnan(values) if gaps or missing else ~np.isfinite(values)
        if bad.any():
            row, position = np.unravel_index(bad.argmax(), bad.shape)
            raise self.not_a_number(int(row), columns[int(position)])
        return values

    def _empty_missing(self, columns: Sequence[int], values: Floats) -> None:
        for row in np.flatnonzero(np.isnan(values).any(axis=1)).tolist():
            cells, words = self.row(row), np.flatnonzero(np.isnan(values[row])).tolist()
            values[row, [j for j in words if cells[columns[j]].lower() in MISSING]] = EMPTY

    def _chosen(self, columns: Sequence[int], marks: str) -> tuple[Floats, int]:
        values, commas = self.scan(columns[0], columns[-1] + 1, marks)
        if values.shape[1] > len(columns):
            values = values.take(np.subtract(columns, columns[0]), axis=1)
        return values, commas

    def _require_plain_commas(self, columns: Sequence[int], with_comma: np.ndarray) -> None:
        for row in np.flatnonzero(with_comma.any(axis=1)).tolist():
            cells = self.row(row)
            found = [cells[columns[j]] for j in np.flatnonzero(with_comma[row]).tolist()]
            if not all(map(_THOUSANDS.fullmatch, found)):
                return
        raise refusal(
            f"The comma in {shown(found[0])} on line {self.line(row)} may mark decimals or "
            "thousands. Pass ",
            Argument("decimal", ","),
            ", or remove the thousands marks.",
        )

    def not_a_number(self, row: int, column: int) -> UnreadableError:
        one = self[row : row + 1]
        cell, place = one.column(column)[0], f"Line {self.line(row)}, column {column + 1}"
        ways: list[Way] = []
        if self.line(row) == row + 1 <= 3 and not np.isfinite(one.scan()[0]).any():
            ways.append(("If the table starts below it", {"skip_rows": self.line(row)}))
        if not cell:
            cause = "is empty. Put a number there, or remove the line if it is a note"
        elif re.fullmatch(r"[\d.,\s'+-]*\d[\d.,\s'+-]*", cell, re.ASCII):
            cause = f"holds {shown(cell)}. Use one decimal mark throughout, and no thousands marks"
            ways += [("If that is so already", {"decimal": mark}) for mark in ".,"]
        else:
            cause = (
                f"holds {shown(cell)}, which is not a finite number. Correct it, or remove the "
                "line if it is a note"
            )
            ways += [("If it is the header", {"header": True})] * (row == 0 and not ways)
        return UnreadableError(f"{place} {cause}.", *ways)


def find_rows(text: bytes, separator: str, quoting: bool) -> tuple[Indices, int]:
    most = text.count(b"\n") + 1
    require_table(most, 2)
    rows = np.empty((most, 3), dtype=np.intp)
    count, malformed = delimited.find_rows(text, ord(separator), quoting, rows)
    return rows[:count], malformed


def is_staircase(widths: Indices) -> bool:
    return len(widths) > 2 and set(np.diff(widths)) in ({1}, {-1})
