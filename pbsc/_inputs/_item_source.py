"""Similarities from items and a measure."""

import contextlib
import operator
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from pbsc._advice import THE_DATA, Message
from pbsc._inputs._ids import Ids, is_positional, named_ids
from pbsc._inputs._matrix import row_blocks
from pbsc._inputs._sources import Comparer, Source, raised
from pbsc._parallel import cluster_map
from pbsc._types import Floats, Indices
from pbsc.similarity import Similarity, is_table

_FEW_ITEMS = 2000  # so few are all prepared at once, whichever are asked for
_PREPARED_WIDTH = 256  # a prepared item takes about as much memory as this many similarities


class ItemSource(Source):
    """Items under a measure. Each is prepared once, however many blocks are asked for.

    The columns are the items themselves, unless others are given as `voters`, already prepared.
    """

    similarity: Similarity

    def __init__(
        self,
        items: Any,
        measure: Similarity,
        ids: Ids | None,
        n_jobs: int | None,
        verbose: int,
        feature_ids: Ids | None = None,
        voters: Any = None,
    ) -> None:
        self.feature_ids = feature_ids  # the names of a vector's entries
        self.items, self.similarity, self.row_ids = items, measure, ids
        self.square, self._voters = voters is None, voters
        self.shape = len(items), len(items) if voters is None else len(voters)
        self.n_jobs, self.verbose = n_jobs, verbose
        self._last: tuple[Indices, Any] | None = None

    @cached_property
    def prepared(self) -> Any:
        return self.similarity._prepare(self.items)

    def prepare(self, indices: Indices) -> Any:
        """Return some items prepared, without preparing the others for their sake."""
        if "prepared" in vars(self) or self.shape[0] <= _FEW_ITEMS:
            return self.prepared[indices]
        if self._last is None or not np.array_equal(self._last[0], indices):
            self._last = indices, self.similarity._prepare(take_items(self.items, indices))
        return self._last[1]

    def against(self, columns: Indices) -> Comparer:
        return self._comparer(self.prepare(columns))

    def row_inputs(self, rows: Indices, columns: Indices) -> Any:
        return take_items(self.items, rows)

    def blocks(self, keep_sparse: bool = False) -> Iterator[Floats]:
        compare = self._comparer(self._columns())
        for rows in self._row_slices(_PREPARED_WIDTH):
            with positions_counted_from(rows.start):
                block = compare(take_items(self.items, rows))
            yield block

    def description(self, support: Indices) -> dict[str, Any]:
        found = {
            "support_items_": take_items(self.items, support),
            "_prepared_support_": self.prepare(support),
            "support_ids_": named_ids(self.row_ids, support),
        }
        if is_table(self.items) and not self.similarity._any_width:
            found["n_features_in_"] = self.items.shape[1]
            if self.feature_ids is not None and not is_positional(self.feature_ids):
                found["column_ids_"] = self.feature_ids
        return found

    def _columns(self) -> Any:
        return self.prepared if self._voters is None else self._voters

    def _comparer(self, columns: Any) -> Comparer:
        return partial(_compare_items, self.similarity, self.power, columns, self.n_jobs)

    def _plain_block(self, rows: slice | Indices, columns: Indices | None) -> Floats:
        if isinstance(rows, slice) and rows == slice(None):
            left = self.prepared
        else:
            left = self.prepare(np.arange(self.shape[0])[rows])
        if columns is None or not self.square:
            right = self._columns() if columns is None else self._voters[columns]
        else:
            right = left if columns is rows else self.prepare(columns)
        return self.similarity._compare(
            left, None if right is left else right, self.n_jobs, self.verbose
        )

    def _computed(self, client: Any) -> Floats:
        if client is not None:
            return self._on_cluster(client)
        if self._part is None:
            return self.block(slice(None))
        known, power, rows = self._part
        K, rest = np.empty(self.shape), np.delete(np.arange(self.shape[0]), rows)
        _ = self.prepared  # once, and not for each block
        K[np.ix_(rows, rows)] = raised(known, self.power / power)
        if len(rest):
            K[np.ix_(rest, rest)] = self.block(rest, rest)
            K[np.ix_(rest, rows)] = across = self.block(rest, rows)
            K[np.ix_(rows, rest)] = (
                across.T if self.similarity.symmetric else self.block(rows, rest)
            )
        return K

    def _on_cluster(self, client: Any) -> Floats:
        K, every = np.empty(self.shape), np.arange(self.shape[0])
        parts = list(row_blocks(self.shape[0], 8 * self.shape[1]))
        inputs = (self.row_inputs(every[rows], every) for rows in parts)
        blocks = cluster_map(client, operator.call, inputs, self.against(every))
        for rows, block in zip(parts, blocks, strict=True):
            K[rows] = block
        return K


def _compare_items(
    measure: Similarity, power: float, columns: Any, n_jobs: int | None, items: Any
) -> Floats:
    return raised(measure._compare(measure._prepare(items), columns, n_jobs), power)


def take_items(items: Any, indices: slice | Indices) -> Any:
    """Slice what `as_items` returned."""
    if isinstance(items, list) and not isinstance(indices, slice):
        return [items[i] for i in indices]
    return items[indices]


@contextlib.contextmanager
def positions_counted_from(first: int) -> Iterator[None]:
    """A measure names a bad item by its place in the block it was given: say where that began."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if first:
            error.add_note(
                Message(f"Positions in this message count from item {first} of ", THE_DATA, ".")
            )
        raise
