"""Telling what stands between the cells of delimited text."""

import re
from collections import Counter

from pbsc.io._input_file import leading_lines, without_lines
from pbsc.io._options import Options
from pbsc.io._tables._grid import NUMBER, Grid, find_rows, is_staircase


def text_grid(text: bytes, options: Options) -> Grid:
    """Split text by the separator given, declared on an Excel `sep=` line, or found."""
    separator = options.separator or {"tsv": "\t", "whitespace": " "}.get(options.format or "")
    if declared := re.match(rb'"?sep=([,;\t|])"?[,;\t]*\n', text, re.IGNORECASE):
        text, separator = without_lines(text, 1), separator or declared[1].decode()
    return Grid(text, separator or _find_separator(leading_lines(text), options))


def _find_separator(sample: bytes, options: Options) -> str:
    """Return the separator, or a line break for a single column."""
    if options.kind not in ("string", "set", "molecule") and _is_spaced_numbers(sample):
        return " "
    if options.kind in (None, "matrix", "distance") and _is_spaced_pairs(sample, options):
        return " "
    scores = {}
    for separator in "\t;,|":
        rows, malformed = find_rows(sample, separator, True)
        if malformed >= 0 and (separator == "\t" or len(rows) < 2):
            rows = find_rows(sample, separator, False)[0]
        counts = rows[:, 2]
        split = counts[counts > 1]
        if len(split) == 0 or (2 * len(split) < len(counts) and (counts[-2:] == 1).any()):
            continue
        triangle = is_staircase(counts[-4:]) and NUMBER.fullmatch(_last_cell(sample, separator))
        if separator == "\t" or triangle:
            return separator
        alike = Counter(split.tolist()).most_common(1)[0][1]
        scores[separator] = (separator != "|", len(split) / len(counts), alike / len(counts))
    return max(scores, key=scores.__getitem__, default="\n")


def _last_cell(sample: bytes, separator: str) -> str:
    return sample.decode().rpartition("\n")[2].rpartition(separator)[2].strip()


def _is_spaced_numbers(sample: bytes) -> bool:
    """Whether the later lines are numbers between blanks, each after a name at most."""
    lines = [line for line in sample.decode().split("\n") if line.strip()]
    later = lines[len(lines) // 2 :][-8:]
    if all("\t" in line and " " not in line.partition("\t")[2].strip() for line in later):
        return False
    rows = [re.sub(r'^\s*"[^"]*"', "name", line).split(maxsplit=20)[:20] for line in later]
    if any(", " in line for line in later):
        return False
    if any({*row[0]} & {*",;"} and not NUMBER.fullmatch(row[0]) for row in rows if row):
        return False
    spaced = sum(len(row) > 1 and all(map(NUMBER.fullmatch, row[1:])) for row in rows)
    return 2 * spaced >= len(rows)


def _is_spaced_pairs(sample: bytes, options: Options) -> bool:
    """Whether the later lines are two names and then numbers, and the names are of one kind."""
    lines = [line for line in sample.decode().split("\n") if line.strip() and line[:2] != "# "]
    if not lines or lines[-1].count(",") > 1 or re.search(r"[\t;]|, ", lines[-1]):
        return False
    rows = [line.split() for line in lines[len(lines) // 4 :]]
    if len({len(row) for row in rows}) != 1:
        return False
    if not all(any(map(NUMBER.fullmatch, row[2:])) for row in rows):
        return False
    if options.kind or options.mirror or options.score_column or options.format == "pairs":
        return True
    if len(lines) == 1 and not options.predicting:
        return False
    firsts, seconds = ({row[j] for row in map(str.split, lines) if len(row) > 2} for j in (0, 1))
    known = seconds.intersection(options.training_ids or firsts)
    return NUMBER.fullmatch(rows[-1][2]) is not None and 2 * len(known) >= min(
        len(firsts), len(seconds)
    )
