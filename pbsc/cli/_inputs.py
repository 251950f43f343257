"""From DATA and its flags to items or a matrix, in an order that no file can change."""

import contextlib
import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pbsc import datasets
from pbsc._advice import warn
from pbsc._inputs import SQUARE_MODES, axis_ids, take_items, takes_matrix
from pbsc._types import Indices
from pbsc.cli._console import note
from pbsc.io import Data, NamedList, NamedMatrix, count_rows, read
from pbsc.similarity import as_items, resolve

MATRIX_KINDS = ("matrix", "distance")
DATA_SET = "data set"
_KIND_FOR_MODE = {"precomputed": "matrix", "features": "matrix", "distance": "distance"}
_FEW_CLASSES = 10
_POSITION = re.compile(r"at position (\d+)")
_COMPARABLE = {"string": ("string",), "graph": ("graph",), "set": ("set", "string", "vector")}


def load_data(
    name: str, options: dict[str, Any], similarity: Any = None, quiet: bool = False
) -> Data:
    """Read a file, or else load the data set of that name."""
    if not is_data_set(name):
        implied = {} if "kind" in options else _kind_implied_by(similarity)
        try:
            return read(name, **implied | options)
        except ValueError as error:
            if implied:
                error.add_note(f"(This --similarity takes data of kind {implied['kind']}.)")
            raise
    if options:
        flag = next(iter(options)).replace("_", "-")
        raise ValueError(f"--{flag} is for files, and {name} is a data set. Leave it out.")
    found = datasets.load(name)
    if found.note:
        note(f"Note: {found.note}", quiet)
    return Data(found.data, found.kind, None, found.target, DATA_SET)


def is_data_set(name: str) -> bool:
    if name and Path(name).exists():
        return False
    if name.lower().replace("_", "-") in datasets.names():
        return True
    close = difflib.get_close_matches(name.lower(), datasets.names(), n=1)
    hint = f"Did you mean {close[0]}?" if close else "`pbsc datasets` lists the data sets."
    raise ValueError(f"There is no file or data set named {name!r}. {hint}")


def _kind_implied_by(similarity: Any) -> dict[str, Any]:
    if takes_matrix(similarity):
        return {"kind": _KIND_FOR_MODE[similarity]}
    on_vectors = all(getattr(one, "kind", "") == "vector" for one in _listed(similarity))
    return {"kind": "vector"} if on_vectors else {}


def _listed(similarity: Any) -> list[Any]:
    return similarity if isinstance(similarity, list) else [similarity]


def require_labels(data: Data, name: str) -> Any:
    if data.target is None:
        raise ValueError(
            f"{name} holds no labels. Pass --labels FILE, or name their column with --label-column."
        )
    return data.target


def warn_if_measurements(target: Any) -> None:
    """Whole numbers are class labels by default, but ages and counts are whole numbers too."""
    count = len(np.unique(target)) if target.dtype.kind in "iu" else 0
    if count > max(_FEW_CLASSES, len(target) / 4):
        warn(
            f"The {len(target):,} labels are whole numbers, and are read as {count:,} classes. If "
            "they are measurements, pass -m svr or -m rvr.",
        )


def similarity_for(data: Data, similarity: Any, quiet: bool) -> Any:
    """Return the user's choice once it is known to suit the data, or else the default."""
    if data.kind not in MATRIX_KINDS:
        if takes_matrix(similarity) and data.kind != "vector":
            raise ValueError(
                f"--similarity {similarity} is for a matrix, but the data holds {data.kind}s. Name "
                "a measure, or leave it out."
            )
        _require_comparable(data.kind, _listed(similarity))
        return similarity or "auto"
    if similarity not in (None, "auto") and not takes_matrix(similarity):
        raise ValueError(
            "The data is a matrix of scores already, with no items to compare. Leave out "
            "--similarity, or pass --kind vector if its rows are feature vectors."
        )
    return similarity if takes_matrix(similarity) else _matrix_mode(data, quiet)


def _require_comparable(kind: str, measures: list[Any]) -> None:
    for measure in measures:
        wanted = getattr(measure, "kind", "any")
        if wanted != "any" and kind not in _COMPARABLE.get(wanted, (wanted,)):
            raise ValueError(
                f"{measure.name} compares {wanted}s, but the data holds {kind}s. Pick a measure "
                "from `pbsc similarity --list`, or leave out --similarity."
            )


def _matrix_mode(data: Data, quiet: bool) -> str:
    if data.kind == "distance":
        note("Distances d become the similarities 1 - d / max(d).", quiet)
        return "distance"
    columns = axis_ids(data.data, "columns")
    if data.ids and columns and set(columns).isdisjoint(data.ids):
        note(
            "The columns are not the rows' items, so they are read as similarities to reference "
            "items (--similarity features). If they are measurements, pass --kind vector.",
            quiet,
        )
        return "features"
    return "precomputed"


def by_id(ids: list[str] | None, count: int) -> Indices:
    """Return positions in the order of their IDs."""
    return np.array(sorted(range(count), key=ids.__getitem__ if ids else None), dtype=np.intp)


def training_order(data: Data, similarity: Any) -> tuple[Indices, Indices | None]:
    """Return the rows in ID order, and for a matrix the columns that go with them."""
    rows = by_id(data.ids, count_rows(data.data))
    if not takes_matrix(similarity):
        return rows, None
    n_rows, n_columns = data.data.shape
    columns = axis_ids(data.data, "columns")
    # The readers have put a square matrix's columns in the order of its rows.
    if similarity in SQUARE_MODES and n_rows == n_columns:
        return rows, rows
    return rows, by_id(columns, n_columns)


def take(X: Any, rows: Indices, columns: Indices | None = None) -> Any:
    """Return some rows and columns with their IDs. All in their own order cost no copy."""
    ids = _picked(axis_ids(X, "index"), rows)
    if isinstance(X, list):
        return NamedList(take_items(X, rows), ids)
    values = X.values if isinstance(X, NamedMatrix) else X
    every = np.arange(X.shape[1])
    columns = every if columns is None else columns
    if not (np.array_equal(rows, np.arange(X.shape[0])) and np.array_equal(columns, every)):
        values = values[np.ix_(rows, columns)]
    names = _picked(axis_ids(X, "columns"), columns)
    return values if ids is None and names is None else NamedMatrix(values, ids, names)


def _picked(ids: list[str] | None, positions: Indices) -> list[str] | None:
    return None if ids is None else [ids[i] for i in positions]


def row_names(data: Data) -> list[str]:
    """Return the IDs, or else the rows' numbers from 1."""
    return data.ids or [str(number + 1) for number in range(count_rows(data.data))]


@contextlib.contextmanager
def naming_bad_items(data: Data, similarity: Any) -> Iterator[None]:
    """Errors count positions from 0, among sorted items. Find the item in the file, and name it."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if takes_matrix(similarity) or not _POSITION.search(str(error)):
            raise
        items, names = as_items(data.data), row_names(data)
        try:
            for measure in resolve(similarity, items):
                measure._prepare(items)
        except (TypeError, ValueError) as in_file:
            word = "with ID" if data.ids else "number"
            text = _POSITION.sub(lambda found: f"{word} {names[int(found[1])]}", str(in_file))
            raise ValueError(text) from None
        raise
