"""Sweeps of accelerated coordinate descent on a sparse A: minimise |y - A u|^2 for |u_i| <= bound.

This is APPROX (Fercoq and Richtarik, SIAM J. Optim. 2015), one coordinate at a time. It keeps
u = z + theta^2 h, so that a step touches only its own column's entries. Theta starts at 1 / p.
"""

import numpy as np

from libc.stddef cimport ptrdiff_t

WIDTHS = (1, 4, 8)  # how many problems a sweep can take


cdef extern from "sparse_lanes.h" nogil:
    ctypedef struct SparseColumns:
        const ptrdiff_t* starts
        const int* rows
        const double* values
        const double* squares
        ptrdiff_t n_columns

    double sweep_1(const SparseColumns*, const ptrdiff_t*, double, double, int, double*, double*)
    double sweep_4(const SparseColumns*, const ptrdiff_t*, double, double, int, double*, double*)
    double sweep_8(const SparseColumns*, const ptrdiff_t*, double, double, int, double*, double*)


cdef class SparseSweeps:
    """The columns of A, given as the rows of a CSR array. Threads may share it."""

    cdef const ptrdiff_t[::1] starts
    cdef const int[::1] rows
    cdef const double[::1] values, squares
    cdef ptrdiff_t n_rows

    def __init__(self, columns):
        self.starts = columns.indptr.astype(np.intp, copy=False)
        self.rows = columns.indices.astype(np.intc, copy=False)
        self.values, self.n_rows = columns.data, columns.shape[1]
        squares = columns.power(2).sum(axis=1)
        self.squares = np.where(squares > 1e-290, squares, 0)  # a step along these would overflow

    def run(
        self, const ptrdiff_t[::1] order, double bound, double theta, bint accelerate,
        double[:, :, ::1] point, double[:, :, ::1] rest,
    ):
        """Step along each column in `order`, and return the new theta.

        `point` is (p, 2, width) for z and h, and `rest` is (m, 2, width) for y - A z and -A h.
        """
        cdef ptrdiff_t p = len(self.squares), width = point.shape[2]
        assert width in WIDTHS and rest.shape[2] == width and point.shape[1] == rest.shape[1] == 2
        assert len(order) == len(point) == p and len(rest) == self.n_rows
        cdef SparseColumns A = SparseColumns(
            &self.starts[0], &self.rows[0], &self.values[0], &self.squares[0], p
        )
        sweep = sweep_1 if width == 1 else sweep_4 if width == 4 else sweep_8
        with nogil:
            theta = sweep(&A, &order[0], bound, theta, accelerate, &point[0, 0, 0], &rest[0, 0, 0])
        return theta
