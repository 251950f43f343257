"""BLAST's tabular output (-outfmt 6, 7 and 10), which DIAMOND and MMseqs2 write too."""

import re

import numpy as np

from pbsc.io._columns import chosen, find, key
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile, leading_lines
from pbsc.io._options import Options, option
from pbsc.io._tables import EMPTY, NUMBER, Grid, Pairs, require_pairs

# By default, a hit of this many bits has similarity 1/2. Models fitted in Python rely on it.
HALFWAY_BITS = 100.0

_QUERY = ("qseqid", "qaccver", "qacc", "queryaccver", "queryid", "queryacc", "query")
_TARGET = ("sseqid", "saccver", "sacc", "subjectaccver", "subjectid", "subjectacc", "subject",
           "target")  # fmt: skip
_BITS = ("bitscore", "bits")
_STANDARD_WIDTH = 12


def recognises(source: InputFile) -> bool:
    if any(re.match(r"# (T?BLAST[NPX] |PSIBLAST |Fields: )", line) for line in source.sample):
        return True
    for line in [line for line in source.sample if not line.startswith("#")][:3]:
        cells = [
            cell.strip(' "') for cell in line[:2000].split(_separator(line).strip(" ") or None)
        ]
        if len(cells) > 2:
            return _is_header(cells) or _is_hit(cells)
    return False


def _separator(line: str) -> str:
    return next((mark for mark in "\t;," if line.count(mark) >= 2), " ")


def _is_header(cells: list[str]) -> bool:
    return all({*map(key, cells)}.intersection(names) for names in (_QUERY, _TARGET, _BITS))


def _is_hit(cells: list[str]) -> bool:
    if len(cells) < _STANDARD_WIDTH or not all(map(NUMBER.fullmatch, cells[2:12])):
        return False
    counts = all(cell.isdigit() for cell in cells[3:10]) and "0" not in (cells[3], cells[6])
    if NUMBER.fullmatch(cells[1]):  # with numbers as IDs, only BLAST's own notation tells
        counts &= cells[1].isdigit() and "." in cells[2] and not cells[10].isdigit()
    return counts and 0 < float(cells[2].replace(",", ".")) <= 100


def read(source: InputFile, options: Options) -> Data:
    if options.kind == "distance":
        raise ValueError(f"BLAST hits are similarities. Leave out {option('kind', 'distance')}.")
    header, hits = _split_header(source.text, options)
    query, target = find(header, _QUERY), find(header, _TARGET)
    if query is None or target is None:
        query, target = 0, 1
    queries, targets = hits.column(query), hits.column(target)
    bits = np.empty(0)
    if len(hits):
        bits = hits.numbers([_bits_column(header, hits, options)], options.decimal)[:, 0]
        require_pairs(hits, queries, targets, len(header) if header else hits.width)
    if (bits < 0).any():
        raise ValueError(f"Line {hits.line(int(bits.argmin()))} has a negative bit score.")
    pairs = Pairs(queries, targets, options, _hitless_queries(source.text))
    if not pairs.rows:
        raise ValueError("It holds no hits.")
    halfway = float(options.halfway_bits or HALFWAY_BITS)
    values = pairs.best(bits / (bits + halfway))
    if pairs.square:
        np.fill_diagonal(values, np.minimum(values.diagonal(), 1))
    values[values == EMPTY] = 0
    data = pairs.data(values, "blast")
    data._settled["halfway_bits"] = halfway
    return data


def _split_header(text: bytes, options: Options) -> tuple[list[str] | None, Grid]:
    fields = set(re.findall(rb"# Fields: (.*)", text))
    if len(fields) > 1:
        raise ValueError("Its '# Fields:' lines differ. Run every search with the same -outfmt.")
    commented = re.match(rb"\s*#(.*)", text)
    text = re.sub(rb"\n(?:#|Search has CONVERGED).*", b"\n", b"\n" + text)[1:]
    last = leading_lines(text).decode().rstrip().rpartition("\n")[2]
    separator = options.separator or _separator(last)
    hits = Grid(text, separator)
    if len(hits) and hits.widths[0] == 1 and hits.width > 1:  # a title
        hits = hits[1:]
    if len(hits) and (options.header or _is_header(hits.row(0))):
        return hits.row(0), hits[1:]
    if fields:
        return fields.pop().decode().split(", "), hits
    names = commented[1].decode().strip().split(separator) if commented else []
    return names if _is_header(names) else None, hits


def _bits_column(header: list[str] | None, hits: Grid, options: Options) -> int:
    column = chosen(options.score_column, "score_column", header, hits.width)
    if column is None:
        column = find(header, _BITS)
    if column is None and header is None and _is_hit(hits.row(0)):
        column = _STANDARD_WIDTH - 1
    if column is None:
        raise ValueError(
            f"Line {hits.line(0)} lacks BLAST's 12 standard columns, and none is named bitscore. "
            f"Give the bit scores' {option('score_column')}, and {option('format', 'pairs')} as "
            "well if they are other scores."
        )
    return column


def _hitless_queries(text: bytes) -> list[str]:
    found = re.findall(rb"# Query: *(\S+).*\n(?:# (?:Database|RID): .*\n)*# 0 hits found", text)
    return [name.decode() for name in found]
