"""The proximal map of PBSC-N's KL divergence: minimise stiffness * KL(w) + |w - wish|^2 / 2.

With scores s and Z = sum cosh(s), the weights are w = sinh(s) / Z and the gradient of KL is s.
So w + stiffness * s = wish. Given Z the scores separate, and Newton's method finds ln Z.
"""

import numpy as np

from libc.math cimport INFINITY, copysign, exp, fabs, log
from libc.stddef cimport ptrdiff_t

cdef double CLOSE = 1e-5  # after a Newton step this short, the error is its square


cdef void solve_scores(
    const double* wish, ptrdiff_t p, double stiffness, double log_z, double* sizes, double* weights,
    double* rates, double* total, double* slope,
) noexcept nogil:
    """Solve sinh(s) / Z + stiffness * s = |wish| for each s in `sizes`, starting from there.

    `rates` gets ds / d ln Z, `total` the sum of cosh(s) / Z, and `slope` its derivative in ln Z.
    """
    cdef double floor = exp(-log_z), s, rising, falling, w, mass, reach, step
    cdef ptrdiff_t i
    cdef int _
    total[0] = slope[0] = 0
    for i in range(p):
        s = sizes[i]
        for _ in range(100):
            rising = exp(min(s - log_z, 50.0)) / 2
            falling = floor * floor / (4 * rising) if floor > 1e-100 else 0
            w, mass = rising - falling, rising + falling
            reach = 1 / (mass + stiffness)
            step = (fabs(wish[i]) - w - stiffness * s) * reach
            s = max(s + step, 0.0)
            if fabs(step) <= CLOSE:
                break
            if fabs(step) > 0.5:  # from far above, Newton descends an exponential by 1 a step
                s = min(s, log_z + log(2 * fabs(wish[i]) + floor + 1e-300))
        w, mass = w + mass * step, mass + w * step
        sizes[i], weights[i], rates[i] = s, w, w * reach
        total[0] += mass
        slope[0] -= (floor * floor + mass * stiffness) * reach


cdef void nearest(
    const double* wish, ptrdiff_t p, double stiffness, double* scores, double* weights, double* rates
) noexcept nogil:
    cdef double top = 0, total = 0, slope, step, low = log(p), high = 0
    cdef ptrdiff_t i
    cdef int _
    for i in range(p):
        high = max(high, fabs(wish[i]))
        scores[i] = min(fabs(scores[i]), fabs(wish[i]) / stiffness)
        top = max(top, scores[i])
    high = high / stiffness + low
    for i in range(p):  # a guess: cosh(s) is at least 1, and at least exp(s) / 2
        total += exp(scores[i] - top) / 2 if scores[i] > 1 else 0
    cdef double log_z = min(max(top + log(total + p * exp(-top)), low), high)
    for _ in range(200):
        solve_scores(wish, p, stiffness, log_z, scores, weights, rates, &total, &slope)
        step = -log(total) * total / slope if total > 0 and slope < 0 else INFINITY
        if fabs(step) <= CLOSE or fabs(total - 1) <= CLOSE * CLOSE:
            break
        if total > 1:
            low = log_z
        else:
            high = log_z
        if not low <= log_z + step <= high:
            step = (low + high) / 2 - log_z
        log_z += step
        for i in range(p):
            scores[i] = max(scores[i] + rates[i] * step, 0.0)
    if not fabs(step) <= CLOSE:
        step = 0
    for i in range(p):
        scores[i] = copysign(scores[i] + rates[i] * step, wish[i])
        weights[i] = copysign(weights[i] - stiffness * rates[i] * step, wish[i])


def nearest_weights(const double[:, ::1] wishes, double stiffness, guesses):
    """Return the minimiser for each row of `wishes`, given guesses at its scores."""
    cdef ptrdiff_t k, p = wishes.shape[1]
    result = np.empty((wishes.shape[0], p))
    cdef double[:, ::1] weights = result, scores = np.array(guesses, np.float64, order="C")
    cdef double[::1] rates = np.empty(p)
    assert scores.shape[0] == wishes.shape[0] and scores.shape[1] == p
    with nogil:
        for k in range(wishes.shape[0]):
            nearest(&wishes[k, 0], p, stiffness, &scores[k, 0], &weights[k, 0], &rates[0])
    return result
