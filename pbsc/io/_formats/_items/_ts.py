"""The .ts files of aeon and sktime: `@` lines, then `v,v,v:v,v,v:label` for each series."""

import re

from pbsc._advice import warn
from pbsc._types import Floats
from pbsc.io._columns import as_target
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._kinds import series_data
from pbsc.io._messages import shown
from pbsc.io._options import TEXT_OPTIONS, Options
from pbsc.io._tables import Grid

OPTIONS = TEXT_OPTIONS

_KEYWORD = r"@(problemname|timestamps|missing|univariate|equallength|classlabel|targetlabel)\s"
_STAMPED = re.compile(r"\(([^()]*),([^(),]*)\)")  # (time, value); a time may hold colons
_COMMENT = ("#", "%")


def recognises(source: InputFile) -> bool:
    lines = (line.lstrip() for line in source.sample)
    first = next((line for line in lines if not line.startswith(_COMMENT)), "")
    return bool(re.match(_KEYWORD, first, re.IGNORECASE))


def read(source: InputFile, options: Options) -> Data:
    settings, lines = _sections(source.text.decode())
    is_on = {name for name, words in settings.items() if words[:1] == ["true"]}
    if "timestamps" in is_on:
        warn("Its time stamps are left out: the values are read in the order written.")
        lines = {number: _STAMPED.sub(r"\2", line) for number, line in lines.items()}
    labels = []
    if is_on & {"classlabel", "targetlabel"}:
        labels = [line.rpartition(":")[2].strip() for line in lines.values()]
        _require_declared(labels, lines, settings.get("classlabel", [])[1:])
        lines = {number: line.rpartition(":")[0] for number, line in lines.items()}
    series = [_channels(line, number) for number, line in lines.items()]
    _require_shapes(series, [*lines], settings)
    target = as_target(labels, needed=options.needs_labels)
    if "targetlabel" in is_on and target is not None:
        target = _channels(",".join(labels), min(lines))[0]
    data = series_data(series, None, target)
    if options.kind == "vector" and not isinstance(data.data, list):
        data.kind = "vector"
    return data


def _sections(text: str) -> tuple[dict[str, list[str]], dict[int, str]]:
    """Return the words of each `@` line, and the lines of data by their numbers."""
    settings: dict[str, list[str]] = {}
    lines = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith(_COMMENT):
            continue
        if "data" in settings and not line.startswith("@"):
            lines[number] = line
        elif "data" not in settings and line.startswith("@"):
            name, *words = line.lower().split()
            settings[name[1:]] = words
        else:
            raise ValueError(
                f"Line {number} is out of place: the @ lines come first, and @data ends them."
            )
    if not lines:
        raise ValueError("It has no series below an @data line.")
    return settings, lines


def _require_declared(labels: list[str], lines: dict[int, str], declared: list[str]) -> None:
    for label, (number, line) in zip(labels, lines.items(), strict=True):
        if ":" not in line:
            raise ValueError(f"Line {number} lacks the ':label' that its header announces.")
        if declared and label not in ("", "?") and label.lower() not in declared:
            raise ValueError(
                f"Line {number} has the label {shown(label)}, which @classLabel lacks."
            )


def _channels(line: str, number: int) -> Floats:
    """Return (channels, time), where a missing value is not finite."""
    channels = Grid(line.replace(":", "\n").encode(), ",", quoting=False)
    if len(channels) != line.count(":") + 1:
        raise ValueError(f"Line {number} has a channel without values.")
    if len(set(channels.widths.tolist())) > 1:
        raise ValueError(f"The channels on line {number} differ in length. Pad them with '?'.")
    try:
        return channels.numbers(range(channels.width), ".", missing=True)
    except ValueError:
        raise ValueError(
            f"Line {number} must hold numbers, or '?' for a missing one, between commas."
        ) from None


def _require_shapes(
    series: list[Floats], numbers: list[int], settings: dict[str, list[str]]
) -> None:
    """A line that was cut short, or labels that the header does not announce, show here."""
    stated = [*settings.get("dimensions", ()), *settings.get("dimension", ()), str(len(series[0]))]
    n_channels = "1" if settings.get("univariate") == ["true"] else stated[0]
    equal = settings.get("equallength") == ["true"]
    for one, number in zip(series, numbers, strict=True):
        if str(len(one)) != n_channels:
            raise ValueError(f"Line {number} has {len(one)} channels, not {shown(n_channels)}.")
        if equal and one.shape != series[0].shape:
            raise ValueError(
                f"Line {number} has {one.shape[1]} values and line {numbers[0]} has "
                f"{series[0].shape[1]}, though @equalLength is true."
            )
