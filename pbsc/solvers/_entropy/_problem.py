"""PBSC-N's objective and duality gap."""

import numpy as np
from scipy.special import xlogy

from pbsc._types import Floats

ROUNDING = 1e-15


def posterior_of(scores: Floats) -> Floats:
    """Return v proportional to exp(scores), then exp(-scores)."""
    v = np.exp(np.concatenate([scores, -scores]) - np.abs(scores).max())
    return v / v.sum()


def weights_of(posterior: Floats) -> Floats:
    half = len(posterior) // 2
    return posterior[:half] - posterior[half:]


def divergence(posterior: Floats) -> float:
    """Return the KL divergence from the uniform prior."""
    return max(float(xlogy(posterior, posterior * len(posterior)).sum()), 0.0)


def log_mean_cosh(scores: Floats) -> Floats:
    """Return ln mean cosh along the last axis."""
    top = np.abs(scores).max(axis=-1, keepdims=True)
    return top[..., 0] + np.log((np.exp(scores - top) + np.exp(-scores - top)).mean(axis=-1) / 2)
