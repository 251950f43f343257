"""What kind the items are, and which traits they have. Labels play no part."""

import reprlib
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._advice import Argument, Message
from pbsc._types import Floats
from pbsc.similarity._items import is_graph, is_row
from pbsc.similarity._molecules import Smiles
from pbsc.similarity._records import are_records
from pbsc.similarity._tables import as_table, is_table

_SAMPLE = 2000
_NAME_LENGTH = 30
_LONG = 500
_LARGEST = 1e150
_NUCLEOTIDES = "ACGTUN-"
_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWYXU*-"
_FORMS = {  # the forms of item that each kind of "auto:KIND" takes, and what to call them
    "text": (("string",), "strings"),
    "dna": (("string",), "strings"),
    "protein": (("string",), "strings"),
    "molecule": (("string",), "SMILES or RDKit molecules"),
    "series": (("table", "collection", "channels"), "arrays of numbers"),
    "record": (("collection",), "a DataFrame's rows or dicts"),
}


@dataclass(frozen=True)
class Profile:
    kind: str  # a key of TABLE
    traits: set[str]
    sample: Any  # evenly spaced items
    sizes: Floats  # of those: letters, nodes, elements, columns, or steps times root of channels


def profile(items: Any, told: str = "") -> Profile:
    """Describe what `as_items` gave. `told` is the KIND of "auto:KIND", if there is one."""
    form, sample = _common_form(items), items[:: -(-len(items) // _SAMPLE)]
    if told and form not in _FORMS[told][0]:
        found = "a table of numbers" if form == "table" else f"like {reprlib.repr(items[0])}"
        raise TypeError(
            Message(
                Argument("similarity", f"auto:{told}"),
                f" takes {_FORMS[told][1]}, but the items are {found}. Pass ",
                Argument("similarity", "auto"),
                " to have their kind recognised.",
            )
        )
    if told == "record" or (form == "collection" and are_records(items)):
        return Profile("record", set(), sample, np.ones(1))
    if told == "series" or form == "channels" or (form == "collection" and _are_series(sample)):
        each = [(1, sample.shape[1])] if form == "table" else map(_channels_and_steps, sample)
        shapes = np.array([*each], dtype=float)
        return Profile("series", set(), sample, shapes[:, 1] * np.sqrt(shapes[:, 0]))
    if form == "string":
        return _of_strings(sample, told)
    if form == "graph":
        return Profile("graph", _traits_of_graphs(items), sample, _lengths(sample))
    return _of_table(items, sample) if form == "table" else _of_collections(items, sample)


def _form_of(item: Any) -> str | None:
    if isinstance(item, str):
        return "string"
    if is_graph(item):
        return "graph"
    if isinstance(item, np.ndarray) and item.ndim == 2:
        return "channels"
    return "collection" if isinstance(item, Set | Mapping) or is_row(item) else None


def _common_form(items: Any) -> str | None:
    if is_table(items):
        return "table"
    form = _form_of(items[0])
    for position, item in enumerate(items):
        if form is None or _form_of(item) != form:
            raise TypeError(
                Message(
                    Argument("similarity", "auto"),
                    " needs items that are all strings, all networkx graphs, all sets, all records "
                    f"or all arrays of numbers, but the item at position {position} is "
                    f"{reprlib.repr(item)} ({type(item).__name__}). Convert it, or pass your own "
                    "function of two items as the similarity.",
                )
            )
    return form


def _lengths(sample: Sequence[Any]) -> Floats:
    return np.array([len(item) for item in sample], dtype=float)


def _traits_of_sizes(sizes: Floats) -> set[str]:
    traits = {"long" if sizes.mean() >= _LONG else "short"}
    if sizes.min() < sizes.max():
        traits.add("unequal sizes")
    elif sizes.min() > 1:
        traits.add("aligned")
    return traits


def _traits_of_graphs(graphs: Sequence[Any]) -> set[str]:
    """The name "attributes" may hold anything, so every node's is looked at."""
    try:
        table = np.array([value for one in graphs for _, value in one.nodes(data="attributes")])
    except ValueError:  # they differ in length
        return set()
    are_real = table.size and table.ndim <= 2 and table.dtype.kind == "f"
    return {"attributes"} if are_real and float(np.abs(table).max()) < _LARGEST else set()


def _of_strings(sample: Sequence[str], told: str) -> Profile:
    lengths = _lengths(sample)
    letters = Counter("".join(text[:1000] for text in sample))
    traits, are_names = _traits_of_sizes(lengths), lengths.mean() <= _NAME_LENGTH
    if are_names and "aligned" not in traits:
        traits.add("names")
    words = "text" if not are_names and any(map(str.isspace, letters)) else "string"
    if told:
        kind = words if told == "text" else told
    elif all(isinstance(text, Smiles) for text in sample):
        kind = "molecule"
    elif _share(letters, _NUCLEOTIDES + _NUCLEOTIDES.lower()) >= 0.95:
        kind = "dna"
    else:
        kind = "protein" if _is_protein(letters, are_names) else words
    return Profile(kind, traits, sample, lengths)


def _share(letters: Counter[str], alphabet: str) -> float:
    return sum(letters[letter] for letter in set(alphabet)) / max(letters.total(), 1)


def _is_protein(letters: Counter[str], are_names: bool) -> bool:
    """Names in capitals fail on B, J, O and spaces; lower case must also be too long for a word."""
    alphabet = _AMINO_ACIDS + ("" if are_names else _AMINO_ACIDS.lower())
    return len(letters) > 10 and _share(letters, alphabet) >= 0.99


def _of_table(table: Any, sample: Any) -> Profile:
    values = table.data if sparse.issparse(table) else table
    traits = set() if sparse.issparse(table) else {"dense"}
    if ((values == 0) | (values == 1)).all():
        traits.add("indicators")
    return Profile("vector", traits, sample, np.array([float(table.shape[1])]))


def _of_collections(items: Sequence[Any], sample: Sequence[Any]) -> Profile:
    one_length = all(len(item) == len(items[0]) > 0 for item in items)
    if one_length and all(_is_row_of(item, int | np.integer | np.bool_) for item in items):
        # Integers in rows of one length may be coordinates or IDs, so both readings are tried.
        table = as_table(sample)
        traits = {"dense"} if np.isin(table, (0, 1)).all() else {"dense", "perhaps IDs"}
        return Profile("vector", traits, table, _lengths(sample))
    traits = set() if one_length else {"unequal sizes"}
    if any(map(_has_weights, sample)):
        traits.add("weights")
    if all(_is_row_of(item, int | np.integer) for item in sample):
        traits.add("integers")
    return Profile("set", traits, sample, _lengths(sample))


def _is_row_of(item: Any, types: Any) -> bool:
    return is_row(item) and all(isinstance(x, types) for x in item)


def _are_series(sample: Sequence[Any]) -> bool:
    """Rows of floats that differ in length, and lists of rows, are neither vectors nor tokens."""
    if all(_has_channels(item) and _is_row_of(item[0], int | float | np.number) for item in sample):
        return True
    if not all(_is_row_of(item, int | float | np.number) for item in sample):
        return False
    return any(isinstance(x, float | np.floating) for item in sample for x in item)


def _has_channels(item: Any) -> bool:
    """A tuple does not count as a channel, since it can be an element of a set."""
    return not isinstance(item, Set | Mapping) and any(
        isinstance(first, list | np.ndarray) for first in item[:1]
    )


def _channels_and_steps(item: Any) -> tuple[int, int]:
    return (len(item), np.size(item[0])) if _has_channels(item) else (1, len(item))


def _has_weights(item: Any) -> bool:
    if isinstance(item, Mapping):
        return any(weight not in (0, 1) for weight in item.values())
    return is_row(item) and len(set(map(repr, item))) < len(item)
