"""The mismatch kernel of Leslie, Eskin, Weston and Noble."""

import math

import numpy as np

from pbsc._kernels.ngram_keys import mismatch_keys
from pbsc._types import Indices
from pbsc.similarity._checks import as_strings, bad_option, check_integer
from pbsc.similarity._hashes import Hashes
from pbsc.similarity._strands import as_dna, complements
from pbsc.similarity._text import NgramSimilarity, characters

_ALPHABETS = {"dna": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWY"}


class Mismatch(NgramSimilarity):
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
    both_strands : bool, default=False
        For DNA: whether an item and its reverse complement are the same.
    """

    name = "mismatch"
    kind = "string"
    n: int

    def __init__(
        self,
        *,
        n: int = 5,
        mismatches: int = 1,
        alphabet: str = "dna",
        signed: bool = False,
        both_strands: bool = False,
    ) -> None:
        self.n = n
        self.mismatches = mismatches
        self.alphabet = alphabet
        self.signed = signed
        self.both_strands = both_strands

    def _check_options(self) -> None:
        check_integer(self, "n", 1, 100)
        check_integer(self, "mismatches", 0, self.n - 1)
        if not isinstance(self.alphabet, str) or not self.alphabet:
            raise bad_option(self, "alphabet", '"dna", "protein" or a string of letters')
        if self.both_strands and self.alphabet.lower() != "dna":
            raise bad_option(self, "alphabet", '"dna" under both_strands')

    def _letters(self) -> Hashes:
        alphabet = _ALPHABETS.get(self.alphabet.lower(), self.alphabet)
        return np.unique(characters(as_strings([alphabet], self))[1])

    def _keys_per_symbol(self) -> int:
        n_letters = len(self._letters())
        return sum(math.comb(self.n, k) * n_letters**k for k in range(self.mismatches + 1))

    def _as_read(self, texts: list[str]) -> list[str]:
        read = {"dna": as_dna, "protein": str.upper}.get(self.alphabet.lower())
        return texts if read is None else [read(text) for text in texts]

    def _keys(self, starts: Indices, symbols: Hashes, spared: int) -> tuple[Indices, Hashes]:
        # All n-grams have one length, so none starts among the spared symbols anyway.
        letters, variants = self._letters(), self._keys_per_symbol()
        opposite = (complements(symbols), complements(letters)) if self.both_strands else ()
        return mismatch_keys(starts, symbols, self.n, self.mismatches, letters, variants, *opposite)
