"""Bags of hashed features: building them, and summing over the features that two bags share.

Bag i is `keys[starts[i]:starts[i + 1]]`, in increasing order, with positive `weights`. Every sum
runs in the order of the keys, so it is the same in any batch and with the two bags swapped.
"""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

import numpy as np

from pbsc._parallel import checkpoint
from pbsc._resources import require_memory

cdef extern from "bag_loops.h" nogil:
    void add_products(double *sums, const double *weights, double weight, Py_ssize_t n)
    void add_minima(double *sums, const double *weights, double weight, Py_ssize_t n)

cdef enum:
    # A feature that one bag in this many has is stored densely: SIMD then beats scattering.
    DENSE_SHARE = 5
    KEYS_BETWEEN_CHECKS = 1 << 20  # for Ctrl-C; a power of 2
    LARGE_TABLE_BITS = 22

cdef struct Slot:
    uint64_t key
    Py_ssize_t start  # in the postings, or in the dense weights
    Py_ssize_t count  # 0 in a free slot


cdef inline int bits_for(Py_ssize_t n) noexcept nogil:
    """Return the width of a table that n keys leave at least a third empty."""
    cdef int bits = 1
    while (<Py_ssize_t>1 << bits) < n + n // 2 + 1:
        bits += 1
    return bits


cdef inline void insert_sorted(
    uint64_t *keys, double *weights, Py_ssize_t slot, uint64_t key, double weight
) noexcept nogil:
    while weights[slot] != 0 and keys[slot] != key:
        if keys[slot] > key:
            keys[slot], key = key, keys[slot]
            weights[slot], weight = weight, weights[slot]
        slot += 1
    keys[slot] = key
    weights[slot] += weight


def collect(const Py_ssize_t[::1] starts, const uint64_t[::1] keys, const double[::1] weights):
    """Sort each item's keys and add up the weights of repeats; no `weights` means ones.

    Hashes are uniform, so a table addressed by their top bits sorts them in linear time. An item
    with no feature gets the key 0, so that empty items are like each other and nothing else.
    """
    cdef Py_ssize_t n = len(starts) - 1, i, k, size, end = 0
    cdef Py_ssize_t longest = np.diff(starts).max(initial=0)
    cdef int bits = bits_for(longest)
    cdef double weight
    cdef bint weighted = weights is not None
    cdef uint64_t[::1] table_keys = np.empty((<Py_ssize_t>1 << bits) + longest, np.uint64)
    cdef double[::1] table = np.zeros(len(table_keys))
    result = np.zeros(n + 1, np.intp), np.empty(len(keys) + n + 1, np.uint64)
    summed = np.empty(len(keys) + n + 1)
    cdef Py_ssize_t[::1] new_starts = result[0]
    cdef uint64_t[::1] new_keys = result[1]
    cdef double[::1] new_weights = summed
    with nogil:
        for i in range(n):
            size = starts[i + 1] - starts[i]
            bits = bits_for(size)
            for k in range(starts[i], starts[i + 1]):
                weight = weights[k] if weighted else 1
                if weight > 0:
                    insert_sorted(
                        &table_keys[0], &table[0], keys[k] >> (64 - bits), keys[k], weight
                    )
            for k in range((<Py_ssize_t>1 << bits) + size):
                new_keys[end], new_weights[end] = table_keys[k], table[k]
                end += table[k] != 0
                table[k] = 0
            if end == new_starts[i]:
                new_keys[end], new_weights[end] = 0, 1
                end += 1
            new_starts[i + 1] = end
    return result[0], result[1][:end].copy(), summed[:end].copy()


def merge(
    const uint64_t[::1] a_keys,
    const double[::1] a_weights,
    const uint64_t[::1] b_keys,
    const double[::1] b_weights,
):
    """Return the keys and weights of the sum of two bags, neither of them empty."""
    cdef Py_ssize_t i = 0, j = 0, end = 0, n_a = len(a_keys), n_b = len(b_keys)
    cdef bint from_a, from_b
    merged, summed = np.empty(n_a + n_b, np.uint64), np.empty(n_a + n_b)
    cdef uint64_t[::1] keys = merged
    cdef double[::1] weights = summed
    with nogil:
        while i < n_a and j < n_b:
            from_a, from_b = a_keys[i] <= b_keys[j], b_keys[j] <= a_keys[i]
            keys[end] = min(a_keys[i], b_keys[j])
            weights[end] = from_a * a_weights[i] + from_b * b_weights[j]
            i, j, end = i + from_a, j + from_b, end + 1
    cdef Py_ssize_t size = end + n_a - i + n_b - j
    merged[end:size] = np.asarray(a_keys)[i:] if i < n_a else np.asarray(b_keys)[j:]
    summed[end:size] = np.asarray(a_weights)[i:] if i < n_a else np.asarray(b_weights)[j:]
    return merged[:size], summed[:size]


def take(
    const Py_ssize_t[::1] starts,
    const uint64_t[::1] keys,
    const double[::1] weights,
    const Py_ssize_t[::1] chosen,
):
    """Return the starts, keys and weights of the chosen bags."""
    cdef Py_ssize_t i, size
    ends = np.zeros(len(chosen) + 1, np.intp)
    cdef Py_ssize_t[::1] to = ends
    for i in range(len(chosen)):
        to[i + 1] = to[i] + starts[chosen[i] + 1] - starts[chosen[i]]
    result = ends, np.empty(to[len(chosen)], np.uint64), np.empty(to[len(chosen)])
    cdef uint64_t[::1] new_keys = result[1]
    cdef double[::1] new_weights = result[2]
    with nogil:
        for i in range(chosen.shape[0]):
            size = 8 * (to[i + 1] - to[i])
            memcpy(&new_keys[to[i]], &keys[starts[chosen[i]]], size)
            memcpy(&new_weights[to[i]], &weights[starts[chosen[i]]], size)
    return result


def own_sums(const Py_ssize_t[::1] starts, const double[::1] weights, bint minimum):
    """Return what `Index.sums` gives for each bag with itself."""
    cdef Py_ssize_t i, k
    result = np.zeros(len(starts) - 1)
    cdef double[::1] sums = result
    with nogil:
        for i in range(sums.shape[0]):
            for k in range(starts[i], starts[i + 1]):
                sums[i] += weights[k] if minimum else weights[k] * weights[k]
    return result


cdef inline int answer_interrupts(Py_ssize_t k) except -1 nogil:
    if (k + 1) & (KEYS_BETWEEN_CHECKS - 1) == 0:
        with gil:
            checkpoint()
    return 0


@cython.final
cdef class Index:
    """For each feature, the bags that have it. Threads can share one."""

    cdef object memory
    cdef Slot *slots
    cdef int bits
    cdef Py_ssize_t n_bags
    cdef int32_t[::1] owners
    cdef double[::1] postings
    cdef double[::1] dense

    def __init__(
        self, const Py_ssize_t[::1] starts, const uint64_t[::1] keys, const double[::1] weights
    ):
        self.n_bags = len(starts) - 1
        self.count(starts, keys)
        self.allot()
        cdef Py_ssize_t i, k
        cdef Slot *slot
        with nogil:
            # Postings fill from their ends, so that each lists its bags in increasing order.
            for i in range(self.n_bags - 1, -1, -1):
                for k in range(starts[i], starts[i + 1]):
                    answer_interrupts(k)
                    slot = self.find(keys[k])
                    if self.is_dense(slot):
                        self.dense[slot.start + i] = weights[k]
                    else:
                        slot.start -= 1
                        self.owners[slot.start], self.postings[slot.start] = i, weights[k]

    cdef inline Slot *find(self, uint64_t key) noexcept nogil:
        cdef size_t at = key >> (64 - self.bits), mask = (<size_t>1 << self.bits) - 1
        while self.slots[at].count != 0 and self.slots[at].key != key:
            at = (at + 1) & mask
        return &self.slots[at]

    cdef inline bint is_dense(self, Slot *slot) noexcept nogil:
        return slot.count * DENSE_SHARE > self.n_bags

    cdef int resize(self, int bits) except -1:
        require_memory(
            2 * (sizeof(Slot) << bits),
            "Indexing the features of the training items",
            "Use fewer or smaller items, or options that give fewer features.",
        )
        old_memory = self.memory  # alive until its slots have moved
        cdef Slot *old = self.slots
        cdef Py_ssize_t at, n_old = 0 if old_memory is None else <Py_ssize_t>1 << self.bits
        self.memory = np.zeros(sizeof(Slot) << bits, np.uint8)
        cdef unsigned char[::1] view = self.memory
        self.slots, self.bits = <Slot *>&view[0], bits
        for at in range(n_old):
            if old[at].count != 0:
                self.find(old[at].key)[0] = old[at]
        return 0

    cdef int count(self, const Py_ssize_t[::1] starts, const uint64_t[::1] keys) except -1:
        cdef Py_ssize_t i, k, n_features = 0
        cdef int bits
        cdef Slot *slot
        self.resize(10)
        with nogil:
            for i in range(self.n_bags):
                # Room is made for a whole bag first. Its keys come in the table's own order, so
                # in a table that grew with them they would pile up at the start.
                bits = bits_for(n_features + starts[i + 1] - starts[i])
                if bits < LARGE_TABLE_BITS:  # at most half full is quicker, where that is cheap
                    bits = max(bits, bits_for(n_features + n_features // 3))
                if bits > self.bits:
                    with gil:
                        self.resize(bits)
                for k in range(starts[i], starts[i + 1]):
                    answer_interrupts(k)
                    slot = self.find(keys[k])
                    n_features += slot.count == 0
                    slot.key = keys[k]
                    slot.count += 1
        return 0

    cdef int allot(self) except -1:
        cdef Py_ssize_t at, n_dense = 0, n_postings = 0
        cdef Slot *slot
        for at in range(<Py_ssize_t>1 << self.bits):
            slot = &self.slots[at]
            if self.is_dense(slot):
                slot.start = n_dense
                n_dense += self.n_bags
            else:
                n_postings += slot.count
                slot.start = n_postings
        self.owners, self.postings = np.empty(n_postings, np.int32), np.empty(n_postings)
        self.dense = np.zeros(n_dense)
        return 0

    def sums(
        self,
        const Py_ssize_t[::1] starts,
        const uint64_t[::1] keys,
        const double[::1] weights,
        Py_ssize_t first,
        Py_ssize_t stop,
        bint minimum,
    ):
        """Compare the given bags, as rows, with the indexed bags from `first` to `stop`.

        An entry sums the products of the two weights, or their minima, over shared features.
        """
        cdef Py_ssize_t i, k
        cdef Slot *slot
        result = np.empty((len(starts) - 1, stop - first))
        cdef double[:, ::1] out = result
        with nogil:
            for i in range(out.shape[0]):
                memset(&out[i, 0], 0, 8 * (stop - first))
                for k in range(starts[i], starts[i + 1]):
                    answer_interrupts(k)
                    slot = self.find(keys[k])
                    if slot.count == 0:
                        continue
                    if not self.is_dense(slot):
                        self.scatter(slot, weights[k], &out[i, 0], first, stop, minimum)
                    elif minimum:
                        add_minima(
                            &out[i, 0], &self.dense[slot.start + first], weights[k], stop - first
                        )
                    else:
                        add_products(
                            &out[i, 0], &self.dense[slot.start + first], weights[k], stop - first
                        )
        return result

    cdef inline void scatter(
        self, Slot *slot, double weight, double *sums, Py_ssize_t first, Py_ssize_t stop,
        bint minimum,
    ) noexcept nogil:
        cdef const int32_t *owners = &self.owners[slot.start]
        cdef const double *others = &self.postings[slot.start]
        cdef Py_ssize_t k = 0, count = slot.count
        while k < count and owners[k] < first:
            k += 1
        while k < count and owners[k] < stop:
            sums[owners[k] - first] += min(weight, others[k]) if minimum else weight * others[k]
            k += 1
