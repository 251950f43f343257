"""Delimited text as rows and columns, whose cells become text or numbers only on demand."""

import copy
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from pbsc._kernels import delimited
from pbsc._types import Floats, Indices
from pbsc.io._input_file import leading_lines, line_at, trimmed, without_lines
from pbsc.io._limits import require_table
from pbsc.io._options import Options, option, shown
from pbsc.io._write import unescaped

EMPTY = np.inf  # an empty cell among numbers; a cell of text is NaN
NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Grid:
    """The rows that are not empty. `widths` counts each row's cells up to its last filled one."""

    def __init__(self, text: bytes, separator: str, quoting: bool = True) -> None:
        self.text, self.separator = text, separator
        rows, malformed = _find_rows(text, separator, quoting)
        if malformed >= 0 and separator in "\t\n":  # there, quotes are mostly part of the text
            quoting = False
            rows, malformed = _find_rows(text, separator, quoting)
        if malformed >= 0:
            raise ValueError(
                f"Line {line_at(text, malformed)} opens a quotation that does not end with its "
                'cell. Inside quotes, write " as "". For one plain text a line, pass '
                f"{option('format', 'lines')}."
            )
        self._dialect = (text, ord(separator), quoting)
        self._offsets, self.widths = rows[:, 0], rows[:, 1]
        self._is_plain = b"'" not in text and text.isascii()

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, rows: slice) -> "Grid":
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

    def numbers(self, columns: Sequence[int], decimal: str | None, gaps: bool = False) -> Floats:
        """Return these ascending columns, all under one decimal mark. `gaps` allows EMPTY."""
        values, commas = self._chosen(columns, decimal or ".,")
        if commas and not decimal:
            with_points = self._chosen(columns, ".")[0]
            values = self._chosen(columns, ",")[0]
            if np.isnan(with_points).sum() <= np.isnan(values).sum():
                values = with_points
            else:
                self._require_plain_commas(columns, np.isnan(with_points) & np.isfinite(values))
        bad = np.isnan(values) if gaps else ~np.isfinite(values)
        if bad.any():
            row, position = np.unravel_index(bad.argmax(), bad.shape)
            raise self.not_a_number(int(row), columns[int(position)])
        return values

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
        raise ValueError(
            f"The comma in {shown(found[0])} on line {self.line(row)} may mark decimals or "
            f"thousands. Pass {option('decimal', ',')}, or remove the thousands marks."
        )

    def not_a_number(self, row: int, column: int) -> ValueError:
        cell = self[row : row + 1].column(column)[0]
        place = f"Line {self.line(row)}, column {column + 1}"
        if not cell:
            return ValueError(
                f"{place} is empty. Put a number there, or remove the line if it is a note."
            )
        if re.fullmatch(r"[\d.,\s'+-]*\d[\d.,\s'+-]*", cell, re.ASCII):
            advice = f"Use one decimal mark, {option('decimal')}, and no thousands marks"
        elif row < 3:
            advice = (
                f"Correct it or, if the table starts further down, pass {option('skip_rows')} or "
                f"{option('header', True)}"
            )
        else:
            advice = "Correct it, or remove the line if it is a note"
        return ValueError(f"{place} holds {shown(cell)}, which is not a finite number. {advice}.")


def _find_rows(text: bytes, separator: str, quoting: bool) -> tuple[Indices, int]:
    most = text.count(b"\n") + 1
    require_table(most, 2)
    rows = np.empty((most, 3), dtype=np.intp)
    count, malformed = delimited.find_rows(text, ord(separator), quoting, rows)
    return rows[:count], malformed


def text_grid(text: bytes, options: Options) -> Grid:
    """Split text by the separator given, declared on an Excel `sep=` line, or found."""
    separator = options.separator or {"tsv": "\t", "whitespace": " "}.get(options.format or "")
    if declared := re.match(rb'"?sep=([,;\t|])"?[,;\t]*\n', text, re.IGNORECASE):
        text, separator = without_lines(text, 1), separator or declared[1].decode()
    return Grid(text, separator or _find_separator(leading_lines(text), options))


def _find_separator(sample: bytes, options: Options) -> str:
    """Return the separator, or a line break for a single column."""
    if options.kind not in ("string", "set") and _is_spaced_numbers(sample):
        return " "
    scores = {}
    for separator in "\t;,|":
        rows, malformed = _find_rows(sample, separator, True)
        if malformed >= 0 and (separator == "\t" or len(rows) < 2):
            rows = _find_rows(sample, separator, False)[0]
        counts = rows[:, 2]
        split = counts[counts > 1]
        if len(split) == 0 or (2 * len(split) < len(counts) and (counts[-2:] == 1).any()):
            continue
        triangle = is_staircase(counts[-4:]) and NUMBER.fullmatch(_last_cell(sample, separator))
        if separator == "\t" or triangle:
            return separator
        alike = Counter(split.tolist()).most_common(1)[0][1]
        scores[separator] = (separator != "|", len(split) / len(counts), alike / len(counts))
    return max(scores, key=scores.__getitem__, default="\n")


def is_staircase(widths: Indices) -> bool:
    return len(widths) > 2 and set(np.diff(widths)) in ({1}, {-1})


def _last_cell(sample: bytes, separator: str) -> str:
    return sample.decode().rpartition("\n")[2].rpartition(separator)[2].strip()


def _is_spaced_numbers(sample: bytes) -> bool:
    """Whether the later lines are numbers between blanks, each after a name at most."""
    lines = [line for line in sample.decode().split("\n") if line.strip()]
    later = lines[len(lines) // 2 :][-8:]
    if all("\t" in line and " " not in line.partition("\t")[2].strip() for line in later):
        return False
    rows = [re.sub(r'^\s*"[^"]*"', "name", line).split(maxsplit=20)[:20] for line in later]
    if any(", " in line for line in later):
        return False
    if any({*row[0]} & {*",;"} and not NUMBER.fullmatch(row[0]) for row in rows if row):
        return False
    spaced = sum(len(row) > 1 and all(map(NUMBER.fullmatch, row[1:])) for row in rows)
    return 2 * spaced >= len(rows)
