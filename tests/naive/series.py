"""Dynamic time warping, written straight from its definition."""

import functools
import math
from fractions import Fraction

import numpy as np


def warping_distance(a, b, window=1.0):
    """The series have the shape (channels, steps)."""
    r, c = a.shape[1], b.shape[1]
    radius = int(Fraction(str(window)) * max(r, c))

    @functools.cache
    def cost(i, j):
        if i < 0 or j < 0:
            return 0 if i == j else math.inf
        if not -max(r - c, 0) - radius <= j - i <= max(c - r, 0) + radius:
            return math.inf
        before = min(cost(i - 1, j), cost(i, j - 1), cost(i - 1, j - 1))
        return sum((x - y) ** 2 for x, y in zip(a[:, i], b[:, j], strict=True)) + before

    return math.sqrt(cost(r - 1, c - 1))


def dtw(a, b, window=1.0, differences=False, scale=None):
    a, b = (np.diff(np.atleast_2d(x), n=int(differences)).astype(float) for x in (a, b))
    distance = warping_distance(a, b, window)
    if scale is None:
        channels = [channel for x in (a, b) for channel in x if len(channel)]
        scale = math.sqrt(sum(((x - x.mean()) ** 2).sum() for x in channels)) / 4
    return math.exp(-distance / scale) if scale else float(distance == 0)
