"""Loading a data set by its name."""

import difflib
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._advice import Argument, Message, Phrase
from pbsc.datasets._content import Content
from pbsc.datasets._readers import READERS
from pbsc.datasets._registry import SUPPLIED, Entry, entries

File = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A labelled data set, as `load` returns it.

    Attributes
    ----------
    name : str
        The name that `load` knows it by.
    kind : {"matrix", "string", "graph", "set", "vector", "series", "record"}
        What `data` holds.
    data : ndarray or list
        A square float64 matrix of similarities; a float64 array with a vector in each row; or a
        list of strings, networkx graphs, sets, series (arrays) or records (dicts).
    target : ndarray of shape (n_items,)
        The class of each item.
    credit : str
        Who made the data. Cite them when you publish.
    note : str
        What to know before trusting a result on it; empty if nothing.
    ids : list of str or None
        The name of each item, where the source gives one.
    groups : ndarray or None
        A group for each item, where related items should stay on one side of a split.
    is_test : ndarray of bool or None
        Which items are in the published test part, where there is one.
    """

    name: str
    kind: str
    data: Any
    target: NDArray[Any]
    credit: str
    note: str = ""
    ids: list[str] | None = None
    groups: NDArray[Any] | None = None
    is_test: NDArray[np.bool_] | None = None

    def __repr__(self) -> str:
        size = f"{len(self.target)} items, {len(np.unique(self.target))} classes"
        return f"<Dataset {self.name!r}: {self.kind}, {size}>"


def names() -> list[str]:
    """Return the names that `load` takes."""
    return list(entries())


def load(name: str, *, matrix: File | None = None, labels: File | None = None) -> Dataset:
    """Return the data set called `name`.

    Files are looked for in `$PBSC_DATA`, then in the user's cache, and else are downloaded into
    the cache. Each is checked against its SHA-256. "splice", "ringnorm", "tic-tac-toe" and
    "waveform" need no files.

    Parameters
    ----------
    name : str
        One of `names()`.
    matrix, labels : path, optional
        Your own files for a set with no public copy ("yeast-5-7", "amazon-47", "patrol",
        "face-rec", "mirex07"), in any format that `pbsc.io.read` takes. `labels` can be left out
        if the matrix file holds them.

    Raises
    ------
    ValueError
        If the name is unknown, or your files do not fit together.
    OSError
        If the data cannot be had. The message says how to provide it.

    Examples
    --------
    >>> load("splice")
    <Dataset 'splice': string, 3190 items, 3 classes>
    """
    entry = entry_of(name)
    if entry.reader == SUPPLIED:
        content = _read_supplied(entry.name, matrix, labels)
    elif matrix is not None or labels is not None:
        raise ValueError(
            Message(
                f"{entry.name!r} has its own files: leave out ",
                Argument("matrix"),
                " and ",
                Argument("labels"),
                ", or read yours with pbsc.io.read.",
            )
        )
    else:
        paths = entry.source.fetch() if entry.source else []
        content = Content(*READERS[entry.reader](*paths, **entry.options))
    return Dataset(
        entry.name, entry.kind, credit=entry.credit, note=entry.note, **content._asdict()
    )


def entry_of(name: str) -> Entry:
    if not isinstance(name, str):
        raise TypeError(f"A data set's name is a string, not {name!r}. Files go to pbsc.io.read.")
    key = name.lower().replace("_", "-")
    if key not in entries():
        close = difflib.get_close_matches(key, names(), n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"No data set is called {name!r}.{hint} Known: {', '.join(names())}.")
    return entries()[key]


def _read_supplied(name: str, matrix: File | None, labels: File | None) -> Content:
    if matrix is None:
        raise FileNotFoundError(
            Message(
                f"No public copy of {name!r} is known, so you must supply its square matrix and "
                "its labels. ",
                Phrase(
                    f"Call pbsc.datasets.load({name!r}, matrix=FILE, labels=FILE).",
                    "Run: pbsc evaluate FILE --labels FILE",
                ),
            )
        )
    from pbsc.io import read

    content = read(matrix, labels=labels)
    shape: tuple[int, ...] = getattr(content.data, "shape", ())
    if len(shape) != 2 or shape[0] != shape[1]:
        found = f"a table of shape {shape}" if shape else "a list of items"
        raise ValueError(f"{name!r} is a square matrix, but {matrix} holds {found}.")
    if content.kind == "distance":
        raise ValueError(
            f"{name!r} holds similarities, but {matrix} holds distances. Read it with "
            'pbsc.io.read, and fit with similarity="distance".'
        )
    if content.target is None:
        raise ValueError(f"{matrix} holds no labels: pass labels=FILE too.")
    return Content(np.asarray(content.data, dtype=np.float64), np.asarray(content.target))
