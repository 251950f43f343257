"""What every solver returns."""

from dataclasses import dataclass

from pbsc._types import Floats


@dataclass(frozen=True)
class Solution:
    """Weights with a proof of their quality. It also serves as a warm start."""

    weights: Floats  # w, with the intercept first
    objective: float
    gap: float  # an upper bound on objective minus optimum, computed in float64
    n_iter: int
    converged: bool
    q: float
    C: float = 1.0
    posterior: Floats | None = None  # PBSC-N's v: the voters, then their opposites
    dual: Floats | None = None  # PBSC-N's dual point times 2 C / q
    pull: Floats | None = None  # A^T times PBSC-A's dual point: what holds a weight at its bound
