"""Measures that turn an item into a bag of hashed features, and compare bags by sparse products."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pbsc._kernels.bags import Index, collect, merge, own_sums, take
from pbsc._parallel import checkpoint
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.similarity._base import Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._hashes import Hashes, starts_of

Features = tuple[Indices, Hashes, Floats | None]
"""Where each item's keys start, the keys in any order, and their weights unless all are 1."""

_BYTES_PER_FEATURE = 32  # a key and a weight, held twice while chunks are joined or indexed
FEATURES_PER_CHUNK = 2**18
_FEW_COLUMNS = 16


class Counted(NamedTuple):
    """`Features` whose keys are already sorted and distinct."""

    starts: Indices
    keys: Hashes
    counts: Floats


@dataclass(eq=False)
class Bags:
    """One bag an item, none empty; see `pbsc._kernels.bags`."""

    starts: Indices
    keys: Hashes
    weights: Floats
    sizes: Floats  # each bag's sum with itself
    made_from: str
    _index: Index | None = field(default=None, repr=False)
    scanned: bool = False

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, indices: Any) -> "Bags":
        chosen = np.arange(len(self))[indices]
        parts = take(self.starts, self.keys, self.weights, np.ascontiguousarray(chosen))
        return Bags(*parts, self.sizes[chosen], self.made_from)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_index": None}

    def index(self) -> Index:
        if self._index is None:
            self._index = Index(self.starts, self.keys, self.weights)
        return self._index

    def part(self, bags: slice) -> tuple[Indices, Hashes, Floats]:
        return self.starts[bags.start : bags.stop + 1], self.keys, self.weights


class BagSimilarity(Similarity):
    """A function of s(a, b), s(a, a) and s(b, b), where s sums over the features two bags share.

    By default s multiplies counts and the measure is the cosine. Weights that are multiplied must
    fit in float32: their products are then exact, whether or not the compiler fuses them.
    """

    signed: bool
    _minimum: ClassVar[bool] = False  # whether s takes the smaller weight, not the product

    @property
    def symmetric(self) -> bool:
        return True

    @property
    def psd(self) -> bool:
        return not self.signed

    @abstractmethod
    def _features(self, items: Sequence[Any]) -> Iterator[Features]:
        """Check the items and yield their features, for a run of items at a time."""

    def _reweigh(self, counts: Floats) -> Floats:
        return counts

    def _made_from(self, items: Sequence[Any]) -> str:
        """Name the kind of these items, if the measure takes kinds that do not mix."""
        return self.kind

    def _ratio(self, shared: Floats, row_sizes: Floats, column_sizes: Floats) -> Floats:
        """Return the similarities, from arrays that broadcast. It may overwrite `shared`."""
        norms = row_sizes * column_sizes
        shared /= np.sqrt(norms, out=norms)
        return shared

    def _prepare(self, items: Sequence[Any]) -> Bags:
        all_starts, all_keys, all_weights = [np.zeros(1, np.intp)], [np.empty(0, np.uint64)], []
        for features in self._features(items) if len(items) else ():
            checkpoint()
            starts, keys, counts = features if isinstance(features, Counted) else collect(*features)
            all_starts.append(starts[1:] + all_starts[-1][-1])
            all_keys.append(keys)
            all_weights.append(self._reweigh(counts))
            self._require_room(all_starts[-1][-1])
        starts, weights = np.concatenate(all_starts), np.concatenate([np.empty(0), *all_weights])
        all_weights.clear()
        sizes = own_sums(starts, weights, self._minimum)
        return Bags(starts, np.concatenate(all_keys), weights, sizes, self._made_from(items))

    def _require_room(self, n_features: float) -> None:
        require_memory(
            _BYTES_PER_FEATURE * float(n_features),
            f"Holding the features of {self}",
            "Use fewer or smaller items, or options that give fewer features.",
        )

    def _chunks(self, n_features: Sequence[float] | Floats) -> Iterator[slice]:
        """Cut items, of about this many features each, into runs that stay in the cache.

        An item with more than `FEATURES_PER_CHUNK` is alone in its run.
        """
        chunk = np.cumsum(n_features, dtype=float) // FEATURES_PER_CHUNK
        is_large = np.greater(n_features, FEATURES_PER_CHUNK)
        cuts = (np.flatnonzero((np.diff(chunk) > 0) | is_large[:-1]) + 1).tolist()
        return map(slice, [0, *cuts], [*cuts, len(chunk)])

    def _counted(self, pieces: Iterable[Hashes]) -> Counted:
        """Count one large item's keys as they come, in memory that follows the distinct ones."""
        bags: list[tuple[Hashes, Floats]] = []
        for piece in filter(len, pieces):
            checkpoint()
            bags.append(collect(starts_of([len(piece)]), piece, None)[1:])
            # Only bags of like size are merged, so that no key is moved often.
            while len(bags) > 1 and len(bags[-2][0]) <= 2 * len(bags[-1][0]):
                bags.append(merge(*bags.pop(), *bags.pop()))
            self._require_room(sum(len(keys) for keys, _ in bags))
        while len(bags) > 1:
            bags.append(merge(*bags.pop(), *bags.pop()))
        if not bags:
            return Counted(*collect(starts_of([0]), np.empty(0, np.uint64), None))
        return Counted(starts_of([len(bags[0][0])]), *bags[0])

    def _filler(self, rows: Bags, columns: Bags) -> Fill:
        if rows.made_from != columns.made_from:
            raise TypeError(
                f"{self.name} cannot compare {rows.made_from} with {columns.made_from}. Give "
                "the new items the same form as the training items."
            )
        # Indexing the rows costs a few scans, so it pays once they come back for another column.
        few = len(columns) <= _FEW_COLUMNS < len(rows)
        swap, rows.scanned = few and rows.scanned, rows.scanned or few
        index = (rows if swap else columns).index()

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            if swap:
                shared = index.sums(*columns.part(across), down.start, down.stop, self._minimum).T
            else:
                shared = index.sums(*rows.part(down), across.start, across.stop, self._minimum)
            values = self._ratio(shared, rows.sizes[down, None], columns.sizes[across])
            np.minimum(values, 1, out=out[down, across])  # rounding can overshoot

        return fill

    def _pairs_per_block(self, rows: Bags, columns: Bags) -> float:
        # Small enough for the cache, and for Ctrl-C even if every feature is shared.
        return min(2**16, 2**28 * len(rows) / len(rows.keys))
