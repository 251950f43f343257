"""SD files and molfiles. RDKit turns each structure into its SMILES."""

import re
from typing import Any

from pbsc.io._columns import ID, LABEL, NAME, as_groups, as_target
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._messages import shown
from pbsc.io._options import ROLE_OPTIONS, TEXT_OPTIONS, Options
from pbsc.io._tables import Columns

OPTIONS = (*TEXT_OPTIONS, *ROLE_OPTIONS)

# The line of counts, which follows the title, the program and a comment.
_COUNTS = re.compile(r"[ \d]{6}.*V[23]000\s*|(?:[ \d]{2}\d){6,}\s*")
_FIELD = re.compile(r"^>[^<\n]*<([^>\n]*)>.*\n((?:.*\S.*\n?)*)", re.MULTILINE)


def recognises(source: InputFile) -> bool:
    counts = [line for line in source.sample[:4] if _COUNTS.fullmatch(line)]
    return bool(counts) and ("V" in counts[0] or b"\nM  END" in source.text)


def read(source: InputFile, options: Options) -> Data:
    from pbsc.similarity import import_rdkit

    chem = import_rdkit()
    blocks = re.split(r"(?m)^\$\$\$\$.*\n?", source.text.decode())
    records = [_record(chem, block, i) for i, block in enumerate(blocks, 1) if block.strip()]
    names = list(dict.fromkeys(name for _, _, fields in records for name in fields))
    table = Columns(names, [[fields.get(name, "") for _, _, fields in records] for name in names])
    group = table.pick(options, "group_column", ())
    label = table.pick(options, "label_column", LABEL, group)
    name = table.pick(options, "id_column", ID, label, group)

    ids = _ids(table, name, [title for title, _, _ in records])
    kind = "string" if options.kind == "string" else "molecule"
    data = Data([smiles for _, smiles, _ in records], kind, ids)
    if label is not None:
        data.target = as_target(table.cells[label], ids, options.needs_labels)
    if group is not None:
        data.groups = as_groups(table.cells[group], ids, not options.predicting)
    return data


def _record(chem: Any, block: str, number: int) -> tuple[str, str, dict[str, str]]:
    """Return the title, the SMILES and the data fields."""
    from rdkit.rdBase import BlockLogs

    lines = block.split("\n")
    counts = next((i for i, line in enumerate(lines) if _COUNTS.fullmatch(line)), 3)
    title = lines[counts - 3].strip() if counts >= 3 else ""
    structure, end, rest = "\n".join(lines[counts:]).partition("M  END")
    program = lines[counts - 2] if 2 <= counts < len(lines) else ""  # it says 2D or 3D
    with BlockLogs():
        molecule = chem.MolFromMolBlock(f"\n{program}\n\n{structure}{end}\n")
    if molecule is None or not end:
        raise ValueError(
            f"RDKit cannot read molecule {number}{f' ({shown(title)})' * bool(title)}. Correct its "
            "atoms and bonds, or remove it."
        )
    fields = _FIELD.findall(rest)
    if "M  END" in rest or len({name for name, _ in fields}) < len(fields):
        raise ValueError(f"Molecule {number} must end with a line of $$$$.")
    return title, chem.MolToSmiles(molecule), {name.strip(): text.strip() for name, text in fields}


def _ids(table: Columns, column: int | None, titles: list[str]) -> list[str] | None:
    """A field of IDs, or else the titles or a field of names, if each molecule has its own."""
    if column is not None:
        return table.cells[column]
    named = table.pick(Options(), "id_column", NAME)
    choices = [titles] if named is None else [titles, table.cells[named]]
    return next((names for names in choices if len({*names} - {""}) == len(names)), None)
