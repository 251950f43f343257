"""The mismatch kernel of Leslie, Eskin, Weston and Noble."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pbsc._kernels.ngram_keys import mismatch_keys
from pbsc.similarity._bags import BagSimilarity, Features
from pbsc.similarity._checks import as_strings, bad_option, check_integer
from pbsc.similarity._text import characters

_ALPHABETS = {"dna": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWY"}


class Mismatch(BagSimilarity):
    """The cosine of n-gram counts, where an n-gram also counts for each of its near variants.

    Parameters
    ----------
    n : int
        The length of the n-grams.
    mismatches : int
        A variant has up to this many characters replaced by other letters of the alphabet.
    alphabet : "dna", "protein" or a string of letters
        The named alphabets ignore case, and "dna" reads U as T. A character outside the alphabet
        stays itself, or is replaced like any other.
    signed : bool
        Whether to return 2s - 1.
    """

    name = "mismatch"
    kind = "string"

    def __init__(
        self, *, n: int = 5, mismatches: int = 1, alphabet: str = "dna", signed: bool = False
    ) -> None:
        self.n = n
        self.mismatches = mismatches
        self.alphabet = alphabet
        self.signed = signed

    def _check_options(self) -> None:
        check_integer(self, "n", 1, 100)
        check_integer(self, "mismatches", 0, self.n - 1)
        if not isinstance(self.alphabet, str) or not self.alphabet:
            raise bad_option(self, "alphabet", '"dna", "protein" or a string of letters')

    def _features(self, items: Sequence[Any]) -> Iterator[Features]:
        strings, named = as_strings(items, self), self.alphabet.lower()
        if named in _ALPHABETS:
            strings = [text.upper() for text in strings]
        if named == "dna":
            strings = [text.replace("U", "T") for text in strings]
        alphabet = as_strings([_ALPHABETS.get(named, self.alphabet)], self)
        letters = np.unique(characters(alphabet)[1])
        variants = sum(math.comb(self.n, k) * len(letters) ** k for k in range(self.mismatches + 1))
        for chunk in self._chunks([(len(text) + 1.0) * variants for text in strings]):
            symbols = characters(strings[chunk])
            yield *mismatch_keys(*symbols, self.n, self.mismatches, letters, variants), None
