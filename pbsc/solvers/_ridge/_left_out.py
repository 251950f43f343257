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
        if spectrum.is_symmetric:
            self._own = spectrum.rows
        elif np.array_equal(columns, np.arange(len(spectrum.vectors))):
            self._own = spectrum.vectors
        elif (columns >= 0).any():
            self._own = spectrum.vectors[columns] * (columns >= 0)[:, None]
        self._sizes = [
            _EqualBundles(members, spectrum, self._own, weights[members], columns[members])
            for members in _by_size(bundles)
        ]

    def votes(self, strength: float) -> Floats:
        """Return a vote for each row and target."""
        spectrum = self.spectrum
        a, b, _ = spectrum.filters(strength)
        intercepts, moments, pivot = spectrum.fit(strength)
        # The last column is the fit of the column of ones, which gives the intercept's share of M.
        residuals = spectrum.rows @ (a[:, None] * moments)
        if not spectrum.is_symmetric:
            residuals[:, :-1] += self.targets - intercepts
            residuals[:, -1] += 1
        own = None if self._own is None else self._own @ (b[:, None] * moments)
        votes = self.targets.copy()
        for size in self._sizes:
            checkpoint()
            votes[size.members] -= size.misses(strength, pivot, residuals, own)
        return votes


class _EqualBundles:
    """All the bundles of one size, whose small systems are solved side by side."""

    def __init__(
        self,
        members: Indices,
        spectrum: RidgeSpectrum,
        own: Floats | None,
        weights: Floats,
        columns: Indices,
    ) -> None:
        self.members, self.spectrum, self.weights = members, spectrum, weights[:, None, :]
        self.eye = np.eye(members.shape[1])
        self.idle = self.eye * (columns < 0)[:, None, :]  # keeps N invertible
        self.single = members.shape[1] == 1
        in_place = np.array_equal(members.ravel(), np.arange(len(spectrum.rows)))

        def gather(rows: Floats) -> Floats:
            return rows.reshape(*members.shape, -1) if in_place else rows[members]

        self.X = X = gather(spectrum.rows)
        self.V = V = X if own is None or own is spectrum.rows else gather(own)
        if self.single:  # a diagonal then costs one pass at each strength
            squares = X[:, 0] ** 2
            self.products = [squares] * 3 if V is X else [squares, (X * V)[:, 0], V[:, 0] ** 2]

    def misses(
        self, strength: float, pivot: float, residuals: Floats, own: Floats | None
    ) -> Floats:
        """Return target minus held-out vote: bundles by members by targets."""
        P, Q, N = self._blocks(strength, own is not None)
        r, x = np.split(residuals[self.members], [-1], axis=2)
        P = P - x * _flipped(x) / pivot
        if own is not None:
            u, v = np.split(own[self.members], [-1], axis=2)
            Q = Q - x * _flipped(v) / pivot
            pull = self._solve(N + v * _flipped(v) / pivot + self.idle, _flipped(Q))
            r = r + (pull * u if self.single else _flipped(pull) @ u)
            P += Q @ pull
        return self._solve(P * self.weights + (not self.spectrum.is_symmetric) * self.eye, r)

    def _blocks(self, strength: float, with_columns: bool) -> list[Floats]:
        """Return the blocks of X a X^T, X b V^T and V c V^T, for the spectrum's a, b and c."""
        filters = _, b, c = self.spectrum.filters(strength)
        if self.single:
            return [(F @ f)[:, None, None] for F, f in zip(self.products, filters, strict=True)]
        X = self.X * np.sqrt(c)  # a matrix times its own transpose costs half as much
        squares = X @ _flipped(X)
        if self.spectrum.is_symmetric:
            return [strength * squares, (self.X * b) @ _flipped(self.X), squares]
        if not with_columns:
            return [-squares] * 3
        V = self.V * np.sqrt(c)
        return [-squares, X @ _flipped(V), V @ _flipped(V)]

    def _solve(self, blocks: Floats, right: Floats) -> Floats:
        if self.single:
            return right / np.maximum(blocks, 1e-100)  # positive, but for rounding
        try:
            return np.asarray(np.linalg.solve(blocks, right))
        except np.linalg.LinAlgError:
            return np.linalg.pinv(blocks) @ right


def _flipped(blocks: Floats) -> Floats:
    return blocks.transpose(0, 2, 1)


def _by_size(bundles: Indices) -> Iterator[Indices]:
    """Yield, for each size, the rows of the bundles of that size: a row of them a bundle."""
    _, numbers, counts = np.unique(bundles, return_inverse=True, return_counts=True)
    for size in np.unique(counts):
        rows = np.flatnonzero(counts[numbers] == size)
        if size > 1:
            rows = rows[np.argsort(numbers[rows], kind="stable")]
        yield rows.reshape(-1, size)
