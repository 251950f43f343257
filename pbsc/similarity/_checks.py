"""Checks on options and on strings, shared by the measures."""

import math
import numbers
import reprlib
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

from pbsc.similarity._base import Similarity
from pbsc.similarity._molecules import is_molecule, without_rdkit_objects


def as_strings(items: Iterable[Any], measure: Similarity) -> list[str]:
    """Return the items in Unicode's composed form (NFC), or name the first that is no string."""
    strings = []
    for position, item in enumerate(items):
        if type(item) is not str and is_molecule(item):
            (item,) = without_rdkit_objects([item])
        if not isinstance(item, str):
            fix = "Decode it first." if isinstance(item, bytes) else ""
            raise wrong_item(measure, "strings", position, item, fix)
        strings.append(unicodedata.normalize("NFC", str(item)))
    return strings


def wrong_item(
    measure: Similarity, expected: str, position: int, item: Any, fix: str = ""
) -> TypeError:
    return TypeError(
        f"{measure.name} compares {expected}, but the item at position {position} is "
        f"{reprlib.repr(item)} ({type(item).__name__}). "
        + (fix or "Convert it, or choose a measure for that kind of item.")
    )


def check_integer(measure: Similarity, option: str, low: int, high: float = math.inf) -> None:
    value = getattr(measure, option)
    if not is_integer(value) or not low <= value <= high:
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise bad_option(measure, option, f"an integer {span}")


def check_number(
    measure: Similarity, option: str, low: float = -math.inf, *, strict: bool = False
) -> None:
    """Require a finite number of at least `low`, or above it if `strict`."""
    value = getattr(measure, option)
    if not is_number(value) or value < low or (strict and value == low):
        limit = "" if low == -math.inf else f" {'above' if strict else 'of at least'} {low:g}"
        raise bad_option(measure, option, f"a finite number{limit}")


def check_weights(measure: Similarity, weights: Any, count: int) -> None:
    listed = isinstance(weights, list | tuple) or getattr(weights, "ndim", 0) == 1
    if not listed or len(weights) != count:
        raise bad_option(measure, "weights", f"a list of {count}, one for each measure")
    if not all(is_number(w) and w >= 0 for w in weights) or not 1e-300 < sum(weights) < 1e300:
        raise bad_option(measure, "weights", "finite numbers of at least 0, and not all 0")


def check_choice(measure: Similarity, option: str, choices: Collection[Any]) -> None:
    if getattr(measure, option) not in tuple(choices):
        raise bad_option(measure, option, f"one of {', '.join(map(repr, choices))}")


def bad_option(measure: Similarity, option: str, expected: str) -> ValueError:
    return ValueError(
        f"{measure.name}: {option} must be {expected}, not {getattr(measure, option)!r}."
    )


def is_integer(value: Any) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and math.isfinite(value)
