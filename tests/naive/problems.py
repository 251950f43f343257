"""The two learning problems, stated plainly and handed to general solvers."""

import numpy as np
from scipy.optimize import lsq_linear, minimize
from scipy.special import logsumexp, xlogy

KINDS = ("asymmetric", "indefinite", "rank-deficient", "tall", "wide", "smooth", "duplicates")


def random_problem(kind, seed, m=40):
    """Return K, labels of +-1, and weights of which a few are zero."""
    random = np.random.default_rng(seed)
    K = random.uniform(-1, 1, (m, {"tall": m // 5 + 1, "wide": 3 * m}.get(kind, m)))
    if kind == "indefinite":
        K = (K + K.T) / 2
    elif kind == "rank-deficient":
        K = K[:, :3] @ K[:3] / 3
    elif kind == "smooth":
        K = np.exp(-0.3 * ((K[:, None, :4] - K[None, :, :4]) ** 2).sum(axis=2))
    elif kind == "duplicates":
        copies = random.integers(0, m // 3 + 1, m)
        K = K[np.ix_(copies, copies)]
    y = np.where(K[:, 0] - K[:, 0].mean() + 0.2 * random.normal(size=m) > 0, 1.0, -1.0)
    weights = random.uniform(0.1, 3, m) * (random.random(m) > 0.1)
    weights[0] = 1
    return K, y, weights


def more_labels(K, y, n):
    """Return n rows of labels: y, then others that follow other columns, some of them rare."""
    random = np.random.default_rng(n)
    scores = K[:, random.integers(K.shape[1], size=n - 1)].T + 0.2 * random.normal(
        size=(n - 1, len(K))
    )
    cuts = [[np.quantile(row, random.uniform(0.5, 0.95))] for row in scores]
    return np.vstack(
        [y, *(np.where(row > cut, 1.0, -1.0) for row, cut in zip(scores, cuts, strict=True))]
    )


def blobs(m, n_classes=2, seed=0):
    """Return an asymmetric, indefinite similarity between noisy clusters, and their labels."""
    random = np.random.default_rng(seed)
    y = np.arange(m) % n_classes
    X = 1.5 * np.eye(n_classes, 5)[y] + 0.6 * random.normal(size=(m, 5))
    difference = X[:, None] - X[None]
    return np.tanh(1.5 - 0.3 * (difference**2).sum(axis=2) + 0.3 * difference[..., 4]), y


def zeta(K, y, weights, w, q):
    return np.average((1 - y * (w[0] + K @ w[1:]) / q) ** 2, weights=weights)


def kl(v):
    return np.log(len(v)) + xlogy(v, v).sum()


def _scaled(K, y, weights):
    roots = np.sqrt(weights / weights.sum())
    return np.column_stack([np.ones(len(K)), K]) * roots[:, None], y * roots


def pbsc_a_optimum(K, y, weights, q):
    """The objective at a feasible point found by bounded-variable least squares."""
    A, b = _scaled(K, y, weights)
    bound = 1 / (A.shape[1] * q)
    u = lsq_linear(A, b, (-bound, bound), method="bvls", tol=1e-15, max_iter=10_000).x
    return zeta(K, y, weights, q * np.clip(u, -bound, bound), q)


def pbsc_n_optimum(K, y, weights, q, C):
    """The objective at a posterior found by BFGS on the primal, written as a softmax."""
    A, b = _scaled(K, y, weights)
    A = np.hstack([A, -A]) / q

    def objective(logits):
        log_v = logits - logsumexp(logits)
        v = np.exp(log_v)
        residual = b - A @ v
        slope = -2 * C * residual @ A + log_v
        return C * residual @ residual + kl(v), v * (slope - v @ slope)

    options = {"gtol": 1e-11, "maxiter": 3000}
    return minimize(objective, np.zeros(A.shape[1]), jac=True, method="BFGS", options=options).fun
