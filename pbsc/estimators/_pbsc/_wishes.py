"""What an estimator's arguments ask of tuning."""

import sys
from dataclasses import dataclass

from pbsc.estimators._pbsc._folds import Solve
from pbsc.estimators._pbsc._grids import AUTO_C, AUTO_Q, FINE_Q, MOST_RIDGE_C, RIDGE_C, Setting


@dataclass(frozen=True)
class Wishes:
    """The values of q and C to try, with None for "auto", and how to solve a fold."""

    qs: list[float] | None
    Cs: list[float] | None
    has_C: bool
    solve: Solve
    tols: tuple[float, float]  # the least and the most gap of a fold
    n_jobs: int | None
    verbose: bool
    needs_votes: bool  # whether more than a slope will be learnt from the held-out votes

    @property
    def n_settings(self) -> int:
        """How many settings the fit could have ended with."""
        return len(self.qs or (FINE_Q if self.has_C else AUTO_Q)) * len(self.Cs or AUTO_C)

    @property
    def ridge_C(self) -> float | None:
        """The C at which PBSC-N is a ridge regression whose strength is to be chosen, if any."""
        C, *others = self.Cs or [RIDGE_C]
        return C if self.has_C and self.qs is None and C <= MOST_RIDGE_C and not others else None

    def report(self, setting: Setting, loss: float, error: float) -> None:
        if self.verbose:
            name = f"q={setting.q:.3g}" + f", C={setting.C:.3g}" * self.has_C
            print(f"{name}: loss {loss:.4f}, error {error:.4f}", file=sys.stderr)
