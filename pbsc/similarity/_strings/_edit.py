"""Edit measures, through rapidfuzz."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
import rapidfuzz
from numpy.typing import NDArray
from rapidfuzz import distance, fuzz
from rapidfuzz.process import cdist

from pbsc._types import Floats
from pbsc.similarity._base import Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import as_strings, bad_option, check_number
from pbsc.similarity._strings._costs import whole_numbers

Strings = NDArray[np.object_]
Options = dict[str, Any]

_CDIST_TAKES_OUT = int(rapidfuzz.__version__.partition(".")[0]) >= 4
# Longer than other measures' blocks, because rapidfuzz prepares its strings again for each.
_NANOSECONDS_PER_BLOCK = 1e8
_PAIRS_IN_CACHE = 2**18  # for blocks that have to be copied, which short strings would feel
_ROWS_TO_FILL_LANES = 256
_SMALL_SQUARE = 2048
_LENGTHS_SAMPLED = 256


class _Edit(Similarity):
    """A rapidfuzz scorer over blocks of strings."""

    kind = "string"
    _scorer: ClassVar[Callable[..., float]]

    def __init__(self, *, signed: bool = False) -> None:
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return True

    @property
    def psd(self) -> bool:
        return False

    def _scorer_options(self) -> Options:
        return {}

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        """Return roughly the time for one pair. Most scorers do 64 characters in a step."""
        return 2 * (1 + min(row_length, column_length) // 64) * max(row_length, column_length)

    def _prepare(self, items: Sequence[Any]) -> Strings:
        return np.array(as_strings(items, self), dtype=object)

    def _write(self, block: Floats, rows: list[str], columns: list[str], options: Options) -> None:
        how: Options = {"scorer": type(self)._scorer, "scorer_kwargs": options, "dtype": np.float64}
        if _CDIST_TAKES_OUT and block.flags.c_contiguous:
            cdist(rows, columns, out=block, **how)
        else:
            block[:] = cdist(rows, columns, **how)

    def _filler(self, rows: Strings, columns: Strings) -> Fill:
        options = self._scorer_options()

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            strings = rows[down].tolist()
            if triangle and across.start <= down.start and across.stop == down.stop:
                # Given one list twice, rapidfuzz computes one triangle itself.
                self._write(out[down, down], strings, strings, options)
                across = slice(across.start, down.start)
            others = columns[across].tolist()
            if not triangle:
                self._write(out[down, across], strings, others, options)
            elif others:
                # rapidfuzz puts its rows in SIMD lanes, which the longer side fills better.
                self._write(out[down, across].T, others, strings, options)

        return fill

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        square = columns is None or columns is rows
        small = square and n_jobs in (None, 1) and 0 < len(rows) <= _SMALL_SQUARE
        if not small or len(rows) ** 2 > 2 * self._pairs_in_time(rows, rows):
            return super()._compare(rows, columns, n_jobs, verbose)
        # Cutting so little work into strips would add a third to it.
        out, strings = np.empty((len(rows), len(rows))), rows.tolist()
        self._write(out, strings, strings, self._scorer_options())
        return self._stretch(out)

    def _pairs_in_time(self, rows: Strings, columns: Strings) -> float:
        lengths = _mean_length(rows), _mean_length(columns)
        return _NANOSECONDS_PER_BLOCK / (20 + self._nanoseconds(*lengths))

    def _pairs_per_block(self, rows: Strings, columns: Strings) -> float:
        in_time = self._pairs_in_time(rows, columns)
        if _CDIST_TAKES_OUT and rows is not columns:
            return in_time
        return min(in_time, max(_PAIRS_IN_CACHE, _ROWS_TO_FILL_LANES * len(columns)))


def _mean_length(strings: Strings) -> float:
    sample = strings[:: 1 + len(strings) // _LENGTHS_SAMPLED]
    return sum(map(len, sample)) / len(sample)


class Levenshtein(_Edit):
    """1 - d / d_max, for the cheapest way d to edit the item into the training item.

    d_max is that cost for strings of the same lengths with nothing in common: the longer length,
    at equal costs. Where d_max is 0 the value is 1.

    Parameters
    ----------
    insert, delete, substitute : float, default=1
        The costs, above 0. Fractions are honoured exactly. The measure is asymmetric if `insert`
        and `delete` differ.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "levenshtein"
    _scorer = distance.Levenshtein.normalized_similarity

    def __init__(
        self, *, insert: float = 1, delete: float = 1, substitute: float = 1, signed: bool = False
    ) -> None:
        self.insert = insert
        self.delete = delete
        self.substitute = substitute
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return bool(self.insert == self.delete)

    def _check_options(self) -> None:
        for option in "insert", "delete", "substitute":
            check_number(self, option, 0, strict=True)
        self._scorer_options()

    def _scorer_options(self) -> Options:
        costs = [self.insert, self.delete, self.substitute]
        return {"weights": tuple(whole_numbers(costs, "levenshtein: the costs"))}

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        if self.insert == self.delete == self.substitute:
            return super()._nanoseconds(row_length, column_length)
        return 2 * row_length * column_length


class Damerau(_Edit):
    """1 - d / (the longer length), where d counts insertions, deletions, substitutions and swaps.

    A swap is of two neighbours, and further edits may come between them. `signed=True` stretches
    the value from [0, 1] to [-1, 1].
    """

    name = "damerau"
    _scorer = distance.DamerauLevenshtein.normalized_similarity

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        return 3 * row_length * column_length


class Hamming(_Edit):
    """The share of the longer string's positions at which the two strings agree.

    `signed=True` stretches the value from [0, 1] to [-1, 1].
    """

    name = "hamming"
    _scorer = distance.Hamming.normalized_similarity

    @property
    def psd(self) -> bool:
        # The matches are a kernel, and so is 1 / max(m, n) = min(1 / m, 1 / n).
        return not self.signed

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        return min(row_length, column_length) / 4


class LCS(_Edit):
    """The length of the longest common subsequence, over the longer string's length.

    `signed=True` stretches the value from [0, 1] to [-1, 1].
    """

    name = "lcs"
    _scorer = distance.LCSseq.normalized_similarity


class JaroWinkler(_Edit):
    """Jaro's similarity j, raised by p * `prefix_weight` * (1 - j) where j is above 0.7.

    p is the length of the common prefix, at most 4. Made for names.

    Parameters
    ----------
    prefix_weight : float, default=0.1
        From 0, which gives Jaro's own measure, to 0.25.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "jaro_winkler"
    _scorer = distance.JaroWinkler.normalized_similarity

    def __init__(self, *, prefix_weight: float = 0.1, signed: bool = False) -> None:
        self.prefix_weight = prefix_weight
        self.signed = signed

    def _check_options(self) -> None:
        check_number(self, "prefix_weight", 0)
        if self.prefix_weight > 0.25:
            raise bad_option(self, "prefix_weight", "at most 0.25")

    def _scorer_options(self) -> Options:
        return {"prefix_weight": float(self.prefix_weight)}


class TokenSet(_Edit):
    """rapidfuzz's `token_set_ratio` over 100: words compared whatever their order or repeats.

    It is 1 if one string's words are all in the other. A string with no words gives 1 with another
    such, and 0 with the rest. `signed=True` stretches the value from [0, 1] to [-1, 1].
    """

    name = "token_set"
    _scorer = fuzz.token_set_ratio

    def _prepare(self, items: Sequence[Any]) -> Strings:
        # Sorted once here, the words cost less to sort again for each pair.
        texts = [" ".join(sorted(set(text.split()))) for text in as_strings(items, self)]
        return np.array(texts, dtype=object)

    def _write(self, block: Floats, rows: list[str], columns: list[str], options: Options) -> None:
        super()._write(block, rows, columns, options)
        block /= 100
        if "" in rows and "" in columns:
            block[np.ix_([not text for text in rows], [not text for text in columns])] = 1

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        return 20 * (row_length + column_length) + super()._nanoseconds(row_length, column_length)
