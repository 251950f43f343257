"""How a file was read at fit, kept in the model so that new files are read alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pbsc._advice import warn
from pbsc._inputs import takes_matrix
from pbsc.cli._console import note
from pbsc.cli._inputs import MATRIX_KINDS, is_data_set, load_data
from pbsc.cli._spelling import as_flag
from pbsc.io import HALFWAY_BITS, Data, read
from pbsc.similarity import is_graph

# What a value means is always carried. Where it stands is dropped, group by group, if a new file
# is laid out otherwise.
_MEANING = ("set_separator", "node_label", "halfway_bits")
_LAYOUT = (
    ("sheet", "variable"),
    ("label_column",),
    ("id_column",),
    ("format", "text_column", "set_column", "score_column"),
)
_TELLING_FORMATS = ("pairs", "blast", "lines")  # which the content alone may not tell
_TABLES = ("csv", "tsv", "whitespace", "xlsx")
_ITEM_COLUMNS = {"text_column", "set_column"}


def reading_to_keep(data: Data, options: dict[str, Any]) -> dict[str, Any]:
    """Return the notes that `read_for` needs."""
    carried = _MEANING + sum(_LAYOUT, ())
    kept = {option: value for option, value in options.items() if option in carried}
    if kept.get("format") not in _TELLING_FORMATS:
        kept.pop("format", None)
    kept = data._settled | kept
    if "labels" in options:  # it names a column of that file
        kept.pop("label_column", None)
    return {"reading": kept, "kind": data.kind, "format": data.format}


def notes_of(model: Any) -> dict[str, Any]:
    """Return the notes of `pbsc fit` that are well formed. A model from Python has none."""
    notes = getattr(model, "_notes_", {})
    tests = {
        "reading": lambda x: type(x) is dict and all(type(v) in (str, float) for v in x.values()),
        "kind": lambda x: type(x) is str,
        "format": lambda x: type(x) is str,
        "n_items": lambda x: type(x) is int,
        "delta": lambda x: type(x) is float,
        "holdout": lambda x: type(x) is list and [*map(type, x)] == [int, int],
    }
    return {name: notes[name] for name, test in tests.items() if test(notes.get(name))}


def kind_of(model: Any) -> str:
    """Return the kind of data that a model predicts from."""
    if takes_matrix(model.similarity_):
        return "distance" if model.similarity_ == "distance" else "matrix"
    items = model.support_items_
    if isinstance(items, np.ndarray) or model.similarity_.kind == "vector":
        return "vector"
    if not items:
        return str(notes_of(model).get("kind", model.similarity_.kind))
    return "string" if isinstance(items[0], str) else "graph" if is_graph(items[0]) else "set"


def read_for(model: Any, name: str, given: dict[str, Any], quiet: bool) -> Data:
    """Read data to predict from, as the model's own was read wherever that fits."""
    kind, notes = kind_of(model), notes_of(model)
    if is_data_set(name):
        data = load_data(name, given, quiet=quiet)
    else:
        columns = getattr(model, "column_ids_", None)
        needs = {"kind": kind, "training": columns or getattr(model, "n_features_in_", 0)}
        try:
            data = _first_that_reads(name, notes.get("reading", {}), needs | given, quiet)
        except ValueError as error:
            flags = as_flags(notes.get("reading", {}))
            read_with = f", and was fitted with {flags}" if flags else ""
            error.add_note(f"(The model takes data of kind {kind}{read_with}.)")
            raise
    if data.kind != kind and not (data.kind == "vector" and kind in MATRIX_KINDS):
        raise ValueError(f"The model takes data of kind {kind}, but {name} is of kind {data.kind}.")
    _compare_with_training(model, notes, data)
    return data


def _first_that_reads(name: str, kept: dict[str, str], given: dict[str, Any], quiet: bool) -> Data:
    choices = list(_ever_fewer(kept, given))
    errors: dict[bool, ValueError] = {}
    for carried in choices:
        lost = {k: v for k, v in choices[0].items() if k in _LAYOUT[-1] and k not in carried}
        try:
            data = read(name, **carried | given)
        except ValueError as error:
            errors[bool(lost)] = error
            continue
        if lost.keys() & _ITEM_COLUMNS and data.format in (*_TABLES, "jsonl"):
            raise errors[False]  # another of the table's columns is no stand-in for the items'
        if carried:
            note(f"Reading {name} as at fit: {as_flags(carried)}", quiet)
        if lost:
            message = f"{as_flags(lost)} does not fit {name}, which is read as {data.format}."
            warn(message)
        return data
    raise errors[False]


def _ever_fewer(kept: dict[str, str], given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the options to try, each choice of groups to drop in turn, the fewest first."""
    overridden = set(given) | ({"label_column"} if "labels" in given else set())
    if overridden & _ITEM_COLUMNS:
        overridden |= _ITEM_COLUMNS
    usable = {k: v for k, v in kept.items() if k not in overridden}
    groups = [group for group in _LAYOUT if usable.keys() & group]
    for dropped in range(2 ** len(groups)):
        names = _MEANING + sum((g for i, g in enumerate(groups) if not dropped >> i & 1), ())
        yield {k: v for k, v in usable.items() if k in names}


def as_flags(options: dict[str, Any]) -> str:
    return " ".join(as_flag(name, value) for name, value in options.items())


def _compare_with_training(model: Any, notes: dict[str, Any], data: Data) -> None:
    formats = notes.get("format"), data.format
    at_fit, now = (one.get("halfway_bits") for one in (notes.get("reading", {}), data._settled))
    if None not in formats and formats.count("blast") == 1:
        warn(
            f"The model was fitted on {formats[0]} and this file is {formats[1]}. BLAST's bit "
            f"scores b become b / (b + {at_fit or now or HALFWAY_BITS:g}): the other file's scores "
            "must be on that scale.",
        )
    if at_fit and now and at_fit != now:
        raise ValueError(f"The model was fitted with --halfway-bits {at_fit}. Leave the flag out.")
    items = getattr(model, "support_items_", [])
    if data.kind == "set" and items and set().union(*items).isdisjoint(set().union(*data.data)):
        warn(
            "No member of these sets occurs in the model's items. Check --set-column and "
            "--set-separator.",
        )
