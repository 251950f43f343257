"""SMILES files: a molecule on each line, then white space and its name or other columns."""

import dataclasses
import re

from pbsc.io._columns import SMILES, are_smiles, key, repeats
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._options import ROLE_OPTIONS, TEXT_OPTIONS, Options
from pbsc.io._tables import NUMBER, Grid, columns_of

OPTIONS = (*TEXT_OPTIONS, *ROLE_OPTIONS, "header")

_SUFFIXES = (".smi", ".smiles", ".ism", ".can", ".cxsmiles")
_EXTENSION = re.compile(r"[ \t]\|[^|\n]*\|(?=\s|$)")  # ChemAxon's, between molecule and name


def recognises(source: InputFile) -> bool:
    """A single column, or a table that has its header or labels, is the table reader's."""
    options = source.options
    names_a_column = options.text_column is not None and "text_column" not in options.carried
    if options.kind not in (None, "molecule", "string") or names_a_column:
        return False
    lines = [line for line in source.sample if not line.startswith("#")]
    rows = [line.split(None, 1) for line in lines]
    headed = bool(rows) and key(rows[0][0]) == "smiles" and len(rows[0]) > 1
    firsts = [row[0] for row in rows[headed:]]
    names = [row[1] for row in rows[headed:] if len(row) > 1]
    if not names or not 2 * len(names) >= len(firsts):
        return False
    if "\t" in lines[-1] and (headed or repeats(names) or "\t" in names[-1]):
        return False
    is_named = source.path.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
    is_told = is_named or headed or options.kind == "molecule"
    return are_smiles(firsts) or (is_told and all(map(SMILES.fullmatch, firsts)))


def read(source: InputFile, options: Options) -> Data:
    text = _EXTENSION.sub("", re.sub(r"(?m)^#.*", "", source.text.decode()))
    lines = [line.strip() for line in text.split("\n")]
    rows = [line.split() for line in lines if line]
    if not rows:
        raise ValueError("It holds only comments.")
    headed = key(rows[0][0]) == "smiles" if options.header is None else options.header
    if "\t" not in text:
        # A name may hold spaces, so further columns count only if every line has them.
        widths = {len(row) for row in rows}
        is_table = len(widths) == 1 and (headed or repeats([row[-1] for row in rows]))
        text = "\n".join("\t".join(line.split(None, -1 if is_table else 1)) for line in lines)
    grid = Grid(text.encode(), "\t", quoting=False)
    header, body = (grid.row(0), grid[1:]) if headed else (None, grid)
    if header is not None and len(header) < body.width:
        raise ValueError(f"Its header has {len(header)} columns, and its lines have {body.width}.")
    if header is not None and "\t" not in source.text.decode() and len(rows[0]) > len(header):
        raise ValueError("Its lines differ in their number of columns. Put tabs between them.")
    is_measured = all("." in cell and NUMBER.fullmatch(cell) for cell in body.column(1))
    if (
        header is None
        and is_measured
        and options.label_column is None
        and options.id_column is None
    ):
        options = dataclasses.replace(options, label_column=2)
    kind = "string" if options.kind == "string" else "molecule"
    options = dataclasses.replace(options, kind=kind, text_column=1, carried=())
    data = columns_of(header, body).items(options)
    data._settled.pop("text_column", None)  # the format settles it
    return data
