"""The weighted degree kernel."""

from pbsc._kernels.string_lanes import Scorer
from pbsc._kernels.weighted_degree import RunScorer
from pbsc.similarity._checks import check_integer
from pbsc.similarity._strings._either_strand import EitherStrand
from pbsc.similarity._strings._lanes import LaneSimilarity


class WeightedDegree(EitherStrand, LaneSimilarity):
    """Substrings that two strings share at the same position: for windows aligned on a site.

    A shared substring of length d <= `degree` counts `degree - d + 1`. The sum k is normalised as
    k(a, b) / sqrt(k(a, a) k(b, b)). Strings of different lengths are aligned at their starts.

    Parameters
    ----------
    degree : int, default=8
        The longest substring that counts, at most 1000.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    both_strands : bool, default=False
        For DNA: whether an item and its reverse complement are the same.
    """

    name = "weighted_degree"

    def __init__(
        self, *, degree: int = 8, signed: bool = False, both_strands: bool = False
    ) -> None:
        self.degree = degree
        self.signed = signed
        self.both_strands = both_strands

    @property
    def psd(self) -> bool:
        return not self.signed and not self.both_strands

    def _check_options(self) -> None:
        check_integer(self, "degree", 1, 1000)

    def _scorer(self, swapped: bool = False) -> Scorer:
        return RunScorer(self.degree)

    def _steps(self, row_length: float, column_length: float) -> float:
        return 2 * min(row_length, column_length)
