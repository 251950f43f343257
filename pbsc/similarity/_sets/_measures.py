"""Measures on sets and multisets."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pbsc._types import Floats
from pbsc.similarity._bags import FEATURES_PER_CHUNK, Bags, Features
from pbsc.similarity._checks import check_number, wrong_item
from pbsc.similarity._items import is_row
from pbsc.similarity._molecules import without_rdkit_objects
from pbsc.similarity._sets._elements import (
    are_table_rows,
    check_collections,
    collection_features,
    keys_in_pieces,
    refuse_indicators,
    table_features,
)
from pbsc.similarity._tables import as_table, is_table
from pbsc.similarity._text import NgramSimilarity, Sizes


class SetSimilarity(NgramSimilarity):
    """A function of |A & B|, |A| and |B|, where A is the item and B the training item.

    An item is a set, a list of elements, a dict of weights, a row of a table of weights, or a
    string. An empty set gives 1 with an empty set, and 0 with any other.

    Parameters
    ----------
    weighted : bool
        Whether repeats and weights count. Then |A & B| sums the smaller of the two weights.
    n, unit, lowercase
        How a string is cut into elements, as for `spectrum`.
    signed : bool
        Whether to return 2s - 1.
    both_strands : bool, default=False
        For DNA: whether an item and its reverse complement are the same.
    """

    kind = "set"
    _minimum = True

    def __init__(
        self,
        *,
        weighted: bool = False,
        n: Sizes = 3,
        unit: str = "char",
        lowercase: bool = False,
        signed: bool = False,
        both_strands: bool = False,
    ) -> None:
        self.weighted = weighted
        self.n = n
        self.unit = unit
        self.lowercase = lowercase
        self.signed = signed
        self.both_strands = both_strands

    def __call__(self, item: Any, training_item: Any) -> float:
        """Return the similarity of one pair. Two arrays of floats or booleans are table rows."""
        pair = [item, training_item]
        if are_table_rows(pair, self):
            self._validate()
            rows = self._prepare(as_table(pair))  # type: ignore[arg-type]
            return float(self._compare(rows[:1], rows[1:])[0, 0])
        refuse_indicators(pair, self)
        return super().__call__(item, training_item)

    def _prepare(self, items: Sequence[Any]) -> Bags:
        return super()._prepare(without_rdkit_objects(items))

    def _made_from(self, items: Sequence[Any]) -> str:
        if is_table(items):
            return f"an array of {np.shape(items)[1]} columns"
        return "strings" if len(items) and isinstance(items[0], str) else "sets"

    def _features(self, items: Sequence[Any]) -> Iterator[Features]:
        if self.both_strands and is_table(items):
            raise wrong_item(self, "strings under both_strands", 0, items[:1])
        if is_table(items):
            table = as_table(items)
            dense = isinstance(table, np.ndarray)
            for chunk in self._chunks(
                np.count_nonzero(table, axis=1) if dense else np.diff(table.indptr)
            ):
                yield table_features(table[chunk], chunk.start)
        elif self.both_strands or isinstance(items[0], str):
            yield from super()._features(items)
        else:
            check_collections(items, self)
            for chunk in self._chunks([len(item) for item in items]):
                first = items[chunk.start]
                if len(first) > FEATURES_PER_CHUNK and is_row(first):
                    yield self._counted(keys_in_pieces(first, chunk.start))
                else:
                    yield collection_features(items[chunk], chunk.start)

    def _reweigh(self, counts: Floats) -> Floats:
        return counts if self.weighted else np.ones_like(counts)


class Jaccard(SetSimilarity):
    """|A & B| / |A | B|, also known as Tanimoto's coefficient."""

    name = "jaccard"

    def _ratio(self, shared: Floats, row_sizes: Floats, column_sizes: Floats) -> Floats:
        return shared / (row_sizes + column_sizes - shared)


class WeightedJaccard(Jaccard):
    """The sum of the smaller weights over the sum of the larger: `jaccard` with `weighted=True`."""

    name = "weighted_jaccard"

    def __init__(
        self,
        *,
        n: Sizes = 3,
        unit: str = "char",
        lowercase: bool = False,
        signed: bool = False,
        both_strands: bool = False,
    ) -> None:
        super().__init__(
            weighted=True,
            n=n,
            unit=unit,
            lowercase=lowercase,
            signed=signed,
            both_strands=both_strands,
        )


class Dice(SetSimilarity):
    """2 |A & B| / (|A| + |B|)."""

    name = "dice"

    def _ratio(self, shared: Floats, row_sizes: Floats, column_sizes: Floats) -> Floats:
        return 2 * shared / (row_sizes + column_sizes)


class Overlap(SetSimilarity):
    """|A & B| / min(|A|, |B|), which is indefinite."""

    name = "overlap"

    @property
    def psd(self) -> bool:
        return False

    def _ratio(self, shared: Floats, row_sizes: Floats, column_sizes: Floats) -> Floats:
        return shared / np.minimum(row_sizes, column_sizes)


class Tversky(SetSimilarity):
    """|A & B| / (|A & B| + alpha |A - B| + beta |B - A|).

    `alpha` weighs what only the item A has, and `beta` what only the training item B has.
    """

    name = "tversky"

    def __init__(
        self,
        *,
        alpha: float = 0.8,
        beta: float = 0.2,
        weighted: bool = False,
        n: Sizes = 3,
        unit: str = "char",
        lowercase: bool = False,
        signed: bool = False,
        both_strands: bool = False,
    ) -> None:
        super().__init__(
            weighted=weighted,
            n=n,
            unit=unit,
            lowercase=lowercase,
            signed=signed,
            both_strands=both_strands,
        )
        self.alpha = alpha
        self.beta = beta

    @property
    def symmetric(self) -> bool:
        return bool(self.alpha == self.beta)

    @property
    def psd(self) -> bool:
        # From 1/2 on it is a power series in Dice's coefficient, with no negative term.
        return self.symmetric and bool(self.alpha >= 0.5) and not self.signed

    def _check_options(self) -> None:
        super()._check_options()
        check_number(self, "alpha", 0)
        check_number(self, "beta", 0, strict=self.alpha == 0)

    def _ratio(self, shared: Floats, row_sizes: Floats, column_sizes: Floats) -> Floats:
        unshared = self.alpha * (row_sizes - shared) + self.beta * (column_sizes - shared)
        return np.divide(shared, shared + unshared, out=shared, where=shared > 0)
