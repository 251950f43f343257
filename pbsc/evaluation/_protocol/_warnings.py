"""Gathering warnings where they arise, so that each is shown once."""

import contextlib
import re
import threading
import warnings
from collections.abc import Iterator
from typing import Any, ClassVar

from pbsc._advice import Message, message_of

Caught = list[tuple[type[Warning], str]]


class _Listeners:
    """The warning hook is global, and a Dask worker runs tasks on several threads at once."""

    lock = threading.Lock()
    by_thread: ClassVar[dict[int, Caught]] = {}
    restore = contextlib.ExitStack()


def _record(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
    listeners = dict(_Listeners.by_thread)
    own = listeners.get(threading.get_ident())
    for caught in listeners.values() if own is None else [own]:
        if (category, str(message)) not in caught:
            caught.append((category, message_of(message)))


@contextlib.contextmanager
def gathered() -> Iterator[Caught]:
    """Give the distinct warnings of this thread, and of the threads that it starts."""
    caught: Caught = []
    with _Listeners.lock:
        if not _Listeners.by_thread:
            _Listeners.restore.enter_context(warnings.catch_warnings(action="always"))
            warnings.showwarning = _record
        _Listeners.by_thread[threading.get_ident()] = caught
    try:
        yield caught
    finally:
        with _Listeners.lock:
            del _Listeners.by_thread[threading.get_ident()]
            if not _Listeners.by_thread:
                _Listeners.restore.close()


def merged(by_method: dict[str, Caught]) -> Caught:
    """Return one of the warnings that differ only in figures or labels, with who gave them."""
    alike: dict[str, tuple[type[Warning], str, list[str]]] = {}
    for name, caught in by_method.items():
        for category, text in caught:
            pattern = re.sub(r"\d[\d.,]*(e[+-]?\d+)?|(?<= )'.*?'", "", text)
            *_, names = alike.setdefault(pattern, (category, text, []))
            if name not in names:
                names.append(name)
    return [(kind, Message(", ".join(names), ": ", text)) for kind, text, names in alike.values()]
