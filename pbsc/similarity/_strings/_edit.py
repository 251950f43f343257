"""Edit measures, through rapidfuzz."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from pbsc._types import Floats
from pbsc.similarity._checks import as_strings, bad_option, check_number
from pbsc.similarity._strings._costs import whole_numbers
from pbsc.similarity._strings._either_strand import EitherStrand
from pbsc.similarity._strings._helper_process import HelperProcesses
from pbsc.similarity._strings._rapidfuzz import EditSimilarity, Options, Strings


class Levenshtein(EitherStrand, EditSimilarity):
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
    both_strands : bool, default=False
        For DNA: whether an item and its reverse complement are the same.
    """

    name = "levenshtein"
    _mirrors = True
    _scorer = "distance.Levenshtein.normalized_similarity"

    def __init__(
        self,
        *,
        insert: float = 1,
        delete: float = 1,
        substitute: float = 1,
        signed: bool = False,
        both_strands: bool = False,
    ) -> None:
        self.insert = insert
        self.delete = delete
        self.substitute = substitute
        self.signed = signed
        self.both_strands = both_strands

    @property
    def symmetric(self) -> bool:
        return bool(self.insert == self.delete)

    def _check_options(self) -> None:
        for option in "insert", "delete", "substitute":
            check_number(self, option, 0, strict=True)
        self._scorer_options()

    def _scorer_options(self) -> Options:
        return {"weights": _whole_costs(self.insert, self.delete, self.substitute)}

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        if self.insert == self.delete == self.substitute:
            return super()._nanoseconds(row_length, column_length)
        return 2 * row_length * column_length


@functools.lru_cache(maxsize=32)
def _whole_costs(*costs: float) -> tuple[int, ...]:
    return tuple(whole_numbers(costs, "levenshtein: the costs"))


class Damerau(EditSimilarity):
    """1 - d / (the longer length), where d counts insertions, deletions, substitutions and swaps.

    A swap is of two neighbours, and further edits may come between them. `signed=True` stretches
    the value from [0, 1] to [-1, 1].
    """

    name = "damerau"
    _scorer = "distance.DamerauLevenshtein.normalized_similarity"

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        return 3 * row_length * column_length


class Hamming(EitherStrand, EditSimilarity):
    """The share of the longer string's positions at which the two strings agree.

    `signed=True` stretches the value from [0, 1] to [-1, 1]. With `both_strands=True`, DNA and
    its reverse complement are the same.
    """

    name = "hamming"
    _scorer = "distance.Hamming.normalized_similarity"

    def __init__(self, *, signed: bool = False, both_strands: bool = False) -> None:
        self.signed = signed
        self.both_strands = both_strands

    @property
    def psd(self) -> bool:
        # The matches are a kernel, and so is 1 / max(m, n) = min(1 / m, 1 / n).
        return not self.signed and not self.both_strands

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        return min(row_length, column_length) / 4


class LCS(EditSimilarity):
    """The length of the longest common subsequence, over the longer string's length.

    `signed=True` stretches the value from [0, 1] to [-1, 1].
    """

    name = "lcs"
    _scorer = "distance.LCSseq.normalized_similarity"


class JaroWinkler(EditSimilarity):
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
    _scorer = "distance.JaroWinkler.normalized_similarity"

    def __init__(self, *, prefix_weight: float = 0.1, signed: bool = False) -> None:
        self.prefix_weight = prefix_weight
        self.signed = signed

    def _check_options(self) -> None:
        check_number(self, "prefix_weight", 0)
        if self.prefix_weight > 0.25:
            raise bad_option(self, "prefix_weight", "at most 0.25")

    def _scorer_options(self) -> Options:
        return {"prefix_weight": float(self.prefix_weight)}


class TokenSet(EditSimilarity):
    """rapidfuzz's `token_set_ratio` over 100: words compared whatever their order or repeats.

    It is 1 if one string's words are all in the other. A string with no words gives 1 with another
    such, and 0 with the rest. `signed=True` stretches the value from [0, 1] to [-1, 1].
    """

    name = "token_set"
    _scorer = "fuzz.token_set_ratio"

    def _prepare(self, items: Sequence[Any]) -> Strings:
        # Sorted once here, the words cost less to sort again for each pair.
        texts = [" ".join(sorted(set(text.split()))) for text in as_strings(items, self)]
        return np.array(texts, dtype=object)

    def _write(
        self, block: Floats, rows: list[str], columns: list[str], helpers: HelperProcesses
    ) -> None:
        super()._write(block, rows, columns, helpers)
        block /= 100
        if "" in rows and "" in columns:
            block[np.ix_([not text for text in rows], [not text for text in columns])] = 1

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        return 20 * (row_length + column_length) + super()._nanoseconds(row_length, column_length)
