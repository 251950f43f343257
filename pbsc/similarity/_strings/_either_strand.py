"""`both_strands` for the measures that compare two whole strings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pbsc._types import Floats
from pbsc.similarity._base import Similarity
from pbsc.similarity._blocks import Fill
from pbsc.similarity._checks import as_strings
from pbsc.similarity._combined import Parts
from pbsc.similarity._strands import as_dna, reverse_complement


class EitherStrand(Similarity):
    """With `both_strands`, the best value over the strands of both items.

    It goes before the base class that compares one strand.
    """

    both_strands: bool

    @property
    def _mirrors(self) -> bool:
        """Whether turning both items round changes nothing, so that only one need be turned."""
        return False

    def _prepare(self, items: Sequence[Any]) -> Any:
        prepare = super()._prepare
        if not self.both_strands:
            return prepare(items)
        forward = [as_dna(text) for text in as_strings(items, self)]
        return Parts([prepare(forward), prepare([reverse_complement(text) for text in forward])])

    def _filler(self, rows: Any, columns: Any) -> Fill:
        filler = super()._filler
        if not self.both_strands:
            return filler(rows, columns)
        turned = columns.parts[:1] if self._mirrors else columns.parts
        fills = [filler(left, right) for left in rows.parts for right in turned]

        def fill(out: Floats, down: slice, across: slice, triangle: bool) -> None:
            block = out[down, across]
            best = np.full(block.shape, -1.0)
            block[:] = 0  # entries above the diagonal may be skipped
            for one_way in fills:
                one_way(out, down, across, triangle)
                np.maximum(best, block, out=best)
            block[:] = best

        return fill

    def _pairs_per_block(self, rows: Any, columns: Any) -> float:
        if not self.both_strands:
            return super()._pairs_per_block(rows, columns)
        return super()._pairs_per_block(rows.parts[0], columns.parts[0])
