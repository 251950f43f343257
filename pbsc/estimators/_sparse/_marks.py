"""Marks that break ties between rows, whatever their order and whichever others are present."""

import hashlib
import itertools
import numbers
import unicodedata
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from pbsc._advice import Argument, Message
from pbsc._inputs import ItemSource, Source, align_with_rows
from pbsc._types import Floats, Indices
from pbsc.similarity import is_graph

_GRAPH_ROUNDS = 3


def mark_rows(source: Source, y: Indices, marks: Any, random_state: Any) -> tuple[Floats, Indices]:
    """Return each row's mark, and its rank by mark, then label, then a random draw.

    Unless `marks` gives them, a mark is a seeded hash of the item, or else of its ID.
    """
    random = check_random_state(random_state)
    seed, draws = random.bytes(16), random.random_sample(len(y))
    if marks is None:
        marks = np.array([_hash(key, seed) for key in _keys(source)])
    else:
        marks = align_with_rows(marks, source.row_ids, len(y), "marks")
        if marks.dtype.kind not in "iuf" or not np.isfinite(marks).all():
            advice = " must hold a finite number for each row, drawn at random."
            raise ValueError(Message(Argument("marks"), advice))
    return marks, np.argsort(np.lexsort((draws, y, marks)))


def _keys(source: Source) -> list[bytes]:
    # Hashing a row's number amounts to drawing a mark for it, and suits pandas' default IDs too.
    ids = [b"i%a" % str(name) for name in source.row_ids or range(source.shape[0])]
    if source.square and not isinstance(source, ItemSource):
        return ids
    items: Any = source.items if isinstance(source, ItemSource) else source.whole()
    if sparse.issparse(items):
        ends = itertools.pairwise(items.indptr)
        return [_key([items.indices[a:b], items.data[a:b]]) or b"" for a, b in ends]
    return [_key(item) or name for item, name in zip(items, ids, strict=True)]


def _hash(key: bytes, seed: bytes) -> float:
    return int.from_bytes(hashlib.blake2b(key, digest_size=6, key=seed).digest()) / 2**48


def _key(item: Any) -> bytes | None:
    """Return bytes that equal items share in every process, or None for an unknown type."""
    if isinstance(item, str):
        return b"t" + unicodedata.normalize("NFC", item).encode(errors="surrogatepass")
    if isinstance(item, bytes):
        return b"b" + item
    if isinstance(item, numbers.Integral):
        return b"n%x" % int(item)
    if isinstance(item, numbers.Real):
        return _key(int(float(item))) if float(item).is_integer() else b"n%r" % float(item)
    if isinstance(item, np.ndarray) and item.dtype.kind in "biuf":
        return hashlib.blake2b(np.add(item, 0.0, dtype=np.float64).tobytes()).digest()  # no -0.0
    if isinstance(item, Set | Mapping):
        members = item.items() if isinstance(item, Mapping) else item
        return b"{%b}" % b",".join(sorted(_key(member) or b"" for member in members))
    if isinstance(item, list | tuple | np.ndarray):
        return b"[%b]" % b",".join(_key(member) or b"" for member in item)
    return _graph_key(item) if is_graph(item) else None


def _graph_key(graph: Any) -> bytes:
    """Refine colours, as Weisfeiler and Lehman do, so that the names of nodes do not count."""
    colours = {node: _key(data) or b"" for node, data in graph.nodes(data=True)}
    around = {
        node: [(other, _key(data) or b"") for other, data in neighbours.items()]
        for node, neighbours in graph.adjacency()
    }
    for _ in range(_GRAPH_ROUNDS):
        colours = {
            node: hashlib.blake2b(
                colours[node] + b"".join(sorted(colours[other] + edge for other, edge in edges)),
                digest_size=8,
            ).digest()
            for node, edges in around.items()
        }
    return b"g" + b"".join(sorted(colours.values()))
