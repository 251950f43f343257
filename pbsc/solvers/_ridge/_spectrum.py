"""One eigendecomposition, from which ridge regression on K follows at every strength.

The problem is min sum_i w_i (y_i - k_i.u)^2 + strength |u|^2. The intercept's column is left out
here and added later as a rank-one change: beside it, faint similarities would round away.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh, qr

from pbsc._parallel import checkpoint
from pbsc._types import Floats

_LEAST_STRENGTH = 1e-12  # times the largest eigenvalue; below it, rounding decides the votes
_LEAST_ROUGH_STRENGTH = 1e-9
_NEGLIGIBLE = 1e-16  # products of smaller entries can be subnormal, and slow
_STRIP = 32


@dataclass(frozen=True)
class RidgeSpectrum:
    """K^T W K = V diag(eigenvalues) V^T, with the rows and the targets in that basis.

    `filters` gives diagonals a, b and c such that, with M = (K^T W K + strength I)^-1,

        -K M K^T = rows a rows^T      K M = rows b V^T      M = V c V^T

    For a symmetric K, with W = I, the first is I - K M K^T, which is then free of cancellation.
    """

    eigenvalues: Floats
    vectors: Floats  # V: a row for each column of K
    rows: Floats  # K V, or for a symmetric K, V itself
    moments: Floats  # rows^T W [targets, 1], over all the rows that train
    totals: Floats  # 1^T W [targets, 1]
    roots: Floats | None = None  # a symmetric K's own eigenvalues
    rough: bool = False

    @classmethod
    def of_matrix(
        cls, K: Floats, targets: Floats, weights: Floats, square: bool, rough: bool = False
    ) -> Self:
        """Decompose K. `rough` allows float32 where it is safe, which halves the time."""
        weighted = np.column_stack([targets, np.ones(len(K))]) * weights[:, None]
        if square and (weights == 1).all() and _is_symmetric(K):
            # This needs no product, and does not square the condition number.
            size = max(K.max(), -K.min()) or 1.0
            scaled = np.empty(K.shape, np.float32 if rough else np.float64)
            np.divide(K, size, out=scaled, casting="same_kind")
            scaled[np.abs(scaled) < _NEGLIGIBLE] = 0
            roots, V = _decomposed(scaled)
            roots *= size
            return cls(roots**2, V, V, V.T @ weighted, weighted.sum(axis=0), roots, rough)
        if not square and K.shape[1] > len(K):  # no column leaves, so they may be rotated
            K = qr(K.T, mode="raw", check_finite=False)[1].T
        scaled = K if (weights == 1).all() else K * np.sqrt(weights)[:, None]
        return cls.of_sums(scaled.T @ scaled, K.T @ weighted, weighted.sum(axis=0), K)

    @classmethod
    def of_sums(cls, gram: Floats, moments: Floats, totals: Floats, K: Floats) -> Self:
        """Decompose sums over many rows, of which K holds only those that will be left out.

        `gram` is K^T W K, of which the upper triangle is read, and `moments` K^T W [targets, 1].
        """
        eigenvalues, V = _decomposed(gram)
        return cls(np.maximum(eigenvalues, 0), V, K @ V, V.T @ moments, totals)

    @property
    def is_symmetric(self) -> bool:
        return self.roots is not None

    def filters(self, strength: float) -> tuple[Floats, Floats, Floats]:
        inverse = 1 / (self.eigenvalues + strength)
        if self.roots is None:
            return -inverse, inverse, inverse
        return strength * inverse, self.roots * inverse, inverse

    @property
    def useful_strengths(self) -> tuple[float, float]:
        """The least and the most. Outside them the votes only keep their size, or shrink."""
        largest = float(self.eigenvalues.max()) or 1.0
        return max(0.03 * float(self.eigenvalues.min()), _LEAST_STRENGTH * largest), 10 * largest

    def resolves(self, strength: float) -> bool:
        """Whether votes at this strength are good to about three digits."""
        return not self.rough or strength >= _LEAST_ROUGH_STRENGTH * self.eigenvalues.max()

    def freedom(self, strength: float) -> float:
        """Return the effective number of weights, as a share of them all."""
        return float(np.mean(self.eigenvalues / (self.eigenvalues + strength)))

    def fit(self, strength: float) -> tuple[Floats, Floats, float]:
        """Return the intercepts, the moments of [targets - intercepts, 1], and a pivot.

        The pivot is the intercept's curvature, once the other weights have adjusted to it.
        """
        ones = self.moments[:, -1]
        sums = (self.filters(strength)[0] * ones) @ self.moments
        sums += 0 if self.is_symmetric else self.totals
        pivot = strength + max(float(sums[-1]), 0.0)
        intercepts = sums[:-1] / pivot
        return intercepts, self.moments - np.outer(ones, np.append(intercepts, 0)), pivot

    def weights(self, strength: float) -> Floats:
        """Return u for each target, intercept first. A wide K's are in a rotated basis."""
        intercepts, moments, _ = self.fit(strength)
        others = self.vectors @ (self.filters(strength)[1][:, None] * moments[:, :-1])
        return np.column_stack([intercepts, others.T])


def _decomposed(upper: NDArray[np.floating[Any]]) -> tuple[Floats, Floats]:
    """NumPy's routine lets other threads run, but only SciPy's works in float32."""
    checkpoint()
    if upper.dtype == np.float64:
        values, V = np.linalg.eigh(upper, "U")
    else:
        values, V = eigh(upper.T, driver="evd", overwrite_a=True, check_finite=False)
    checkpoint()
    return values.astype(np.float64), np.ascontiguousarray(V, np.float64)


def _is_symmetric(K: Floats) -> bool:
    """Allow for the rounding of a product or a normalisation."""
    slack = 1e-14 * np.abs(K[0]).max()
    strips = (K[i : i + _STRIP, i:] - K[i:, i : i + _STRIP].T for i in range(0, len(K), _STRIP))
    return all(np.abs(strip).max() <= slack for strip in strips)
