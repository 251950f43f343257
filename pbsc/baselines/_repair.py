"""From a square matrix of similarities to a kernel, and back to weights on the similarities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pbsc._advice import Argument, Learner, Message, Phrase, warn
from pbsc._learning import Task
from pbsc._resources import require_memory
from pbsc._types import Floats
from pbsc.baselines._interrupt import interruptible

_ROUNDING = 1e-6  # of the largest entry; float32 scores are this asymmetric
_EIGEN_COPIES = 6
_STRIP = 64  # rows whose transpose stays in the cache


@dataclass
class Repaired:
    """A kernel, and the matrix that turns a row of similarities into a row of that kernel."""

    gram: Floats
    row_map: Floats | None = None  # None leaves rows as they are

    def rows(self, similarities: Floats) -> Floats:
        return similarities if self.row_map is None else similarities @ self.row_map

    def coef(self, dual: Floats) -> Floats:
        """Turn weights on the kernel's columns into weights on the similarities."""
        return dual if self.row_map is None else dual @ self.row_map.T


def require_square(task: Task, name: str) -> None:
    if not task.square:
        raise ValueError(
            Message(
                Learner(name),
                " compares the training items with each other, so ",
                Argument("similarity", "features"),
                " does not suit it. Pass the square matrix of the training items, or use ",
                Learner("FeatureSVC"),
                ".",
            )
        )


def symmetrised(K: Floats, name: str, announce: bool) -> Floats:
    """Return (K + K^T) / 2, which is K itself if that is symmetric."""
    strips = (slice(start, start + _STRIP) for start in range(0, len(K), _STRIP))
    gap = max(np.abs(K[rows, : rows.stop] - K[: rows.stop, rows].T).max() for rows in strips)
    if gap == 0:
        return K
    if announce and gap > _ROUNDING * max(K.max(), -K.min()):
        warn(
            Message(
                f"The matrix is asymmetric (by up to {gap:.3g}), so ",
                Learner(name),
                " symmetrises it and trains on ",
                Phrase("(K + K.T) / 2", "the mean of it and its transpose"),
                ". Test rows are known one way only, and are used as they are. ",
                Learner("PBSCA"),
                " and ",
                Learner("FeatureSVC"),
                " take an asymmetric matrix as it is.",
            )
        )
    return (K + K.T) / 2


def eigenpairs(S: Floats) -> tuple[Floats, Floats]:
    """Return a symmetric matrix's rising eigenvalues, and its eigenvectors as columns."""
    require_memory(
        _EIGEN_COPIES * S.nbytes,
        f"The spectrum of a {len(S):,} x {len(S):,} matrix",
        Message("Use fewer items, or ", Learner("SimilaritySVC"), " with no repair."),
    )
    # numpy's eigh releases the GIL, which threads and Ctrl-C both need.
    return interruptible(lambda: np.linalg.eigh(S), S.size)


def _reweighted(S: Floats, negative_factor: float) -> Repaired:
    """Multiply the negative eigenvalues by a factor, and test rows along those directions too."""
    values, vectors = eigenpairs(S)
    negative = values < -len(S) * np.finfo(float).eps * np.abs(values).max()
    if not negative.any():
        return Repaired(S)
    values, vectors = values[negative], vectors[:, negative]
    change = (negative_factor - 1) * vectors
    gram = S + (change * values) @ vectors.T
    return Repaired((gram + gram.T) / 2, np.eye(len(S)) + change @ vectors.T)


def _shifted(S: Floats) -> Repaired:
    least = interruptible(lambda: np.linalg.eigvalsh(S), S.size)[0]
    return Repaired(S - min(least, 0) * np.eye(len(S)))


# The SVM in a Krein space solves the flipped problem, then maps its weights back through the
# signs of the eigenvalues. That is what flipping the test rows does, so the two are one model.
REPAIRS: dict[str, Callable[[Floats], Repaired]] = {
    "none": Repaired,
    "clip": lambda S: _reweighted(S, 0),
    "flip": lambda S: _reweighted(S, -1),
    "shift": _shifted,
    "square": lambda K: Repaired(K @ K.T, K.T),
    "krein": lambda S: _reweighted(S, -1),
}
