"""Hashed features of graphs, given as one disjoint union.

The arcs from node u are `targets[arc_starts[u]:arc_starts[u + 1]]`. An undirected edge is an arc
each way. A sum of hashes stands for their multiset, so nothing is sorted and no order matters.
"""

from libc.stdint cimport uint64_t

from pbsc._kernels.hashing cimport join, mix

import numpy as np

from pbsc._parallel import checkpoint


def subtree_keys(
    const uint64_t[::1] labels,
    const Py_ssize_t[::1] arc_starts,
    const Py_ssize_t[::1] targets,
    const uint64_t[::1] arc_labels,
    Py_ssize_t rounds,
):
    """Return each node's Weisfeiler-Lehman colours after 0 to `rounds` rounds, node by node."""
    cdef Py_ssize_t n = len(labels), done, u, k
    result = np.empty((n, rounds + 1), np.uint64)
    result[:, 0] = labels
    cdef uint64_t[:, ::1] colours = result
    cdef uint64_t[::1] around = np.zeros(n, np.uint64)
    with nogil:
        for done in range(rounds):
            for u in range(n):
                for k in range(arc_starts[u], arc_starts[u + 1]):
                    around[u] += join(colours[targets[k], done], arc_labels[k])
                    around[targets[k]] += join(colours[u, done], arc_labels[k] + 1)
            for u in range(n):
                colours[u, done + 1] = join(colours[u, done], around[u])
                around[u] = 0
            with gil:
                checkpoint()
    return result.ravel()


cdef inline uint64_t path_key(uint64_t source, uint64_t way, uint64_t target) noexcept nogil:
    return join(join(source, way), target)


def arc_keys(
    const uint64_t[::1] labels,
    const Py_ssize_t[::1] arc_starts,
    const Py_ssize_t[::1] targets,
    const uint64_t[::1] arc_labels,
):
    """Return a hash of each arc's label with those of its source and target."""
    cdef Py_ssize_t u, k
    result = np.empty(len(targets), np.uint64)
    cdef uint64_t[::1] keys = result
    with nogil:
        for u in range(labels.shape[0]):
            for k in range(arc_starts[u], arc_starts[u + 1]):
                keys[k] = path_key(labels[u], arc_labels[k], labels[targets[k]])
    return result


def path_keys(
    const uint64_t[::1] labels,
    const Py_ssize_t[::1] arc_starts,
    const Py_ssize_t[::1] targets,
    Py_ssize_t first,
    Py_ssize_t stop,
    Py_ssize_t reach,
):
    """Hash (label, distance, label) for the pairs at a finite distance of 2 or more.

    The searches start from the nodes `first` to `stop`, and none finds more than `reach` nodes.
    """
    cdef Py_ssize_t source, head, tail, u, v, k, end = 0
    result = np.empty((stop - first) * reach, np.uint64)
    cdef uint64_t[::1] keys = result
    cdef Py_ssize_t[::1] queue = np.empty(reach, np.intp)
    cdef Py_ssize_t[::1] depth = np.zeros(len(labels), np.intp)  # distance + 1, or 0 if unseen
    with nogil:
        for source in range(first, stop):
            queue[0], depth[source], head, tail = source, 1, 0, 1
            while head < tail:
                u = queue[head]
                head += 1
                for k in range(arc_starts[u], arc_starts[u + 1]):
                    v = targets[k]
                    if depth[v] == 0:
                        queue[tail], depth[v] = v, depth[u] + 1
                        tail += 1
                        if u != source:
                            keys[end] = path_key(labels[source], mix(depth[u]), labels[v])
                            end += 1
            for k in range(tail):
                depth[queue[k]] = 0
    return result[:end]
