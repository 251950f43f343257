"""The short list of measures that `similarity="auto"` chooses from."""

import reprlib
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from pbsc._types import Floats
from pbsc.similarity._base import Similarity
from pbsc.similarity._items import as_table, is_graph, is_row
from pbsc.similarity._registry import get

_SAMPLE = 2000
_MANY_ITEMS = 2000  # beyond it, tuning one more candidate costs more than it is likely to gain
_STEPS = 5e9  # of a costly measure's inner loop, for a whole matrix: a few seconds
_FEATURES = 5e7  # that a costly measure may store
_SHORT_STRING = 30
_NUCLEOTIDES = "ACGTUN-"
_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWYXU*-"


def candidates(items: Any) -> list[Similarity]:
    """Return three to six measures for what `as_items` gave, the most promising first.

    The list depends on the items' kind, number and size, and never on labels.
    """
    if len(items) == 0:
        raise ValueError('similarity="auto" needs at least one item.')
    sample = items[:: -(-len(items) // _SAMPLE)]
    if isinstance(items, np.ndarray):
        measures = _for_table(sample, is_indicator=bool(np.isin(items, (0, 1)).all()))
    else:
        kind = _common_kind(items)
        if kind == "string":
            measures = _for_strings(sample, len(items))
        elif kind == "graph":
            measures = _for_graphs(sample, len(items))
        else:
            measures = _for_collections(items, sample)
    return measures[: 3 if len(items) > _MANY_ITEMS else 6]


def _kind_of(item: Any) -> str | None:
    if isinstance(item, str):
        return "string"
    if is_graph(item):
        return "graph"
    return "collection" if isinstance(item, Set | Mapping) or is_row(item) else None


def _common_kind(items: Sequence[Any]) -> str | None:
    kind = _kind_of(items[0])
    for position, item in enumerate(items):
        if kind is None or _kind_of(item) != kind:
            raise TypeError(
                'similarity="auto" needs items that are all strings, all networkx graphs, all '
                f"sets or all rows of numbers, but the item at position {position} is "
                f"{reprlib.repr(item)} ({type(item).__name__}). Convert it, or pass your own "
                "function of two items as the similarity."
            )
    return kind


def _for_strings(sample: Sequence[str], n_items: int) -> list[Similarity]:
    lengths = np.array([len(text) for text in sample], dtype=float)
    length, aligned = lengths.mean(), lengths.min() == lengths.max() > 1
    letters = Counter("".join(text[:1000] for text in sample))
    can_align = (n_items * length) ** 2 / 2 <= _STEPS
    by_position = [get("weighted_degree", degree=12)] if aligned else []
    if _share(letters, _NUCLEOTIDES + _NUCLEOTIDES.lower()) >= 0.95:
        return by_position + _for_dna(n_items * length, can_align, aligned)
    if _is_protein(letters, length):
        return by_position + _for_proteins(n_items * length, can_align)
    if length > _SHORT_STRING and any(map(str.isspace, letters)):
        return _for_text(length)
    measures = [
        *by_position,
        get("spectrum", n=(1, 4), weighting="log", pad=True),
        get("weighted_jaccard", n=(1, 3)),
        get("levenshtein") if length <= _SHORT_STRING or can_align else get("spectrum", n=5),
    ]
    if aligned:
        measures.append(get("hamming"))
    elif length <= _SHORT_STRING:
        measures.append(get("jaro_winkler"))
    return measures


def _share(letters: Counter[str], alphabet: str) -> float:
    return sum(letters[letter] for letter in set(alphabet)) / max(letters.total(), 1)


def _is_protein(letters: Counter[str], length: float) -> bool:
    """Names in capitals fail on B, J, O and spaces; lower case must also be too long for a word."""
    alphabet = _AMINO_ACIDS + (_AMINO_ACIDS.lower() if length > _SHORT_STRING else "")
    return len(letters) > 10 and _share(letters, alphabet) >= 0.99


def _for_dna(n_letters: float, can_align: bool, aligned: bool) -> list[Similarity]:
    measures = [get("mismatch")] if 16 * n_letters <= _FEATURES else []  # 16 variants a 5-mer
    if aligned:
        measures.append(get("weighted_degree", degree=3))
    measures.append(get("spectrum", n=5, lowercase=True))
    if can_align:
        measures.append(get("smith_waterman", matrix="dna"))
    if not aligned:
        measures += [get("spectrum", n=n, lowercase=True) for n in (3, 8)]
    return measures


def _for_proteins(n_letters: float, can_align: bool) -> list[Similarity]:
    measures = [get("smith_waterman")] if can_align else []
    measures.append(get("spectrum", n=(1, 3), weighting="log", lowercase=True))
    if 77 * n_letters <= _FEATURES:  # a 4-mer has 77 variants
        measures.append(get("mismatch", n=4, alphabet="protein"))
    return measures + [get("spectrum", n=n, lowercase=True) for n in (3, 2)]


def _for_text(length: float) -> list[Similarity]:
    # A long text has nearly every short n-gram, so those would say little.
    n = (1, 3) if length < 500 else 4
    return [
        get("weighted_jaccard", n=n),
        get("spectrum", n=(1, 4) if length < 500 else 5, weighting="log"),
        get("spectrum", n=1, unit="word", weighting="log", lowercase=True),
        get("spectrum", n=(1, 2), unit="word", weighting="binary", lowercase=True),
    ]


def _for_graphs(sample: Sequence[Any], n_items: int) -> list[Similarity]:
    nodes = np.array([len(graph) for graph in sample], dtype=float)
    edges = np.array([graph.number_of_edges() for graph in sample], dtype=float)
    measures = [get("wl_oa", rounds=6), get("wl_oa", rounds=2), get("wl", rounds=4)]
    if 10 * n_items * np.mean(nodes * (nodes + edges)) <= _STEPS:
        measures.append(get("shortest_path"))
    measures.append(get("wl", rounds=1))
    if n_items**2 * np.mean(nodes**3) / 2 <= _STEPS:
        measures.append(get("graph_edit"))
    return measures


def _for_collections(items: Sequence[Any], sample: Sequence[Any]) -> list[Similarity]:
    one_length = all(len(item) == len(items[0]) > 0 for item in items)
    if one_length and all(map(_is_integer_row, items)):
        # Integers in rows of one length may be coordinates or IDs, so try both readings.
        table = as_table(sample)
        measures = _for_table(table, is_indicator=False)
        if not np.isin(table, (0, 1)).all():
            measures.insert(1, get("weighted_jaccard"))
        return measures
    measures = [get("jaccard"), get("dice")]
    if any(map(_has_weights, sample)):
        measures[1:] = [get("weighted_jaccard"), get("dice", weighted=True)]
    # Among sets of one size, the rest would only repeat Dice's coefficient.
    extra = [] if one_length else [get("tversky"), get("overlap")]
    return [*measures, get("tversky", alpha=2.0, beta=2.0), *extra]


def _is_integer_row(item: Any) -> bool:
    return is_row(item) and all(isinstance(x, int | np.integer | np.bool_) for x in item)


def _has_weights(item: Any) -> bool:
    if isinstance(item, Mapping):
        return any(weight not in (0, 1) for weight in item.values())
    return is_row(item) and len(set(map(repr, item))) < len(item)


def _for_table(table: Floats, is_indicator: bool) -> list[Similarity]:
    with np.errstate(all="ignore"):
        gamma = 1 / table.var(axis=0).sum()  # a typical pair then has the similarity exp(-2)
    gamma = gamma if 1e-300 < gamma < 1e300 else 1.0
    measures = [get("rbf", gamma=float(f"{factor * gamma:.2g}")) for factor in (1, 0.25, 4, 0.06)]
    if is_indicator:
        measures.insert(1, get("jaccard"))
    return [*measures, get("cosine")]
