"""Telling what a column is for: by the user's word, by its name, or by its values."""

import csv
import io
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import Argument, warn
from pbsc.io._messages import listed, refusal, shown
from pbsc.io._options import Column

# Within a role, an earlier name wins.
ID = ("id", "ids", "identifier", "accession", "seqid", "sampleid", "itemid", "unnamed0", "index")
LABEL = ("label", "labels", "class", "classes", "target", "y", "category", "group", "family")
TEXT = ("text", "sequence", "seq", "string", "smiles", "message", "sentence", "document")
SET = ("set", "sets", "tags", "items", "tokens", "keywords", "elements", "members")
NAME = ("name", "names", "word", "title", "item", "sample")  # the text, or else the ID
GROUP = ("group", "groups", "cluster", "family")  # in a file of groups
QUERY = ("query", "qseqid", "queryid", "source", "from", "row", "id1", "item1", "name1", "var1")
TARGET = ("target", "subject", "sseqid", "targetid", "subjectid", "to", "column", "col", "id2",
          "item2", "name2", "var2")  # fmt: skip
TOTAL = ("total", "totals", "sum", "grandtotal")  # a last row that is no item
MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "-nan", "<na>", "null", "none", "?", ".", "-"))
KNOWN = frozenset(ID + LABEL + TEXT + SET + NAME) - {"y"}  # as often a label as a heading

_ATOM = r"Cl|Br|[BCNOPSFIbcnops*]|\[\d*[A-Za-z*][\w@+:-]*\]"
SMILES = re.compile(rf"(?:{_ATOM})(?:{_ATOM}|[-=#$:/\\.()%\d])*+", re.ASCII)
_WHOLE = re.compile(r"[+-]?(?:0|[1-9]\d{0,14})(?:[.,]0+)?|[+-]?\d\.\d+e\+0\d", re.ASCII)
_DECIMAL = re.compile(r"[+-]?(?:0|[1-9]\d*)(?:[.,]\d+)?(?:[eE][+-]?\d\d)?", re.ASCII)


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find(
    header: Sequence[str] | None, names: Sequence[str], taken: Container[Any] = ()
) -> int | None:
    keys = ["" if j in taken else key(cell) for j, cell in enumerate(header or ())]
    name = next((name for name in names if name in keys), None)
    if name is not None and keys.count(name) > 1:
        raise ValueError(f"Several columns are named {shown(name)}. Give each its own name.")
    return None if name is None else keys.index(name)


def chosen(wanted: Column, name: str, header: Sequence[str] | None, width: int) -> int | None:
    """Return the column that an option names, or numbers from 1 (from -1 at the right)."""
    if wanted is None:
        return None
    if isinstance(wanted, str) and header:
        if wanted in header:
            return header.index(wanted)
        if (found := find(header, [key(wanted) or wanted])) is not None:
            return found
    if re.fullmatch(r"-?[0-9]+", str(wanted)) and 1 <= abs(number := int(wanted)) <= width:
        return number - 1 if number > 0 else width + number
    names = f"one of {listed(header, 12)} or " if header else ""
    raise refusal(
        Argument(name, wanted), f" matches no column. Give {names}a number, 1 to {width}."
    )


def has_column(wanted: Column, header: Sequence[str] | None, width: int) -> bool:
    try:
        return chosen(wanted, "", header, width) is not None
    except ValueError:
        return False


def names_in(given: str | Sequence[str]) -> list[str]:
    """Return the names of an option that takes several: a list, or one line of CSV."""
    if not isinstance(given, str):
        return [str(name) for name in given]
    return [name.strip() for name in next(csv.reader([given], skipinitialspace=True), [])]


def as_one_line(names: Sequence[str]) -> str:
    """The inverse of `names_in`."""
    line = io.StringIO()
    csv.writer(line).writerow(names)
    return line.getvalue().removesuffix("\r\n")


def are_smiles(cells: Sequence[str]) -> bool:
    """Whether these are mostly made of atoms and bonds, with more than a word's letters."""
    sample = [cell for cell in cells[:200] if cell]
    formulas = [cell for cell in sample if SMILES.fullmatch(cell)]
    telling = sum(bool(re.search(r"[=#(\[]|[A-Za-z]\d.*[A-Za-z)]\d", cell)) for cell in formulas)
    return 10 * len(formulas) >= 9 * len(sample) and 4 * telling >= len(sample) > 0


def repeats(cells: Sequence[str]) -> bool:
    """Whether these look like class labels, not like IDs or items."""
    distinct = len(set(cells))
    return distinct < len(cells) and distinct <= max(len(cells) // 2, 2 + (len(cells) > 4))


def as_target(
    cells: list[str], ids: list[str] | None = None, needed: bool = True
) -> NDArray[Any] | None:
    """Return whole numbers as integers, measurements as floats, and anything else as text."""
    if not any(cells) or ("" in cells and not needed):
        return None
    _require_each(cells, ids, "label. Label it")
    distinct = set(cells)
    whole = all(map(_WHOLE.fullmatch, distinct))
    if whole or (all(map(_DECIMAL.fullmatch, distinct)) and not repeats(cells)):
        numbers = np.array([float(cell.replace(",", ".")) for cell in cells])
        return whole_if_possible(numbers)
    warn_if_misspelt(distinct, "labels", "classes")
    return np.array(cells, dtype=object if max(map(len, distinct)) > 256 else str)


def as_groups(
    cells: list[str], ids: list[str] | None = None, needed: bool = True
) -> NDArray[Any] | None:
    """Groups are names, so 1.1 and 1.10 stay apart."""
    if not any(cells) or ("" in cells and not needed):
        return None
    _require_each(cells, ids, "group. Give it one of its own")
    if all(map(_WHOLE.fullmatch, set(cells))):
        return as_target(cells)
    return np.array(cells, dtype=object if max(map(len, cells)) > 256 else str)


def _require_each(cells: list[str], ids: list[str] | None, lack: str) -> None:
    if "" in cells:
        position = cells.index("")
        item = shown(ids[position]) if ids else f"number {position + 1}"
        raise ValueError(f"Item {item} has no {lack} or leave it out.")


def warn_if_misspelt(names: Iterable[str], what: str, are: str) -> None:
    """Point out two names that differ only in letter case, width or a full stop."""
    seen: dict[str, str] = {}
    for name in sorted(names):
        twin = seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        if twin != name and len(name) > 1:
            warn(f"The {what} {listed([twin, name])} are two {are}. If not, spell them alike.")
            return


def whole_if_possible(labels: NDArray[Any]) -> NDArray[Any]:
    if labels.dtype.kind in "fiu" and ((np.abs(labels) < 2**53) & (labels == labels.round())).all():
        return labels.astype(np.int64)
    return labels
