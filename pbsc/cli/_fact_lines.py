"""Facts as text: a name and a value a line."""

import textwrap
from typing import Any

from pbsc._advice import printable

Facts = dict[str, Any]

_MOST_LISTED = 10
_LONGEST_MEASURE = 76


def as_text(facts: Facts, everything: bool = False) -> str:
    """Long lists are cut short, unless `everything` is asked for."""
    lines = {name.replace("_", " "): _lines(name, v, everything) for name, v in facts.items()}
    width = max(map(len, lines)) + 2
    return "\n".join(
        f"{'' if i else name:{width}}{part}"
        for name, entries in lines.items()
        for i, part in enumerate(
            part
            for entry in entries
            for part in textwrap.wrap(printable(entry), 100 - width, break_on_hyphens=False)
        )
    )


def _lines(name: str, value: Any, everything: bool) -> list[str]:
    if name == "certificates":
        none = "none holds for this model. A classifier fitted with --holdout has one."
        return [f"{kind}: {one['statement']}" for kind, one in value.items()] or [none]
    if isinstance(value, dict):
        form = {"compared": "{}: {}", "left_out": "{}: {}", "classes": "{} ({})"}.get(name, "{}={}")
        keys = map(_clipped, value) if name == "compared" and not everything else value
        value = list(map(form.format, keys, map(_short, value.values())))
    if not isinstance(value, list):
        return [_short(value)]
    most = len(value) if everything or name == "parameters" else _MOST_LISTED
    rest = [f"and {len(value) - most:,} more"] if len(value) > most else []
    entries = [*map(str, value[:most]), *rest] or ["none"]
    return entries if name in ("kept", "compared", "left_out") else [", ".join(entries)]


def _clipped(measure: str) -> str:
    """A blend can fill many lines, and the one that was chosen is printed whole anyway."""
    return textwrap.shorten(measure, _LONGEST_MEASURE, placeholder=" ...")


def _short(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}"
    return textwrap.shorten(str(value), 200) if isinstance(value, list | tuple) else str(value)
