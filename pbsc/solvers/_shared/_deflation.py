"""A's Gram matrix without its few largest directions, beside which float32 would lose the rest.

They are taken out in float64: A = Q B + R with Q orthonormal, so A^T A = B^T B + R^T R. A fold gets
its R^T R from the whole matrix's, by taking away the rows and the columns that it lacks.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from pbsc._parallel import checkpoint, cores_to_itself, thread_map
from pbsc._progress import stage
from pbsc._types import Floats, Indices
from pbsc.solvers._cholesky import Reals, ShiftedGram
from pbsc.solvers._dense import DenseDesign

_RANK = 16
_BLOCK_ROWS = 768
_CACHED_ENTRIES = 2**17
_NEGLIGIBLE = 1e-10  # products of smaller entries could be subnormal, and slow


class Deflation:
    """Q and B. It holds no reference to its design, which caches it: a cycle would keep both."""

    def __init__(self, Q: Floats, B: Floats, trace: float, unit: float) -> None:
        self.Q, self.B, self.trace = Q, B, trace  # of R^T R
        self.unit = unit  # in which R^T R is stored, so that it stays within float32's range

    def blocks(
        self, design: DenseDesign, rows: Indices, dtype: Any, n_jobs: int | None
    ) -> Iterator[Reals]:
        """Yield these rows of R, over the unit's root, in blocks. Each overwrites the last."""
        block = np.empty((min(_BLOCK_ROWS, len(rows)), design.p), dtype)

        def fill(places: slice) -> None:
            part = design.block(rows[places])
            part -= self.Q[rows[places]] @ self.B
            out = block[places.start % _BLOCK_ROWS :][: len(part)]
            np.multiply(part, self.unit**-0.5, out=out, casting="same_kind")
            out[np.abs(out) < _NEGLIGIBLE] = 0

        with stage("Multiplying the similarities", len(rows)) as advance:
            for start in range(0, len(rows), _BLOCK_ROWS):
                checkpoint()
                end = min(start + _BLOCK_ROWS, len(rows))
                thread_map(fill, _short_slices(design, start, end), n_jobs)
                yield block[: end - start]
                advance(end - start)

    def gram(self, design: DenseDesign, dtype: Any, n_jobs: int | None) -> ShiftedGram:
        """Return R^T R, in the unit, from all the design's rows."""
        blocks = self.blocks(design, np.arange(design.m), dtype, n_jobs)
        return ShiftedGram.of_rows(blocks, design.p, dtype, n_jobs)


def deflate(design: DenseDesign) -> Deflation:
    """Find the largest directions from A times a few of its rows."""
    sample = np.random.default_rng(0).permutation(design.m)[: min(_RANK, design.p)]
    Q = np.linalg.qr(design.times(design.block(sample)).T)[0]
    B, squares = np.zeros((len(sample), design.p)), 0.0
    for rows in _short_slices(design, 0, design.m):
        checkpoint()
        block = design.block(rows)
        B += Q[rows].T @ block
        squares += float(np.vdot(block, block))
    trace = max(squares - float(np.vdot(B, B)), 0.0) + 1e-15 * squares + 1e-100
    return Deflation(Q, B, trace, 1e-6 * trace)


def deflate_with_siblings(design: DenseDesign) -> Deflation:
    """Deflate a design, in the whole matrix's directions if it is a fold of it or all of it."""
    if not design.follows_whole:
        return deflate(design)
    whole = _deflated_whole(design)
    if design.is_whole:
        return whole
    places, stretch = design.within_whole()
    Q = np.linalg.qr(whole.Q[places])[0]
    trace, unit = stretch**2 * whole.trace, stretch**2 * whole.unit
    return Deflation(Q, design.transposed_times(Q.T), trace, unit)


def gram_with_siblings(design: DenseDesign, own: Deflation, n_jobs: int | None) -> ShiftedGram:
    """Return R^T R in float32. A design that is the whole matrix takes it away from the folds."""
    if not design.follows_whole:
        return own.gram(design, np.float32, n_jobs)
    matrix, whole = design.matrix, _deflated_whole(design)
    everything = DenseDesign(matrix, matrix.weights)
    with matrix.lock, cores_to_itself():  # the other folds are waiting for this
        gram: ShiftedGram | None = matrix.cache.pop("gram", None)
        gram = gram or whole.gram(everything, np.float32, n_jobs)
        if design.is_whole:
            return gram
        matrix.cache["gram"] = gram
    # On the fold's rows, the whole's R is no longer orthogonal to Q. That part moves to B.
    places, stretch = design.within_whole()
    overlap = own.Q.T @ whole.Q[places]
    moved = own.B - stretch * overlap @ whole.B[:, design.columns]
    held_out = whole.blocks(everything, np.delete(np.arange(everything.m), places), np.float32, 1)
    blocks = itertools.chain(
        (block.take(design.columns, axis=1) for block in held_out),
        [(moved / np.sqrt(own.unit)).astype(np.float32)],
    )
    return gram.without(blocks, design.columns, n_jobs)


def _deflated_whole(design: DenseDesign) -> Deflation:
    matrix = design.matrix
    with matrix.lock:
        if "deflation" not in matrix.cache:
            matrix.cache["deflation"] = deflate(DenseDesign(matrix, matrix.weights))
        found: Deflation = matrix.cache["deflation"]
    return found


def _short_slices(design: DenseDesign, start: int, end: int) -> list[slice]:
    """Cut these rows into parts that stay in cache."""
    step = max(32, _CACHED_ENTRIES // design.p)
    return [slice(first, min(first + step, end)) for first in range(start, end, step)]
