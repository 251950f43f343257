"""From what the user passes as X to checked similarities, for every estimator and baseline.

A source hands out blocks of one matrix, whose rows are the items of X and whose columns are the
training items. `fit` gets one source for each candidate similarity.
"""

import contextlib
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from pbsc._inputs._ids import Ids, axis_ids, is_positional, match_ids, require_unique
from pbsc._inputs._matrix import UserMatrix, row_blocks, scale_of, warn_if_distances, warn_if_faint
from pbsc._parallel import cluster_map
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.similarity import Similarity, as_items, resolve

SQUARE_MODES = ("precomputed", "distance")
MATRIX_MODES = (*SQUARE_MODES, "features")
_WORKING_COPIES = 3

Comparer = Callable[[Any], Floats]


def takes_matrix(similarity: Any) -> bool:
    return isinstance(similarity, str) and similarity in MATRIX_MODES


class Source(ABC):
    """The training similarities under one measure, computed or read on demand."""

    similarity: Similarity | str
    shape: tuple[int, int]
    square: bool  # whether column i is the item of row i
    row_ids: Ids | None
    scale: float = 1.0

    @abstractmethod
    def block(self, rows: slice | Indices, columns: Indices | None = None) -> Floats:
        """Return a C-ordered block. It may be the user's own memory: do not write to it."""

    @abstractmethod
    def against(self, columns: Indices) -> Comparer:
        """Return what turns any `row_inputs` into its block of these columns, in any process."""

    @abstractmethod
    def row_inputs(self, rows: Indices, columns: Indices) -> Any:
        """Return the least that another process needs to know of these rows."""

    def whole(self, client: Any = None) -> Floats:
        n_rows, n_columns = self.shape
        require_memory(
            _WORKING_COPIES * 8 * n_rows * n_columns,
            f"Fitting on a {n_rows:,} x {n_columns:,} matrix",
            "Let only some items vote, as in PBSCA(prototypes=1000), or use SparsePBSC.",
        )
        if client is None or not isinstance(self, ItemSource):
            return self.block(slice(None))
        K, every = np.empty(self.shape), np.arange(n_rows)
        parts = list(row_blocks(n_rows, 8 * n_columns))
        inputs = (self.row_inputs(every[rows], every) for rows in parts)
        blocks = cluster_map(client, operator.call, inputs, self.against(every))
        for rows, block in zip(parts, blocks, strict=True):
            K[rows] = block
        return K


class MatrixSource(Source):
    """A matrix that the user computed."""

    similarity: str

    def __init__(self, X: Any, mode: str) -> None:
        self.similarity, self.square = mode, mode in SQUARE_MODES
        self.matrix = UserMatrix(X)
        self.shape, self.row_ids = self.matrix.shape, self.matrix.row_ids
        self.column_ids = self.matrix.column_ids
        self._column_order: Indices | None = None
        if self.square:
            self._match_columns_to_rows()

    @cached_property
    def scale(self) -> float:  # type: ignore[override]
        largest = self.matrix.largest_magnitude()
        if self.similarity == "precomputed":
            warn_if_distances(self.matrix, self._column_order)
        if self.similarity != "distance":
            warn_if_faint(largest)
            return scale_of(largest)
        if self.matrix.values.min() < 0:
            raise ValueError(
                'similarity="distance" takes distances, but the matrix has negative values. '
                'If they are similarities, pass similarity="precomputed".'
            )
        return largest or 1.0

    def block(self, rows: slice | Indices, columns: Indices | None = None) -> Floats:
        if self._column_order is not None:
            columns = self._column_order if columns is None else self._column_order[columns]
        scale = self.scale  # finding it checks every entry, once
        return to_similarities(self.matrix.unchecked(rows, columns), self.similarity, scale)

    def against(self, columns: Indices) -> Comparer:
        return np.asarray

    def row_inputs(self, rows: Indices, columns: Indices) -> Floats:
        return self.block(rows, columns)

    def _match_columns_to_rows(self) -> None:
        self._column_order = match_ids(self.row_ids, self.column_ids, "the rows", "the columns")
        if self.shape[0] != self.shape[1]:
            match_ids(self.column_ids, self.row_ids, "the columns", "the rows")
            self.matrix.largest_magnitude()  # a NaN is the plainer fault, so name it first
            raise ValueError(
                f'similarity="{self.similarity}" needs a square matrix at fit, but X has shape '
                f"{self.shape}. Slice it as K[np.ix_(train, train)], or pass "
                'similarity="features" if the columns are other reference items.'
            )
        unnamed = self.column_ids is None or is_positional(self.column_ids)
        if self._column_order is not None or (unnamed and self.row_ids is not None):
            self.column_ids = self.row_ids
            require_unique(self.row_ids or [], "the rows")
        elif self.row_ids is None or is_positional(self.row_ids):
            self.row_ids = self.column_ids


class ItemSource(Source):
    """Items under a measure. Each is prepared once, however many blocks are asked for."""

    similarity: Similarity
    square = True

    def __init__(
        self,
        items: Any,
        measure: Similarity,
        ids: Ids | None,
        n_jobs: int | None,
        verbose: int,
        feature_ids: Ids | None = None,
    ) -> None:
        self.feature_ids = feature_ids  # the names of a vector's entries
        self.items, self.similarity, self.row_ids = items, measure, ids
        self.shape = (len(items), len(items))
        self.n_jobs, self.verbose = n_jobs, verbose
        self._last: tuple[Indices, Any] | None = None

    @cached_property
    def prepared(self) -> Any:
        return self.similarity._prepare(self.items)

    def block(self, rows: slice | Indices, columns: Indices | None = None) -> Floats:
        every_row = isinstance(rows, slice) and rows == slice(None)
        left = self.prepared if every_row else self.prepared[np.arange(self.shape[0])[rows]]
        if columns is None:
            right = None if every_row else self.prepared
        else:
            right = self.prepared[columns]
        return self.similarity._compare(left, right, self.n_jobs, self.verbose)

    def prepare(self, indices: Indices) -> Any:
        """Return some items prepared, without preparing the others for their sake."""
        if "prepared" in vars(self):
            return self.prepared[indices]
        if self._last is None or not np.array_equal(self._last[0], indices):
            self._last = indices, self.similarity._prepare(take_items(self.items, indices))
        return self._last[1]

    def against(self, columns: Indices) -> Comparer:
        return partial(_compare_items, self.similarity, self.prepare(columns), self.n_jobs)

    def row_inputs(self, rows: Indices, columns: Indices) -> Any:
        return take_items(self.items, rows)


def _compare_items(measure: Similarity, columns: Any, n_jobs: int | None, items: Any) -> Floats:
    return measure._compare(measure._prepare(items), columns, n_jobs)


def training_sources(X: Any, similarity: Any, n_jobs: int | None, verbose: int) -> list[Source]:
    """Return one source for each similarity that `similarity=` allows."""
    if takes_matrix(similarity):
        return [MatrixSource(X, similarity)]
    items, ids = as_items(X), axis_ids(X, "index")
    if len(items) == 0:
        raise ValueError("X holds no items. Pass at least one item of each class.")
    return [
        ItemSource(items, measure, ids, n_jobs, verbose, axis_ids(X, "columns"))
        for measure in resolve(similarity, items)
    ]


def to_similarities(block: Floats, mode: str, scale: float) -> Floats:
    """Apply a matrix mode's conversion, which is the same at fit and at predict."""
    if mode == "distance":
        return np.maximum(1 - block / scale, -1)
    return block if scale == 1 else block / scale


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
            error.add_note(f"Positions in this message count from item {first} of X.")
        raise
