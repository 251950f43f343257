"""Copy, compare and show the options of a measure, which may hold other measures."""

import functools
import inspect
from typing import Any

import numpy as np


@functools.cache
def defaults_of(measure: type) -> dict[str, Any]:
    """Return each option's default. That of a required option equals no value."""
    options = inspect.signature(measure).parameters.values()
    named = (one for one in options if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD))
    return {one.name: one.default for one in named}


def copied(value: Any) -> Any:
    if _is_measure(value):
        return value._copy()
    if type(value) is dict:
        return {key: copied(entry) for key, entry in value.items()}
    if isinstance(value, np.ndarray):
        return value.copy()
    return type(value)(map(copied, value)) if type(value) in (list, tuple) else value


def are_same(first: Any, second: Any) -> bool:
    try:
        return bool(_plain(first) == _plain(second))
    except (TypeError, ValueError):  # a table compares cell by cell
        return first is second


def _plain(value: Any) -> Any:
    """Return an option as JSON would, so that a measure equals its saved copy."""
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return value.tolist() if hasattr(value, "tolist") else value


def short_text(value: Any) -> str:
    if _is_measure(value):
        return str(value)
    if callable(value):
        return getattr(value, "__name__", type(value).__name__)
    if isinstance(value, float):
        return f"{value:g}"
    # Measures and weights are never cut, since they are what tells one blend from another.
    if isinstance(value, list):
        return f"[{', '.join(map(short_text, value))}]"
    if isinstance(value, dict) and not any(isinstance(entry, dict) for entry in value.values()):
        return f"{{{', '.join(f'{key!r}: {short_text(entry)}' for key, entry in value.items())}}}"
    text = " ".join(repr(value.item() if getattr(value, "ndim", 1) == 0 else value).split())
    return text if len(text) <= 30 else f"{text[:27]}..."


def _is_measure(value: Any) -> bool:
    return hasattr(type(value), "_from_leaves")  # `Similarity` itself imports this file
