"""Hashes of the n-grams of sequences. Sequence i is `symbols[starts[i]:starts[i + 1]]`.

A sequence too short for any n-gram has one feature: itself. No n-gram starts in a sequence's
last `spared` symbols, which lets a long one be hashed in overlapping stretches. `complements` holds
each symbol's partner on the other strand of DNA: an n-gram and its reverse complement then get one
key.
"""

from libc.stdint cimport uint64_t

from pbsc._kernels.hashing cimport join, mix

import numpy as np

cdef uint64_t BASE = 0x9E3779B97F4A7C15ULL  # of a polynomial hash, which can grow at either end


cdef uint64_t hash_whole(const uint64_t *symbols, Py_ssize_t length) noexcept nogil:
    cdef uint64_t key = 0
    cdef Py_ssize_t k
    for k in range(length):
        key = join(key, symbols[k])
    return key


cdef uint64_t hash_both_ways(
    const uint64_t *symbols, const uint64_t *complements, Py_ssize_t length
) noexcept nogil:
    cdef uint64_t key = 0
    cdef Py_ssize_t k
    for k in range(length - 1, -1, -1):
        key = join(key, complements[k])
    return mix(min(key, hash_whole(symbols, length)))


def ngram_keys(
    const Py_ssize_t[::1] starts,
    const uint64_t[::1] symbols,
    Py_ssize_t low,
    Py_ssize_t high,
    Py_ssize_t spared,
):
    """Return the starts and the keys of all n-grams with `low` <= n <= `high`."""
    cdef Py_ssize_t n_items = len(starts) - 1, i, at, n, length, end = 0
    cdef Py_ssize_t sizes = max(min(high, np.diff(starts).max(initial=0)) - low + 1, 0)
    cdef uint64_t key
    new_starts, new_keys = np.zeros(n_items + 1, np.intp), np.empty(
        len(symbols) * sizes + n_items, np.uint64
    )
    cdef Py_ssize_t[::1] ends = new_starts
    cdef uint64_t[::1] keys = new_keys
    with nogil:
        for i in range(n_items):
            length = starts[i + 1] - starts[i]
            if length < low:
                keys[end] = hash_whole(&symbols[starts[i]], length)
                end += 1
            for at in range(starts[i], starts[i + 1] - max(low - 1, spared)):
                key = 0
                for n in range(1, min(high, starts[i + 1] - at) + 1):
                    key = join(key, symbols[at + n - 1])
                    if n >= low:
                        keys[end] = key
                        end += 1
            ends[i + 1] = end
    return new_starts, new_keys[:end]


def strand_keys(
    const Py_ssize_t[::1] starts,
    const uint64_t[::1] symbols,
    const uint64_t[::1] complements,
    Py_ssize_t low,
    Py_ssize_t high,
    Py_ssize_t spared,
):
    """Return what `ngram_keys` does, with the two strands alike."""
    cdef Py_ssize_t n_items = len(starts) - 1, i, at, n, length, end = 0
    cdef Py_ssize_t sizes = max(min(high, np.diff(starts).max(initial=0)) - low + 1, 0)
    cdef uint64_t forward, backward, factor
    new_starts = np.zeros(n_items + 1, np.intp)
    new_keys = np.empty(len(symbols) * sizes + n_items, np.uint64)
    cdef Py_ssize_t[::1] ends = new_starts
    cdef uint64_t[::1] keys = new_keys
    with nogil:
        for i in range(n_items):
            length = starts[i + 1] - starts[i]
            if length < low:
                keys[end] = hash_both_ways(&symbols[starts[i]], &complements[starts[i]], length)
                end += 1
            for at in range(starts[i], starts[i + 1] - max(low - 1, spared)):
                forward, backward, factor = 0, 0, 1
                for n in range(1, min(high, starts[i + 1] - at) + 1):
                    forward = forward * BASE + mix(symbols[at + n - 1])
                    backward += factor * mix(complements[at + n - 1])
                    factor *= BASE
                    if n >= low:
                        keys[end] = mix(min(forward, backward))
                        end += 1
            ends[i + 1] = end
    return new_starts, new_keys[:end]


cdef struct Gram:
    # An n-gram, and the letters that may replace its symbols. The complements may be NULL.
    const uint64_t *symbols
    const uint64_t *complements
    Py_ssize_t n
    const uint64_t *letters
    const uint64_t *letter_complements
    Py_ssize_t n_letters


cdef inline uint64_t placed(uint64_t symbol, Py_ssize_t position) noexcept nogil:
    """An n-gram's hash is the sum of these, so a substitution changes one term."""
    return mix(symbol + (<uint64_t>(position + 1) << 32))


cdef inline uint64_t placed_opposite(
    const uint64_t *complements, Py_ssize_t k, Py_ssize_t position, Py_ssize_t n
) noexcept nogil:
    return placed(complements[k], n - 1 - position) if complements else 0


cdef uint64_t *add_neighbours(
    uint64_t *out, const Gram *gram, uint64_t total, uint64_t opposite, Py_ssize_t first,
    Py_ssize_t mismatches,
) noexcept nogil:
    """Write an n-gram and its variants from position `first` on, and return the end."""
    cdef Py_ssize_t at, k, n = gram.n
    cdef uint64_t rest, opposite_rest
    out[0] = mix(min(total, opposite) if gram.complements else total)
    out += 1
    for at in range(first, n if mismatches else first):
        rest = total - placed(gram.symbols[at], at)
        opposite_rest = opposite - placed_opposite(gram.complements, at, at, n)
        for k in range(gram.n_letters):
            if gram.letters[k] != gram.symbols[at]:
                out = add_neighbours(
                    out, gram, rest + placed(gram.letters[k], at),
                    opposite_rest + placed_opposite(gram.letter_complements, k, at, n),
                    at + 1, mismatches - 1,
                )
    return out


def mismatch_keys(
    const Py_ssize_t[::1] starts,
    const uint64_t[::1] symbols,
    Py_ssize_t n,
    Py_ssize_t mismatches,
    const uint64_t[::1] letters,
    Py_ssize_t most_variants,
    const uint64_t[::1] complements=None,
    const uint64_t[::1] letter_complements=None,
):
    """Return the starts and keys of the n-grams, each with its variants.

    A variant has up to `mismatches` symbols replaced by other `letters`. No n-gram may have more
    than `most_variants`, itself included.
    """
    cdef Py_ssize_t n_items = len(starts) - 1, i, at, k, length
    cdef uint64_t total, opposite
    cdef bint both = complements is not None
    new_starts = np.zeros(n_items + 1, np.intp)
    n_grams = int(np.maximum(np.diff(starts) - n + 1, 0).sum())
    new_keys = np.empty(n_grams * most_variants + n_items + 1, np.uint64)
    cdef Py_ssize_t[::1] ends = new_starts
    cdef uint64_t[::1] keys = new_keys
    cdef uint64_t *out = &keys[0]
    cdef Gram gram = Gram(NULL, NULL, n, &letters[0], NULL, letters.shape[0])
    if both:
        gram.letter_complements = &letter_complements[0]
    with nogil:
        for i in range(n_items):
            at, length = starts[i], starts[i + 1] - starts[i]
            if length < n:
                out[0] = (
                    hash_both_ways(&symbols[at], &complements[at], length)
                    if both else hash_whole(&symbols[at], length)
                )
                out += 1
            for at in range(starts[i], starts[i + 1] - n + 1):
                gram.symbols, gram.complements = &symbols[at], &complements[at] if both else NULL
                total = opposite = 0
                for k in range(n):
                    total += placed(symbols[at + k], k)
                    opposite += placed_opposite(gram.complements, k, k, n)
                out = add_neighbours(out, &gram, total, opposite, 0, mismatches)
            ends[i + 1] = out - &keys[0]
    return new_starts, new_keys[: ends[n_items]]
