"""Telling what a column is for: by the user's word, by its name, or by its values."""

import re
import unicodedata
from collections.abc import Container, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import warn
from pbsc.io._options import Column, listed, option, shown

# Within a role, an earlier name wins.
ID = ("id", "ids", "identifier", "accession", "seqid", "sampleid", "itemid", "unnamed0", "index")
LABEL = ("label", "labels", "class", "classes", "target", "y", "category", "group", "family")
TEXT = ("text", "sequence", "seq", "string", "smiles", "message", "sentence", "document")
SET = ("set", "sets", "tags", "items", "tokens", "keywords", "elements", "members")
NAME = ("name", "names", "word", "title", "item", "sample")  # the text, or else the ID
KNOWN = frozenset(ID + LABEL + TEXT + SET + NAME) - {"y"}  # as often a label as a heading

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
    raise ValueError(
        f"{option(name, wanted)} matches no column. Give {names}a number, 1 to {width}."
    )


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
    if "" in cells:
        position = cells.index("")
        item = shown(ids[position]) if ids else f"number {position + 1}"
        raise ValueError(f"Item {item} has no label. Label it or leave it out.")
    distinct = set(cells)
    whole = all(map(_WHOLE.fullmatch, distinct))
    if whole or (all(map(_DECIMAL.fullmatch, distinct)) and not repeats(cells)):
        numbers = np.array([float(cell.replace(",", ".")) for cell in cells])
        return whole_if_possible(numbers)
    _warn_if_misspelt(distinct)
    return np.array(cells, dtype=object if max(map(len, distinct)) > 256 else str)


def _warn_if_misspelt(labels: set[str]) -> None:
    seen: dict[str, str] = {}
    for label in sorted(labels):
        twin = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        if twin != label and len(label) > 1:
            warn(f"The labels {listed([twin, label])} are two classes. If not, spell them alike.")
            return


def whole_if_possible(labels: NDArray[Any]) -> NDArray[Any]:
    if labels.dtype.kind in "fiu" and ((np.abs(labels) < 2**53) & (labels == labels.round())).all():
        return labels.astype(np.int64)
    return labels
