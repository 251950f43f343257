"""What a saved field may hold. Sizes have names, and all fields must agree on each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Sizes = dict[str, int]


@dataclass(frozen=True)
class Rule:
    """A test of one value, and its wording for errors and for the documentation."""

    text: str
    holds: Callable[[Any, Sizes], Any]
    required: bool = True
    parts: "dict[str, Rule] | None" = None  # the entries of a record

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.text} or {other.text}",
            lambda value, sizes: self.holds(value, sizes) or other.holds(value, sizes),
        )


def optional(rule: Rule) -> Rule:
    return Rule(f"{rule.text}, if present", rule.holds, False, rule.parts)


def of_type(kind: type, text: str) -> Rule:
    return Rule(text, lambda value, _: type(value) is kind)


def one_of(*choices: Any) -> Rule:
    return Rule(
        " or ".join(map(repr, choices)),
        lambda value, _: any(type(value) is type(c) and value == c for c in choices),
    )


def number(text: str, test: Callable[[float], bool]) -> Rule:
    return Rule(text, lambda value, _: type(value) in (int, float) and test(value))


def has_shape(shape: tuple[int, ...], axes: tuple[str, ...], sizes: Sizes) -> bool:
    """A size that no earlier field has set takes its value from this one."""
    return len(shape) == len(axes) and all(
        sizes.setdefault(axis, n) == n for axis, n in zip(axes, shape, strict=True)
    )


def array(name: str, kinds: str, axes: tuple[str, ...], test: Callable[[Any, Sizes], Any]) -> Rule:
    def holds(value: Any, sizes: Sizes) -> Any:
        if not isinstance(value, np.ndarray) or not has_shape(value.shape, axes, sizes):
            return False
        right_type = value.dtype.kind in kinds and (kinds != "f" or value.itemsize == 8)
        return right_type and np.all(test(value, sizes))

    return Rule(f"{name}[{', '.join(axes)}]", holds)


def floats(*axes: str) -> Rule:
    return array("floats", "f", axes, lambda value, _: np.isfinite(value))


def weights(*axes: str) -> Rule:
    return array("positive floats", "f", axes, lambda value, _: np.isfinite(value) & (value > 0))


def numbers(*axes: str) -> Rule:
    return array("numbers", "iuf", axes, lambda value, _: np.isfinite(value))


def counts(*axes: str, below: str | None = None, distinct: bool = False) -> Rule:
    def test(value: Any, sizes: Sizes) -> Any:
        limit = sizes.get(below or "", math.inf)
        unique = not distinct or len(np.unique(value)) == value.size
        return unique and np.all((value >= 0) & (value < limit))

    rule = array("distinct counts" if distinct else "counts", "i", axes, test)
    return Rule(f"{rule.text} below {below}", rule.holds) if below else rule


def listing(axis: str, kind: type = object, name: str = "items") -> Rule:
    return Rule(
        f"list of {name}[{axis}]",
        lambda value, sizes: (
            type(value) is list
            and has_shape((len(value),), (axis,), sizes)
            and all(isinstance(entry, kind) for entry in value)
        ),
    )


def size(axis: str) -> Rule:
    return Rule(
        f"integer: {axis}",
        lambda value, sizes: (
            type(value) is int and value > 0 and has_shape((value,), (axis,), sizes)
        ),
    )


def record(fields: dict[str, Rule]) -> Rule:
    def holds(value: Any, sizes: Sizes) -> bool:
        if type(value) is dict:
            check_fields(value, fields, sizes)
        return type(value) is dict

    return Rule("dict", holds, parts=fields)


def mapping(text: str, rule: Rule) -> Rule:
    return Rule(
        text,
        lambda value, sizes: (
            type(value) is dict
            and all(type(key) is str and rule.holds(entry, sizes) for key, entry in value.items())
        ),
    )


def check_fields(values: dict[str, Any], rules: dict[str, Rule], sizes: Sizes) -> None:
    for name in values.keys() - rules.keys():
        raise ValueError(f"{name!r} is no field of this format")
    for name, rule in rules.items():
        if name not in values:
            if rule.required:
                raise ValueError(f"{name} is missing")
        elif not rule.holds(values[name], sizes):
            raise ValueError(f"{name} must be {rule.text}")


ANYTHING = Rule("any value", lambda *_: True)
NONE, BOOLEAN = one_of(None), of_type(bool, "boolean")
NUMBER = number("number", lambda _: True)
FINITE = number("finite number", math.isfinite)
POSITIVE = number("positive number", lambda x: 0 < x < math.inf)
COUNT = number("count", lambda x: type(x) is int and x >= 0)
