"""From DATA and its flags to items or a matrix, and a similarity that suits them."""

import difflib
from pathlib import Path
from typing import Any

import numpy as np

from pbsc import datasets
from pbsc._advice import Message, warn
from pbsc._inputs import axis_ids, takes_matrix
from pbsc.cli._console import note
from pbsc.cli._spelling import as_flag
from pbsc.io import Data, NamedList, read

MATRIX_KINDS = ("matrix", "distance")
DATA_SET = "data set"
_KIND_FOR_MODE = {"precomputed": "matrix", "features": "matrix", "distance": "distance"}
_KINDS_ON_REQUEST = ("series", "molecule", "record")
_FEW_CLASSES = 10
_COMPARABLE = {  # the kinds of data that a measure of each kind takes, beside its own
    "string": ("molecule",),
    "graph": ("molecule",),
    "molecule": ("string",),
    "set": ("string", "vector", "molecule"),
    "series": ("vector",),
    "vector": ("series",),
}


def load_data(
    name: str, options: dict[str, Any], similarity: Any = None, quiet: bool = False
) -> Data:
    """Read a file, or else load the data set of that name."""
    data = _data_set(name, options) if is_data_set(name) else _file(name, options, similarity)
    show_notes(data, quiet)
    return data


def show_notes(data: Data, quiet: bool) -> None:
    for text in data.notes:
        note(Message("Note: ", text), quiet)


def _file(name: str, options: dict[str, Any], similarity: Any) -> Data:
    implied = None if "kind" in options else _kind_implied_by(similarity)
    if implied:
        options = options | {"kind": implied}
    try:
        return read(name, **options)
    except ValueError as error:
        if implied:
            error.add_note(f"(This --similarity takes data of kind {implied}.)")
        raise


def _data_set(name: str, options: dict[str, Any]) -> Data:
    if for_files := [one for one in options.items() if one != ("group_column", "groups")]:
        flag = as_flag(for_files[0][0])
        raise ValueError(f"{flag} is for files, and {name} is a data set. Leave it out.")
    found = datasets.load(name)
    if options and found.groups is None:
        raise ValueError(f"{name} has no groups. Leave out --group-column, or use --link.")
    items = NamedList(found.data, found.ids) if found.ids else found.data
    data = Data(items, found.kind, found.ids, found.target, DATA_SET)
    data.groups, data.notes = found.groups if options else None, [found.note] * bool(found.note)
    if found.groups is not None and not options:
        data.notes.append("To keep its related items together, pass --group-column groups.")
    return data


def is_data_set(name: str) -> bool:
    if name and Path(name).exists():
        return False
    if name.lower().replace("_", "-") in datasets.names():
        return True
    close = difflib.get_close_matches(name.lower(), datasets.names(), n=1)
    hint = f"Did you mean {close[0]}?" if close else "`pbsc datasets` lists the data sets."
    raise ValueError(f"There is no file or data set named {name!r}. {hint}")


def _kind_implied_by(similarity: Any) -> str | None:
    if takes_matrix(similarity):
        return _KIND_FOR_MODE[similarity]
    kinds = set(map(_kind_taken_by, _listed(similarity)))
    on_request = [kind for kind in _KINDS_ON_REQUEST if kind in kinds]
    return "vector" if kinds == {"vector"} else next(iter(on_request), None)


def _kind_taken_by(measure: Any) -> str:
    if isinstance(measure, str):
        told = measure.partition(":")[2]
        return told if told in _KINDS_ON_REQUEST else "any"
    return str(getattr(measure, "kind", "any"))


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
                f"--similarity {similarity} is for a matrix, but the data holds "
                f"{_plural(data.kind)}. Name a measure, or leave it out."
            )
        _require_comparable(data.kind, _listed(similarity))
        return similarity or (f"auto:{data.kind}" if data.kind in _KINDS_ON_REQUEST else "auto")
    if similarity not in (None, "auto") and not takes_matrix(similarity):
        raise ValueError(
            "The data is a matrix of scores already, with no items to compare. Leave out "
            "--similarity, or pass --kind vector if its rows are feature vectors."
        )
    return similarity if takes_matrix(similarity) else _matrix_mode(data, quiet)


def _require_comparable(kind: str, measures: list[Any]) -> None:
    for measure in measures:
        wanted = _kind_taken_by(measure)
        if wanted not in ("any", kind) and kind not in _COMPARABLE.get(wanted, ()):
            raise ValueError(
                f"{getattr(measure, 'name', measure)} compares {_plural(wanted)}, but the data "
                f"holds {_plural(kind)}. Pick a measure from `pbsc similarity --list`, or leave "
                "out --similarity."
            )


def _plural(kind: str) -> str:
    return kind.removesuffix("s") + "s"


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
