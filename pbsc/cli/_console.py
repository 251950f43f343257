"""What goes to the terminal: results, notes, warnings and errors."""

import contextlib
import functools
import io
import os
import re
import stat
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import typer

from pbsc._advice import printable, warn
from pbsc.cli._spelling import in_shell_words

_MISTAKES = (ValueError, TypeError, OSError, MemoryError, ImportError)
_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended
_CONTROL_CODE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def note(text: str, quiet: bool = False) -> None:
    if not quiet:
        print(printable(" ".join(in_shell_words(text).splitlines())), file=sys.stderr)


def warn_unused(flag: str, value: object, reason: str) -> None:
    """Say that a flag changes nothing, if it was given."""
    if value is not None:
        warn(f"--{flag} has no effect: {reason}.")


def show(result: object) -> None:
    with _naming_standard_output():
        print(result)


def show_table(rows: Iterable[Sequence[Any]]) -> None:
    """Print CSV. A file gets IDs and labels as they are; a pipe may well end in a terminal."""
    from pbsc.io import write_table

    if not _goes_to_a_file():
        defused = printable if sys.stdout.isatty() else _without_control_codes
        rows = ([defused(x) if isinstance(x, str) else x for x in row] for row in rows)
    with _naming_standard_output():
        write_table(sys.stdout, rows)


def _goes_to_a_file() -> bool:
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False


def _without_control_codes(text: str) -> str:
    return _CONTROL_CODE.sub(lambda code: repr(code[0])[1:-1], text)


@contextlib.contextmanager
def _naming_standard_output() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        error.filename = error.filename or "standard output"
        raise


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command tidy warnings, and one message with status 2 for a user's mistake."""

    @functools.wraps(command)
    def run(**values: Any) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # results are UTF-8 wherever they are piped
            encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
        try:
            with _tidy_warnings():
                command(**values)
        except BrokenPipeError:
            _drop_pending_output()
            raise typer.Exit(_CLOSED_PIPE) from None
        except _MISTAKES as error:
            note(f"Error: {_explained(error)}")
            _drop_pending_output()
            raise typer.Exit(2) from None

    return run


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    text = " ".join(map(in_shell_words, [error, *getattr(error, "__notes__", ())])).strip()
    if isinstance(error, MemoryError) and not (text and type(error) is MemoryError):
        return "Out of memory. Use fewer items, or --prototypes."  # from Python or NumPy
    return text


def _drop_pending_output() -> None:
    """Python flushes once more at exit, and would report a closed pipe or a full disk again."""
    try:
        sys.stdout.flush()
    except OSError:
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextlib.contextmanager
def _tidy_warnings() -> Iterator[None]:
    shown: set[str] = set()

    def show_once(message: Warning | str, *_: Any, **__: Any) -> None:
        if (text := in_shell_words(message)) not in shown:
            shown.add(text)
            note(f"Warning: {text}")

    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = show_once
        yield
