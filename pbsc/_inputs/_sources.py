"""The one way to similarities, for `fit` and for `predict`.

A source hands out blocks of one matrix. Its rows are the items of X, and its columns are the
training items, or at prediction those of them that the model kept.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Self

from scipy import sparse

from pbsc._advice import Argument, Learner, Message, Phrase
from pbsc._inputs._ids import Ids
from pbsc._inputs._matrix import is_every, row_blocks
from pbsc._resources import require_memory
from pbsc._types import Floats, Indices
from pbsc.similarity import Similarity, signed_power

_WORKING_COPIES = 3

Comparer = Callable[[Any], Floats]


class Source(ABC):
    """The similarities under one measure and power, computed or read on demand."""

    similarity: Similarity | str
    shape: tuple[int, int]
    square: bool  # whether column i is the item of row i
    row_ids: Ids | None
    column_ids: Ids | None = None
    scale: float = 1.0
    power: float = 1.0
    is_learnt = False  # whether the measure took a statistic from the training items
    is_sparse = False  # whether `sparse()` costs no more than the entries that the user gave
    _known: tuple[Floats, float] | None = None  # the whole matrix, and the power that it has
    _part: tuple[Floats, float, Indices] | None = None  # the same for some rows and their columns

    @abstractmethod
    def _plain_block(self, rows: slice | Indices, columns: Indices | None) -> Floats:
        """Return a C-ordered block before the power."""

    @abstractmethod
    def against(self, columns: Indices) -> Comparer:
        """Return what turns any `row_inputs` into its block of these columns, in any process."""

    @abstractmethod
    def row_inputs(self, rows: Indices, columns: Indices) -> Any:
        """Return the least that another process needs to know of these rows."""

    @abstractmethod
    def blocks(self, keep_sparse: bool = False) -> Iterator[Any]:
        """Yield all rows in order, a bounded block at a time."""

    @abstractmethod
    def description(self, support: Indices) -> dict[str, Any]:
        """Return the fitted attributes from which `Reference` compares new items with these."""

    def __str__(self) -> str:
        return str(self.similarity) if self.power == 1 else f"{self.similarity}^{self.power:g}"

    def block(self, rows: slice | Indices, columns: Indices | None = None) -> Floats:
        """Return a C-ordered block. It may be the user's own memory: do not write to it."""
        if self._known is None:
            return raised(self._plain_block(rows, columns), self.power)
        K, power = self._known
        block = K[rows] if columns is None else K[rows].take(columns, axis=1)
        return raised(block, self.power / power)

    def stored_block(self, rows: Indices, columns: Indices) -> Any:
        """Like `block`, but sparse if the source is."""
        return self.block(rows, None if is_every(columns, self.shape[1]) else columns)

    @property
    def n_entries(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def whole_bytes(self) -> float:
        return dense_fit_bytes(self.shape)

    def whole(self, client: Any = None) -> Floats:
        """Return the dense matrix, and keep it, so that no pair is computed again."""
        if self._known is None:
            n_rows, n_columns = self.shape
            require_memory(
                self.whole_bytes,
                f"Fitting on a {n_rows:,} x {n_columns:,} matrix",
                Message(
                    "Let only some items vote, with ",
                    Argument("prototypes", "auto"),
                    ", or use ",
                    Phrase("", "--method "),
                    Learner("SparsePBSC"),
                    ".",
                ),
            )
        K = self.block(slice(None)) if self._known else self._computed(client)
        self._known, self._part = (K, self.power), None
        return K

    def sparse(self) -> sparse.csr_array:
        """Return the matrix without its zeros."""
        return sparse.csr_array(sparse.vstack([sparse.csr_array(K) for K in self.blocks(True)]))

    def powered(self, power: float) -> Self:
        """Return the same similarities, raised to this power in place of the present one."""
        twin = copy.copy(self)
        twin.power = float(power)
        return twin

    def holding(self, K: Floats, rows: Indices | None = None) -> Self:
        """Return this source, told that K is `whole()`, or its square block on these rows."""
        twin = copy.copy(self)
        if rows is None or is_every(rows, self.shape[0]):
            twin._known = K, self.power
        else:
            twin._part = K, self.power, rows
        return twin

    def _computed(self, client: Any) -> Floats:
        return self.block(slice(None))

    def _row_slices(self, least_width: int = 1) -> Iterator[slice]:
        return row_blocks(self.shape[0], max(self.shape[1], least_width))


def dense_fit_bytes(shape: tuple[int, int]) -> float:
    """Return about the most memory that a fit on a dense matrix takes."""
    return _WORKING_COPIES * 8.0 * shape[0] * shape[1]


def raised(values: Floats, power: float) -> Floats:
    """Return sign(s) |s|^power. The input is never changed."""
    if power == 1:
        return values
    return signed_power(values.copy(), power)
