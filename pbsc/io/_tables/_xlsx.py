"""Excel workbooks. A sheet becomes delimited text, so that it is read exactly as a CSV is."""

import datetime
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from pbsc._advice import Argument
from pbsc.io import _limits
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._messages import listed, refusal
from pbsc.io._options import Options
from pbsc.io._tables import _delimited
from pbsc.io._tables._grid import Grid

OPTIONS = tuple({"sheet", *_delimited.OPTIONS} - {"separator", "encoding"})

_WHAT = "an Excel workbook"
# Strict Open XML has the same content under other namespaces, which openpyxl does not know.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_SAVE_AGAIN = "Open the workbook in Excel or LibreOffice, recalculate it and save it"


def recognises(source: InputFile) -> bool:
    return is_workbook(source)


def is_workbook(source: InputFile) -> bool:
    if not source.head.startswith(b"PK\x03\x04"):
        return False
    with source.open() as file, _limits.open_zip(file) as archive:
        return "[Content_Types].xml" in archive.namelist()


def read(source: InputFile, options: Options) -> Data:
    return _delimited.interpret(sheet_grid(source, options), options)


def sheet_grid(source: InputFile, options: Options) -> Grid:
    with source.open() as stored, warnings.catch_warnings(action="ignore"):
        tags = _check_parts(stored)
        file = _as_transitional(stored) if "strict" in tags else stored
        written = _sheets(file, results=False)
        position = _choose(written, options)
        sheet = _sheets(file, results=True)[position] if "f" in tags else written[position]
        with _limits.damaged(_WHAT):
            rows = _rows(sheet)
            results = list(_formula_results(written[position], sheet)) if "f" in tags else []
        _require_results(results, stale="fullCalcOnLoad" in tags)
    rows[: options.skip_rows] = [[]] * min(options.skip_rows, len(rows))
    margin = min((next(j for j, c in enumerate(row) if c) for row in rows if any(row)), default=0)
    text = "\n".join(";".join(row[margin:]) for row in rows)
    return Grid(unicodedata.normalize("NFC", text).encode(), ";")


def _sheets(file: IO[bytes], results: bool) -> list[Any]:
    """Return the sheets, with the formulas or else with what those gave when last computed."""
    import openpyxl

    with _limits.damaged(_WHAT):
        book = openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs declare a wrong size
        return list(book.worksheets)


def _check_parts(file: IO[bytes]) -> set[str]:
    """Keep every part to the limits. Return the tags met, and the marks of the workbook."""
    seen = set()

    def visit(tag: str, attributes: dict[str, str], depth: int) -> None:
        seen.add(tag)
        if depth == 1 and any("purl.oclc.org/ooxml" in value for value in attributes.values()):
            seen.add("strict")
        if tag == "calcPr" and attributes.get("fullCalcOnLoad") in ("1", "true"):
            seen.add("fullCalcOnLoad")

    with _limits.open_zip(file) as archive:
        for name in archive.namelist():
            with _limits.damaged(_WHAT), archive.open(name) as part:
                start = part.read(64).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
                if start[:1] in (b"<", b"") and part.tell() and not name.endswith(".vml"):
                    part.seek(0)
                    _limits.check_xml(part, visit)
    return seen


def _as_transitional(file: IO[bytes]) -> IO[bytes]:
    copy = io.BytesIO()
    with _limits.open_zip(file) as archive, zipfile.ZipFile(copy, "w") as rewritten:
        for name in archive.namelist():
            with _limits.damaged(_WHAT):
                rewritten.writestr(name, _STRICT.sub(_USUAL, archive.read(name)))
    return copy


def _choose(sheets: list[Any], options: Options) -> int:
    wanted, titles = options.sheet, [sheet.title for sheet in sheets]
    if wanted is None:
        with _limits.damaged(_WHAT):
            found = [i for i, s in enumerate(sheets) if s.sheet_state == "visible" and _filled(s)]
        if not found:
            raise ValueError("It is empty.")
    else:
        found = [i for i, title in enumerate(titles) if title.casefold() == str(wanted).casefold()]
        found = found or [i for i in range(len(sheets)) if str(i + 1) == str(wanted)]
    if len(found) != 1 and options.beside:
        raise ValueError(f"It has the sheets {listed(titles, 12)}. Save the right one by itself.")
    if len(found) != 1:
        raise refusal(
            "Choose one of its sheets with ", Argument("sheet"), f": {listed(titles, 12)}."
        )
    return found[0]


def _formula_results(written: Any, computed: Any) -> Iterator[tuple[str, Any]]:
    for formulas, results in zip(written.iter_rows(), computed.iter_rows(), strict=True):
        for formula, result in zip(formulas, results, strict=True):
            if formula.data_type == "f":
                is_empty_text = result.value is None and result.data_type == "str"
                yield formula.coordinate, "" if is_empty_text else result.value


def _require_results(results: list[tuple[str, Any]], stale: bool) -> None:
    """Libraries write formulas without computing them, and store nothing or 0 as the result."""
    lacking = [cell for cell, value in results if value is None]
    if stale and all(value == 0 for _, value in results):
        lacking = [cell for cell, _ in results]
    if lacking:
        raise ValueError(
            f"Cell {lacking[0]} holds a formula that was never computed. {_SAVE_AGAIN}."
        )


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
