"""From strings to their n-grams of characters or words."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from pbsc._kernels.ngram_keys import ngram_keys, strand_keys
from pbsc._types import Indices
from pbsc.similarity._bags import FEATURES_PER_CHUNK, BagSimilarity, Features
from pbsc.similarity._checks import as_strings, bad_option, check_choice, is_integer
from pbsc.similarity._hashes import Hasher, Hashes, starts_of
from pbsc.similarity._strands import END, START, as_dna, complements

Sizes = int | Sequence[int]

_LONGEST_GRAM = 1000


class NgramSimilarity(BagSimilarity):
    """A measure that reads a string as its n-grams, or as one feature if it is too short."""

    n: Sizes
    both_strands: bool
    unit: str = "char"
    lowercase: bool = False
    pad: bool = False

    def _check_options(self) -> None:
        check_choice(self, "unit", ("char",) if self.both_strands else ("char", "word"))
        sizes = self._sizes()
        whole = len(sizes) == 2 and all(map(is_integer, sizes))
        if not whole or not 1 <= sizes[0] <= sizes[1] <= _LONGEST_GRAM:
            expected = f"an integer from 1 to {_LONGEST_GRAM}, or a pair (shortest, longest)"
            raise bad_option(self, "n", expected)

    def _sizes(self) -> Sequence[Any]:
        return self.n if isinstance(self.n, list | tuple) else (self.n, self.n)

    def _keys_per_symbol(self) -> int:
        low, high = self._sizes()
        return int(high - low + 1)

    def _as_read(self, texts: list[str]) -> list[str]:
        if self.both_strands:
            return [as_dna(text) for text in texts]
        return [text.lower() for text in texts] if self.lowercase else texts

    def _keys(self, starts: Indices, symbols: Hashes, spared: int) -> tuple[Indices, Hashes]:
        """Hash the n-grams, but for those that start in a sequence's last `spared` symbols."""
        low, high = self._sizes()
        if self.both_strands:
            return strand_keys(starts, symbols, complements(symbols), low, high, spared)
        return ngram_keys(starts, symbols, low, high, spared)

    def _features(self, items: Sequence[Any]) -> Iterator[Features]:
        strings, per_symbol = as_strings(items, self), self._keys_per_symbol()
        self._require_room(2 * per_symbol)
        work = [(len(text) + 1.0) * per_symbol for text in strings]
        for chunk in self._chunks(work):
            texts = self._as_read(strings[chunk])
            if work[chunk.start] > FEATURES_PER_CHUNK and texts[0]:
                yield self._counted(self._keys_in_pieces(texts[0]))
            else:
                symbols = characters(texts) if self.unit == "char" else _words(texts)
                yield *self._keys(*(_padded(*symbols) if self.pad else symbols), 0), None

    def _keys_in_pieces(self, text: str) -> Iterator[Hashes]:
        size = max(1, FEATURES_PER_CHUNK // self._keys_per_symbol())
        pieces = _character_pieces(text, size) if self.unit == "char" else _word_pieces(text, size)
        if self.pad:
            start, end = np.array([[START], [END]], np.uint64)
            pieces = itertools.chain([start], pieces, [end])
        for symbols, spared in _overlapping(pieces, self._sizes()[1] - 1):
            yield self._keys(starts_of([len(symbols)]), symbols, spared)[1]


def characters(strings: Sequence[str]) -> tuple[Indices, Hashes]:
    """Return where each string starts, and all their code points."""
    encoded = "".join(strings).encode("utf-32-le", errors="surrogatepass")
    return starts_of(map(len, strings)), np.frombuffer(encoded, "<u4").astype(np.uint64)


def _padded(starts: Indices, symbols: Hashes) -> tuple[Indices, Hashes]:
    places = np.repeat(starts, 2)[1:-1]
    marks = np.tile([START, END], len(starts) - 1)
    return starts + 2 * np.arange(len(starts)), np.insert(symbols, places, marks)


def _words(strings: Sequence[str]) -> tuple[Indices, Hashes]:
    find = _word_pattern().findall
    words = [find(text) or [text] for text in strings]
    return starts_of(map(len, words)), Hasher().many(itertools.chain.from_iterable(words))


def _character_pieces(text: str, size: int) -> Iterator[Hashes]:
    return (characters([text[start : start + size]])[1] for start in range(0, len(text), size))


def _word_pieces(text: str, size: int) -> Iterator[Hashes]:
    hasher, words = Hasher(), map(re.Match.group, _word_pattern().finditer(text))
    piece = hasher.many(itertools.islice(words, size))
    yield piece if len(piece) else hasher.many([text])
    while len(piece := hasher.many(itertools.islice(words, size))):
        yield piece


def _overlapping(pieces: Iterable[Hashes], overlap: int) -> Iterator[tuple[Hashes, int]]:
    """Yield stretches of a sequence, each with the number of its symbols that start the next."""
    held = np.empty(0, np.uint64)
    for piece in pieces:
        if len(held) > overlap:
            yield held, overlap
            held = held[len(held) - overlap :]
        held = np.concatenate([held, piece])
    yield held, 0


@functools.cache
def _word_pattern() -> re.Pattern[str]:
    """Python's \\w lacks combining marks, and would cut Hindi or Arabic words at their vowels."""
    marks = (c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")
    return re.compile(rf"\w[\w{''.join(marks)}]*")
