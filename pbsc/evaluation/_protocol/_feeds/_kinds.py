"""What each method is shown of the data: train x train to fit, and test x train to predict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from pbsc._inputs import take_items
from pbsc._types import Floats, Indices
from pbsc.evaluation._protocol._feeds._values import KnownMeasure, Lookup, UserValues
from pbsc.evaluation._protocol._partitions import Partition


class Values(Protocol):
    """Dense blocks of one candidate similarity."""

    @property
    def label(self) -> str: ...

    def block(self, rows: Indices, columns: Indices) -> Floats: ...

    def sample(self, among: Indices, count: int) -> Indices: ...


class Feed(Protocol):
    def inputs(self, number: int, partition: Partition) -> tuple[Any, Any, Any]:
        """Return what to fit on and to predict, and the `similarity=` that reads them."""

    def candidates(self, number: int) -> Sequence[Values]:
        """Return the similarities that are already computed."""


@dataclass(frozen=True)
class ItemFeed:
    """The items themselves, for a method that compares or vectorises them on its own."""

    items: Any
    similarity: Any = None

    def inputs(self, number: int, partition: Partition) -> tuple[Any, Any, Any]:
        train, test = (take_items(getattr(self.items, "iloc", self.items), p) for p in partition)
        return train, test, self.similarity

    def candidates(self, number: int) -> Sequence[Values]:
        return []


@dataclass(frozen=True)
class MatrixFeed:
    """Blocks of the user's matrix, which stay sparse if it is."""

    matrix: UserValues

    def inputs(self, number: int, partition: Partition) -> tuple[Any, Any, Any]:
        train, test = (self.matrix.table.stored(rows, partition[0]) for rows in partition)
        return train, test, self.matrix.label

    def candidates(self, number: int) -> Sequence[Values]:
        return [self.matrix]


@dataclass(frozen=True)
class LookupFeed:
    """Row numbers as items, and each partition's candidate measures as lookups."""

    shortlists: list[list[KnownMeasure]]
    copies: Indices

    def inputs(self, number: int, partition: Partition) -> tuple[Any, Any, Any]:
        train, test = partition
        # Copies of an item get one number, so that tuning still holds them out together.
        _, first, copy = np.unique(self.copies[train], return_index=True, return_inverse=True)
        lookups = [Lookup(known=known) for known in self.shortlists[number]]
        return train[first[copy]].tolist(), test.tolist(), lookups

    def candidates(self, number: int) -> Sequence[Values]:
        return self.shortlists[number]
