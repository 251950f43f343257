"""Powers and means of matrices, entry by entry, so that no bit depends on the batch."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from pbsc._types import Floats

_CELLS_IN_CACHE = 2**15


def signed_power(values: Floats, power: float) -> Floats:
    """Turn each s into sign(s) |s|^power, in place, and return the array."""
    if power == 1 or values.size == 0:
        return values
    step = max(1, _CELLS_IN_CACHE * len(values) // values.size)
    for start in range(0, len(values), step):
        part = values[start : start + step]
        # A contiguous copy, since NumPy's `power` rounds differently on other layouts.
        np.copysign(_raised(np.abs(part, order="C"), power), part, out=part)
    return values


def _raised(magnitudes: Floats, power: float) -> Floats:
    doublings = round(math.log2(power))
    if power != 2.0**doublings or abs(doublings) > 6:
        return np.power(magnitudes, float(power), out=magnitudes)
    # These are several times as quick, and correctly rounded on every machine.
    step = np.square if doublings > 0 else np.sqrt
    for _ in range(abs(doublings)):
        step(magnitudes, out=magnitudes)
    return magnitudes


def weighted_mean(matrices: Iterable[Floats], weights: Sequence[float]) -> Floats:
    """Return sum(w K) / sum(w), holding two matrices at a time. It overwrites them.

    Both sums run in one order, so entries that are all 1 give exactly 1, and none gives more.
    """
    remaining = iter(matrices)
    mean, total = next(remaining), float(weights[0])
    mean *= total
    for weight in map(float, weights[1:]):
        matrix = next(remaining)
        matrix *= weight
        mean += matrix
        total += weight
        del matrix
    mean /= total
    return mean
