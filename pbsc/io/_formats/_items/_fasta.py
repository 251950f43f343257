"""FASTA sequences."""

import re

from pbsc._advice import Argument
from pbsc.io._columns import as_groups, as_target
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._messages import refusal, shown
from pbsc.io._options import TEXT_OPTIONS, Column, Options

OPTIONS = (*TEXT_OPTIONS, "label_column", "group_column")

_NOT_RESIDUE = re.compile(r"[^A-Za-z*.?~\s-]")


def recognises(source: InputFile) -> bool:
    lines = [line.strip() for line in source.sample if not line.startswith((";", "#"))]
    if not lines or not lines[0].startswith(">"):
        return False
    # Further down a file, it takes more than a ">" to tell a header from a text that quotes.
    below = [line for line in lines if not line.startswith(">")]
    residues = sum(" " not in line and not _NOT_RESIDUE.search(line) for line in below)
    return not source.options.skip_rows or 2 * residues >= len(below) > 0


def read(source: InputFile, options: Options) -> Data:
    titles: list[str] = []
    pieces: list[list[str]] = []
    for number, line in enumerate(source.text.decode().split("\n"), 1):
        line = line.strip()
        if line.startswith(">"):
            titles.append(line[1:])
            pieces.append([])
        elif line and not line.startswith((";", "#")):
            if not titles:
                raise ValueError(f"Line {number} comes before any FASTA header, '>ID'.")
            if stray := _NOT_RESIDUE.search(line):
                raise ValueError(
                    f"Line {number} holds {shown(stray[0])}, which is no part of a sequence. "
                    "Remove it, or start a new line if it begins a header."
                )
            pieces[-1] += line.split()
    ids = [(title.split() or [""])[0] for title in titles]
    data = Data(["".join(parts) for parts in pieces], "string", ids)
    labels = _values(titles, "label_column", options.label_column, options.needs_labels)
    data.target = as_target(labels, ids, options.needs_labels)
    if options.group_column is not None:
        groups = _values(titles, "group_column", options.group_column, not options.predicting)
        data.groups = as_groups(groups, ids, not options.predicting)
    return data


def _values(titles: list[str], option: str, wanted: Column, needed: bool) -> list[str]:
    """Take `key=...` or `[key=...]` from each description."""
    name = "label|class" if wanted is None else re.escape(str(wanted))
    pattern = re.compile(rf"\[(?:{name})=([^][]*)\]|\s(?:{name})=(\S+)", re.IGNORECASE)
    matches = [pattern.search(title) for title in titles]
    if wanted is not None and needed and not any(matches):
        raise refusal(f"No header holds '{wanted}=...', as ", Argument(option), " asks.")
    return [(match[1] or match[2] or "").strip() if match else "" for match in matches]
