"""Excel workbooks. A sheet becomes delimited text, so that it is read exactly as a CSV is."""

import datetime
import re
import unicodedata
import warnings
from typing import IO, Any

from pbsc.io import _limits
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._options import Column, Options, listed, option
from pbsc.io._tables import Grid, interpret

_WHAT = "an Excel workbook"


def recognises(source: InputFile) -> bool:
    if not source.head.startswith(b"PK\x03\x04"):
        return False
    with source.open() as file, _limits.open_zip(file) as archive:
        return "[Content_Types].xml" in archive.namelist()


def read(source: InputFile, options: Options) -> Data:
    return interpret(sheet_grid(source, options), options)


def sheet_grid(source: InputFile, options: Options) -> Grid:
    import openpyxl

    with source.open() as file, warnings.catch_warnings(action="ignore"):
        _check_parts(file)
        with _limits.damaged(_WHAT):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs declare a wrong size
        sheet = _choose(book.worksheets, options.sheet)
        with _limits.damaged(_WHAT):
            rows = _rows(sheet)
    rows[: options.skip_rows] = [[]] * min(options.skip_rows, len(rows))
    margin = min((next(j for j, c in enumerate(row) if c) for row in rows if any(row)), default=0)
    text = "\n".join(";".join(row[margin:]) for row in rows)
    return Grid(unicodedata.normalize("NFC", text).encode(), ";")


def _check_parts(file: IO[bytes]) -> None:
    with _limits.open_zip(file) as archive:
        for name in archive.namelist():
            with _limits.damaged(_WHAT), archive.open(name) as part:
                start = part.read(64).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
                if start[:1] in (b"<", b"") and part.tell() and not name.endswith(".vml"):
                    part.seek(0)
                    _limits.check_xml(part, None)


def _choose(sheets: list[Any], wanted: Column) -> Any:
    titles = [sheet.title for sheet in sheets]
    if wanted is None:
        with _limits.damaged(_WHAT):
            found = [sheet for sheet in sheets if sheet.sheet_state == "visible" and _filled(sheet)]
        if not found:
            raise ValueError("It is empty.")
    else:
        found = [sheet for sheet in sheets if sheet.title.casefold() == str(wanted).casefold()]
        found = found or [sheet for i, sheet in enumerate(sheets, 1) if str(i) == str(wanted)]
    if len(found) != 1:
        raise ValueError(f"Choose one of its sheets with {option('sheet')}: {listed(titles, 12)}.")
    return found[0]


def _filled(sheet: Any) -> bool:
    rows = sheet.iter_rows(max_row=1000, values_only=True)
    return any(value is not None for row in rows for value in row)


def _rows(sheet: Any) -> list[list[str]]:
    rows: list[list[str]] = []
    n_cells = 0
    for row in sheet.iter_rows():
        n_cells += len(row) + 1
        if n_cells > _limits.MAX_SHEET_CELLS or len(rows) > 2**20:
            raise ValueError(f"its sheet spans over {_limits.MAX_SHEET_CELLS:,} cells, the limit")
        rows.append([_cell_text(cell) for cell in row])
    return rows


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        raise ValueError(f"cell {cell.coordinate} holds the error {value}")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        padded = re.fullmatch("00+", cell.number_format or "")  # shown as 007, stored as 7
        whole = abs(value) < 1e15 and value == int(value)
        return str(int(value)).zfill(len(padded[0]) if padded else 0) if whole else repr(value)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    text = str(value).replace("_x000D_", "").replace("\r\n", "\n").replace('"', '""')
    return f'"{text}"' if text.strip() else ""
