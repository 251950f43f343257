"""The largest entries of each row of a dense or sparse matrix. Of equals, the first column wins."""

from typing import Any

import numpy as np
from scipy import sparse

from pbsc._inputs import row_blocks
from pbsc._types import Floats, Indices


def nearest(K: Any, columns: Indices, count: int) -> tuple[Indices, Floats]:
    """Return the `count` most similar of these columns for each row, and their values."""
    if sparse.issparse(K):
        places, values = _among_entries(sparse.csr_array(K)[:, columns], count)
    else:
        places, values = _among_all(K.take(columns, axis=1), count)
    return columns[places], values


def _among_all(K: Floats, count: int) -> tuple[Indices, Floats]:
    least = np.partition(K, -count, axis=1)[:, [-count]]
    above, level = least < K, least == K
    places_left = count - above.sum(axis=1, keepdims=True)
    chosen = above | (level & (level.cumsum(axis=1, dtype=np.int32) <= places_left))
    columns = np.nonzero(chosen)[1].reshape(len(K), count)
    values = np.take_along_axis(K, columns, axis=1)
    order = np.argsort(-values, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(values, order, axis=1)


def _among_entries(K: Any, count: int) -> tuple[Indices, Floats]:
    """Give the dense answer: the positive entries, and then the first columns that hold 0."""
    entries = K.tocoo()
    order = np.lexsort((entries.col, -entries.data, entries.row))
    rows, ranks = entries.row[order], np.arange(K.nnz) - K.indptr[entries.row[order]]
    is_taken = (ranks < count) & (entries.data[order] > 0)
    cells, taken = (rows[is_taken], ranks[is_taken]), order[is_taken]
    columns, values = np.zeros((K.shape[0], count), np.intp), np.zeros((K.shape[0], count))
    columns[cells], values[cells] = entries.col[taken], entries.data[taken]

    n_taken = np.bincount(cells[0], minlength=K.shape[0])
    is_zero = K[:, :count].toarray() == 0
    ranks = is_zero.cumsum(axis=1) - 1 + n_taken[:, None]
    rows, first = np.nonzero(is_zero & (ranks < count))
    columns[rows, ranks[rows, first]] = first

    # Negative entries among the first columns can leave a row short.
    short = np.flatnonzero(ranks[:, -1] < count - 1)
    for part in row_blocks(len(short), K.shape[1]):
        columns[short[part]], values[short[part]] = _among_all(K[short[part]].toarray(), count)
    return columns, values
