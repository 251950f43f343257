"""BLAST's tabular output (-outfmt 6, 7 and 10), which DIAMOND and MMseqs2 write too."""

import re

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc._types import Floats
from pbsc.io._columns import chosen, find, key
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile, leading_lines
from pbsc.io._kinds import Pairs
from pbsc.io._messages import refusal
from pbsc.io._options import GRID_OPTIONS, Options
from pbsc.io._tables import NUMBER, Grid, looks_like_e_values, pair_columns, unconverted

OPTIONS = (*GRID_OPTIONS, "score_column", "halfway_bits", "mirror")

# By default, a hit of this many bits has similarity 1/2. Models fitted in Python rely on it.
HALFWAY_BITS = 100.0

_QUERY = ("qseqid", "qaccver", "qacc", "queryaccver", "queryid", "queryacc", "queryseqid", "query")
_TARGET = ("sseqid", "saccver", "sacc", "subjectaccver", "subjectid", "subjectacc", "subjectseqid",
           "subject", "target")  # fmt: skip
_BITS = ("bitscore", "bits")
_STANDARD_WIDTH = 12
_SAMPLE_ROWS = 10_000
_UNALIGNED = re.compile(rb'\n"?([^\s"]+?)"?([\t,;])"?\*"?\2.*')  # DIAMOND's --unal 1
_NUMBER_THE_SCORES = Message(
    " Number the column of bit scores with ",
    Argument("score_column"),
    ", and for other scores add ",
    Argument("format", "pairs"),
    ".",
)


def recognises(source: InputFile) -> bool:
    if any(re.match(r"# (T?BLAST[NPX] |PSIBLAST |Fields: )", line) for line in source.sample):
        return True
    lines = [line[:2000] for line in source.sample if not line.startswith("#")][:3]
    rows = (
        [c.strip(' "') for c in line.split(_separator(line).strip(" ") or None)] for line in lines
    )
    first, *others = [cells for cells in rows if len(cells) > 2] or [[]]
    if _is_header(first):
        return source.options.format != "pairs"  # which may choose another column by its name
    if _is_hit(first) or first[1:12] == ["*", *["-1"] * 10]:
        return True
    has_a_slip = sum(bool(NUMBER.fullmatch(cell)) for cell in first[2:12]) == 9
    return has_a_slip and len(others) == 2 and all(map(_is_hit, others))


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
    if options.kind == "distance" and options.format != "pairs":
        raise refusal("BLAST hits are similarities. Leave out ", Argument("kind", "distance"), ".")
    text, hitless = _without_hitless(source.text)
    header, hits = _split_header(text, options)
    query, target = find(header, _QUERY), find(header, _TARGET)
    if query is None or target is None:
        query, target = 0, 1
    column, scores = _scores(header, hits, options) if len(hits) else (None, np.empty(0))
    width = len(header) if header else hits.width
    pairs = Pairs(*pair_columns(hits, query, target, width), options, hitless)
    if options.format == "pairs":
        data = unconverted(pairs, scores, options)
        data._options = tuple(name for name in OPTIONS if name != "halfway_bits")
    else:
        halfway = float(options.halfway_bits or HALFWAY_BITS)
        data = pairs.data(pairs.best(scores / (scores + halfway)), 1, "blast")
        data._settled["halfway_bits"] = halfway
    if header is None and column not in (None, _STANDARD_WIDTH - 1):
        data._settled |= {"format": data.format, "score_column": str(column + 1)}
    data._width = width
    return data


def _without_hitless(text: bytes) -> tuple[bytes, list[str]]:
    """Return the text without the lines that report no hit, and the queries that had none."""
    found = re.findall(rb"# Query: *(\S+).*\n(?:# (?:Database|RID): .*\n)*# 0 hits found", text)
    if b"*" in text:
        found += [line[1] for line in _UNALIGNED.finditer(b"\n" + text)]
        text = _UNALIGNED.sub(b"\n", b"\n" + text)[1:]
    return text, [name.decode() for name in found]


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


def _scores(header: list[str] | None, hits: Grid, options: Options) -> tuple[int, Floats]:
    """Return the bit scores and their column. A list of pairs may ask for any other."""
    column = chosen(options.score_column, "score_column", header, hits.width)
    if column is not None and options.format == "pairs":
        return column, hits.numbers([column], options.decimal)[:, 0]
    if column is None:
        column = find(header, _BITS)
    if (
        column is None
        and header is None
        and any(_is_hit(hits.row(i)) for i in range(len(hits[:3])))
    ):
        column = _by_values(hits[:_SAMPLE_ROWS].scan()[0])
    if column is None:
        raise refusal(
            f"Line {hits.line(0)} does not have BLAST's 12 standard columns, and none is named "
            "bitscore.",
            _NUMBER_THE_SCORES,
        )
    bits = hits.numbers([column], options.decimal)[:, 0]
    if (bits < 0).any():
        raise ValueError(f"Line {hits.line(int(bits.argmin()))} has a negative bit score.")
    if looks_like_e_values(bits) or not bits.any():
        cause = "looks like e-values" if bits.any() else "holds only zeros"
        raise refusal(f"Column {column + 1} {cause}, where bit scores belong.", _NUMBER_THE_SCORES)
    return column, bits


def _by_values(values: Floats) -> int | None:
    """The standard columns end in the e-value and the bit score. Custom ones often do not."""
    eleventh, twelfth = (values[np.isfinite(values[:, j]), j] for j in (10, 11))
    if eleventh.min() <= 10:  # no search keeps only hits with e-values above this
        if len(set(eleventh)) > 2 and eleventh.min() < 1e-60 and twelfth.max() <= 100:
            cause = "Column 12 is read as bit scores, but is too low for the e-values beside it."
            warn(Message(cause, " Number the right column with ", Argument("score_column"), "."))
        return 11
    swapped = twelfth.min() < 1 or looks_like_e_values(twelfth)
    return 10 if swapped and values.shape[1] == _STANDARD_WIDTH else None
