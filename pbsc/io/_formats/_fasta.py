"""FASTA sequences."""

import re

from pbsc.io._columns import as_target
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._options import Options, option, shown

_NOT_RESIDUE = re.compile(r"[^A-Za-z*.?~\s-]")


def recognises(source: InputFile) -> bool:
    first = next((line for line in source.sample if not line.startswith((";", "#"))), "")
    return first.lstrip().startswith(">")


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
    target = as_target(_labels(titles, options), ids, options.needs_labels)
    return Data(["".join(parts) for parts in pieces], "string", ids, target)


def _labels(titles: list[str], options: Options) -> list[str]:
    """Take `label=...` or `[label=...]` from each description."""
    name = "label|class" if options.label_column is None else re.escape(str(options.label_column))
    pattern = re.compile(rf"\[(?:{name})=([^][]*)\]|\s(?:{name})=(\S+)", re.IGNORECASE)
    matches = [pattern.search(title) for title in titles]
    if options.label_column is not None and options.needs_labels and not any(matches):
        raise ValueError(
            f"No header holds '{options.label_column}=...', as {option('label_column')} asks."
        )
    return [(match[1] or match[2] or "").strip() if match else "" for match in matches]
