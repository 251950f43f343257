"""Matrices in PHYLIP's layout: square or one triangle, with strict or relaxed names."""

import dataclasses
import re
from collections.abc import Callable

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc._types import Floats
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._kinds import new_against_old
from pbsc.io._limits import require_table
from pbsc.io._messages import AS_LINES, UnreadableError, suggestion
from pbsc.io._options import TEXT_OPTIONS, Options
from pbsc.io._tables import EMPTY, NUMBER, Grid, self_score

OPTIONS = TEXT_OPTIONS

_STRICT_WIDTH = 10
_TOO_FAR = -1  # what dnadist and protdist write for a distance that they cannot estimate
_NO_VALUE = ("NA", "nan", "-nan", "inf")  # FastANI writes the first for distant genomes
# The columns that row i of n gives.
_LAYOUTS: dict[str, Callable[[int, int], range]] = {
    "square": lambda i, n: range(n),
    "lower": lambda i, n: range(i),
    "upper": lambda i, n: range(i + 1, n),
    "lower with diagonal": lambda i, n: range(i + 1),
    "upper with diagonal": lambda i, n: range(i, n),
}
_OTHERWISE = (("If it is a plain table", {"format": "whitespace"}), AS_LINES)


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
    last = words[1][-1]
    if not (NUMBER.fullmatch(last) or "." in last or (last in _NO_VALUE and len(words[1]) > 1)):
        return False
    # A bare triangle of whole numbers also starts with one number, and then has two.
    return not NUMBER.fullmatch(words[0][0]) or (len(words[0]) != 2 and max(map(len, words)) > 1)


def read(source: InputFile, options: Options) -> Data:
    lines = [
        (i, line) for i, line in enumerate(source.text.decode().split("\n"), 1) if line.strip()
    ]
    count = lines[0][1].strip() if lines else ""
    if not re.fullmatch(r"[0-9]{1,9}", count) or not 0 < int(count) < len(lines):
        raise UnreadableError(
            "A PHYLIP distance matrix starts with its number of items, and has a row for each.",
            *_OTHERWISE,
        )
    misfits = []
    for layout in _LAYOUTS:
        for strict in False, True:
            try:
                names, values = _parse(lines[1:], int(count), layout, strict)
            except _MisfitError as misfit:
                misfits.append(misfit)
            else:
                return _interpreted(names, values, layout, options)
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
        cells = Grid(text, " ", quoting=False)
        row = cells.scan(1, marks=".")[0][0]
        if np.isnan(row).any():
            row[np.isin(cells.row(0)[1:], _NO_VALUE)] = EMPTY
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


def _interpreted(names: list[str], values: Floats, layout: str, options: Options) -> Data:
    """The layout is meant for distances, but Clustal Omega and FastANI write identities in it."""
    if layout in ("lower", "upper"):
        kind = _kind_of_triangle(values, options)
    else:
        kind = _kind_by_diagonal(values, options)
    if kind == "distance" and not values.diagonal().any():
        values[values == _TOO_FAR] = EMPTY
    return new_against_old(names, values, dataclasses.replace(options, kind=kind))


def _kind_by_diagonal(values: Floats, options: Options) -> str:
    diagonal = values.diagonal()
    if not diagonal.any():
        return "distance"
    if options.kind == "matrix":
        return "matrix"
    known = np.where(values == EMPTY, 0, values)
    is_largest = (diagonal > 0).all() and (diagonal >= known.max(axis=1)).all()
    stands_out = 2 * (known < diagonal[:, None]).sum() > values.size - len(values)
    if is_largest and (stands_out or {*diagonal} <= {1, 100}) and options.kind is None:
        return "matrix"
    if is_largest or options.kind is None:
        cause = "It is read as distances, though its diagonal is not 0. "
        advice = suggestion(("For similarities", {"kind": "matrix"}))
        warn(Message(cause, "The model takes only distances." if options.predicting else advice))
    return "distance"


def _kind_of_triangle(values: Floats, options: Options) -> str:
    """Without a diagonal only the user can tell. For similarities, this fills it in."""
    scores = values[np.tril_indices(len(values), -1)]
    scores = scores[scores != EMPTY]
    like_identities = bool(((scores >= 50) & (scores <= 100)).all())
    if options.kind == "matrix":
        if options.predicting and not like_identities:
            warn("It is read as similarities, though this layout usually holds distances.")
        np.fill_diagonal(values, 100 if like_identities else self_score(scores, "matrix"))
        return "matrix"
    if like_identities and options.kind is None:
        cause = "It is read as distances, but its values look like percent identities. "
        advice = suggestion(("If they are", {"kind": "matrix"}))
        warn(Message(cause, advice, " ", Argument("kind", "distance"), " ends this warning."))
    return "distance"
