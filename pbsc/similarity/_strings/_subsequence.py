"""The gap-weighted subsequence kernel."""

from pbsc._kernels.string_lanes import Scorer
from pbsc._kernels.subsequence import SubsequenceScorer
from pbsc.similarity._checks import bad_option, check_integer, check_number
from pbsc.similarity._strings._lanes import LaneSimilarity


class Subsequence(LaneSimilarity):
    """Subsequences of `n` characters that two strings share, with gaps allowed but penalised.

    Each pair of occurrences counts `decay` to the power of the characters skipped in both. The sum
    k is normalised as k(a, b) / sqrt(k(a, a) k(b, b)). A string shorter than `n` gives 1 with
    itself and 0 with any other.

    Parameters
    ----------
    n : int, default=3
        The length of the subsequences, at most 16.
    decay : float, default=0.5
        Above 0 and at most 1. Near 0 only substrings count; at 1 gaps are free.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "subsequence"

    def __init__(self, *, n: int = 3, decay: float = 0.5, signed: bool = False) -> None:
        self.n = n
        self.decay = decay
        self.signed = signed

    @property
    def psd(self) -> bool:
        return not self.signed

    def _check_options(self) -> None:
        check_integer(self, "n", 1, 16)  # longer ones can be too many to count in a float
        check_number(self, "decay", 0, strict=True)
        if self.decay > 1:
            raise bad_option(self, "decay", "at most 1")

    def _steady(self) -> "Subsequence":
        steady = self._copy()
        steady._rows_choose_lanes = False  # the order of the sums depends on who gets the lanes
        return steady

    def _scorer(self, swapped: bool = False) -> Scorer:
        return SubsequenceScorer(self.n, self.decay)

    def _steps(self, row_length: float, column_length: float) -> float:
        return 2 * self.n * row_length * column_length
