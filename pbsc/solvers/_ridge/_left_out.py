"""The votes that items get from a ridge regression fitted without their rows and their columns.

The usual formula drops only the row, so that the item still sees itself. With M the inverse of
A^T W A + strength I, and B a bundle of items that leave together, let

    P = I - (A M A^T W)[B, B]      Q = (A M)[B, B]      N = M[B, B]

Without B's columns, the residuals r of B become r + Q N^-1 u[B], and P becomes P + Q N^-1 Q^T W.
Without B's rows too, the residuals are the new P's inverse times those.
"""

from collections.abc import Iterator

import numpy as np

from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.solvers._ridge._spectrum import RidgeSpectrum


class LeftOutRidge:
    """Exact held-out votes for the spectrum's rows, at any strength and for all targets.

    Rows with one number in `bundles` leave together. `columns` gives each row's own column of K,
    or -1 if it has none.
    """

    def __init__(
        self,
        spectrum: RidgeSpectrum,
        targets: Floats,
        weights: Floats,
        bundles: Indices,
        columns: Indices,
    ) -> None:
        self.spectrum, self.targets = spectrum, targets
        self._own: Floats | None = None  # each row's own row of V
        if np.array_equal(columns, np.arange(len(spectrum.vectors))):
            self._own = spectrum.vectors
        elif (columns >= 0).any():
            self._own = spectrum.vectors[columns] * (columns >= 0)[:, None]
        self._sizes = [
            _EqualBundles(members, spectrum.rows, self._own, weights, columns < 0)
            for members in _by_size(bundles)
        ]

    def votes(self, strength: float) -> Floats:
        """Return a vote for each row and target."""
        spectrum = self.spectrum
        filters = a, b, _ = spectrum.filters(strength)
        intercepts, moments, ones, pivot = spectrum.fit(strength)
        # The last column is the fit of the column of ones, which gives the intercept's share of M.
        moments = np.column_stack([moments, ones])
        residuals = spectrum.rows @ (a[:, None] * moments)
        residuals[:, :-1] += spectrum.identity * (self.targets - intercepts)
        residuals[:, -1] += spectrum.identity
        own = None if self._own is None else self._own @ (b[:, None] * moments)
        votes = self.targets.copy()
        for size in self._sizes:
            checkpoint()
            votes[size.members] -= size.misses(spectrum.identity, filters, pivot, residuals, own)
        return votes


class _EqualBundles:
    """All the bundles of one size, whose small systems are solved side by side."""

    def __init__(
        self, members: Indices, rows: Floats, own: Floats | None, weights: Floats, no_column: Floats
    ) -> None:
        self.members, self.weights = members, weights[members][:, None, :]
        self.eye = np.eye(members.shape[1])
        self.idle = self.eye * no_column[members][:, None, :]  # keeps N invertible
        self.single = members.shape[1] == 1
        every = self.single and np.array_equal(members[:, 0], np.arange(len(rows)))
        X = rows[:, None] if every else rows[members]
        V = X if own is None or own is rows else own[:, None] if every else own[members]
        self.pairs = [(X, X), (X, V), (V, V)]
        if self.single:  # a diagonal then costs one pass at each strength
            squares = (X * X)[:, 0]
            self.products = [squares if V is X else (F * G)[:, 0] for F, G in self.pairs[1:]]
            self.products.insert(0, squares)

    def misses(
        self,
        identity: float,
        filters: tuple[Floats, Floats, Floats],
        pivot: float,
        residuals: Floats,
        own: Floats | None,
    ) -> Floats:
        """Return target minus held-out vote: bundles by members by targets."""
        r, x = np.split(residuals[self.members], [-1], axis=2)
        leverage = self._block(0, filters) - x * _flipped(x) / pivot
        if own is not None:
            u, v = np.split(own[self.members], [-1], axis=2)
            Q = self._block(1, filters) - x * _flipped(v) / pivot
            N = self._block(2, filters) + v * _flipped(v) / pivot + self.idle
            pull = self._solve(N, _flipped(Q))
            r = r + (pull * u if self.single else _flipped(pull) @ u)
            leverage += Q @ pull
        return self._solve(identity * self.eye + leverage * self.weights, r)

    def _block(self, which: int, filters: tuple[Floats, Floats, Floats]) -> Floats:
        if self.single:
            return (self.products[which] @ filters[which])[:, None, None]
        left, right = self.pairs[which]
        return (left * filters[which]) @ _flipped(right)

    def _solve(self, blocks: Floats, right: Floats) -> Floats:
        if self.single:
            return right / np.maximum(blocks, 1e-100)  # positive, but for rounding
        try:
            return np.linalg.solve(blocks, right)
        except np.linalg.LinAlgError:
            return np.linalg.pinv(blocks) @ right


def _flipped(blocks: Floats) -> Floats:
    return blocks.transpose(0, 2, 1)


def _by_size(bundles: Indices) -> Iterator[Indices]:
    """Yield, for each size, the rows of the bundles of that size: a row of them a bundle."""
    _, numbers, counts = np.unique(bundles, return_inverse=True, return_counts=True)
    for size in np.unique(counts):
        rows = np.flatnonzero(counts[numbers] == size)
        yield (rows if size == 1 else rows[np.argsort(numbers[rows], kind="stable")]).reshape(
            -1, size
        )
