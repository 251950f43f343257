"""The columns of the items picked so far: the only similarities that `SparsePBSC` computes."""

import numpy as np

from pbsc._advice import Argument, Message
from pbsc._inputs import Source
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices


class PickedColumns:
    """`table[j, i]` is row i's similarity to voter j. Under "features" the voters are fixed."""

    def __init__(self, source: Source, most: int) -> None:
        self._source, self._most = source, min(most, source.shape[0])
        self._room = np.empty((0, source.shape[0])) if source.square else source.whole().T
        self.table: Floats = self._room

    def add(self, picked: Indices) -> None:
        """Let these rows' items vote."""
        if not self._source.square:
            return
        start, stop = len(self.table), len(self.table) + len(picked)
        if stop > len(self._room):
            self._grow(min(2 * stop, self._most))
        self._room[start:stop] = self._source.block(slice(None), picked).T
        self.table = self._room[:stop]

    def rows(self, rows: Indices) -> Floats:
        return np.ascontiguousarray(self.table[:, rows].T)

    def _grow(self, n_voters: int) -> None:
        n_rows = self._source.shape[0]
        require_memory(
            8.0 * n_rows * (n_voters + len(self._room)),
            f"Comparing {n_rows:,} items with {n_voters:,} picked ones",
            Message("Lower ", Argument("max_items"), ", or fit on fewer items."),
        )
        self._room = np.empty((n_voters, n_rows))
        self._room[: len(self.table)] = self.table
