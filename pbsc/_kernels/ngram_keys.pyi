import numpy as np
from numpy.typing import NDArray

from pbsc._types import Indices

Hashes = NDArray[np.uint64]

def ngram_keys(
    starts: Indices, symbols: Hashes, low: int, high: int, spared: int
) -> tuple[Indices, Hashes]: ...
def strand_keys(
    starts: Indices, symbols: Hashes, complements: Hashes, low: int, high: int, spared: int
) -> tuple[Indices, Hashes]: ...
def mismatch_keys(
    starts: Indices,
    symbols: Hashes,
    n: int,
    mismatches: int,
    letters: Hashes,
    most_variants: int,
    complements: Hashes | None = None,
    letter_complements: Hashes | None = None,
) -> tuple[Indices, Hashes]: ...
