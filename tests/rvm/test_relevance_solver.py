"""The sequential method against the evidence's definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.metrics.pairwise import rbf_kernel

from pbsc._kernels.relevance import climb
from pbsc.solvers._relevance._likelihoods import Bernoulli, Gaussian
from pbsc.solvers._relevance._sequential import Bases, solve_relevance

TOL = 1e-4


def evidence(Phi, alpha, noise, targets):
    covariance = np.diag(noise * np.ones(len(Phi))) + (Phi / alpha) @ Phi.T
    misfit = targets @ np.linalg.solve(covariance, targets)
    return -(np.linalg.slogdet(2 * np.pi * covariance)[1] + misfit) / 2


def best_gain(Phi, alpha, noise, targets):
    """Return the most that changing one precision, the intercept's aside, adds to the evidence."""
    covariance = np.diag(noise * np.ones(len(Phi))) + (Phi / alpha) @ Phi.T
    gains = []
    for basis, a in zip(Phi.T[1:], alpha[1:], strict=True):
        solved = np.linalg.solve(covariance - np.outer(basis, basis) / a, basis)
        s, q = solved @ basis, solved @ targets
        ratio = max(q**2 / s, 1)
        gains.append(ratio - 1 - np.log(ratio) - q**2 / (a + s) + np.log1p(s / a))
    return max(gains) / 2


def asymmetric_problem(seed):
    """Return more columns than a shortlist holds, and noisy targets of variance 1."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(150, 2))
    K = 0.9 * rbf_kernel(X[:70], X + 0.3, gamma=0.5) + random.uniform(-0.01, 0.01, (70, 150))
    targets = np.sin(2 * X[:70, 0]) + 0.3 * random.normal(size=70)
    return K, (targets - targets.mean()) / targets.std()


def whole_model(K, solution, intercept_precision):
    alpha = np.full(K.shape[1] + 1, np.inf)
    alpha[0], alpha[1 + solution.support] = intercept_precision, solution.alpha
    return np.column_stack([np.ones(len(K)), K - K.mean(axis=0)]), alpha


def test_every_step_gains_what_it_claims_and_keeps_the_posterior():
    K, targets = asymmetric_problem(0)
    Phi, noise, size = np.column_stack([np.ones(70), K[:, :59]]), 0.05, 60
    gram, products = Phi.T @ Phi / noise, Phi.T @ targets / noise
    alpha, active = np.r_[1.0, np.full(size - 1, np.inf)], np.zeros(size, np.intp)
    covariance, mean = np.zeros((size, size)), np.zeros(size)
    covariance[0, 0] = 1 / (1 + gram[0, 0])
    mean[0] = covariance[0, 0] * products[0]
    sparsity = gram.diagonal() - gram[0] ** 2 * covariance[0, 0]
    quality = products - gram[0] * mean[0]
    n_active, changes, level = 1, set(), evidence(Phi, alpha, noise, targets)
    for _ in range(1000):
        state = (alpha, active, n_active, covariance, mean, sparsity, quality)
        steps, gain = climb(gram, *state, TOL, 1e-10, 1)
        if not steps:
            break
        assert gain >= 0
        level += gain
        assert level == pytest.approx(evidence(Phi, alpha, noise, targets), abs=1e-6)
        changes.add(np.isfinite(alpha).sum() - n_active)
        n_active = np.isfinite(alpha).sum()
    assert changes == {-1, 0, 1}
    kept = active[:n_active]
    expected = np.linalg.inv(gram[np.ix_(kept, kept)] + np.diag(alpha[kept]))
    assert_allclose(covariance[:n_active, :n_active], expected, atol=1e-8)
    assert_allclose(mean[:n_active], expected @ products[kept], atol=1e-8)
    assert best_gain(Phi, alpha, noise, targets) < 1.01 * TOL


@pytest.mark.parametrize("seed", range(4))
def test_regression_climbs_to_a_maximum_of_the_evidence(seed):
    K, targets = asymmetric_problem(seed)
    solution = solve_relevance(Bases(K, np.ones(70)), Gaussian(targets, np.ones(70)), TOL, 1000)
    Phi, alpha = whole_model(K, solution, 1e-4)
    assert solution.converged
    assert (np.diff(solution.evidence) >= 0).all()
    reached = evidence(Phi, alpha, solution.noise, targets)
    assert solution.evidence[-1] == pytest.approx(reached, abs=1e-5)
    assert best_gain(Phi, alpha, solution.noise, targets) < 2 * TOL
    for factor in (0.9, 1.1):
        assert evidence(Phi, alpha, factor * solution.noise, targets) < reached


@pytest.mark.parametrize("seed", range(4))
def test_classification_ends_at_the_mode_with_no_step_left(seed):
    K, targets = asymmetric_problem(seed)
    signs = np.sign(targets)
    solution = solve_relevance(Bases(K, np.ones(70)), Bernoulli(signs, np.ones(70)), TOL, 1000)
    Phi, alpha = whole_model(K, solution, 1e-4)
    kept = np.isfinite(alpha)

    def minus_log_joint(w):
        return alpha[kept] @ w**2 / 2 - log_expit(signs * (Phi[:, kept] @ w)).sum()

    mode = minimize(minus_log_joint, np.zeros(kept.sum()), jac="3-point", tol=1e-9)
    outputs = K[:, solution.support] @ solution.mean[1:] + solution.mean[0]
    assert_allclose(outputs, Phi[:, kept] @ mode.x, atol=1e-2)
    curvature = expit(outputs) * expit(-outputs)
    hessian = (Phi[:, kept].T * curvature) @ Phi[:, kept] + np.diag(alpha[kept])
    laplace = -mode.fun + (np.log(alpha[kept]).sum() - np.linalg.slogdet(hessian)[1]) / 2
    assert solution.evidence[-1] == pytest.approx(laplace, abs=1e-3)
    pseudo_targets = outputs + signs / expit(signs * outputs)
    assert best_gain(Phi, alpha, 1 / curvature, pseudo_targets) < 2 * TOL
