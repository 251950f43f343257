"""Dynamic time warping: the root of the least sum of squared differences along a monotone path.

Series i is `values[starts[i] : starts[i] + lengths[i]]`, with a column a channel. For lengths r
and c and a radius w, step i of the first may meet the steps of the second from
i - max(r - c, 0) - w to i + max(c - r, 0) + w.
"""

cimport cython
from libc.math cimport INFINITY, sqrt

import numpy as np

from pbsc._parallel import checkpoint

cdef extern from "warping.h" nogil:
    enum: SERIES_LANES
    void square_differences(double *costs, const double *values, double x, Py_ssize_t n, int add)
    void warp_row_lanes(double *row, const double *costs, const double *corner, Py_ssize_t n)
    void warp_row_alone(double *row, const double *costs, const double *corner, Py_ssize_t n)

cdef enum:
    FEWEST_IN_LANES = 4  # fewer series are quicker one at a time
    STEPS_BETWEEN_CHECKS = 1 << 25


@cython.final
cdef class Batch:
    """Up to `lanes` series side by side, and one thread's memory to compare others with them."""

    cdef Py_ssize_t lanes, width, n_channels, work
    cdef Py_ssize_t lengths[SERIES_LANES]
    cdef Py_ssize_t before[SERIES_LANES]
    cdef Py_ssize_t after[SERIES_LANES]
    cdef double[:, ::1] values  # [channel][position and lane]
    cdef double[::1] row, costs  # `row` starts with a column that no path may enter

    def __init__(self, series, chosen):
        """The last of the chosen series must be the longest. Spare lanes repeat it."""
        self.lanes = 1 if len(chosen) == 1 else SERIES_LANES
        self.width, self.n_channels = series.lengths[chosen[len(chosen) - 1]], series.values.shape[1]
        values = np.zeros((self.n_channels, self.width + 1, self.lanes))
        for lane in range(self.lanes):
            i = chosen[min(lane, len(chosen) - 1)]
            start = series.starts[i]
            self.lengths[lane] = length = series.lengths[i]
            values[:, :length, lane] = series.values[start : start + length].T
        self.values = values.reshape(self.n_channels, -1)
        self.row, self.costs = np.empty((2, (self.width + 1) * self.lanes))

    cdef int warp(
        self, const double *query, Py_ssize_t length, double window, double *out
    ) except -1 nogil:
        """Write the query's distance to each lane."""
        cdef Py_ssize_t i, k, lane, first, stop, lanes = self.lanes, before = 0, after = 0
        cdef bint uneven = self.set_bands(length, window)
        for lane in range(lanes):
            before, after = max(before, self.before[lane]), max(after, self.after[lane])
        for k in range(self.row.shape[0]):
            self.row[k] = 0 if k < lanes else INFINITY
        for i in range(length):
            first, stop = max(i - before, 0), min(i + after + 1, self.width)
            for k in range(self.n_channels):
                square_differences(
                    &self.costs[0], &self.values[k, first * lanes], query[i * self.n_channels + k],
                    (stop - first) * lanes, k,
                )
            if uneven:
                self.bar_outside_bands(i, first, stop)
            self.advance(first, stop)
            if i == 0:
                for lane in range(lanes):
                    self.row[lane] = INFINITY
            self.count_work((stop - first + 1) * lanes * self.n_channels)
        for lane in range(lanes):
            out[lane] = sqrt(self.row[self.lengths[lane] * lanes + lane])
        return 0

    cdef bint set_bands(self, Py_ssize_t length, double window) noexcept nogil:
        """Set how far each lane may lag and lead, and return whether they differ."""
        cdef Py_ssize_t lane, other, radius
        cdef bint uneven = False
        for lane in range(self.lanes):
            other = self.lengths[lane]
            radius = <Py_ssize_t>(window * max(length, other) + 1e-9)
            self.before[lane] = min(max(length - other, 0) + radius, length)
            self.after[lane] = max(other - length, 0) + radius
            if self.after[lane] >= other:  # cells beyond a lane's end do it no harm
                self.after[lane] = self.width
            uneven |= self.before[lane] != self.before[0] or self.after[lane] != self.after[0]
        return uneven

    cdef void bar_outside_bands(self, Py_ssize_t i, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        cdef Py_ssize_t lane, j
        for lane in range(self.lanes):
            for j in range(first, min(i - self.before[lane], stop)):
                self.costs[(j - first) * self.lanes + lane] = INFINITY
            for j in range(i + self.after[lane] + 1, min(stop, self.lengths[lane])):
                self.costs[(j - first) * self.lanes + lane] = INFINITY

    cdef inline void advance(self, Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
        cdef double *corner = &self.row[first * self.lanes]
        if self.lanes == 1:
            warp_row_alone(corner + 1, &self.costs[0], corner, stop - first)
        else:
            warp_row_lanes(corner + SERIES_LANES, &self.costs[0], corner, stop - first)

    cdef inline int count_work(self, Py_ssize_t steps) except -1 nogil:
        """Answer Ctrl-C now and then, even within one long pair."""
        self.work += steps
        if self.work > STEPS_BETWEEN_CHECKS:
            self.work = 0
            with gil:
                checkpoint()
        return 0


def warp_distances(double[:, :] out, queries, targets, double window):
    """Write the distance of queries[i] and targets[j]. The targets should be the more numerous.

    The radius is `window` times the longer length, rounded down.
    """
    cdef const double[:, ::1] values = queries.values
    cdef const Py_ssize_t[::1] starts = queries.starts, lengths = queries.lengths, chosen
    cdef double distances[SERIES_LANES]
    cdef Py_ssize_t i, lane
    cdef Batch batch
    for indices in batches(targets.lengths):
        batch, chosen = Batch(targets, indices.tolist()), indices
        with nogil:
            for i in range(starts.shape[0]):
                batch.warp(&values[starts[i], 0], lengths[i], window, distances)
                for lane in range(chosen.shape[0]):
                    out[i, chosen[lane]] = distances[lane]


def batches(lengths):
    """Yield series of like length, so that little of a batch is padding."""
    order, stop = np.argsort(lengths), len(lengths)
    ordered = lengths[order]
    while stop:
        start = max(stop - SERIES_LANES, np.searchsorted(ordered, ordered[stop - 1] // 2))
        if stop - start < FEWEST_IN_LANES:
            start = stop - 1
        yield order[start:stop]
        stop = start
