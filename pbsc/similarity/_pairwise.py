"""Items in, matrix out."""

from typing import Any

from pbsc._types import Floats
from pbsc.similarity._items import as_items
from pbsc.similarity._registry import as_measure


def pairwise(
    X: Any, Y: Any = None, similarity: Any = None, *, n_jobs: int | None = None, verbose: int = 0
) -> Floats:
    """Return the float64 matrix that holds `f(X[i], Y[j])` at [i, j].

    Parameters
    ----------
    X : sequence of items, or a table of numbers
        The rows: the items being classified.
    Y : sequence of items, or a table of numbers, optional
        The columns: the training items. By default X itself.
    similarity : str, Similarity or callable
        The measure f. Required. What it takes from the training items, such as `scale="median"`,
        comes from Y.
    n_jobs : int, optional
        The number of threads, as in scikit-learn.
    verbose : int
        If not 0, long work shows a progress bar on standard error.

    Returns
    -------
    ndarray of shape (len(X), len(Y))

    Examples
    --------
    >>> pairwise([{1, 2}, {2, 3}], [{2}], similarity="jaccard").tolist()
    [[0.5], [0.5]]
    """
    if similarity is None:
        raise TypeError('Say how to compare the items, as in pairwise(X, similarity="jaccard").')
    measure = as_measure(similarity)
    training = as_items(X if Y is None else Y, measure)
    measure = measure._fitted(training)
    if Y is None or Y is X:
        return measure._compare(measure._prepare(training), None, n_jobs, verbose)
    rows = measure._prepare(as_items(X, measure, like=training))
    return measure._compare(rows, measure._prepare(training), n_jobs, verbose)
