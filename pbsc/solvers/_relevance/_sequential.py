"""Sparse Bayesian learning by Tipping and Faul's sequential method (AISTATS 2003).

The method as published scores every basis at every step, and in classification finds the
posterior's mode again each time. Here all the bases are scored only now and then, to draw up a
shortlist. On that, a round takes many steps under one Gaussian view of the data, and then
computes the posterior afresh. The fit ends when no basis at all has a step to offer.
"""

from dataclasses import dataclass

import numpy as np

from pbsc._kernels.relevance import climb
from pbsc._parallel import checkpoint
from pbsc._types import Floats, Indices
from pbsc.solvers._relevance._likelihoods import Bernoulli, Gaussian, GaussianWeights

_INTERCEPT_PRECISION = 1e-4  # a broad prior, on a basis of ones
_LEAST_SPARSITY = 1e-10  # of a basis's own norm: below this it is rounding
_CONSTANT = 1e-12  # the spread, over its mean, of a column that says nothing
_SHORTLIST = 64
_ROUNDS_A_SHORTLIST = 4
_FIRST_STEPS = 8
_WORK_A_ROUND = 5e8  # multiplications, so that Ctrl-C is answered
_PATIENCE = 12


class Bases:
    """A matrix's columns, centred and of unit spread, one a row. Row 0 is the intercept's."""

    def __init__(self, K: Floats, weights: Floats) -> None:
        share = weights / weights.sum()
        self.centre = share @ K
        self.values = np.empty((K.shape[1] + 1, len(K)))
        self.values[0], columns = 1, self.values[1:]
        for start in range(0, len(K), 64):  # strips keep the transposition in the cache
            columns[:, start : start + 64] = (K[start : start + 64] - self.centre).T
        spread = np.sqrt(np.einsum("ij,ij,j->i", columns, columns, share))
        self.spread = np.where(spread > _CONSTANT * np.abs(self.centre), spread, np.inf)
        columns /= self.spread[:, None]


@dataclass(frozen=True)
class RelevanceSolution:
    """A posterior over the intercept and the weights of the columns in `support`."""

    support: Indices
    mean: Floats  # the intercept first
    root: Floats  # the covariance is root^T root
    alpha: Floats  # the weights' prior precisions
    noise: float  # variance; 0 in classification
    evidence: Floats  # the log marginal likelihood, at the start and after each round
    converged: bool


@dataclass(frozen=True)
class _Model:
    active: Indices  # rows of `Bases.values`, the intercept first
    posterior: GaussianWeights


def solve_relevance(
    bases: Bases, likelihood: Gaussian | Bernoulli, tol: float, max_rounds: int
) -> RelevanceSolution:
    """Raise the evidence until no step on one basis gains more than `tol`."""
    search = _Search(bases.values, likelihood, tol)
    converged = False
    while not converged and len(search.evidence) <= max_rounds:
        shortlist = _shortlist(bases.values, search.model)
        n_rounds = min(_ROUNDS_A_SHORTLIST, max_rounds + 1 - len(search.evidence))
        converged = not search.improve(shortlist, n_rounds)
    return _in_original_units(bases, search.model, np.array(search.evidence), converged)


class _Search:
    """The current model, and how many steps a round can be trusted with."""

    def __init__(self, values: Floats, likelihood: Gaussian | Bernoulli, tol: float) -> None:
        self.values, self.likelihood, self.tol = values, likelihood, tol
        first = likelihood.posterior(values[:1], np.array([_INTERCEPT_PRECISION]), np.zeros(1), 0)
        self.model = _Model(np.zeros(1, np.intp), first)
        self.evidence = [first.evidence]
        self.n_steps = _FIRST_STEPS
        self.setbacks = 0  # since the evidence last set a record

    def improve(self, shortlist: Indices, n_rounds: int) -> bool:
        """Run rounds on a shortlist. Return whether a new shortlist could help."""
        listed = _Shortlist(self.values, shortlist)
        for number in range(n_rounds):
            checkpoint()
            if not self._round(listed):
                return number > 0 and self.setbacks < _PATIENCE
        return True

    def _round(self, listed: "_Shortlist") -> bool:
        old = self.model.posterior
        n_steps, active, alpha, mean = listed.climb(self.model, self.tol, self.n_steps)
        try:
            new = self.likelihood.posterior(self.values[active], alpha, mean, old.noise)
        except np.linalg.LinAlgError:
            new = None
        # An exact evidence falls only by rounding. Laplace's may fall when the mode moves.
        fell = new is None or not new.evidence >= old.evidence
        if new is not None and not (fell and self.likelihood.exact):
            self.model = _Model(active, new)
        evidence = self.model.posterior.evidence
        self.setbacks = 0 if evidence > max(self.evidence) + self.tol else self.setbacks + fell
        self.evidence.append(evidence)
        self.n_steps = max(1, n_steps // 2) if fell else min(2 * self.n_steps, 4 * len(active) + 8)
        return (n_steps > 0 or evidence > old.evidence + self.tol) and self.setbacks < _PATIENCE


class _Shortlist:
    """Some of the bases, with the active ones among them, and their Gram matrix."""

    def __init__(self, values: Floats, members: Indices) -> None:
        self.members, self.values = members, values[members]

    def climb(self, model: _Model, tol: float, n_steps: int) -> tuple[int, Indices, Floats, Floats]:
        """Return the number of steps taken, and the active bases with their precisions and mean."""
        posterior, size, n_active = model.posterior, len(self.members), len(model.active)
        scaled = self.values * np.sqrt(posterior.curvature)
        gram = scaled @ scaled.T
        slots = np.zeros(size, np.intp)
        slots[:n_active] = places = np.searchsorted(self.members, model.active)
        alpha, mean, covariance = np.full(size, np.inf), np.zeros(size), np.empty((size, size))
        alpha[places], mean[:n_active] = posterior.alpha, posterior.mean
        covariance[:n_active, :n_active] = posterior.root.T @ posterior.root
        sparsity = gram.diagonal() - ((posterior.root @ gram[places]) ** 2).sum(axis=0)
        quality = self.values @ posterior.slope
        n_steps = min(n_steps, 1 + int(_WORK_A_ROUND / size**2))
        state = (alpha, slots, n_active, covariance, mean, sparsity, quality)
        taken, _ = climb(gram, *state, tol, _LEAST_SPARSITY, n_steps)
        places = slots[: np.isfinite(alpha).sum()]
        return taken, self.members[places], alpha[places], mean[: len(places)]


def _shortlist(values: Floats, model: _Model) -> Indices:
    """Return the active bases and those whose addition would gain the most, in rising order."""
    posterior, room = model.posterior, _SHORTLIST + len(model.active) // 2
    if len(values) <= len(model.active) + room:
        return np.arange(len(values))
    whitened = posterior.root @ (values[model.active] * posterior.curvature)
    probes = np.vstack([posterior.slope, whitened])
    ratios = np.zeros(len(values))
    for start in range(0, len(values), 256):
        checkpoint()
        block = values[start : start + 256]
        products, norms = (block @ probes.T) ** 2, block**2 @ posterior.curvature
        sparsity = norms - products[:, 1:].sum(axis=1)
        usable = sparsity > _LEAST_SPARSITY * norms
        np.divide(products[:, 0], sparsity, out=ratios[start : start + 256], where=usable)
    ratios[model.active] = 0
    return np.union1d(model.active, np.argsort(-ratios, kind="stable")[:room])


def _in_original_units(
    bases: Bases, model: _Model, evidence: Floats, converged: bool
) -> RelevanceSolution:
    order, posterior = np.argsort(model.active), model.posterior
    support = model.active[order[1:]] - 1
    spread = bases.spread[support]
    rows = np.vstack([posterior.mean, posterior.root])[:, order]
    rows[:, 1:] /= spread
    rows[:, 0] -= rows[:, 1:] @ bases.centre[support]
    alpha = posterior.alpha[order[1:]] * spread**2
    return RelevanceSolution(
        support, rows[0], rows[1:], alpha, posterior.noise, evidence, converged
    )
