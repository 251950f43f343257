"""Which rows belong together: copies of an item, a user's groups, or items that are alike."""

import numbers
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pbsc._advice import Argument, Message, warn
from pbsc._inputs import TrainingData, row_blocks
from pbsc._settings import require_n_jobs
from pbsc._types import Indices
from pbsc.similarity import as_measure

# An item that makes up this much of the data is no accident: new data will hold it too, so tuning
# may see it on both sides. So it is with a few categories, or a matrix that is nearly constant.
_COMMON_SHARE, _COMMON_COUNT = 0.05, 10
_LEAST_DISTINCT = 10


def bundles_of(copies: Indices, groups: Indices | None) -> Indices:
    """Return a number for each row, shared by those that must be held out together."""
    n_rows, counts = len(copies), np.bincount(copies)
    is_common = counts[copies] > max(_COMMON_COUNT, _COMMON_SHARE * n_rows)
    is_common |= len(counts) < _LEAST_DISTINCT
    copies = np.where(is_common, len(counts) + np.arange(n_rows), copies)
    if groups is None:
        return _in_order_of_appearance(copies)
    joined = _components(n_rows, *(_first_of(numbers) for numbers in (copies, groups)))
    # Shared items can chain most groups into one, which could never be held out.
    chained = np.bincount(joined).max() > max(n_rows / 2, np.bincount(groups).max())
    return groups if chained else joined


def linked_groups(
    X: Any, similarity: Any = "precomputed", *, threshold: float, n_jobs: int | None = None
) -> Indices:
    """Return a group for each item, so that items that are alike share one.

    Two items are linked if their similarity, either way round, is at least `threshold`. A group is
    a chain of links, as in single-linkage clustering of sequences. Pass the result as `groups=`.

    Parameters
    ----------
    X : list of items, or square matrix
    similarity : str, measure or callable, default="precomputed"
        One measure, or "precomputed" or "distance" for a matrix.
    threshold : float
        In a matrix's own units. Distances are linked if they are at most this. An absent entry of
        a sparse matrix links nothing.
    n_jobs : int, optional

    Returns
    -------
    array of int
        Groups are numbered from 0, in the order of their first items.

    Examples
    --------
    >>> linked_groups(["karin", "olaf", "karina", "carina"], "levenshtein", threshold=0.8).tolist()
    [0, 1, 0, 0]
    """
    if not isinstance(threshold, numbers.Real) or not np.isfinite(float(threshold)):
        raise ValueError(Message(Argument("threshold", threshold), " is not valid. Use a number."))
    require_n_jobs(n_jobs)
    data = TrainingData(X, similarity, n_jobs)
    if not data.square:
        raise ValueError("Groups need the items' similarities to each other: a square matrix.")
    source = data.source(None if data.matrix else as_measure(similarity))
    n_rows = data.shape[0]
    every = groups = np.arange(n_rows)
    _ = source.scale  # checks every entry of a matrix
    for rows in row_blocks(n_rows, 1 if source.is_sparse else n_rows):
        block = data.matrix.raw(every[rows], None) if data.matrix else source.block(rows)
        entries = block.data if sparse.issparse(block) else block
        is_link = entries <= threshold if similarity == "distance" else entries >= threshold
        if sparse.issparse(block):
            left, right = (ends[is_link] for ends in block.tocoo().coords)
        else:
            left, right = np.nonzero(is_link)
        groups = _components(n_rows, _first_of(groups), (left + rows.start, right))
    if (largest := np.bincount(groups).max()) > max(n_rows / 2, _COMMON_COUNT):
        stricter = "lower" if similarity == "distance" else "higher"
        warn(
            f"At the threshold {threshold:g}, one group holds {largest:,} of the {n_rows:,} items, "
            f"which leaves little to hold out. Use a {stricter} threshold."
        )
    return groups


def _first_of(numbers: Indices) -> tuple[Indices, Indices]:
    """Return links from each row to the first row with its number."""
    _, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    return np.arange(len(numbers)), first[inverse]


def _components(n_rows: int, *links: tuple[Indices, Indices]) -> Indices:
    left, right = map(np.concatenate, zip(*links, strict=True))
    graph = sparse.coo_matrix((np.ones(len(left), bool), (left, right)), (n_rows, n_rows))
    return _in_order_of_appearance(connected_components(graph, directed=False)[1])


def _in_order_of_appearance(numbers: Indices) -> Indices:
    return np.unique(_first_of(numbers)[1], return_inverse=True)[1]
