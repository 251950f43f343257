"""Scores of strings against strings, a batch of LANES at a time, normalised by self-scores."""

from libc.math cimport sqrt
from libc.stdint cimport uintptr_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memset

import numpy as np

from pbsc._parallel import checkpoint
from pbsc._resources import require_memory

WAY_OUT = "Cut them, or use the spectrum measure."

cdef enum:
    CACHE_LINE = 64
    LARGE_BUFFER = 1 << 26
    STEPS_BETWEEN_CHECKS = 1 << 23  # a few hundredths of a second


cdef class Scorer:
    """A subclass writes `score`, and `start_batch` if it has work to do once for each batch.

    A scorer holds working memory, so each thread needs its own.
    """

    def __dealloc__(self):
        free(self.letter_buffer.allocated)
        free(self.state_buffer.allocated)

    cdef int start_batch(self, Py_ssize_t longest_query) except -1 nogil:
        return 0

    cdef int score(self, const uint32_t* query, Py_ssize_t length, double* out) except -1 nogil:
        """Write the query's score against each wanted lane."""
        with gil:
            raise NotImplementedError

    cdef void* reserve(self, size_t size) except NULL nogil:
        """Return working memory, which lasts until the next call."""
        return grow(&self.state_buffer, size)

    cdef int count_work(self, Py_ssize_t steps) except -1 nogil:
        """Answer Ctrl-C now and then, even within one long pair."""
        self.work += steps + 1
        if self.work > STEPS_BETWEEN_CHECKS:
            self.work = 0
            with gil:
                checkpoint()
        return 0

    def self_scores(self, items):
        """Return each item's score against itself."""
        cdef Strings strings = Strings(items)
        cdef double scores[LANES]
        cdef Py_ssize_t i
        result = np.empty(strings.size)
        cdef double[::1] out = result
        with nogil:
            for i in range(strings.size):
                load(self, strings, &i, 1)
                self.start_batch(strings.lengths[i])
                self.score(strings.at(i), strings.lengths[i], scores)
                out[i] = scores[0]
        return result

    def fill(self, double[:, :] out, queries, targets, Py_ssize_t low, Py_ssize_t high):
        """Write the normalised score of queries[i] and targets[j] where low <= i - j <= high.

        Targets go in the lanes, so they should be the more numerous.
        """
        cdef Strings rows = Strings(queries), columns = Strings(targets)
        # Strings of like length share a batch, so that little of it is padding.
        cdef const Py_ssize_t[::1] order = np.argsort(targets.lengths)
        cdef Py_ssize_t longest = queries.lengths.max(initial=0)
        cdef Py_ssize_t start = 0, count, i, j, lane
        cdef double scores[LANES]
        with nogil:
            while start < columns.size:
                # The batch that is not full takes the shortest strings.
                count = (columns.size - start - 1) % LANES + 1
                load(self, columns, &order[start], count)
                self.start_batch(longest)
                for i in range(rows.size):
                    for lane in range(count):
                        self.wanted[lane] = low <= i - order[start + lane] <= high
                    self.score(rows.at(i), rows.lengths[i], scores)
                    for lane in range(count):
                        if self.wanted[lane]:
                            j = order[start + lane]
                            out[i, j] = normalised(scores[lane], rows, i, columns, j)
                start += count


cdef class Strings:
    """The arrays of a `pbsc.similarity._strings._lanes.Sequences`, for use without the GIL."""

    cdef const uint32_t[::1] codes
    cdef const Py_ssize_t[::1] starts, lengths
    cdef const double[::1] norms
    cdef Py_ssize_t size

    def __init__(self, items):
        self.codes, self.starts, self.lengths = items.codes, items.starts, items.lengths
        self.norms, self.size = items.norms, len(items)

    cdef inline const uint32_t* at(self, Py_ssize_t i) noexcept nogil:
        return &self.codes[0] + self.starts[i]


cdef inline double normalised(
    double score, Strings rows, Py_ssize_t i, Strings columns, Py_ssize_t j
) noexcept nogil:
    if rows.norms[i] > 0 and columns.norms[j] > 0:
        return max(-1.0, min(1.0, score / sqrt(rows.norms[i] * columns.norms[j])))
    if rows.lengths[i] != columns.lengths[j]:
        return 0
    return memcmp(rows.at(i), columns.at(j), rows.lengths[i] * sizeof(uint32_t)) == 0


cdef int load(
    Scorer scorer, Strings strings, const Py_ssize_t* chosen, Py_ssize_t count
) except -1 nogil:
    """Put strings in the lanes. The last must be the longest."""
    cdef Py_ssize_t lane, j
    cdef const uint32_t* string
    scorer.width = strings.lengths[chosen[count - 1]]
    cdef size_t size = scorer.width * LANES * sizeof(uint32_t)
    scorer.letters = <uint32_t*> grow(&scorer.letter_buffer, size)
    memset(scorer.letters, 0xFF, size)
    for lane in range(LANES):
        scorer.lengths[lane] = strings.lengths[chosen[lane]] if lane < count else 0
        scorer.wanted[lane] = lane < count
    for lane in range(count):
        string = strings.at(chosen[lane])
        for j in range(scorer.lengths[lane]):
            scorer.letters[j * LANES + lane] = string[j]
    return scorer.count_work(scorer.width)


cdef void* grow(Buffer* buffer, size_t size) except NULL nogil:
    if buffer.allocated == NULL or size > buffer.size:
        if size > LARGE_BUFFER:
            with gil:
                require_memory(size, "Comparing strings this long", WAY_OUT)
        free(buffer.allocated)
        buffer.allocated, buffer.size = <char*> malloc(size + CACHE_LINE), size
        if buffer.allocated == NULL:
            with gil:
                raise MemoryError(
                    f"Comparing strings this long needs {size >> 20} MiB more memory. {WAY_OUT}"
                )
    return buffer.allocated + (CACHE_LINE - <uintptr_t> buffer.allocated % CACHE_LINE)
