"""DNA that may have been read from either strand."""

import numpy as np

from pbsc.similarity._hashes import Hashes

START, END = 0x110000, 0x110001  # marks for the ends of a string, beyond Unicode

# IUPAC's codes. Any other character, as S, W and N, is its own complement.
_COMPLEMENTS = str.maketrans("ACGTRYKMBVDH", "TGCAYRMKVBHD")
_ASCII_COMPLEMENTS = np.array([_COMPLEMENTS.get(code, code) for code in range(128)], np.uint64)


def as_dna(text: str) -> str:
    return text.upper().replace("U", "T")


def reverse_complement(dna: str) -> str:
    return dna.translate(_COMPLEMENTS)[::-1]


def complements(symbols: Hashes) -> Hashes:
    """Return the complement of each code point. The two marks are each other's."""
    paired = np.where(symbols < 128, _ASCII_COMPLEMENTS[symbols.astype(np.uint8) & 127], symbols)
    paired[symbols >= START] ^= np.uint64(START ^ END)
    return paired
