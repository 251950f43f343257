"""A scorer of rapidfuzz, over blocks of strings."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import rapidfuzz
from numpy.typing import NDArray
from rapidfuzz.process import cdist

from pbsc._types import Floats
from pbsc.similarity._base import Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import as_strings
from pbsc.similarity._strings._helper_process import HelperProcesses, Imported

Strings = NDArray[np.object_]
Options = dict[str, Any]

_CDIST_TAKES_OUT = int(rapidfuzz.__version__.partition(".")[0]) >= 4
# Longer than other measures' blocks, because rapidfuzz prepares its strings again for each.
_NANOSECONDS_PER_BLOCK = 1e8
_PAIRS_IN_CACHE = 2**18  # for blocks that have to be copied, which short strings would feel
_ROWS_TO_FILL_LANES = 256
_SMALL_SQUARE = 2048
_LENGTHS_SAMPLED = 256
_NANOSECONDS_UNINTERRUPTED = 4e8  # rapidfuzz never answers Ctrl-C, so longer calls are sent away


class EditSimilarity(Similarity):
    """A rapidfuzz scorer over blocks of strings."""

    kind = "string"
    _scorer: ClassVar[str]  # its name within rapidfuzz

    def __init__(self, *, signed: bool = False) -> None:
        self.signed = signed

    @property
    def symmetric(self) -> bool:
        return True

    def _scorer_options(self) -> Options:
        return {}

    def _nanoseconds(self, row_length: float, column_length: float) -> float:
        """Return roughly the time for one pair. Most scorers do 64 characters in a step."""
        return 2 * (1 + min(row_length, column_length) // 64) * max(row_length, column_length)

    def _prepare(self, items: Sequence[Any]) -> Strings:
        return np.array(as_strings(items, self), dtype=object)

    def _write(
        self, block: Floats, rows: list[str], columns: list[str], helpers: HelperProcesses
    ) -> None:
        how: Options = {"scorer_kwargs": self._scorer_options(), "dtype": np.float64}
        lengths = (sum(map(len, side)) / len(side) for side in (rows, columns))
        if block.size * self._nanoseconds(*lengths) > _NANOSECONDS_UNINTERRUPTED:
            scorer: Any = Imported(f"rapidfuzz:{self._scorer}")
            away = functools.partial(cdist, rows, columns, scorer=scorer, **how)
            if (values := helpers.run(away)) is not None:
                block[:] = values
                return
        how["scorer"] = operator.attrgetter(self._scorer)(rapidfuzz)
        if _CDIST_TAKES_OUT and block.flags.c_contiguous:
            cdist(rows, columns, out=block, **how)
        else:
            block[:] = cdist(rows, columns, **how)

    def _filler(self, rows: Strings, columns: Strings) -> Fill:
        helpers = HelperProcesses()

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            strings = rows[down].tolist()
            on_diagonal = across.start <= down.start and across.stop == down.stop
            if triangle and on_diagonal and rows is columns:
                # Given one list twice, rapidfuzz computes one triangle itself.
                self._write(out[down, down], strings, strings, helpers)
                across = slice(across.start, down.start)
            others = columns[across].tolist()
            if not triangle:
                self._write(out[down, across], strings, others, helpers)
            elif others:
                # rapidfuzz puts its rows in SIMD lanes, which the longer side fills better.
                self._write(out[down, across].T, others, strings, helpers)

        return fill

    def _compare(
        self, rows: Any, columns: Any = None, n_jobs: int | None = None, verbose: int = 0
    ) -> Floats:
        square = isinstance(rows, np.ndarray) and (columns is None or columns is rows)
        small = square and n_jobs in (None, 1) and 0 < len(rows) <= _SMALL_SQUARE
        if not small or len(rows) ** 2 > 2 * self._pairs_in_time(rows, rows):
            return super()._compare(rows, columns, n_jobs, verbose)
        # Cutting so little work into strips would add a third to it.
        out, strings = np.empty((len(rows), len(rows))), rows.tolist()
        self._write(out, strings, strings, HelperProcesses())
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
