"""How many similarities a fit could have ended with, counted before the data is seen."""

import math
from typing import Any

from pbsc.similarity import RBF, Similarity, as_measure

# "auto" draws its short list from the items, so a bound pays for all that it could have listed:
# the measures with fixed options, with room to spare, and RBFs whose gamma is a power of two.
AUTO_MEASURES = 64
_EXPONENTS = range(-64, 64)


def count_similarities(similarity: Any) -> int:
    entries = _entries(similarity)
    return sum(AUTO_MEASURES + len(_EXPONENTS) if _is_auto(entry) else 1 for entry in entries)


def mentions_auto(similarity: Any) -> bool:
    return any(map(_is_auto, _entries(similarity)))


def countable(measure: Similarity, similarity: Any) -> Similarity:
    """Put a gamma that "auto" took from the items on the grid. Leave other measures as they are."""
    named = (as_measure(entry) for entry in _entries(similarity) if not _is_auto(entry))
    if type(measure) is not RBF or measure.gamma is None or measure in named:
        return measure
    exponent = round(math.log2(measure.gamma))
    return RBF(gamma=2.0 ** min(max(exponent, _EXPONENTS[0]), _EXPONENTS[-1]))


def _entries(similarity: Any) -> list[Any]:
    if isinstance(similarity, list | tuple):
        return [entry for part in similarity for entry in _entries(part)]
    return [similarity]


def _is_auto(similarity: Any) -> bool:
    return isinstance(similarity, str) and similarity == "auto"
