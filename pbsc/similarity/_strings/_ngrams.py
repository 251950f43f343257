"""Measures on the n-grams of strings."""

import numpy as np

from pbsc._types import Floats
from pbsc.similarity._checks import check_choice
from pbsc.similarity._sets import SetSimilarity
from pbsc.similarity._text import NgramSimilarity, Sizes


class Spectrum(NgramSimilarity):
    """The cosine of two strings' n-gram counts.

    Parameters
    ----------
    n : int or (int, int)
        The length of the n-grams, or the shortest and the longest.
    unit : "char" or "word"
        A word is a run of letters, digits and underscores.
    weighting : "count", "binary" or "log"
        An n-gram seen c times weighs c, 1, or 1 + ln c rounded to float32.
    lowercase : bool
        Whether to ignore case.
    pad : bool
        Whether to add a mark at each end, so that prefixes and suffixes have their own n-grams.
    signed : bool
        Whether to return 2s - 1.
    both_strands : bool, default=False
        For DNA: whether an item and its reverse complement are the same.
    """

    name = "spectrum"
    kind = "string"

    def __init__(
        self,
        *,
        n: Sizes = 3,
        unit: str = "char",
        weighting: str = "count",
        lowercase: bool = False,
        pad: bool = False,
        signed: bool = False,
        both_strands: bool = False,
    ) -> None:
        self.n = n
        self.unit = unit
        self.weighting = weighting
        self.lowercase = lowercase
        self.pad = pad
        self.signed = signed
        self.both_strands = both_strands

    def _check_options(self) -> None:
        super()._check_options()
        check_choice(self, "weighting", ("count", "binary", "log"))

    def _reweigh(self, counts: Floats) -> Floats:
        if self.weighting == "log":
            return (1 + np.log(counts)).astype(np.float32).astype(np.float64)
        return np.ones_like(counts) if self.weighting == "binary" else counts


class Containment(SetSimilarity):
    """|A & B| / |A|: the share of the item's n-grams that the training item has.

    So f(part, whole) = 1. It takes sets too, and the options of the set measures.
    """

    name = "containment"
    kind = "string"

    @property
    def symmetric(self) -> bool:
        return False

    @property
    def psd(self) -> bool:
        return False

    def _ratio(self, shared: Floats, row_sizes: Floats, column_sizes: Floats) -> Floats:
        return shared / row_sizes
