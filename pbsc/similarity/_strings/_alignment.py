"""Local and global alignment with affine gaps."""

import functools
import statistics
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbsc._kernels.alignment import Aligner
from pbsc._kernels.string_lanes import Scorer
from pbsc._types import Floats
from pbsc.similarity._checks import check_number
from pbsc.similarity._strings._costs import whole_numbers
from pbsc.similarity._strings._either_strand import EitherStrand
from pbsc.similarity._strings._lanes import Codes, LaneSimilarity, Sequences
from pbsc.similarity._strings._substitution import Substitutions, substitutions

Matrix = str | Mapping[str, Mapping[str, float]]


class _Scoring(NamedTuple):
    """Whole-number scores. `match` and `mismatch` are for characters outside the matrix."""

    matrix: NDArray[np.int64]
    match: int
    mismatch: int
    gap_open: int
    gap_extend: int


@functools.lru_cache(maxsize=32)
def _scoring(table: Substitutions, gap_open: float, gap_extend: float) -> _Scoring:
    size = len(table.letters)
    match = statistics.median_low(
        [score for score in table.scores[:: size + 1] if score > 0] or [1]
    )
    mismatch = min(0, min(table.scores, default=-1))
    costs = [match, mismatch, gap_open, gap_extend, *table.scores]
    whole = whole_numbers(costs, "The matrix's scores and the gap costs")
    return _Scoring(np.array(whole[4:], dtype=np.int64).reshape(size, size), *whole[:4])


class _Alignment(EitherStrand, LaneSimilarity):
    _local: ClassVar[bool]
    _long_enough_alone = 1000

    def __init__(
        self,
        *,
        matrix: Matrix = "blosum62",
        gap_open: float | None = None,
        gap_extend: float | None = None,
        both_strands: bool = False,
    ) -> None:
        self.matrix = matrix
        self.gap_open = gap_open
        self.gap_extend = gap_extend
        self.both_strands = both_strands

    @property
    def symmetric(self) -> bool:
        matrix = self._scores().matrix
        return np.array_equal(matrix, matrix.T)

    @property
    def _mirrors(self) -> bool:
        return isinstance(self.matrix, str) and self.matrix.lower() in ("dna", "identity")

    def _check_options(self) -> None:
        for option in "gap_open", "gap_extend":
            if getattr(self, option) is not None:
                check_number(self, option, 0)
        self._scores()

    def _scores(self) -> _Scoring:
        table = substitutions(self.matrix)
        gap_open = table.gap_open if self.gap_open is None else self.gap_open
        gap_extend = table.gap_extend if self.gap_extend is None else self.gap_extend
        if gap_open is None or gap_extend is None:
            raise ValueError(f"{self.name}: with your own matrix, give gap_open and gap_extend.")
        if gap_extend > gap_open:
            raise ValueError(
                f"{self.name}: gap_extend ({gap_extend}) must not exceed gap_open ({gap_open}). "
                "A gap of length k costs gap_open + (k - 1) gap_extend."
            )
        return _scoring(table, gap_open, gap_extend)

    def _scorer(self, swapped: bool = False) -> Scorer:
        matrix, match, mismatch, gap_open, gap_extend = self._scores()
        matrix = matrix.T if swapped else matrix
        return Aligner(matrix, match, mismatch, gap_open, gap_extend, self._local)

    def _encode(self, code_points: Codes) -> Codes:
        table = substitutions(self.matrix)
        counts = np.bincount(code_points)
        present = np.flatnonzero(counts)
        codes = np.zeros(len(counts), dtype=np.uint32)
        codes[present] = [table.code(chr(point)) for point in present]
        return codes[code_points]

    def _self_scores(self, sequences: Sequences) -> Floats:
        # Where no pair of letters beats the mean of its two self-scores, and none of those is
        # negative, a string's best alignment with itself is letter for letter.
        scoring = self._scores()
        own = scoring.matrix.diagonal()
        beaten = 2 * np.maximum(scoring.matrix, scoring.matrix.T) > own[:, None] + own
        # Of two such letters it is enough to watch for the one with the lower self-score.
        awkward = (beaten & (own[:, None] <= own)).any(axis=1) | (own < 0)
        letters = np.minimum(sequences.codes, len(own))
        scores = sequences.sums(np.append(own, scoring.match)[letters]).astype(np.float64)
        hard = sequences.sums(np.append(awkward, False)[letters]) > 0
        scores[hard] = super()._self_scores(sequences[hard])
        return scores


class SmithWaterman(_Alignment):
    """The best local alignment's score s, as s(a, b) / sqrt(s(a, a) s(b, b)), at most 1.

    A character that is not in the matrix is looked up in upper case. "blosum62" holds X and *, and
    reads U as C, O as K and J as X; "dna" holds the IUPAC codes, and reads U as T and X as N. Any
    other character scores the matrix's median positive self-score against itself, and its lowest
    score (at most 0) against the rest. A string whose self-score is not positive, such as "" or
    "XX", gives 1 with itself and 0 with any other.

    Parameters
    ----------
    matrix : {"blosum62", "dna", "identity"} or dict of dicts, default="blosum62"
        "dna" is NUC.4.4 (+5, -4). "identity" is +1 and -1, for any text, and heeds case. Your own
        is `matrix[item's letter][training item's letter]`, and may be asymmetric.
    gap_open, gap_extend : float, optional
        A gap of length k costs `gap_open + (k - 1) * gap_extend`. The defaults are 11 and 1 for
        "blosum62", 10 and 1 for "dna", 1 and 1 for "identity"; your own matrix needs both.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    both_strands : bool, default=False
        For DNA: whether an item and its reverse complement are the same.
    """

    name = "smith_waterman"
    _local = True

    def __init__(
        self,
        *,
        matrix: Matrix = "blosum62",
        gap_open: float | None = None,
        gap_extend: float | None = None,
        signed: bool = False,
        both_strands: bool = False,
    ) -> None:
        super().__init__(
            matrix=matrix, gap_open=gap_open, gap_extend=gap_extend, both_strands=both_strands
        )
        self.signed = signed


class NeedlemanWunsch(_Alignment):
    """The best global alignment's score s, as s(a, b) / sqrt(s(a, a) s(b, b)), clipped to [-1, 1].

    Gaps at the ends cost as much as any other. `matrix`, `gap_open`, `gap_extend`, `both_strands`
    and the rules for characters are those of "smith_waterman".
    """

    name = "needleman_wunsch"
    _local = False
