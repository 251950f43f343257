"""The posterior of a relevance vector machine's weights, given their prior precisions."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit, log_expit

from pbsc._types import Floats

_FIRST_NOISE = 0.1  # variances, for targets of variance 1
_LEAST_NOISE = 1e-6
_NEWTON_STEPS = 50
_NEWTON_TOL = 1e-9  # twice the log posterior that is left to gain


@dataclass(frozen=True)
class GaussianWeights:
    """A Gaussian over the weights, and the Gaussian view of the data that gives it."""

    alpha: Floats
    mean: Floats
    root: Floats  # the covariance is root^T root
    curvature: Floats  # of minus the log likelihood, in each row's output
    slope: Floats  # of the log likelihood, in each row's output
    evidence: float  # log marginal likelihood
    noise: float = 0.0


@dataclass(frozen=True)
class Gaussian:
    """Real targets of mean 0 and variance 1. A row of weight w counts as w rows."""

    targets: Floats
    weights: Floats
    exact = True

    def posterior(
        self, bases: Floats, alpha: Floats, start: Floats, noise: float
    ) -> GaussianWeights:
        """Re-estimate the noise too, moving the prior variances in proportion to it.

        Along that line the evidence has its maximum in closed form, so it cannot fall. A `noise` of
        0 asks for the first guess, which is low enough to let bases in.
        """
        ridge = alpha * (noise or _FIRST_NOISE)
        root = _inverse_root(bases, self.weights, ridge)
        mean = (root @ (bases @ (self.weights * self.targets))) @ root
        residual = self.targets - mean @ bases
        misfit, count = self.weights @ residual**2 + ridge @ mean**2, self.weights.sum()
        freedom = max(count - 1, count / 2)  # the intercept takes one
        noise = max(misfit / freedom, _LEAST_NOISE) if noise else _FIRST_NOISE
        # The intercept's prior stays put. The other bases are centred, so none of them notices.
        ridge[0] = alpha[0] * noise
        root[0, 0] = (count + ridge[0]) ** -0.5
        fit = -(count * np.log(2 * np.pi * noise) + misfit / noise) / 2
        curvature = self.weights / noise
        return GaussianWeights(
            ridge / noise,
            mean,
            root * np.sqrt(noise),
            curvature,
            curvature * residual,
            float(fit + _log_occam_factor(root, ridge)),
            float(noise),
        )


@dataclass(frozen=True)
class Bernoulli:
    """Labels of +1 and -1 under the logistic link, by Laplace's approximation."""

    signs: Floats
    weights: Floats
    exact = False

    def posterior(
        self, bases: Floats, alpha: Floats, start: Floats, noise: float
    ) -> GaussianWeights:
        """Find the mode by damped Newton steps."""
        mean, outputs = start, start @ bases
        height = self._log_joint(outputs, mean, alpha)
        for _ in range(_NEWTON_STEPS):
            wrong = expit(-self.signs * outputs)
            slope, curvature = self.weights * self.signs * wrong, self.weights * wrong * (1 - wrong)
            root = _inverse_root(bases, curvature, alpha)
            whitened = root @ (bases @ slope - alpha * mean)
            if whitened @ whitened < _NEWTON_TOL * max(1, -height):
                break
            step = whitened @ root
            change = step @ bases
            for size in 0.5 ** np.arange(40):
                reached = self._log_joint(outputs + size * change, mean + size * step, alpha)
                if reached > height:
                    break
            else:
                break
            mean, outputs, height = mean + size * step, outputs + size * change, reached
        evidence = height + _log_occam_factor(root, alpha)
        return GaussianWeights(alpha, mean, root, curvature, slope, evidence)

    def _log_joint(self, outputs: Floats, mean: Floats, alpha: Floats) -> float:
        return float(self.weights @ log_expit(self.signs * outputs) - alpha @ mean**2 / 2)


def _inverse_root(bases: Floats, curvature: Floats, alpha: Floats) -> Floats:
    """Return the inverse of the Cholesky factor of Phi^T B Phi + diag(alpha)."""
    scaled = bases * np.sqrt(curvature)
    hessian = scaled @ scaled.T
    hessian.flat[:: len(alpha) + 1] += alpha
    factor, failed = lapack.dpotrf(hessian.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The active bases are dependent to within rounding.")
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


def _log_occam_factor(root: Floats, alpha: Floats) -> float:
    return float(np.log(alpha).sum() / 2 + np.log(root.diagonal()).sum())
