"""Similarities from a matrix that the user computed."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._advice import THE_DATA, Argument, Message, Phrase
from pbsc._inputs._ids import is_positional, match_ids, named_ids, require_unique
from pbsc._inputs._matrix import UserMatrix, row_blocks
from pbsc._inputs._sources import Comparer, Source, raised
from pbsc._inputs._suspicions import (
    ROUNDING,
    warn_if_distances,
    warn_if_faint,
    warn_if_similarities,
)
from pbsc._types import Floats, Indices

SQUARE_MODES = ("precomputed", "distance")
MATRIX_MODES = (*SQUARE_MODES, "features")
_NARROW = 1000  # so few columns are cheap to make dense, which gives the dense result to the bit
_SPARSE_WIDTH = 256  # a sparse row's votes take about as much memory as this many similarities


def takes_matrix(similarity: Any) -> bool:
    return isinstance(similarity, str) and similarity in MATRIX_MODES


class MatrixSource(Source):
    """Rows of a matrix, scaled into [-1, 1].

    At prediction, `fitted` gives the matrix's columns that vote (None for all) and the scale.
    """

    similarity: str
    farthest = -1.0  # the similarity of distances far beyond any at fit

    def __init__(
        self, X: Any, mode: str, fitted: tuple[Indices | None, float] | None = None
    ) -> None:
        self.matrix = matrix = X if isinstance(X, UserMatrix) else UserMatrix(X)
        self.similarity, self.shape = mode, matrix.shape
        self.row_ids, self.column_ids = matrix.row_ids, matrix.column_ids
        self.is_sparse, self.square = sparse.issparse(matrix.values), False
        self.columns: Indices | None = None  # where each of this source's columns is in the matrix
        if fitted is not None:
            self.columns, self.scale = fitted
            self.shape = self.shape if self.columns is None else (self.shape[0], len(self.columns))
        elif mode in SQUARE_MODES:
            self._match_columns_to_rows()

    @cached_property
    def scale(self) -> float:  # type: ignore[override]
        largest = self.matrix.largest_magnitude()
        if self.similarity == "precomputed":
            warn_if_distances(self.matrix, self.columns)
        if self.similarity != "distance":
            warn_if_faint(largest)
            return largest if largest > 1 + ROUNDING else 1.0
        if self.matrix.values.min() < 0:
            raise ValueError(
                Message(
                    Argument("similarity", "distance"),
                    " takes distances, but the matrix has negative values. If they are "
                    "similarities, pass ",
                    Argument("similarity", "precomputed"),
                    ".",
                )
            )
        warn_if_similarities(self.matrix, self.columns)
        return largest or 1.0

    @property
    def n_entries(self) -> int:
        return int(self.matrix.values.nnz) if self.is_sparse else super().n_entries

    def against(self, columns: Indices) -> Comparer:
        return np.asarray

    def row_inputs(self, rows: Indices, columns: Indices) -> Floats:
        return self.block(rows, columns)

    def blocks(self, keep_sparse: bool = False) -> Iterator[Any]:
        keep_sparse = keep_sparse and self.is_sparse and self.matrix.shape[1] > _NARROW
        for rows in row_blocks(
            self.shape[0], _SPARSE_WIDTH if keep_sparse else self.matrix.shape[1]
        ):
            self.matrix.require_finite(rows)
            yield self.sparse_block(rows) if keep_sparse else self.block(rows)

    def sparse(self) -> sparse.csr_array:
        return self.sparse_block(slice(None)) if self.is_sparse else super().sparse()

    def sparse_block(self, rows: slice | Indices) -> Any:
        """Return some rows of a sparse matrix, without making them dense."""
        block = self._converted_entries(rows, self.columns)
        block.data = raised(block.data, self.power)
        block.eliminate_zeros()
        return block

    def stored_block(self, rows: Indices, columns: Indices) -> Any:
        if self.is_sparse:
            return self.sparse_block(rows)[:, columns]
        return super().stored_block(rows, columns)

    def description(self, support: Indices) -> dict[str, Any]:
        return {
            "n_features_in_": self.shape[1],
            "column_ids_": self.column_ids,
            "support_ids_": named_ids(self.column_ids, support),
        } | ({"_far_is_zero_": True} if self.is_sparse and self.similarity == "distance" else {})

    def raw(self, rows: Indices, columns: Indices | None) -> Any:
        """Return cells as the user gave them, unscaled and unchecked, and sparse if they were."""
        columns = self._in_matrix(columns)
        if not self.is_sparse:
            return self.matrix.unchecked(rows, columns)
        return self.matrix.values[rows] if columns is None else self.matrix.values[rows][:, columns]

    def _in_matrix(self, columns: Indices | None) -> Indices | None:
        if self.columns is None or columns is None:
            return self.columns if columns is None else columns
        return self.columns[columns]

    def _plain_block(self, rows: slice | Indices, columns: Indices | None) -> Floats:
        columns = self._in_matrix(columns)
        if self.is_sparse:
            return np.ascontiguousarray(self._converted_entries(rows, columns).toarray())
        scale = self.scale  # at fit, finding it checks every entry, once
        block = self.matrix.unchecked(rows, columns)
        return to_similarities(block, self.similarity, scale, self.farthest)

    def _converted_entries(self, rows: slice | Indices, columns: Indices | None) -> Any:
        scale, block = self.scale, self.matrix.values[rows].astype(np.float64)  # a copy
        block.data /= scale
        if self.similarity == "distance":
            # An absent distance is far, which is the similarity 0, so no given one may be less.
            block.data = np.maximum(1 - block.data, 0)
            if self.square:  # but an item is not far from itself, though sparse formats omit that 0
                own = (np.arange(self.shape[0]) if self.columns is None else self.columns)[rows]
                cells = np.ones(len(own)), (np.arange(len(own)), own)
                block = block.maximum(sparse.csr_array(cells, block.shape))
        block = block if columns is None else block[:, columns]
        block.sort_indices()
        return block

    def _match_columns_to_rows(self) -> None:
        self.square = True
        self.columns = match_ids(self.row_ids, self.column_ids, "the rows", "the columns")
        if self.shape[0] != self.shape[1]:
            match_ids(self.column_ids, self.row_ids, "the columns", "the rows")
            self.matrix.largest_magnitude()  # a NaN is the plainer fault, so name it first
            raise ValueError(
                Message(
                    Argument("similarity", self.similarity),
                    " needs a square matrix at fit, but ",
                    THE_DATA,
                    f" has shape {self.shape}. ",
                    Phrase("Slice it as K[np.ix_(train, train)]", "Keep a column for each row"),
                    ", or pass ",
                    Argument("similarity", "features"),
                    " if the columns are other reference items.",
                )
            )
        unnamed = self.column_ids is None or is_positional(self.column_ids)
        if self.columns is not None or (unnamed and self.row_ids is not None):
            self.column_ids = self.row_ids
            require_unique(self.row_ids or [], "the rows")
        elif self.row_ids is None or is_positional(self.row_ids):
            self.row_ids = self.column_ids


def to_similarities(block: Floats, mode: str, scale: float, farthest: float = -1.0) -> Floats:
    if mode == "distance":
        return np.maximum(1 - block / scale, farthest)
    return block if scale == 1 else block / scale
