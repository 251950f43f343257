"""String measures of the form score(a, b) / sqrt(score(a, a) score(b, b)), on SIMD lanes."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pbsc._kernels.string_lanes import Scorer
from pbsc._types import Floats, Indices
from pbsc.similarity._base import Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import as_strings

Codes = NDArray[np.uint32]

_STEPS_PER_BLOCK = 5e8
_FEW_COLUMNS = 16
_FEWEST_PAIRS = 1024  # enough to fill the lanes; the kernels answer Ctrl-C within a block


@dataclass(frozen=True, eq=False)
class Sequences:
    """Strings as stretches of one array of codes, which slices share."""

    codes: Codes
    starts: Indices
    lengths: Indices
    norms: Floats

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> "Sequences":
        parts = (np.ascontiguousarray(a[index]) for a in (self.starts, self.lengths, self.norms))
        return Sequences(self.codes, *parts)

    def __reduce__(self) -> tuple[Any, ...]:
        # A slice must not carry all the other strings to another process.
        starts = np.cumsum(self.lengths) - self.lengths
        kept = np.repeat(self.starts - starts, self.lengths) + np.arange(self.lengths.sum())
        return Sequences, (self.codes[kept], starts, self.lengths, self.norms)

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return each string's sum of `values`, which has an entry for each code."""
        running = np.concatenate([[0], np.cumsum(values)])
        return running[self.starts + self.lengths] - running[self.starts]


class LaneSimilarity(Similarity):
    """A subclass gives the `Scorer`. Where a self-score is not positive, equal strings give 1 and
    all others 0."""

    kind = "string"
    _long_enough_alone: ClassVar[float] = math.inf  # the length at which one pair fills the lanes
    _rows_choose_lanes = True  # False keeps the last bits the same in any batch of rows

    @property
    def symmetric(self) -> bool:
        return True

    @abstractmethod
    def _scorer(self, swapped: bool = False) -> Scorer:
        """Return a new scorer. If `swapped`, its queries are the training items."""

    def _steps(self, row_length: float, column_length: float) -> float:
        """Return the work for one pair, in steps of about 0.1 ns."""
        return row_length * column_length

    def _encode(self, code_points: Codes) -> Codes:
        return code_points

    def _self_scores(self, sequences: Sequences) -> Floats:
        return self._scorer().self_scores(sequences)

    def _prepare(self, items: Sequence[Any]) -> Sequences:
        self._check_options()  # the kernels trust them
        strings = as_strings(items, self)
        text = "".join(strings).encode("utf-32-le", "surrogatepass")
        codes = self._encode(np.frombuffer(text, "<u4").astype(np.uint32))
        lengths = np.array([len(string) for string in strings], dtype=np.intp)
        sequences = Sequences(codes, np.cumsum(lengths) - lengths, lengths, np.zeros(len(lengths)))
        return replace(sequences, norms=self._self_scores(sequences))

    def _filler(self, rows: Sequences, columns: Sequences) -> Fill:
        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            block = out[down, across]
            height, width = block.shape
            reach = down.start - across.start if triangle else width  # the largest j - i needed
            by_shape = self._rows_choose_lanes or triangle
            swapped = height > width if by_shape else len(columns) < _FEW_COLUMNS
            if swapped:
                scorer = self._scorer(swapped=True)
                scorer.fill(block.T, columns[across], rows[down], -height, reach)
            else:
                self._scorer().fill(block, rows[down], columns[across], -reach, height)

        return fill

    def _pairs_per_block(self, rows: Sequences, columns: Sequences) -> float:
        lengths = rows.lengths.mean(), columns.lengths.mean()
        fewest = 1 if min(lengths) >= self._long_enough_alone else _FEWEST_PAIRS
        return max(_STEPS_PER_BLOCK / (100 + self._steps(*lengths)), fewest)
