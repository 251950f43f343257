"""Checks on constructor arguments, which scikit-learn defers to `fit`."""

import numbers
from collections.abc import Collection
from typing import Any

import numpy as np

from pbsc._advice import Argument, Message


def positive_values(value: Any, name: str, allow_infinity: bool = False) -> list[float] | None:
    """Read a setting that is a number, a list to choose from, or "auto" (which gives None)."""
    if isinstance(value, str) and value == "auto":
        return None
    values = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    if not values or not all(_is_positive(x, allow_infinity) for x in values):
        raise _invalid(name, value, 'a positive number, a list of them, or "auto"')
    return sorted({float(x) for x in values})


def require_positive(value: Any, name: str, whole: bool = False) -> None:
    if not _is_positive(value, False) or (whole and not isinstance(value, numbers.Integral)):
        kind = "whole number" if whole else "number"
        raise _invalid(name, value, f"a positive {kind}")


def require_n_jobs(value: Any) -> None:
    if value is not None and (not isinstance(value, numbers.Integral) or value == 0):
        raise _invalid("n_jobs", value, "a number of threads, or -1 for all cores")


def require_choice(value: Any, name: str, choices: Collection[Any]) -> None:
    plain = value.item() if isinstance(value, np.generic) else value  # as from a grid in an array
    if not any(type(plain) is type(choice) and plain == choice for choice in choices):
        listed = ", ".join(repr(choice) for choice in choices)
        raise _invalid(name, value, f"one of {listed}")


def _invalid(name: str, value: Any, wanted: str) -> ValueError:
    return ValueError(Message(Argument(name, value), f" is not valid. Use {wanted}."))


def _is_positive(value: Any, allow_infinity: bool) -> bool:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return False
    return bool(float(value) > 0 and (allow_infinity or np.isfinite(float(value))))
