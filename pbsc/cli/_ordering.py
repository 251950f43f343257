"""Items go to the library in the order of their IDs, so that no file's order changes a result."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._inputs import SQUARE_MODES, axis_ids, take_items, takes_matrix
from pbsc._types import Indices
from pbsc.cli._spelling import in_shell_words
from pbsc.io import Data, NamedList, NamedMatrix, count_rows
from pbsc.similarity import as_items, pairwise, resolve

_QUOTED = r"(?<!\w)'[^']*'" + r'|"[^"]*"'
_POSITION = re.compile(r"at position(s?) (\d+(?:(?:, | and )\d+\b(?! more))*)")


def by_id(ids: list[str] | None, count: int) -> Indices:
    """Return positions in the order of their IDs."""
    return np.array(sorted(range(count), key=ids.__getitem__ if ids else None), dtype=np.intp)


def training_order(data: Data, similarity: Any) -> tuple[Indices, Indices | None]:
    """Return the rows in ID order, and for a matrix the columns that go with them."""
    rows = by_id(data.ids, count_rows(data.data))
    if not takes_matrix(similarity):
        return rows, None
    n_rows, n_columns = data.data.shape
    columns = axis_ids(data.data, "columns")
    # The readers have put a square matrix's columns in the order of its rows.
    if similarity in SQUARE_MODES and n_rows == n_columns:
        return rows, rows
    return rows, by_id(columns, n_columns)


def take(X: Any, rows: Indices, columns: Indices | None = None) -> Any:
    """Return some rows and columns, with their IDs and sparse if X is."""
    if isinstance(X, list):
        ids = axis_ids(X, "index")
        return NamedList(take_items(X, rows), ids and [ids[i] for i in rows])
    columns = np.arange(X.shape[1]) if columns is None else columns
    if all(map(np.array_equal, (rows, columns), map(np.arange, X.shape))):
        return X  # a copy may not fit in memory
    if isinstance(X, NamedMatrix):
        return X.take(rows, columns)
    return X.tocsr()[rows][:, columns] if sparse.issparse(X) else X[np.ix_(rows, columns)]


def row_names(data: Data) -> list[str]:
    """Return the IDs, or else the rows' numbers from 1."""
    return data.ids or [str(number + 1) for number in range(count_rows(data.data))]


@contextlib.contextmanager
def naming_bad_items(data: Data, similarity: Any) -> Iterator[None]:
    """Errors count positions from 0, among sorted items. Find the item in the file, and name it."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if takes_matrix(similarity) or not _POSITION.search(str(error)):
            raise
        try:
            items = as_items(data.data, similarity)
            for measure in resolve(similarity, items):
                pairwise(items, items[:1], measure)
        except (TypeError, ValueError) as in_file:
            raise ValueError(_with_names(in_file, data)) from None
        raise


def _with_names(error: Exception, data: Data) -> str:
    names, word = row_names(data), "with ID" if data.ids else "number"

    def named(found: re.Match[str]) -> str:
        if found[1] is None:  # a quotation of the user's own item
            return found[0]
        return f"{word}{found[1]} " + re.sub(r"\d+", lambda place: names[int(place[0])], found[2])

    return re.sub(f"{_QUOTED}|{_POSITION.pattern}", named, in_shell_words(error))
