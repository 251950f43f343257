"""How the readers word what they refuse."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any

from pbsc._advice import Argument, Message, Part, message_of

Way = tuple[str, dict[str, Any]]  # when it is the right one, and the options
AS_LINES: Way = ("For one plain text a line", {"format": "lines"})


class UnreadableError(ValueError):
    """A refusal with other ways to read the file, of which `read` suggests those that work."""

    def __init__(self, cause: str, *ways: Way) -> None:
        super().__init__(cause)
        self.ways = ways


def refusal(*parts: Part) -> ValueError:
    return ValueError(Message(*parts))


def suggestion(way: Way) -> Message:
    when, options = way
    parts = [part for item in options.items() for part in (" and ", Argument(*item))]
    return Message(f"{when}, pass ", *parts[1:], ".")  # type: ignore[arg-type]


@contextlib.contextmanager
def naming_file(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put a file's name before the errors about it."""
    try:
        yield
    except ValueError as error:
        raise refusal(f"{os.fspath(path)}: ", message_of(error)) from error.__cause__


def shown(text: object) -> str:
    """Quote a piece of a file, cut short and with control characters made visible."""
    text = str(text)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(names: Sequence[object], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + rest
