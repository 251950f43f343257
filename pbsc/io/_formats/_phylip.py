"""PHYLIP distance matrices: square or one triangle, with strict or relaxed names."""

import dataclasses
import re
from collections.abc import Callable

import numpy as np

from pbsc._types import Floats
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._limits import require_table
from pbsc.io._matrices import matrix_data
from pbsc.io._options import Options, option
from pbsc.io._tables import NUMBER, Grid

_STRICT_WIDTH = 10
# The columns that row i of n gives.
_LAYOUTS: dict[str, Callable[[int, int], range]] = {
    "square": lambda i, n: range(n),
    "lower": lambda i, n: range(i),
    "upper": lambda i, n: range(i + 1, n),
    "lower with diagonal": lambda i, n: range(i + 1),
    "upper with diagonal": lambda i, n: range(i, n),
}


class _MisfitError(ValueError):
    """The lines do not follow one layout; `rows` of them did."""

    def __init__(self, message: str, rows: int) -> None:
        super().__init__(message)
        self.rows = rows


def recognises(source: InputFile) -> bool:
    first, *rest = source.sample
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", first) or int(first) < 2 or len(rest) < 2:
        return False
    words = [line.split() for line in rest[:3]]
    if not all(NUMBER.fullmatch(line[-1]) or "." in line[-1] for line in words[1:2]):
        return False
    # A bare triangle of whole numbers also starts with one number, and then has two.
    return not NUMBER.fullmatch(words[0][0]) or (len(words[0]) != 2 and max(map(len, words)) > 1)


def read(source: InputFile, options: Options) -> Data:
    lines = [
        (i, line) for i, line in enumerate(source.text.decode().split("\n"), 1) if line.strip()
    ]
    count = lines[0][1].strip() if lines else ""
    if not re.fullmatch(r"[0-9]{1,9}", count) or not 0 < int(count) < len(lines):
        raise ValueError(
            "A PHYLIP distance matrix starts with its number of items, and has a row for each. "
            f"If this is no such file, pass {option('format')}."
        )
    misfits = []
    for layout in _LAYOUTS:
        for strict in False, True:
            try:
                names, values = _parse(lines[1:], int(count), layout, strict)
            except _MisfitError as misfit:
                misfits.append(misfit)
            else:
                return _new_against_old(names, values, options)
    raise ValueError(str(max(misfits, key=lambda misfit: misfit.rows)))


def _parse(
    lines: list[tuple[int, str]], n: int, layout: str, strict: bool
) -> tuple[list[str], Floats]:
    names, rows, position = [], [], 0
    for i in range(n):
        if position == len(lines):
            raise _MisfitError(f"It announces {n} items, but ends after {i}.", i)
        number, line = lines[position]
        cut = (
            _STRICT_WIDTH
            if strict
            else len(line) - len(line.lstrip()) + len(line.split(None, 1)[0])
        )
        wanted = len(_LAYOUTS[layout](i, n))
        parts, count = [line[cut:]], len(line[cut:].split())
        position += 1
        while count < wanted and position < len(lines):
            parts.append(lines[position][1])
            count += len(parts[-1].split())
            position += 1
        text = " ".join(["0", *parts]).encode()
        row = Grid(text, " ", quoting=False).scan(1, marks=".")[0][0]
        if len(row) != wanted or np.isnan(row).any() or not line[:cut].strip():
            raise _MisfitError(
                f"The row on line {number} of this PHYLIP matrix ({layout}) must be a name and "
                f"{wanted} finite numbers.",
                i,
            )
        names.append(line[:cut].strip())
        rows.append(row)
    if position < len(lines):
        raise _MisfitError(
            f"It announces {n} items, but goes on at line {lines[position][0]}. Keep one matrix "
            "to a file.",
            n,
        )
    return names, _assemble(rows, layout)


def _assemble(rows: list[Floats], layout: str) -> Floats:
    n = len(rows)
    require_table(n, n)
    values = np.zeros((n, n))
    for i, row in enumerate(rows):
        span = _LAYOUTS[layout](i, n)
        values[i, span.start : span.stop] = row
        if layout != "square":
            values[span.start : span.stop, i] = row
    return values


def _new_against_old(names: list[str], values: Floats, options: Options) -> Data:
    """The format is square, so a file to predict from holds the training items too."""
    rows, has_diagonal = names, values.diagonal().any()
    if options.training_ids is not None:
        old = set(options.training_ids)
        if new := [i for i, name in enumerate(names) if name not in old]:
            rows, values = [names[i] for i in new], values[new]
    # Some programs write similarities in this layout. Their diagonal shows it.
    kind = "matrix" if options.kind == "matrix" and has_diagonal else "distance"
    return matrix_data(values, rows, names, None, dataclasses.replace(options, kind=kind))
