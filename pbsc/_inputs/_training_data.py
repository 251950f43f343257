"""What `fit` was given as X, whichever kind of input it is."""

from functools import cached_property
from typing import Any

from pbsc._advice import THE_DATA, Message
from pbsc._inputs._copies import copies_among_items, copies_among_rows
from pbsc._inputs._ids import Ids, axis_ids
from pbsc._inputs._item_source import ItemSource
from pbsc._inputs._matrix_source import MatrixSource, takes_matrix
from pbsc._inputs._sources import Source, dense_fit_bytes
from pbsc._types import Indices
from pbsc.similarity import Known, Similarity, as_items


class TrainingData:
    """A matrix or a list of items, from which a `Source` is made for each candidate similarity."""

    shape: tuple[int, int]
    square: bool  # whether column i is the item of row i
    row_ids: Ids | None

    def __init__(
        self,
        X: Any,
        similarity: Any,
        n_jobs: int | None = None,
        verbose: int = 0,
        groups: Any = None,
    ) -> None:
        self.n_jobs, self.verbose, self.groups = n_jobs, verbose, groups
        self.items: Any = None
        self.matrix: MatrixSource | None = None
        if takes_matrix(similarity):
            self.matrix = found = MatrixSource(X, similarity)
            self.shape, self.square, self.row_ids = found.shape, found.square, found.row_ids
            return
        self.items, self.row_ids = as_items(X, similarity), axis_ids(X, "index")
        self.feature_ids = axis_ids(X, "columns")
        if (n_items := len(self.items)) == 0:
            raise ValueError(
                Message("There are no items in ", THE_DATA, ". Pass at least one of each class.")
            )
        self.shape, self.square = (n_items, n_items), True

    @property
    def is_sparse(self) -> bool:
        return self.matrix is not None and self.matrix.is_sparse

    @property
    def n_entries(self) -> int:
        return self.shape[0] * self.shape[1] if self.matrix is None else self.matrix.n_entries

    @property
    def whole_bytes(self) -> float:
        return dense_fit_bytes(self.shape)

    def source(self, measure: Similarity | str | None = None, known: Known | None = None) -> Source:
        """Return the items under a measure. A matrix is its own source, whatever is named.

        `known` gives pairs that are already computed, for a measure that learns its scale.
        """
        if self.matrix is not None:
            return self.matrix
        assert isinstance(measure, Similarity)
        fixed = measure._fitted(self.items, known)
        source = ItemSource(
            self.items, fixed, self.row_ids, self.n_jobs, self.verbose, self.feature_ids
        )
        source.is_learnt = measure._learns
        return source

    @cached_property
    def copies(self) -> Indices:
        """A number for each row, the same for rows that hold the same item."""
        if self.matrix is None:
            return copies_among_items(self.items)
        return copies_among_rows(self.matrix)
