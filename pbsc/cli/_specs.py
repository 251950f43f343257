"""Values typed in a shell: `spectrum:n=4,unit=word` and `q=0.1`."""

import ast
import re
from typing import Any

from pbsc._inputs import MATRIX_MODES
from pbsc.similarity import get

_WORDS = {"true": True, "false": False, "none": None, "inf": float("inf")}
_COMMA_OUTSIDE_BRACKETS = re.compile(r"""(?:"[^"]*"|'[^']*'|\([^)]*\)|\[[^]]*\]|\{[^}]*\}|[^,])+""")


def parse_value(text: str) -> Any:
    """Read a number, a list, a dict, true, false or none. Anything else is text."""
    text = text.strip()
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


def parse_settings(pairs: list[str], flag: str) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name.strip():
            raise ValueError(
                f"{flag}: {pair!r} is not NAME=VALUE. Put a list in brackets, as in 'n=[1,3]'."
            )
        settings[name.strip().replace("-", "_")] = parse_value(value)
    return settings


def parse_similarity(specs: list[str] | None) -> Any:
    """Return what estimators take as `similarity=`, or None if the data is to decide."""
    found = [_measure(name, options) for spec in specs or () for name, options in _split(spec)]
    if len(found) > 1 and (modes := [one for one in found if one in MATRIX_MODES]):
        raise ValueError(f"--similarity {modes[0]} says how to read a matrix. Give it alone.")
    return found if len(found) > 1 else next(iter(found), None)


def _split(spec: str) -> list[tuple[str, list[str]]]:
    """Cut `a:x=1,y=2,b` into measures and options. `a(x=1)`, as a measure prints, works too."""
    if called := re.fullmatch(r"\s*(\w+)\((.*)\)\s*", spec):
        spec = f"{called[1]}:{called[2]}"
    measures: list[tuple[str, list[str]]] = []
    for part in _COMMA_OUTSIDE_BRACKETS.findall(spec) or [""]:
        if named := re.fullmatch(r"\s*([A-Za-z][\w-]*)\s*(?::(.*))?", part):
            measures.append((named[1], [named[2]] if named[2] else []))
        elif measures and measures[-1][1]:
            measures[-1][1].append(part)
        else:
            raise ValueError(
                f"--similarity {spec!r} is not NAME or NAME:OPTION=VALUE,OPTION=VALUE."
            )
    return measures


def _measure(name: str, options: list[str]) -> Any:
    name = name.lower().replace("-", "_")
    if name not in (*MATRIX_MODES, "auto"):
        return get(name, **parse_settings(options, "--similarity"))
    if options:
        raise ValueError(f"--similarity {name} takes no options.")
    return name
