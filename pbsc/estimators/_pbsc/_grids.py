"""The settings that "auto" chooses from.

They are fixed before any data is seen, so that a certificate can pay for the choice among them.
"""

from typing import NamedTuple

AUTO_Q = tuple(10 ** (-step / 2) for step in range(25))
FINE_Q = tuple(10 ** (-step / 4) for step in range(61))  # PBSC-N's fit depends on the square of q
AUTO_C = tuple(10.0**power for power in range(-2, 6))
RIDGE_C = AUTO_C[0]
MOST_RIDGE_C = 0.1  # up to here, PBSC-N's weights are within about 1% of the ridge weights
PEAKED_C = AUTO_C[3:6]  # where its posterior differs enough from theirs to be worth a try


class Setting(NamedTuple):
    """PBSC-A's has a C of 1."""

    q: float
    C: float = 1.0

    @property
    def order(self) -> tuple[float, float]:
        """Sorts the simpler settings first: a small C, then a large q."""
        return self.C, -self.q
