"""Progress on standard error: the open stages of a fit, and how long each has left.

    with whole_fit(verbose, way_out):
        with stage("Tuning", len(settings)) as advance:
            ...

Stages nest. They are silent outside a verbose fit and when a worker thread opens them, but any
thread may call `advance`.
"""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from pbsc._advice import Message, printable, warn

_QUIET_SECONDS = 1.0  # quicker work shows nothing
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 30.0
_TRIAL_SECONDS = 5.0  # how long a stage runs before its pace is believed
_LONG_SECONDS = 300.0


def in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:,.1f} hours"


@dataclass(eq=False)
class _Stage:
    label: str
    total: float | None
    done: float = 0
    started: float = field(default_factory=lambda: time.monotonic())
    expected_end: float | None = None

    def share(self) -> float | None:
        return min(self.done / self.total, 1.0) if self.total else None

    def status(self, inner: "list[_Stage]") -> str:
        """Say how far it has come. It cannot end before the stages that are open inside it."""
        now, share = time.monotonic(), self.share()
        words = [] if share is None else [f"{share:.0%}"]
        words.append(f"{in_words(now - self.started)} so far")
        if (self.expected_end or now) > now:
            end = max(one.expected_end or now for one in (self, *inner))
            words.append(f"about {in_words(end - now)} left")
        return ", ".join(words)


@dataclass
class _OpenFit:
    whole: _Stage
    way_out: str
    stages: list[_Stage] = field(default_factory=list)
    counting: threading.Lock = field(default_factory=threading.Lock)
    has_warned: bool = False

    def give_notice(self, seconds: float) -> None:
        if seconds >= _LONG_SECONDS and not self.has_warned:
            self.has_warned = True
            warn(Message(f"This will take about {in_words(seconds)}. ", self.way_out))


_fit: ContextVar[_OpenFit | None] = ContextVar("fit", default=None)
_screen = threading.Lock()  # fits on several threads must not draw over each other


@contextlib.contextmanager
def whole_fit(verbose: int, way_out: str = "", *, title: str = "Fitting") -> Iterator[None]:
    """Gather the stages inside, and show them if `verbose`. A fit within a fit joins it.

    With a `way_out`, a stage whose pace promises many minutes warns, verbose or not.
    """
    fit = _fit.get() or _OpenFit(_Stage(title, None), way_out)
    outer_way_out, fit.way_out = fit.way_out, fit.way_out or way_out
    token = _fit.set(fit)
    try:
        with _showing(fit) if verbose else contextlib.nullcontext():
            yield
    finally:
        fit.way_out = outer_way_out
        _fit.reset(token)


@contextlib.contextmanager
def stage(label: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Give `advance(amount=1)`, which counts work towards `total`. Units should cost alike."""
    fit = _fit.get()
    if fit is None:
        yield lambda amount=1: None
        return
    this = _Stage(label, total)

    def advance(amount: float = 1) -> None:
        with fit.counting:
            this.done += amount
            if share := this.share():
                spent = time.monotonic() - this.started
                this.expected_end = this.started + spent / share
                if fit.way_out and spent >= _TRIAL_SECONDS:
                    fit.give_notice(spent / share - spent)

    fit.stages.append(this)
    try:
        yield advance
    finally:
        fit.stages.remove(this)


@contextlib.contextmanager
def progress(label: str, total: float | None, verbose: int) -> Iterator[Callable[..., None]]:
    """A stage that may also run outside any fit, and then shows itself if `verbose`."""
    with whole_fit(verbose, title=""), stage(label, total) as advance:
        yield advance


def expect(seconds: float, way_out: str) -> None:
    """Take an estimate of the rest of the fit. Many minutes get one warning, with the way out.

    Later stages that prove slow give this way out too, as it knows more of the data.
    """
    fit = _fit.get() or _OpenFit(_Stage("", None), "")
    fit.whole.expected_end = time.monotonic() + seconds
    fit.way_out = way_out
    fit.give_notice(seconds)


@contextlib.contextmanager
def _showing(fit: _OpenFit) -> Iterator[None]:
    """Draw from a thread, since a stage may sit in one call of LAPACK for a minute."""
    if not _screen.acquire(blocking=False):
        yield
        return
    over = threading.Event()

    def keep_drawing() -> None:
        if over.wait(_QUIET_SECONDS):
            return
        with contextlib.suppress(OSError, ValueError), _view() as draw:  # stderr may be closed
            while not over.is_set():
                draw([one for one in (fit.whole, *fit.stages) if one.label])
                over.wait(_REDRAW_SECONDS)

    drawer = threading.Thread(target=keep_drawing, name="pbsc progress", daemon=True)
    try:
        drawer.start()
        yield
    finally:
        over.set()
        _screen.release()
        if drawer.is_alive():
            drawer.join()


_Draw = Callable[[list[_Stage]], None]


def _view() -> contextlib.AbstractContextManager[_Draw]:
    from rich.console import Console

    console = Console(stderr=True)
    if console.is_jupyter:
        return _notebook_line()
    return _terminal_bars(console) if console.is_interactive else _log_lines()


@contextlib.contextmanager
def _terminal_bars(console: Any) -> Iterator[_Draw]:
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def draw(stages: list[_Stage]) -> None:
        table = Table.grid(padding=(0, 1))
        for depth, one in enumerate(stages):
            label = Text("  " * depth + printable(one.label))
            label.truncate(max(console.width - 64, 16), overflow="ellipsis")
            bar = ProgressBar(one.total or None, one.done, width=20)
            table.add_row(label, bar, Text(one.status(stages[depth + 1 :])))
        live.update(table, refresh=True)

    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        yield draw


@contextlib.contextmanager
def _notebook_line() -> Iterator[_Draw]:
    """Rewrite one line, as rich's own display needs widgets that many notebooks lack."""
    shown = ""

    def write(line: str) -> None:
        nonlocal shown
        if line != shown:
            print(f"\r{line:{len(shown)}}", end="", file=sys.stderr, flush=True)
            shown = line

    yield lambda stages: write(_one_line(stages))
    write("")


@contextlib.contextmanager
def _log_lines() -> Iterator[_Draw]:
    """Write a line for each stage that proves long, and then one now and again."""
    told: list[_Stage] = []
    last = time.monotonic()

    def draw(stages: list[_Stage]) -> None:
        nonlocal told, last
        now = time.monotonic()
        long = [one for one in stages if now - one.started >= _QUIET_SECONDS]
        is_new = any(one not in told for one in long[:2])  # deeper stages may come by the hundred
        if long and (is_new or now - last >= _LOG_SECONDS):
            print(_one_line(long), file=sys.stderr, flush=True)
            told, last = long, now

    yield draw


def _one_line(stages: list[_Stage]) -> str:
    parts = (f"{one.label} ({one.status(stages[i + 1 :])})" for i, one in enumerate(stages))
    return printable(" > ".join(parts))
