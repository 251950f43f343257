"""The command `pbsc`. Commands import what they need when they run, so that --help is quick."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return the exit status.

    Parameters
    ----------
    arguments : sequence of str, optional
        What follows `pbsc` in a shell. By default `sys.argv[1:]`.

    Examples
    --------
    >>> main(["--version"])  # doctest: +ELLIPSIS
    pbsc ...
    0
    """
    try:
        from pbsc.cli._app import app

        with _unwinding_when_told_to_end():
            app(args=arguments, prog_name="pbsc")
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 130
    return 0


@contextlib.contextmanager
def _unwinding_when_told_to_end() -> Iterator[None]:
    """By default these signals end Python at once, which leaves workers and partial files."""
    is_main = threading.current_thread() is threading.main_thread()
    known = [one for one in signal.Signals if is_main and one.name in ("SIGTERM", "SIGHUP")]
    taken = [one for one in known if signal.getsignal(one) is signal.SIG_DFL]
    for one in taken:
        signal.signal(one, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for one in taken:
            signal.signal(one, signal.SIG_DFL)
