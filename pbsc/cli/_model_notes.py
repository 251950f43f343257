"""How a file was read at fit, kept in the model so that new files are read alike."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from pbsc._advice import warn
from pbsc.cli._console import note
from pbsc.cli._flags import Reading
from pbsc.cli._inputs import MATRIX_KINDS, is_data_set, load_data, show_notes
from pbsc.cli._spelling import as_flag
from pbsc.io import HALFWAY_BITS, Data, read_again

# These describe one file, and are never carried.
_OF_ONE_FILE = {
    "labels",
    "groups",
    "kind",
    "separator",
    "decimal",
    "encoding",
    "header",
    "skip_rows",
}
_CARRIED = {field.name for field in fields(Reading)} - _OF_ONE_FILE
# These say where values stand, and are dropped, group by group, if a new file is laid out
# otherwise. The rest say what values mean, and always hold.
_LAYOUT = (
    ("sheet", "variable"),
    ("group_column",),
    ("mirror",),
    ("label_column",),
    ("id_column",),
    ("format", "text_column", "set_column", "score_column"),
)
_TELLING_FORMATS = ("pairs", "blast", "lines", "smiles")  # which the content alone may not tell
_TABLES = ("csv", "tsv", "whitespace", "xlsx")
_ITEM_COLUMNS = {"text_column", "set_column"}
_SPARE_COLUMNS = {"id_column", "label_column", "group_column"}
_STANDS_FOR = {("vector", "matrix"), ("vector", "distance"), ("string", "molecule")}


def reading_to_keep(data: Data, options: dict[str, Any]) -> dict[str, Any]:
    """Return the notes that `read_for` needs."""
    kept = {option: value for option, value in options.items() if option in _CARRIED}
    if kept.get("format") not in _TELLING_FORMATS:
        kept.pop("format", None)
    kept |= data._settled
    if "labels" in options:  # it names a column of that file
        kept.pop("label_column", None)
    is_numbered = kept.get("group_column", "").lstrip("-").isdigit()
    if "groups" in options or ("labels" in options and is_numbered):
        kept.pop("group_column", None)
    notes = {"reading": kept, "kind": data.kind, "format": data.format}
    return notes | ({"width": data._width} if kept.get("score_column", "").isdigit() else {})


def notes_of(model: Any) -> dict[str, Any]:
    """Return the notes of `pbsc fit` that are well formed. A model from Python has none."""
    notes = getattr(model, "_notes_", {})
    tests = {
        "reading": lambda x: type(x) is dict and all(map(_is_option, x.items())),
        "kind": lambda x: type(x) is str,
        "format": lambda x: type(x) is str,
        "width": lambda x: type(x) is int,
        "n_items": lambda x: type(x) is int,
        "n_groups": lambda x: type(x) is int,
        "delta": lambda x: type(x) is float,
        "holdout": lambda x: type(x) is list and [*map(type, x)] == [int, int],
    }
    return {name: notes[name] for name, test in tests.items() if test(notes.get(name))}


def _is_option(entry: tuple[Any, Any]) -> bool:
    return entry[0] in _CARRIED and type(entry[1]) in (str, float, int, bool, list)


def kind_of(model: Any) -> str:
    """Return the kind of data to read for a model. Only the notes tell SMILES from other text."""
    own = model._summary().kind
    if own in MATRIX_KINDS:
        return str(own)
    return str(notes_of(model).get("kind") or own or model.similarity_.kind)


def read_for(model: Any, name: str, given: dict[str, Any], quiet: bool) -> Data:
    """Read data to predict from, as the model's own was read wherever that fits."""
    kind, notes = kind_of(model), notes_of(model)
    if is_data_set(name):
        data = load_data(name, given, quiet=quiet)
    else:
        needs = {"kind": kind, "training": model._summary().columns}
        try:
            data = _first_that_reads(name, notes, needs | given, quiet)
        except ValueError as error:
            flags = as_flags(notes.get("reading", {}))
            read_with = f", and was fitted with {flags}" if flags else ""
            error.add_note(f"(The model takes data of kind {kind}{read_with}.)")
            raise
    if data.kind != kind and (data.kind, kind) not in _STANDS_FOR:
        raise ValueError(f"The model takes data of kind {kind}, but {name} is of kind {data.kind}.")
    _compare_with_training(model, notes, data)
    return data


def _first_that_reads(name: str, notes: dict[str, Any], given: dict[str, Any], quiet: bool) -> Data:
    choices = list(_ever_fewer(notes.get("reading", {}), given))
    errors: dict[bool, ValueError] = {}
    for carried in choices:
        lost = {k: v for k, v in choices[0].items() if k in _LAYOUT[-1] and k not in carried}
        try:
            data = read_again(name, carried, **given)
            if "score_column" in carried:
                _require_width(name, data, notes.get("width"))
            if carried.keys() & _SPARE_COLUMNS:
                _require_features(name, data, given["training"])
        except ValueError as error:
            errors[bool(lost)] = error
            continue
        if lost.keys() & _ITEM_COLUMNS and data.format in (*_TABLES, "jsonl"):
            raise errors[False]  # another of the table's columns is no stand-in for the items'
        if "score_column" in lost and {data.format, notes.get("format")} == {"pairs", "blast"}:
            raise errors[False]  # only one of the two converts its scores
        # A column of groups is only carried so that it is not taken for a feature.
        if told := {k: v for k, v in carried.items() if k != "group_column"}:
            note(f"Reading {name} as at fit: {as_flags(told)}", quiet)
        if lost:
            warn(f"{as_flags(lost)} does not fit {name}, which is read as {data.format}.")
        show_notes(data, quiet)
        return data
    raise errors[False]


def _require_width(name: str, data: Data, at_fit: int | None) -> None:
    """A column's number says nothing about a list with other columns."""
    if at_fit and data._width not in (0, at_fit):
        raise ValueError(
            f"{name} has {data._width} columns, where the training file had {at_fit}. Number its "
            "column of scores with --score-column."
        )


def _require_features(name: str, data: Data, training: Any) -> None:
    """In a table without labels or IDs, the number of their column is that of a feature."""
    is_table = data.kind in (*MATRIX_KINDS, "vector")
    if is_table and isinstance(training, int) and (count := data.data.shape[1]) < training:
        raise ValueError(f"{name} has {count:,} columns of values, where {training:,} belong.")


def _ever_fewer(kept: dict[str, str], given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the options to try, each choice of groups to drop in turn, the fewest first."""
    overridden = set(given) | ({"label_column"} if "labels" in given else set())
    if overridden & _ITEM_COLUMNS:
        overridden |= _ITEM_COLUMNS
    usable = {k: v for k, v in kept.items() if k not in overridden}
    groups = [group for group in _LAYOUT if usable.keys() & group]
    for dropped in range(2 ** len(groups)):
        names = [name for i, group in enumerate(groups) if dropped >> i & 1 for name in group]
        yield {k: v for k, v in usable.items() if k not in names}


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
    items = [voter.item for voter in model._voters()] if data.kind == "set" else []
    if items and set().union(*items).isdisjoint(set().union(*data.data)):
        warn(
            "No member of these sets occurs in the model's items. Check --set-column and "
            "--set-separator.",
        )
