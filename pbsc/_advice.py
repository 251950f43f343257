"""Errors and warnings that carry their advice as data, so that Python and the shell each word it.

    raise ValueError(Message("It is too large. Pass ", Argument("prototypes", 1000), "."))

reads `Pass prototypes=1000.` in Python, and `Pass --prototypes 1000.` in the shell. Plain parts,
and so all of the user's own text, are never rewritten.
"""

import json
import re
import sys
import warnings
from dataclasses import dataclass
from types import FrameType
from typing import Any, Self

# Frames that only carry a call from the user's line to ours.
_GO_BETWEENS = {"pbsc", "sklearn", "joblib", "contextlib", "functools"}
# C0 and C1 codes, line separators, and the marks that reverse the direction of a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Argument:
    """An argument of the function or estimator that was called, and perhaps a value for it."""

    name: str
    value: Any = ...

    def __str__(self) -> str:
        if self.value is ...:
            return f"{self.name}="
        quoted = isinstance(self.value, str)
        return f"{self.name}={json.dumps(self.value, ensure_ascii=False) if quoted else self.value}"


@dataclass(frozen=True)
class Learner:
    """An estimator, by the name of its class."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Phrase:
    """Words that differ in more than an argument's spelling. Either side may be empty."""

    python: str
    shell: str

    def __str__(self) -> str:
        return self.python


Part = str | Argument | Learner | Phrase
THE_DATA = Phrase("X", "the data")


class Message(str):
    """The Python wording, which remembers its `parts`. Messages nest; f-strings lose the parts."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        flat = tuple(one for part in parts for one in getattr(part, "parts", (part,)))
        message = super().__new__(cls, "".join(map(str, flat)))
        message.parts = flat
        return message

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.parts


def message_of(problem: BaseException | str) -> Message:
    """Return what an error or a warning says, with its advice if it carries any."""
    said = problem.args[0] if isinstance(problem, BaseException) and problem.args else problem
    return said if isinstance(said, Message) else Message(str(problem))


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep in the package the cause was found."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_back is not None and _is_go_between(frame):
        frame, level = frame.f_back, level + 1
    warnings.warn(category(message), stacklevel=level)


def _is_go_between(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in _GO_BETWEENS


def printable(text: object) -> str:
    """Spell out control characters, so that an ID or a label cannot command a terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))
