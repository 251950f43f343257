"""Clustal's percent identity matrix (.pim), whose rows are `1: name 100.00 ...`."""

import dataclasses
import re

from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._kinds import new_against_old
from pbsc.io._options import TEXT_OPTIONS, Options
from pbsc.io._tables import Grid

OPTIONS = TEXT_OPTIONS


def recognises(source: InputFile) -> bool:
    first = next((line for line in source.sample if not line.lstrip().startswith("#")), "")
    return bool(re.match(r"\s*1:\s+\S+\s+100[.,]00?\s+(?:\d|-?nan)", first))


def read(source: InputFile, options: Options) -> Data:
    rows = Grid(re.sub(rb"(?m)^[ \t]*#.*", b"", source.text), " ", quoting=False)
    size = len(rows)
    if size == 0:
        raise ValueError("It holds only comments.")
    for row, number in enumerate(rows.column(0)):
        if number != f"{row + 1}:" or rows.widths[row] != size + 2:
            raise ValueError(
                f"Line {rows.line(row)} of this identity matrix must be '{row + 1}:', a name and "
                f"{size} numbers, one for each row."
            )
    values = rows.numbers(range(2, size + 2), None, missing=True)  # nan where none are aligned
    return new_against_old(rows.column(1), values, dataclasses.replace(options, kind="matrix"))
