"""Douglas-Rachford splitting for a batch of problems, with Anderson acceleration.

From a point s, the penalty gives z, and with it the gradient g = shift (s - z) of h. The loss gives

    x = argmin |y - A x|^2 + shift |x - (2 z - s)|^2

and s moves along x - z, which vanishes at the optimum. A step never reads A: it takes x's pull
from the equation that x solves. That equation is solved roughly, so each round of steps ends with
products in float64, which prove the gap and remove the error.
"""

from collections.abc import Sequence

import numpy as np

from pbsc._kernels.anderson import Mixer
from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.solvers._design import Design
from pbsc.solvers._shared._inverse import RidgeInverse
from pbsc.solvers._shared._penalties import Penalty
from pbsc.solvers._solution import Solution

_RELAXATION = 1.9
_PATIENCE = 100  # steps in which the gap must halve
_ROUNDING = 1e-15


class Lockstep:
    """Problems that step together. `live` lists those that are neither solved nor given up."""

    def __init__(
        self,
        design: Design,
        Y: Floats,
        penalty: Penalty,
        tol: float,
        max_iter: Indices,
        starts: Sequence[Solution | None],
    ) -> None:
        self.design, self.targets, self.penalty = design, design.target(Y), penalty
        self.tol, self.max_iter, n = tol, max_iter, len(Y)
        self.live, self.n_iter = np.arange(n), np.zeros(n, np.intp)
        self.solutions: dict[int, Solution] = {}
        self.wanted_shifts = np.full(n, np.nan)  # what the last round says of the best shift
        self._aims = np.full(n, 0.7 * tol)  # for the estimated gap
        self._halved = np.tile([[np.inf], [0.0]], n)  # the gap when it last halved, and the step
        self._shift, self._mixer = 0.0, Mixer(n, design.p, _RELAXATION)
        self._state = np.zeros((5, n, design.p))
        self._halfway = self.live[:0], self._state[1, :0], self._state[2, :0]
        _, Z, G, X, pulls = self._state
        for k, start in enumerate(starts):
            if start is not None:
                Z[k] = X[k] = start.weights / start.q
        pulls[:] = design.transposed_times(
            self.targets - design.times(X) if X.any() else self.targets
        )
        for k, start in enumerate(starts):
            if start is not None:
                G[k] = penalty.gradient_near(start, pulls[k])

    def run(self, inverse: RidgeInverse, n_steps: int) -> None:
        """Do one round of at most this many steps."""
        self._mixer.resume(forget=inverse.shift != self._shift)
        if inverse.shift != self._shift:
            self._shift = inverse.shift
            self._state[0] = self._state[1] + self._state[2] / self._shift
        n_steps = min(n_steps, int((self.max_iter - self.n_iter)[self.live].min()))
        self._verify(self._step(inverse, n_steps))

    def _step(self, inverse: RidgeInverse, n_steps: int) -> Floats:
        """Step each live problem until its estimated gap meets its aim. Return the estimates."""
        moving, shift, estimates = self.live, self._shift, np.full(len(self.n_iter), np.inf)
        S, Z, G, X, pulls = self._state.take(moving, axis=1)
        for step in range(1, n_steps + 1):
            checkpoint()
            Z = self.penalty.nearest(S, shift, G)
            G = shift * (S - Z)
            X += inverse.solve(pulls - G + shift * (Z - X))
            F = X - Z
            pulls = G + shift * F
            self.n_iter[moving] += 1
            if step == (n_steps + 1) // 2:
                self._halfway = moving, Z, G
            if step < 8 or step % 2 == 0 or step == n_steps:
                estimates[moving] = self._slack(Z, G, pulls) + inverse.rough_squares(F)
                stop = (estimates[moving] <= self._aims[moving]) | (step == n_steps)
                if stop.any():
                    for whole, part in zip(self._state, (S, Z, G, X, pulls), strict=True):
                        whole[moving[stop]] = part[stop]
                    moving, S, G, X, F, pulls = (a[~stop] for a in (moving, S, G, X, F, pulls))
            if not len(moving):
                break
            self._mixer.advance(moving, S, F)
        return estimates

    def _slack(self, Z: Floats, G: Floats, pulls: Floats) -> Floats:
        """Return 2 (h(z) + conjugate(pull) - pull.z), given h's gradient g at z."""
        conjugate = self.penalty.conjugate
        return 2 * (conjugate(pulls) - conjugate(G) - _dots(pulls - G, Z))

    def _verify(self, estimates: Floats) -> None:
        """Refresh the pulls, and prove the gaps of the problems that may be done."""
        _, Z, G, X, pulls = self._state
        live = self.live
        duals = self.targets[live] - self.design.times(X[live])
        pulls[live] = self.design.transposed_times(duals)
        self._weigh_shift()
        gaps = self._slack(Z[live], G[live], pulls[live])
        halved = np.fmax(gaps, estimates[live]) < self._halved[0, live] / 2
        self._halved[:, live[halved]] = (
            np.fmax(gaps, estimates[live])[halved],
            self.n_iter[live[halved]],
        )
        ended = (self.n_iter >= np.minimum(self.max_iter, self._halved[1] + _PATIENCE))[live]
        chosen = ended | (np.fmin(gaps, _dots(duals, duals)) <= self.tol)
        if chosen.any():
            ended[chosen] |= self._prove(live[chosen], duals[chosen])
        misled = live[estimates[live] <= self._aims[live]]
        self._aims[misled] = np.minimum(self._aims[misled], estimates[misled]) / 2
        self.live = live[~ended]

    def _prove(self, problems: Indices, duals: Floats) -> list[bool]:
        """Record the problems' solutions, with gaps from these dual points. Say which suffice."""
        _, Z, G, _, pulls = self._state
        q, C = self.penalty.q, self.penalty.C
        points = [self.penalty.exact(Z[k], G[k]) for k in problems]
        U = np.array([weights for weights, _, _ in points]) / q
        residuals = self.targets[problems] - self.design.times(U)
        penalties = np.array([value for _, _, value in points])
        objectives = _dots(residuals, residuals) + penalties
        conjugates = self.penalty.conjugate(pulls[problems])
        slacks = penalties + 2 * (conjugates - _dots(pulls[problems], U))
        gaps = np.maximum(slacks, 0) + _dots(residuals - duals, residuals - duals)
        # No objective is below 0, which is the better proof where the labels are fitted exactly.
        gaps = np.fmin(gaps, objectives) + _ROUNDING * (1 + 1 / C)
        for k, (w, posterior, _), dual, objective, gap in zip(
            problems, points, duals, objectives.tolist(), gaps.tolist(), strict=True
        ):
            scaled = None if posterior is None else 2 * C / q * dual
            n_iter, solved = int(self.n_iter[k]), gap <= self.tol
            self.solutions[k] = Solution(
                w, C * objective, C * gap, n_iter, solved, q, C, posterior, scaled
            )
        return [self.solutions[k].converged for k in problems]

    def _weigh_shift(self) -> None:
        """The best shift makes z and g / shift alike in size, and in how far they still move."""
        problems, Z_before, G_before = self._halfway
        Z, G = self._state[1, problems], self._state[2, problems]
        with np.errstate(all="ignore"):
            sizes = _dots(G, G) / _dots(Z, Z)
            moves = _dots(G - G_before, G - G_before) / _dots(Z - Z_before, Z - Z_before)
            self.wanted_shifts[:] = np.nan
            self.wanted_shifts[problems] = (sizes * moves) ** 0.25 / self.penalty.balance


def _dots(A: Floats, B: Floats) -> Floats:
    return np.einsum("ij,ij->i", A, B)
