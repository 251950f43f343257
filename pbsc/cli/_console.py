"""What goes to the terminal: results, notes, warnings and errors."""

import contextlib
import functools
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import typer

from pbsc._advice import warn
from pbsc.cli._wording import in_shell_words

_MISTAKES = (ValueError, TypeError, OSError, MemoryError, ImportError)
_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


def printable(text: object) -> str:
    """Return one line, in which no character from a user's file can steer the terminal."""
    line = " ".join(str(text).splitlines())
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


def note(text: str, quiet: bool = False) -> None:
    if not quiet:
        print(printable(text), file=sys.stderr)


def warn_unused(flag: str, value: object, reason: str) -> None:
    """Say that a flag changes nothing, if it was given."""
    if value is not None:
        warn(f"--{flag} has no effect: {reason}.")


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
            sys.stdout.flush()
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
    text = " ".join([str(error), *getattr(error, "__notes__", ())]).strip()
    if isinstance(error, MemoryError) and not text:
        return "Out of memory. Use fewer items, or --prototypes."
    return in_shell_words(text)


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

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if (text := in_shell_words(str(message))) not in shown:
            shown.add(text)
            note(f"Warning: {text}")

    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = show
        yield


def check_output(path: Path | None, *inputs: str | Path | None) -> None:
    """Refuse, before any long work, a path that cannot be written or that is an input."""
    if path is None or (path.exists() and not path.is_file() and not path.is_dir()):
        return
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OSError(f"{path} is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise OSError(f"Cannot write {path}: there is no folder {target.parent}.")
    if not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        raise OSError(f"No permission to write {path}. Choose another place.")
    if target.exists() and any(map(target.samefile, _files_among(inputs))):
        raise ValueError(f"{path} is an input, and would be overwritten. Name another file.")


def _files_among(inputs: Iterable[str | Path | None]) -> Iterator[Path]:
    for path in map(Path, filter(None, inputs)):
        if path.is_dir():
            graphs = ("*.txt", "*.txt.gz", "*.graphml*")
            yield from (file for pattern in graphs for file in path.glob(pattern) if file.exists())
        elif path.exists():
            yield path


def file_or_none(path: Path | None) -> Path | None:
    """`-o -` means standard output."""
    return None if str(path) == "-" else path
