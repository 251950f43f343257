import numpy as np
from numpy.typing import NDArray

from pbsc._types import Floats, Indices

Hashes = NDArray[np.uint64]

def collect(
    starts: Indices, keys: Hashes, weights: Floats | None
) -> tuple[Indices, Hashes, Floats]: ...
def merge(
    a_keys: Hashes, a_weights: Floats, b_keys: Hashes, b_weights: Floats
) -> tuple[Hashes, Floats]: ...
def take(
    starts: Indices, keys: Hashes, weights: Floats, chosen: Indices
) -> tuple[Indices, Hashes, Floats]: ...
def own_sums(starts: Indices, weights: Floats, minimum: bool) -> Floats: ...

class Index:
    def __init__(self, starts: Indices, keys: Hashes, weights: Floats) -> None: ...
    def sums(
        self, starts: Indices, keys: Hashes, weights: Floats, first: int, stop: int, minimum: bool
    ) -> Floats: ...
