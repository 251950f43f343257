"""The optimal assignment between the stars of two graphs. A star is a node with its edges' ends.

Substituting star u by v, instead of deleting u and inserting v, saves (in halves of an edit)

    2 + 2 [equal labels] + sum over directions of min(deg u, deg v) + (ends with equal labels).

Equal stars are merged, so this is a small transportation problem in integers. It is solved by
successive shortest paths: the Hungarian method with capacities.

A graph is a run of words: its number of nodes, its number of stars, then each star as
(count, label, three degrees, m) and m pairs (end's hash, count) in increasing order of hash.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int64_t

import numpy as np

from pbsc._parallel import checkpoint

cdef enum:
    COUNT = 0
    LABEL = 1
    DEGREES = 2
    N_ENDS = 5
    ENDS = 6
    STEPS_BETWEEN_CHECKS = 1 << 23  # a few hundredths of a second


cdef inline const int64_t *next_star(const int64_t *star) noexcept nogil:
    return star + ENDS + 2 * star[N_ENDS]


cdef inline int64_t saving(const int64_t *u, const int64_t *v) noexcept nogil:
    cdef int64_t total = 4 if u[LABEL] == v[LABEL] else 2
    cdef const int64_t *a = u + ENDS
    cdef const int64_t *b = v + ENDS
    cdef int k
    for k in range(DEGREES, N_ENDS):
        total += min(u[k], v[k])
    while a < next_star(u) and b < next_star(v):
        if a[0] == b[0]:
            total += min(a[1], b[1])
        if a[0] <= b[0]:
            a += 2
        else:
            b += 2
    return total


@cython.final
cdef class Transport:
    """Working memory for one thread. Every row's supply is shipped, at the least cost."""

    cdef Py_ssize_t n_rows, n_columns, work
    cdef int64_t[:, ::1] cost, flow
    cdef int64_t[::1] supply, room, row_price, column_price, row_distance, distance
    cdef int64_t[::1] from_row, from_column, scanned

    def __init__(self, Py_ssize_t n_rows, Py_ssize_t n_columns):
        self.cost, self.flow = np.empty((2, n_rows + 1, n_columns + 1), np.int64)
        self.supply, self.row_price, self.row_distance, self.from_column = np.empty(
            (4, n_rows + 1), np.int64
        )
        self.room, self.column_price, self.distance, self.from_row, self.scanned = np.empty(
            (5, n_columns + 1), np.int64
        )

    cdef int64_t best_saving(self, const int64_t *small, const int64_t *large) except -1 nogil:
        cdef Py_ssize_t i, j, sink
        cdef int64_t total = 0
        self.load(small, large)
        for i in range(self.n_rows):
            while self.supply[i] > 0:
                sink = self.search(i)
                self.reprice(self.distance[sink])
                self.ship(i, sink)
                self.answer_interrupts()
        for i in range(self.n_rows):
            for j in range(self.n_columns):
                total -= self.cost[i, j] * self.flow[i, j]
        return total

    cdef inline int answer_interrupts(self) except -1 nogil:
        if self.work > STEPS_BETWEEN_CHECKS:
            self.work = 0
            with gil:
                checkpoint()
        return 0

    cdef int load(self, const int64_t *small, const int64_t *large) except -1 nogil:
        cdef Py_ssize_t i, j
        cdef const int64_t *u = small + 2
        cdef const int64_t *v
        self.n_rows, self.n_columns = small[1], large[1]
        for i in range(self.n_rows):
            self.supply[i], self.row_price[i] = u[COUNT], 0
            v = large + 2
            for j in range(self.n_columns):
                self.room[j], self.column_price[j] = v[COUNT], 0
                self.cost[i, j], self.flow[i, j] = -saving(u, v), 0
                v = next_star(v)
            self.work += self.n_columns * (1 + u[N_ENDS])
            self.answer_interrupts()
            u = next_star(u)
        return 0

    cdef Py_ssize_t search(self, Py_ssize_t source) noexcept nogil:
        """Return the nearest column with room, by Dijkstra's method on the reduced costs."""
        cdef Py_ssize_t i, j, nearest
        for i in range(self.n_rows):
            self.row_distance[i] = INT64_MAX
        for j in range(self.n_columns):
            self.distance[j], self.scanned[j] = INT64_MAX, 0
        self.reach(source, 0)
        while True:
            nearest = -1
            self.work += self.n_columns + self.n_rows
            for j in range(self.n_columns):
                if not self.scanned[j] and (
                    nearest < 0
                    or self.distance[j] < self.distance[nearest]
                    or (self.distance[j] == self.distance[nearest] and self.room[j] > 0)
                ):
                    nearest = j
            if self.room[nearest] > 0:
                return nearest
            self.scanned[nearest] = 1
            for i in range(self.n_rows):
                if self.flow[i, nearest] > 0 and self.row_distance[i] == INT64_MAX:
                    self.from_column[i] = nearest
                    self.reach(i, self.distance[nearest])

    cdef inline void reach(self, Py_ssize_t i, int64_t so_far) noexcept nogil:
        cdef Py_ssize_t j
        cdef int64_t length
        self.row_distance[i] = so_far
        for j in range(self.n_columns):
            length = so_far + self.cost[i, j] - self.row_price[i] - self.column_price[j]
            if length < self.distance[j]:
                self.distance[j], self.from_row[j] = length, i

    cdef void reprice(self, int64_t length) noexcept nogil:
        cdef Py_ssize_t i, j
        for i in range(self.n_rows):
            if self.row_distance[i] != INT64_MAX:
                self.row_price[i] += length - self.row_distance[i]
        for j in range(self.n_columns):
            if self.scanned[j]:
                self.column_price[j] -= length - self.distance[j]

    cdef void ship(self, Py_ssize_t source, Py_ssize_t sink) noexcept nogil:
        """Send as much as the path that `search` found can carry."""
        cdef int64_t amount = min(self.supply[source], self.room[sink])
        cdef Py_ssize_t j, i = self.from_row[sink]
        while i != source:
            amount = min(amount, self.flow[i, self.from_column[i]])
            i = self.from_row[self.from_column[i]]
        self.supply[source] -= amount
        self.room[sink] -= amount
        i = self.from_row[sink]
        self.flow[i, sink] += amount
        while i != source:
            j = self.from_column[i]
            self.flow[i, j] -= amount
            i = self.from_row[j]
            self.flow[i, j] += amount


def best_savings(
    const int64_t[::1] row_words,
    const Py_ssize_t[::1] row_starts,
    const int64_t[::1] column_words,
    const Py_ssize_t[::1] column_starts,
    Py_ssize_t first_width,
):
    """Return the optimal assignment's saving for each pair of graphs, which begin at the starts.

    Row i is computed for its first `first_width + i` columns, and is 0 beyond them.
    """
    cdef Py_ssize_t i, j, most = 0
    cdef const int64_t *a
    cdef const int64_t *b
    for i in range(len(row_starts)):
        most = max(most, row_words[row_starts[i] + 1])
    for j in range(len(column_starts)):
        most = max(most, column_words[column_starts[j] + 1])
    cdef Transport problem = Transport(most, most)
    result = np.zeros((len(row_starts), len(column_starts)))
    cdef double[:, ::1] out = result
    with nogil:
        for i in range(out.shape[0]):
            for j in range(min(out.shape[1], first_width + i)):
                a, b = &row_words[row_starts[i]], &column_words[column_starts[j]]
                out[i, j] = problem.best_saving(a, b) if a[0] <= b[0] else problem.best_saving(b, a)
    return result
