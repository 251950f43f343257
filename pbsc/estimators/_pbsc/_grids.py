"""The settings that "auto" chooses from, and how they correspond to a ridge regression's.

They are fixed before any data is seen, so that a certificate can pay for the choice among them.
"""

from typing import NamedTuple

AUTO_Q = tuple(10 ** (-step / 2) for step in range(25))
FINE_Q = tuple(10 ** (-step / 4) for step in range(61))  # PBSC-N's fit depends on the square of q
AUTO_C = tuple(10.0**power for power in range(-2, 6))
RIDGE_C = AUTO_C[0]
MOST_RIDGE_C = 0.1  # up to here, PBSC-N's weights are within about 1% of the ridge weights
PEAKED_C = AUTO_C[3:6]  # where its posterior differs enough from theirs to be worth a try
_LEAST_Q = 0.99e-6  # times the largest similarity, at C = 1; below it float64 cannot prove a gap


class Setting(NamedTuple):
    """PBSC-A's has a C of 1."""

    q: float
    C: float = 1.0


def provable(qs: tuple[float, ...], C: float, magnitude: float) -> list[float]:
    """Return the values of q at which a solver can still prove its gap."""
    return [q for q in qs if q >= _LEAST_Q * min(magnitude, 1) * min(C, 1) ** 0.5]


def strength_of(setting: Setting, n_entries: float) -> float:
    """Return the lambda of the ridge regression that PBSC-N tends to, for an A of this size."""
    return n_entries * setting.q**2 / (2 * setting.C)
