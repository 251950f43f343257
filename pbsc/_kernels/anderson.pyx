"""Anderson acceleration of many fixed-point iterations s <- s + relaxation * f(s) at once.

The next point is the mixture of the last few plain steps whose f, were it linear, is least.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stddef cimport ptrdiff_t
from libc.string cimport memcpy

from pbsc._kernels.blas cimport dpotrf, dtrsv


cdef extern from "box_loops.h" nogil:
    void dot_rows(const float*, ptrdiff_t, ptrdiff_t, const double*, double, double*)
    ptrdiff_t add_rows(const float*, ptrdiff_t, ptrdiff_t, const double*, double*)
    double dot(const double*, const double*, ptrdiff_t)


cdef enum:
    DEPTH = 12  # steps remembered

cdef int ONE = 1


cdef class Mixer:
    """Each problem's recent changes of f and of the plain step. It serves one thread at a time."""

    cdef float[:, :, ::1] f_changes, step_changes
    cdef double[:, :, ::1] gram
    cdef double[:, ::1] last_f, last_step
    cdef double[::1] last_square, scratch
    cdef ptrdiff_t[::1] n_changes
    cdef ptrdiff_t p
    cdef double relaxation, damping

    def __init__(self, n_problems, p, relaxation):
        self.p, self.relaxation = p, relaxation
        self.f_changes, self.step_changes = np.empty((2, n_problems, DEPTH, p), np.float32)
        self.gram = np.zeros((n_problems, DEPTH, DEPTH))
        self.last_f, self.last_step = np.empty((2, n_problems, p))
        self.last_square, self.scratch = np.full(n_problems, np.inf), np.empty(p)
        self.n_changes = np.zeros(n_problems, np.intp)

    def resume(self, double error, bint forget):
        """Begin a round. f has been shifted, or if `forget` replaced, and has this relative error."""
        self.damping = max(10 * error, 1e-3) ** 2
        self.last_square[:] = INFINITY
        if forget:
            self.n_changes[:] = 0

    def advance(self, const ptrdiff_t[::1] problems, double[:, ::1] S, const double[:, ::1] F):
        """Move each row of S, which belongs to one of these problems, given its f."""
        cdef ptrdiff_t row
        assert S.shape[0] == F.shape[0] == problems.shape[0] and S.shape[1] == F.shape[1] == self.p
        with nogil:
            for row in range(problems.shape[0]):
                self.advance_one(problems[row], &S[row, 0], &F[row, 0])

    cdef void advance_one(self, ptrdiff_t k, double* s, const double* f) noexcept nogil:
        cdef double square = dot(f, f, self.p), relaxation = self.relaxation
        cdef ptrdiff_t i
        if self.n_changes[k] and not square <= 2 * self.last_square[k]:
            # A plain step never makes f longer, so take that in the mixture's place.
            if self.last_square[k] < INFINITY:
                memcpy(s, &self.last_step[k, 0], sizeof(double) * self.p)
            self.n_changes[k], self.last_square[k] = 0, INFINITY
            return
        for i in range(self.p):
            s[i] += relaxation * f[i]
        if self.last_square[k] < INFINITY:
            self.remember(k, s, f)
        self.last_square[k] = square
        memcpy(&self.last_f[k, 0], f, sizeof(double) * self.p)
        memcpy(&self.last_step[k, 0], s, sizeof(double) * self.p)
        if self.n_changes[k]:
            self.mix(k, s, f)

    cdef void remember(self, ptrdiff_t k, const double* step, const double* f) noexcept nogil:
        cdef ptrdiff_t i, slot = self.n_changes[k] % DEPTH, n = min(self.n_changes[k] + 1, DEPTH)
        cdef float* f_change = &self.f_changes[k, slot, 0]
        cdef float* step_change = &self.step_changes[k, slot, 0]
        cdef double* scratch = &self.scratch[0]
        cdef const double* before = &self.last_step[k, 0]
        for i in range(self.p):
            scratch[i] = step[i] - before[i]
            step_change[i] = <float> scratch[i]
        cdef double moved = dot(scratch, scratch, self.p)
        before = &self.last_f[k, 0]
        for i in range(self.p):
            f_change[i] = <float> (f[i] - before[i])
            scratch[i] = f_change[i]
        dot_rows(&self.f_changes[k, 0, 0], n, self.p, scratch, 1, &self.gram[k, slot, 0])
        for i in range(n):
            self.gram[k, i, slot] = self.gram[k, slot, i]
        # Where s drifts and f stays, the mixture would otherwise leap without limit.
        self.gram[k, slot, slot] += 1e-8 * self.gram[k, slot, slot] + self.damping * moved
        self.n_changes[k] += 1

    cdef void mix(self, ptrdiff_t k, double* s, const double* f) noexcept nogil:
        cdef double factor[DEPTH * DEPTH]
        cdef double shares[DEPTH]
        cdef int n = min(self.n_changes[k], DEPTH), depth = DEPTH, info = 0
        memcpy(factor, &self.gram[k, 0, 0], sizeof(factor))
        dpotrf("L", &n, factor, &depth, &info)
        if info:
            self.n_changes[k] = 0
            return
        dot_rows(&self.f_changes[k, 0, 0], n, self.p, f, -1, shares)
        dtrsv("L", "N", "N", &n, factor, &depth, shares, &ONE)
        dtrsv("L", "T", "N", &n, factor, &depth, shares, &ONE)
        add_rows(&self.step_changes[k, 0, 0], n, self.p, shares, s)
