"""What the readers return."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc.io._limits import require_table

KINDS = ("matrix", "distance", "string", "set", "graph", "vector", "series", "molecule", "record")
NUMERIC_KINDS = ("matrix", "distance", "vector")


@dataclass(repr=False, eq=False)
class Data:
    """The content of a file.

    Attributes
    ----------
    data : array-like or list
        What estimators take as X: a table of numbers, or a list of items. Where the file has IDs
        it carries them as `.index` and, for a table, `.columns`.
    kind : str
        "matrix", "distance", "string", "set", "graph", "vector", "series", "molecule" or "record".
    ids : list of str, or None
        One for each row or item.
    target : ndarray or None
        One label for each row or item.
    format : str
        The format that the file was read as.
    groups : ndarray or None
        One group for each row or item, if `read` was asked for them.
    notes : list of str
        What is worth knowing and is no fault, such as another way to read the file.
    """

    data: Any
    kind: str
    ids: list[str] | None = None
    target: NDArray[Any] | None = None
    format: str = ""
    groups: NDArray[Any] | None = None
    notes: list[str] = field(default_factory=list)
    # Guesses and defaults that a later file must be read with too, as options of `read`.
    _settled: dict[str, Any] = field(default_factory=dict, init=False)
    _options: tuple[str, ...] = field(default=(), init=False)  # those that its reader knows
    _width: int = field(default=0, init=False)  # the number of columns in a list of hits or pairs

    def __repr__(self) -> str:
        return (
            f"Data(kind={self.kind!r}, format={self.format!r}, items={count_rows(self.data)}, "
            f"ids={self.ids is not None}, target={self.target is not None})"
        )


class NamedMatrix:
    """An array with IDs on its rows (`index`), its columns or both, as estimators look for them.

    It may be stored as a sparse array. `values`, indexing and `numpy.asarray` are dense all the
    same, with `absent` where there is no entry. Estimators use `stored`.
    """

    ndim = 2
    shape: tuple[int, int]
    _sparse: Any
    _dense: Any

    def __init__(
        self, values: Any, index: list[str] | None, columns: list[str] | None, absent: float = 0
    ) -> None:
        self.index, self.columns, self.absent = index, columns, absent
        self.values = values

    @property
    def stored(self) -> Any:
        """The ndarray, or the SciPy CSR array."""
        if self._sparse is None:
            return self._dense
        # A dense copy that was handed out may have been edited in place.
        return self._sparse if self._dense is None else type(self._sparse)(self._dense)

    @property
    def values(self) -> Any:
        if self._dense is not None:
            return self._dense
        dense = self._filled(self._sparse)
        if not self.absent:  # otherwise the copy cannot tell what is absent
            self._dense = dense
        return dense

    @values.setter
    def values(self, values: Any) -> None:
        self._sparse = values if is_sparse(values) else None
        self._dense = None if is_sparse(values) else values
        self.shape = values.shape

    def take(self, rows: Any, columns: Any = None) -> "NamedMatrix":
        """Return the rows and columns at these positions, with their IDs, sparse if this is."""
        stored = self.stored
        if columns is None:
            part, names = stored[rows], self.columns
        else:
            part = stored[rows][:, columns] if is_sparse(stored) else stored[np.ix_(rows, columns)]
            names = self.columns and [self.columns[j] for j in columns]
        if is_sparse(part):
            part.sort_indices()
        return NamedMatrix(part, self.index and [self.index[i] for i in rows], names, self.absent)

    def toarray(self) -> NDArray[Any]:
        """Return a dense copy, as SciPy's sparse arrays do."""
        return np.array(self.values)

    def _filled(self, part: Any) -> NDArray[Any]:
        require_table(*part.shape)
        dense, entries = np.full(part.shape, float(self.absent)), part.tocoo()
        dense[entries.row, entries.col] = entries.data
        return dense

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        first, *rest = key if isinstance(key, tuple) and key else (key,)
        is_mask = getattr(first, "dtype", None) == np.bool_ and first.ndim != 1
        if self._dense is not None or first is ... or first is None or is_mask:
            return self.values[key]
        rows = np.arange(len(self))[first]  # only these are made dense
        local = (
            slice(None) if isinstance(first, slice) else np.arange(rows.size).reshape(rows.shape)
        )
        return self._filled(self._sparse[rows.ravel()])[(local, *rest)]

    def __repr__(self) -> str:
        return f"NamedMatrix(shape={self.shape})"


class NamedList(list[Any]):
    """Items with their IDs in `index`, by which estimators draw folds whatever the file's order."""

    def __init__(self, items: Iterable[Any] = (), ids: list[str] | None = None) -> None:
        super().__init__(items)
        self.index = ids  # type: ignore[assignment, method-assign]


def is_sparse(values: Any) -> bool:
    return hasattr(values, "tocsr")  # without importing SciPy


def count_rows(data: Any) -> int:
    return data.shape[0] if hasattr(data, "shape") else len(data)
