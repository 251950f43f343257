"""Tables of text, for a terminal and for Markdown."""

import json
import math
import textwrap
from html import escape
from typing import Any

import numpy as np

from pbsc._advice import printable

Rows = list[list[str]]  # the first is the header
MISSING = "-"


def number(value: float | None, spec: str = ".4f") -> str:
    return MISSING if value is None or math.isnan(value) else format(value, spec)


def plain_table(rows: Rows) -> str:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for first, *others in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        cells = (cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True))
        lines.append("  ".join([first.ljust(widths[0]), *cells]))
    return "\n".join(lines)


def markdown_table(rows: Rows) -> str:
    rule = ["---", *["---:"] * (len(rows[0]) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]])


def html_table(rows: Rows, marked: str | None = None) -> str:
    """Return a table in which the row that begins with `marked` has the class "best"."""

    def line(tag: str, row: list[str]) -> str:
        mark = ' class="best"' if tag == "td" and row[0] == marked else ""
        cells = "".join(f"<{tag}>{escape(printable(text))}</{tag}>" for text in row)
        return f"<tr{mark}>{cells}</tr>"

    body = "\n".join(line("td", row) for row in rows[1:])
    return f"<table><thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>"


def notebook_view(heading: str, rows: Rows, notes: list[str]) -> str:
    """Return HTML with no style of its own, so that the notebook's theme applies."""
    small = "".join(f"<p><small>{escape(printable(note))}</small></p>" for note in notes)
    return f"<div><p>{escape(printable(heading))}</p>{html_table(rows)}{small}</div>"


def paragraphs(notes: list[str]) -> str:
    lines = (printable(note.replace("\n", " ")) for note in notes)
    return "\n".join(
        textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False) for line in lines
    )


def strict(value: Any) -> Any:
    """Return what JSON can hold. It has no NaN or infinity, so those become None."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): strict(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [strict(entry) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, int | float | str) else str(value)


def to_json(content: Any) -> str:
    return json.dumps(strict(content), indent=2, allow_nan=False)
