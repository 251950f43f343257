"""Telling a file's format, handing it to that format's reader, and checking the advice."""

import dataclasses
import re
import warnings

from pbsc._advice import Argument, Message, message_of, warn
from pbsc.io._columns import KNOWN, are_smiles, key
from pbsc.io._data import Data, count_rows
from pbsc.io._foreign import refuse_foreign, refuse_numbers_as_texts
from pbsc.io._input_file import InputFile
from pbsc.io._messages import AS_LINES, UnreadableError, Way, refusal, shown, suggestion
from pbsc.io._options import ROLE_OPTIONS, Options, require_ids
from pbsc.io._registry import FORMATS, reader_of

_MOST_TITLE_LINES = 4
_NUMBER_CELL = re.compile(r"[\t,;:]-?\d[\d.eE+-]*(?=[\t,;]|$)| \d+[.:]\d+(?= |$)")
_FOR_EVERY_FORMAT = ("format", "kind", "training")
_WITH_PAIRS = ("xlsx", "blast")  # whose readers also serve format="pairs"
_KINDS_FOR = {
    "set_separator": ("set",),
    "set_column": ("set",),
    "text_column": ("string", "set", "molecule", "vector", "series"),
    "columns": ("record",),
    "mirror": ("matrix", "distance"),
}


def read_source(source: InputFile, options: Options) -> Data:
    """Read a file. If that fails, suggest those of the other ways to read it that work."""
    try:
        return _checked(source, options)
    except UnreadableError as error:
        working = [suggestion(way) for way in error.ways if _works(way, source, options)]
        raise refusal(message_of(error), *(Message(" ", one) for one in working)) from None


def _works(way: Way, source: InputFile, options: Options) -> bool:
    if all(getattr(options, name) == value for name, value in way[1].items()):
        return False
    if options.predicting and way[1].get("kind", options.kind) != options.kind:
        return False  # the model has settled the kind
    try:
        with warnings.catch_warnings(action="ignore"):
            other = dataclasses.replace(options, **way[1])
            _checked(source.under(other), other)
    except (ValueError, MemoryError, ImportError):
        return False
    return True


def _checked(source: InputFile, options: Options) -> Data:
    format = options.format
    if format == "pairs":
        format = next((one for one in _WITH_PAIRS if reader_of(one).recognises(source)), format)
    format = format or _recognised(source)
    data = _read_as(format, source, options) if format else _read_unknown(source, options)
    if count_rows(data.data) == 0:
        raise ValueError("It holds no items.")
    if data.ids is not None:
        require_ids(data.ids, "the items")
    if options.kind not in (None, data.kind):
        raise UnreadableError(
            f"Read as {data.format}, it holds data of kind {data.kind!r}, where {options.kind!r} "
            "is wanted.",
            ("To read it as that", {"kind": data.kind}),
            AS_LINES,
        )
    if data.kind == "string" and options.kind is None and are_smiles(data.data):
        way = "The texts look like SMILES. To compare them as molecules", {"kind": "molecule"}
        data.notes.append(suggestion(way))
    return data


def _recognised(source: InputFile) -> str | None:
    return next((name for name in FORMATS if reader_of(name).recognises(source)), None)


def _read_as(format: str, source: InputFile, options: Options) -> Data:
    data = reader_of(format).read(source, options)
    data.format = data.format or format
    data._options = data._options or reader_of(format).OPTIONS
    return data


def _read_unknown(source: InputFile, options: Options) -> Data:
    """It is another format under a title, one that is not read, or else a table."""
    refuse_foreign(source)
    misfit = None
    if titled := _under_a_title(source, options):
        format, below = titled
        try:
            data = _read_as(format, source.under(below), below)
        except ValueError as error:
            misfit = Message(f"It looks like {format} under a title. ", message_of(error))
        else:
            warn(f"{shown(source.sample[0])} is skipped as a title, and the rest read as {format}.")
            return data
    data = _read_as("csv", source, options)
    if data.format == "lines" and misfit:
        raise UnreadableError(misfit, AS_LINES)
    if data.kind == "string" and options.text_column is None and options.kind is None:
        refuse_numbers_as_texts(data)
    return data


def _under_a_title(source: InputFile, options: Options) -> tuple[str, Options] | None:
    headings = map(key, re.split(r"[\t,;|]", source.sample[0][:1000]))
    if options.header is not None or not (KNOWN - {"title"}).isdisjoint(headings):
        return None
    for count in range(1, min(_MOST_TITLE_LINES, len(source.sample) // 2) + 1):
        above, below = (line[:1000].rstrip() for line in source.sample[count - 1 : count + 1])
        if len(_NUMBER_CELL.findall(above)) > 1 or above.count("\t") == below.count("\t") > 0:
            return None  # a line of data, even a damaged one, is no title
        if format := _recognised(source.sampled_from(count)):
            return format, dataclasses.replace(options, skip_rows=source.lines_before(count))
    return None


def warn_of_idle_options(given: list[str], data: Data) -> None:
    """Name the options that the reader had no use for."""
    for name in given:
        if not _is_used(name, data):
            unused = f" has no effect: the file is read as {data.format}, of kind {data.kind!r}."
            warn(Message(Argument(name), unused))


def _is_used(option: str, data: Data) -> bool:
    """A table can hold many things, and some of its options suit only one of them."""
    if option not in (*_FOR_EVERY_FORMAT, *data._options):
        return False
    if option == "score_column":
        return data.format in ("pairs", "blast")
    if option in ROLE_OPTIONS:
        return data.format != "pairs"
    return data.kind in _KINDS_FOR.get(option, (data.kind,))
