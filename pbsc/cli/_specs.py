"""Values typed in a shell: `spectrum:n=4,unit=word`, `blend(measures=[lcs, hamming])`, `q=0.1`."""

import ast
import contextlib
import re
from collections.abc import Iterator
from typing import Any

from pbsc._inputs import MATRIX_MODES
from pbsc.similarity import get

_WORDS = {"true": True, "false": False, "none": None, "inf": float("inf")}
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|.""", re.DOTALL)


class _NoValue(Exception):
    """The text is Python, but not of the kinds that stand for a value."""


def parse_value(text: str) -> Any:
    """Read a number, true, false, none, a measure, or a list or dict of them. The rest is text.

    >>> parse_value("[1, inf, word]"), parse_value("1e"), str(parse_value("spectrum(n=2)"))
    ([1, inf, 'word'], '1e', 'spectrum(n=2)')
    """
    text = text.strip()
    try:
        tree = ast.parse(text, mode="eval").body
    except (ValueError, SyntaxError, MemoryError, RecursionError):
        return text
    try:
        return _WORDS.get(text.lower(), text) if isinstance(tree, ast.Name) else _value(tree)
    except _NoValue:
        return text


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Name(word):
            return _WORDS.get(word.lower(), word)
        case ast.List(parts):
            return [_value(part) for part in parts]
        case ast.Tuple(parts):
            return tuple(_value(part) for part in parts)
        case ast.Dict(keys, values):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True)}
        case ast.Call(ast.Name(name), [], options) if all(one.arg for one in options):
            return get(name, **{str(one.arg): _value(one.value) for one in options})
    try:
        return ast.literal_eval(node)  # type: ignore[arg-type]
    except (ValueError, TypeError):
        raise _NoValue from None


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
    measures: list[tuple[str, list[str]]] = []
    for part in list(_between_commas(spec)) or [""]:
        if called := re.fullmatch(r"\s*(\w+)\((.*)\)\s*", part, re.DOTALL):
            measures.append((called[1], list(_between_commas(called[2]))))
        elif named := re.fullmatch(r"\s*([A-Za-z][\w-]*)\s*(?::(.*))?", part):
            measures.append((named[1], [named[2]] if named[2] else []))
        elif measures and measures[-1][1]:
            measures[-1][1].append(part)
        else:
            raise ValueError(
                f"--similarity {spec!r} is not NAME or NAME:OPTION=VALUE,OPTION=VALUE."
            )
    return measures


def _between_commas(text: str) -> Iterator[str]:
    """Cut at the commas that are outside all brackets and quotes."""
    part, depth = "", 0
    for token in _TOKEN.findall(text):
        depth += (token in "([{") - (token in ")]}")
        if token != "," or depth > 0:
            part += token
        elif part:
            yield part
            part = ""
    if part:
        yield part


def _measure(name: str, options: list[str]) -> Any:
    name = name.lower().replace("-", "_")
    if name == "auto" and len(options) == 1 and "=" not in options[0]:
        return f"auto:{options[0].strip().lower()}"
    if name not in (*MATRIX_MODES, "auto"):
        return get(name, **parse_settings(options, "--similarity"))
    if options:
        raise ValueError(f"--similarity {name} takes no options.")
    return name


def parse_power(text: str | None) -> Any:
    """Read a number, a list with or without brackets, or auto."""
    value = 1 if text is None else parse_value(text)
    return list(value) if isinstance(value, tuple) else value


def parse_prototypes(text: str | None) -> int | str | None:
    """Return what estimators take as `prototypes=`."""
    word = "auto" if text is None else text.strip().lower()
    if word in ("auto", "all"):
        return "auto" if word == "auto" else None
    with contextlib.suppress(ValueError):
        if int(word) > 0:
            return int(word)
    raise ValueError(f"--prototypes {text} is not valid. Use a positive whole number, auto or all.")
