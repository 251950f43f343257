"""What a fitted model compares new items with."""

from typing import Any

import numpy as np

from pbsc._advice import THE_DATA, Learner, Message, Phrase, message_of, warn
from pbsc._inputs._ids import axis_ids, is_positional, match_ids
from pbsc._inputs._item_source import ItemSource
from pbsc._inputs._matrix import UserMatrix, is_every
from pbsc._inputs._matrix_source import SQUARE_MODES, MatrixSource, takes_matrix
from pbsc._inputs._sources import Source
from pbsc.similarity import as_items, is_graph, is_table

# The fitted attributes that a `Source` gives a model, and that this reads back.
REFERENCE_STATE = (
    "similarity_",
    "scale_",
    "power_",
    "support_",
    "support_ids_",
    "support_items_",
    "n_features_in_",
    "column_ids_",
    "_absent_is_near_",
    "_far_is_zero_",
)
_TELLING_KINDS = ("record", "series", "molecule", "vector")  # of a measure; the outermost first
_COLUMNS = Message("the columns of ", THE_DATA)


class Reference:
    """A view of a fitted model, which turns new X into its similarities to `support_`."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.mode: str | None = model.similarity_ if takes_matrix(model.similarity_) else None

    def source(self, X: Any) -> Source:
        source = self._of_items(X) if self.mode is None else self._of_matrix(X, self.mode)
        return source.powered(self._model.power_)

    def kind(self) -> str | None:
        """Return the kind of data that the model takes, as the readers name it, if it can tell."""
        if self.mode is not None:
            return "distance" if self.mode == "distance" else "matrix"
        kinds = {part.kind for part in self._model.similarity_._walk()}
        if telling := next((kind for kind in _TELLING_KINDS if kind in kinds), None):
            return telling
        if is_table(items := self._model.support_items_):
            return "vector"
        if not items:
            return None
        return "string" if isinstance(items[0], str) else "graph" if is_graph(items[0]) else "set"

    def training_ids_among(self, X: Any) -> set[str]:
        """Only a square matrix's IDs tell for sure that a row is a training item."""
        trained, rows = getattr(self._model, "column_ids_", None), axis_ids(X, "index")
        if self.mode not in SQUARE_MODES or trained is None or rows is None:
            return set()
        return set() if is_positional(trained) or is_positional(rows) else set(rows) & set(trained)

    def _of_items(self, X: Any) -> Source:
        model = self._model
        items = as_items(X, model.similarity_, like=model.support_items_)
        if len(items) == 0:
            raise ValueError(
                Message("There are no items in ", THE_DATA, ". Pass a list of at least one item.")
            )
        if is_table(items) and not model.similarity_._any_width:
            fitted, given = getattr(model, "column_ids_", None), axis_ids(X, "columns")
            order = match_ids(fitted, given, "the columns seen at fit", _COLUMNS)
            items = items if order is None else _reordered(items, order)
            if hasattr(model, "n_features_in_"):
                self._require_width(items.shape, "Give each vector the length it had at fit.")
        if not hasattr(model, "_prepared_support_"):  # a loaded model holds the items alone
            model._prepared_support_ = model.similarity_._prepare(model.support_items_)
        voters, ids = model._prepared_support_, axis_ids(X, "index")
        return ItemSource(items, model.similarity_, ids, model.n_jobs, 0, voters=voters)

    def _of_matrix(self, X: Any, mode: str) -> Source:
        model, matrix = self._model, UserMatrix(X)
        advice = Message(
            "Each row needs one similarity for each column seen at fit, so the shape must be "
            f"(n_test, {model.n_features_in_})",
            Phrase(": slice it as K[np.ix_(test, train)]", ""),
            ".",
        )
        try:
            order = match_ids(model.column_ids_, matrix.column_ids, "the training items", _COLUMNS)
        except ValueError as error:
            shape = Phrase(" X", " The data"), f" has shape {matrix.shape}. "
            raise ValueError(Message(message_of(error), *shape, advice)) from None
        if order is None and matrix.shape[1] != model.n_features_in_:
            matrix.largest_magnitude()  # a NaN is the plainer fault, so name it first
            self._require_width(matrix.shape, advice)
        columns = model.support_ if order is None else order[model.support_]
        every_column = is_every(columns, matrix.shape[1])
        source = MatrixSource(matrix, mode, (None if every_column else columns, model.scale_))
        if getattr(model, "_far_is_zero_", False):  # as at fit, where far pairs were left out
            source.farthest = 0.0
        if source.is_sparse and getattr(model, "_absent_is_near_", False):
            # Its weights may have been learnt under that reading, and the other would invert them.
            if source.n_entries < matrix.shape[0] * matrix.shape[1]:
                warn(
                    "This model comes from a version 1 file, and so still reads an absent distance "
                    "as 0, the nearest of all. Fit it again to have absent distances read as far."
                )
            source.is_sparse = False
        return source

    def _require_width(self, shape: tuple[int, ...], advice: str) -> None:
        if shape[1] != (width := self._model.n_features_in_):
            raise ValueError(
                Message(
                    Phrase("X", "The data"),
                    f" has {shape[1]} features, but ",
                    Learner(type(self._model).__name__),
                    f" is expecting {width} features as input: ",
                    THE_DATA,
                    f" has shape {shape}. ",
                    advice,
                )
            )


def _reordered(table: Any, order: Any) -> Any:
    return table.take(order, axis=1) if isinstance(table, np.ndarray) else table[:, order]
