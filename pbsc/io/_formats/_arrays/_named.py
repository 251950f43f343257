"""Finding the matrix, its labels and its IDs among the named arrays of a .npz or .mat file."""

import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import Argument
from pbsc.io._columns import ID, LABEL, as_groups, as_target, key, whole_if_possible
from pbsc.io._data import Data, is_sparse
from pbsc.io._kinds import matrix_data, series_data
from pbsc.io._limits import require_table
from pbsc.io._messages import listed, refusal
from pbsc.io._options import ROLE_OPTIONS, Options

ARRAY_OPTIONS = (*ROLE_OPTIONS, "variable", "mirror")
ROW_IDS = (*ID, "names", "rows", "rowids", "rownames")
_COLUMN_IDS = ("columns", "columnids", "colnames")


def from_arrays(arrays: dict[str, Any], options: Options) -> Data:
    name = options.variable
    if name is None:
        tables = [name for name, array in arrays.items() if _is_table(array)]
        if options.kind == "series":
            tables += [name for name, array in arrays.items() if array.ndim == 3]
        wide = [name for name in tables if sorted(arrays[name].shape)[-2] > 1]
        tables = wide or [name for name in tables if key(name) not in LABEL + ROW_IDS]
        name = tables[0] if len(tables) == 1 else None
    if name not in arrays:
        raise refusal(
            "Name the matrix with ",
            Argument("variable"),
            f", from {listed([*arrays], 12) or 'none'}.",
        )
    values = arrays[name]
    if not (options.kind == "series" and values.ndim == 3 and values.dtype.kind in "iuf"):
        values = as_matrix(values)
    others = {other: array for other, array in arrays.items() if other != name}
    n_rows, n_columns = values.shape[0], values.shape[-1]
    ids = take_vector(others, options.id_column, "id_column", ROW_IDS, n_rows)
    columns = take_vector(others, None, "", _COLUMN_IDS, n_columns)
    groups = take_vector(others, options.group_column, "group_column", (), n_rows)
    labels = take_vector(others, options.label_column, "label_column", LABEL, n_rows)
    if labels is None and not options.has_labels:
        fitting = [array for array in others.values() if _is_vector(array, n_rows)]
        labels = fitting[0] if len(fitting) == 1 and n_rows > 1 else None
    target = None if labels is None else array_target(labels)
    if options.kind == "series" and not is_sparse(values):
        data = series_data(np.array(values, np.float64), as_names(ids), target)
    else:
        data = matrix_data(values, as_names(ids), as_names(columns), target, options)
    data.groups = as_groups(as_names(groups) or [], data.ids)
    return data


def _is_table(array: Any) -> bool:
    return array.ndim == 2 and array.dtype.kind in "biuf"


def _is_vector(array: Any, size: int) -> bool:
    return isinstance(array, np.ndarray) and array.shape in ((size,), (size, 1), (1, size))


def as_matrix(array: Any) -> Any:
    if not _is_table(array):
        raise ValueError(
            f"It holds an array of {array.dtype} with shape {array.shape}, where a two-dimensional "
            "array of real numbers belongs."
        )
    if is_sparse(array):
        require_table(sum(array.shape), 1)  # a small file can announce any shape
    return array


def take_vector(
    arrays: dict[str, Any], wanted: Any, role: str, names: tuple[str, ...], size: int
) -> Any:
    if wanted is None:
        wanted = next((name for known in names for name in arrays if key(name) == known), None)
        if wanted is None:
            return None
    if wanted not in arrays:
        raise refusal(Argument(role, wanted), f" is not among {listed([*arrays], 12) or 'none'}.")
    array = arrays.pop(wanted)
    if not _is_vector(array, size):
        raise ValueError(f"{wanted!r} has shape {array.shape}, where {size} values belong.")
    return array


def as_names(array: NDArray[Any] | None) -> list[str] | None:
    if array is None:
        return None
    values = whole_if_possible(array.ravel()).tolist()
    texts = (value.decode() if isinstance(value, bytes) else str(value) for value in values)
    return [unicodedata.normalize("NFC", text).strip() for text in texts]


def array_target(array: NDArray[Any]) -> NDArray[Any] | None:
    if array.dtype.kind in "biuf":
        return whole_if_possible(np.array(array).ravel())
    return as_target(as_names(array) or [])
