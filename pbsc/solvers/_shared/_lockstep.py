"""Douglas-Rachford splitting for a batch of problems, with Anderson acceleration.

From a point s, the penalty gives z, and with it the gradient g = shift (s - z) of h. The loss gives

    x = argmin |y - A x|^2 + shift |x - (2 z - s)|^2

and s moves along x - z, which vanishes at the optimum. A step never reads A: it takes x's pull
from the equation that x solves. That equation is solved roughly, so each round of steps ends with
products in float64, which prove the gap and remove the error.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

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


class _Mark(NamedTuple):
    """Where the moving problems stood after a step."""

    step: int
    problems: Indices
    Z: Floats
    G: Floats
    gaps: Floats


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
        self.live: Indices = np.arange(n)
        self.n_iter = np.zeros(n, np.intp)
        self.solutions: dict[int, Solution] = {}
        # What the last round says of each problem's best shift, and of its steps still to go.
        self.outlook = np.full((n, 2), np.nan)
        self._aims = np.full(n, 0.7 * tol)  # for the estimated gap
        self._halved_gaps, self._halved_at = np.full(n, np.inf), np.zeros(n, np.intp)
        self._shift, self._mixer = 0.0, Mixer(n, design.p, _RELAXATION)
        self._S, self._Z, self._G, self._X, self._pulls = np.zeros((5, n, design.p))
        self._losses = np.zeros(n)  # at X
        for k, start in enumerate(starts):
            if start is not None:
                self._Z[k] = self._X[k] = start.weights / start.q
                self._G[k] = penalty.gradient_near(start)
        self._refresh()

    def run(self, inverse: RidgeInverse, n_steps: int) -> None:
        """Do one round of at most this many steps."""
        self._mixer.resume(inverse.error, forget=inverse.shift != self._shift)
        if inverse.shift != self._shift:
            self._shift = inverse.shift
            self._S = self._Z + self._G / self._shift
        n_steps = min(n_steps, int((self.max_iter - self.n_iter)[self.live].min()))
        self._verify(self._step(inverse, n_steps))

    def _step(self, inverse: RidgeInverse, n_steps: int) -> Floats:
        """Step each live problem until its estimated gap meets its aim. Return the estimates."""
        moving, shift, estimates = self.live, self._shift, np.full(len(self.n_iter), np.inf)
        S, Z, G, X, pulls, losses = (whole[moving] for whole in self._state)
        self.outlook[:], noise = np.nan, self.penalty.caution * inverse.error
        for step in range(1, n_steps + 1):
            checkpoint()
            Z = self.penalty.nearest(S, shift, G)
            G = shift * (S - Z)
            move = inverse.solve(pulls - G + shift * (Z - X))
            X += move
            F, pulls_before = X - Z, pulls
            pulls = G + shift * F
            losses -= _dots(pulls_before, move) + _dots(pulls, move)
            self.n_iter[moving] += 1
            estimates[moving] = self._gaps(Z, G, X, pulls, losses) + inverse.rough_squares(F)
            if step == (n_steps + 1) // 2:
                halfway = _Mark(step, moving, Z, G, estimates[moving])
            if step == n_steps:
                self._look_ahead(halfway, _Mark(step, moving, Z, G, estimates[moving]))
            # Steps on the solves' errors alone would drift along A's null space.
            travel = X - self._X[moving]
            only_errors = _dots(F, F) < noise**2 * _dots(travel, travel)
            if (stop := (estimates <= self._aims)[moving] | only_errors | (step == n_steps)).any():
                for whole, part in zip(self._state, (S, Z, G, X, pulls, losses), strict=True):
                    whole[moving[stop]] = part[stop]
                if stop.all():
                    break
                S, G, X, F, pulls, losses = (part[~stop] for part in (S, G, X, F, pulls, losses))
                moving = moving[~stop]
            self._mixer.advance(moving, S, F)
        return estimates

    @property
    def _state(self) -> tuple[Floats, ...]:
        return self._S, self._Z, self._G, self._X, self._pulls, self._losses

    def _gaps(self, Z: Floats, G: Floats, X: Floats, pulls: Floats, losses: Floats) -> Floats:
        """Return the gaps at Z, but for |A (x - z)|^2. The dual point is x's residual, or 0."""
        penalties = 2 * (_dots(G, Z) - self.penalty.conjugate(G))
        dual_gaps = 2 * (self.penalty.conjugate(pulls) - _dots(pulls, Z))
        return penalties + np.fmin(dual_gaps, losses + 2 * _dots(pulls, X - Z))

    def _refresh(self) -> Floats:
        """Compute the live problems' pulls and losses in float64. Return their residuals."""
        X, residuals = self._X[self.live], self.targets[self.live]
        if X.any():
            residuals -= self.design.times(X)
        self._pulls[self.live] = self.design.transposed_times(residuals)
        self._losses[self.live] = _dots(residuals, residuals)
        return residuals

    def _verify(self, estimates: Floats) -> None:
        """Prove the gaps of the problems that may be done, and give up those that have stalled."""
        live, duals = self.live, self._refresh()
        gaps = self._gaps(self._Z, self._G, self._X, self._pulls, self._losses)
        cautious = np.fmax(np.fmax(gaps, estimates), 1e-3 * self.tol)  # both may round below 0
        halved = cautious < self._halved_gaps / 2
        self._halved_gaps[halved], self._halved_at[halved] = cautious[halved], self.n_iter[halved]
        ended = (self.n_iter >= np.minimum(self.max_iter, self._halved_at + _PATIENCE))[live]
        for_proof = ended | (gaps[live] <= self.tol)
        if for_proof.any():
            ended[for_proof] |= self._prove(live[for_proof], duals[for_proof])
        self._aims[(estimates <= self._aims) & (gaps <= 3 * self.tol)] /= 3
        self.live = live[~ended]

    def _prove(self, problems: Indices, duals: Floats) -> list[bool]:
        """Record the problems' solutions, with gaps from these dual points. Say which suffice."""
        q, C, pulls = self.penalty.q, self.penalty.C, self._pulls[problems]
        points = [self.penalty.exact(self._Z[k], self._G[k]) for k in problems]
        U = np.array([weights for weights, _, _ in points]) / q
        penalties = np.array([value for _, _, value in points])
        residuals = self.targets[problems] - self.design.times(U)
        objectives = _dots(residuals, residuals) + penalties
        slacks = penalties + 2 * (self.penalty.conjugate(pulls) - _dots(pulls, U))
        gaps = np.maximum(slacks, 0) + _dots(residuals - duals, residuals - duals)
        gaps = np.fmin(gaps, objectives) + _ROUNDING * (1 + 1 / C)
        for row, (k, (w, posterior, _)) in enumerate(zip(problems, points, strict=True)):
            objective, gap = C * float(objectives[row]), C * float(gaps[row])
            found = Solution(w, objective, gap, int(self.n_iter[k]), gap <= self.tol * C, q, C)
            if posterior is None:
                self.solutions[k] = replace(found, pull=self._G[k].copy())
            else:
                self.solutions[k] = replace(found, posterior=posterior, dual=2 * C / q * duals[row])
        return [self.solutions[k].converged for k in problems]

    def _look_ahead(self, then: _Mark, now: _Mark) -> None:
        """The best shift makes z and g / shift alike in size, and in how far they still move."""
        rows = np.searchsorted(then.problems, now.problems)
        z_moves, g_moves = now.Z - then.Z[rows], now.G - then.G[rows]
        with np.errstate(all="ignore"):
            sizes = _dots(now.G, now.G) / _dots(now.Z, now.Z)
            moves = _dots(g_moves, g_moves) / _dots(z_moves, z_moves)
            pace = np.fmax(np.log(then.gaps[rows] / now.gaps) / (now.step - then.step), 0.01)
            self.outlook[now.problems, 0] = (sizes * moves) ** 0.25 / self.penalty.balance
            self.outlook[now.problems, 1] = np.fmax(np.log(now.gaps / self.tol), 0) / pace


def _dots(A: Floats, B: Floats) -> Floats:
    return np.einsum("ij,ij->i", A, B)
