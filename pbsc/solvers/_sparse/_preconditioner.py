"""An approximate inverse of A diag(mass) A^T + ridge I, in memory that follows A's entries.

Three things make that matrix hard for conjugate gradients, and each has its part here. Rows differ
in size: the diagonal. Families of near-copies have almost equal rows: a dense block for each. The
intercept joins every row to every other: a change of rank one.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from pbsc._types import Floats, Indices

_STRONG = 0.1  # of its row's largest entry
_LARGEST_CLUSTER = 256
_LEAST_OVERLAP = 3.0  # how many rows, itself included, a row must be worth for a block to pay


class RowClusters:
    """The rows of a sparse K in clusters, with K K^T within each."""

    def __init__(self, K: sparse.csr_array, lead: Floats) -> None:
        self.lead = lead
        self.labels = _keep_overlapping(K, _by_strongest_hub(K))
        self.gram = _gram_within(K, self.labels)
        self.sizes = np.bincount(self.labels)
        members = sparse.csr_array(
            (1 / self.sizes[self.labels], (self.labels, np.arange(len(lead))))
        )
        self.mean_squares = members @ K.power(2)  # clusters by columns

    def inverse(self, mass: float, ridge: float) -> "BlockInverse":
        """Return the inverse for a mass that is the same on every column."""
        return BlockInverse(self, mass, ridge)


class BlockInverse:
    """The blocks inverted once, at an even mass, for all problems."""

    def __init__(self, clusters: RowClusters, mass: float, ridge: float) -> None:
        self.clusters, self.mass, self.ridge = clusters, mass, ridge
        shifted = mass * clusters.gram + ridge * sparse.eye_array(len(clusters.lead))
        self._blocks = _invert_blocks(shifted.tocsr(), clusters.labels)
        self._is_diagonal = len(clusters.sizes) == len(clusters.lead)

    def at(self, masses: Floats | None = None) -> Callable[[Floats], Floats]:
        """Return the inverse, rescaled to each problem's own mass on each column of A."""
        clusters, scales = self.clusters, np.ones((1, len(self.clusters.lead)))
        lead_mass = np.full((1, 1), self.mass) if masses is None else masses[:, :1]
        if masses is not None:
            even = self.mass * clusters.mean_squares.sum(axis=1) + self.ridge
            own = (clusters.mean_squares @ masses[:, 1:].T).T + self.ridge
            scales = np.sqrt(even / own).take(clusters.labels, axis=1)
        diagonal = scales**2 * self._blocks.diagonal()

        def without_lead(V: Floats) -> Floats:
            if self._is_diagonal:
                return diagonal * V
            return np.multiply(scales, (self._blocks @ (scales * V).T).T, order="C")

        image = without_lead(np.broadcast_to(clusters.lead, scales.shape))
        share = lead_mass / (1 + lead_mass * (image @ clusters.lead)[:, None])

        def inverse(V: Floats) -> Floats:
            result = without_lead(V)
            result -= share * (result @ clusters.lead)[:, None] * image
            return result

        return inverse


def _by_strongest_hub(K: sparse.csr_array) -> Indices:
    """Cluster each row with the others that chose the same column: its best-connected strong one.

    A cluster is cut to twice its rows' mean length, so that the blocks are no larger than 2 K.
    """
    lengths = np.diff(K.indptr)
    shares = np.abs(K.data) / np.repeat(
        np.maximum(abs(K).max(axis=1).toarray().ravel(), 1e-300), lengths
    )
    strong = shares >= _STRONG
    ranks = (
        1.0 + np.bincount(K.indices, shares * strong, K.shape[1]).argsort(kind="stable").argsort()
    )
    hubs = sparse.csr_array((ranks[K.indices] * strong, K.indices, K.indptr), K.shape).max(axis=1)
    _, hubs, sizes = np.unique(hubs.toarray().ravel(), return_inverse=True, return_counts=True)
    most = np.clip(2 * np.bincount(hubs, lengths) // sizes, 1, _LARGEST_CLUSTER).astype(np.intp)
    places = hubs.argsort(kind="stable").argsort()
    first = (np.cumsum(sizes) - sizes)[hubs]
    return first + (places - first) // most[hubs]


def _keep_overlapping(K: sparse.csr_array, labels: Indices) -> Indices:
    """Break up the clusters whose rows are nearly orthogonal, and number the rest from 0."""
    gram = abs(_gram_within(K, labels))
    scales = 1 / np.sqrt(np.maximum(gram.diagonal(), 1e-300))
    overlap = np.bincount(labels, scales * (gram @ scales))
    kept = (overlap >= _LEAST_OVERLAP * np.bincount(labels))[labels]
    return np.unique(np.where(kept, labels, -1 - np.arange(len(labels))), return_inverse=True)[1]


def _gram_within(K: sparse.csr_array, labels: Indices) -> sparse.csr_array:
    """Give each cluster its own copy of the columns, so that no product crosses clusters."""
    keys = np.repeat(labels.astype(np.int64), np.diff(K.indptr)) * K.shape[1] + K.indices
    used, columns = np.unique(keys, return_inverse=True)
    apart = sparse.csr_array((K.data, columns, K.indptr), (len(labels), max(len(used), 1)))
    return apart @ apart.T


def _invert_blocks(matrix: sparse.csr_array, labels: Indices) -> sparse.csr_array:
    """Invert a block-diagonal matrix, all the blocks of one size in one call."""
    order, sizes, parts = labels.argsort(kind="stable"), np.bincount(labels), []
    for size in np.unique(sizes):
        members = order[sizes[labels[order]] == size].reshape(-1, size)
        rows, columns = np.repeat(members, size), np.tile(members, size).ravel()
        blocks = matrix[rows, columns].reshape(-1, size, size)
        blocks *= 1 + 1e-11 * np.eye(size)  # equal rows and a tiny ridge would leave it singular
        parts.append((np.linalg.inv(blocks).ravel(), rows, columns))
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((values, (rows, columns)), matrix.shape)
