"""Tables of numbers, with a row an item: dense, or sparse where that saves memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from pbsc._advice import THE_DATA, Message
from pbsc._types import Floats

_NARROW = 64  # so few columns take little more room dense, and are quicker to compare
_CELLS_PER_PART = 2**22


class SparseRows(sparse.csr_array):
    """A CSR array with a length, as a list of items has. Its rows are sorted and store no 0."""

    def __len__(self) -> int:
        return int(self.shape[0])


def is_table(items: Any) -> bool:
    """Whether what `as_items` returned is a table of numbers, dense or sparse."""
    return sparse.issparse(items) or (isinstance(items, np.ndarray) and items.ndim == 2)


def as_table(X: Any) -> Any:
    """Return finite float64 rows, C-ordered or `SparseRows`, with scikit-learn's errors."""
    if sparse.issparse(X):
        if X.ndim == 2 and X.shape[1] > _NARROW:
            return _as_sparse_rows(X)
        X = X.toarray()
    table = check_array(X, ensure_all_finite=False, input_name="X")
    table = np.ascontiguousarray(table, dtype=np.float64)
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        raise _not_finite(table[row, column], row, column)
    return table


def dense_parts(table: Any, rows: slice) -> Iterator[tuple[slice, Floats]]:
    """Yield these rows dense: those of a sparse table a few at a time."""
    if not sparse.issparse(table):
        yield rows, table[rows]
        return
    step = max(1, _CELLS_PER_PART // table.shape[1])
    for start in range(rows.start, rows.stop, step):
        part = slice(start, min(start + step, rows.stop))
        yield part, table[part].toarray()


def _as_sparse_rows(X: Any) -> SparseRows:
    checked = check_array(X.tocsr(), accept_sparse="csr", ensure_all_finite=False, input_name="X")
    table = SparseRows(checked, dtype=np.float64)
    if not (table.has_canonical_format and table.data.all()):
        table = table.copy()  # it may share the user's memory
        table.sum_duplicates()
        table.eliminate_zeros()
    for k in np.flatnonzero(~np.isfinite(table.data))[:1]:
        row = np.searchsorted(table.indptr, k, side="right") - 1
        raise _not_finite(table.data[k], row, table.indices[k])
    return table


def _not_finite(value: float, row: Any, column: Any) -> ValueError:
    what = "NaN" if np.isnan(value) else "infinity"
    place = f" holds {what} at row {row}, column {column}. Drop that row or fill the value in."
    return ValueError(Message(THE_DATA, place))
