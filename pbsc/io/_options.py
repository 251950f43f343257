"""The overrides that every reader is handed, and how messages name them."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pbsc.io._data import KINDS

Column = str | int | None

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass
class Options:
    """The keywords of `read`, checked. `labelled_ids` are the IDs in the file of labels."""

    format: str | None = None
    kind: str | None = None
    training: Sequence[str] | int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    sheet: Column = None
    variable: str | None = None
    id_column: Column = None
    label_column: Column = None
    text_column: Column = None
    set_column: Column = None
    score_column: Column = None
    set_separator: str | None = None
    node_label: str | None = None
    halfway_bits: float | None = None
    has_labels: bool = False
    labelled_ids: list[str] | None = None

    def __post_init__(self) -> None:
        require_choice("kind", self.kind, KINDS)
        require_choice("decimal", self.decimal, (".", ","))
        if self.separator is not None:
            self.separator = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if self.separator not in tuple(",;\t |:"):
                raise ValueError(f"{option('separator')} is one of , ; | : tab and space.")
        if self.skip_rows < 0:
            raise ValueError(f"{option('skip_rows')} cannot be negative.")
        if self.halfway_bits is not None and not 0 < self.halfway_bits < math.inf:
            raise ValueError(f"{option('halfway_bits')} must be a positive number.")
        if self.text_column is not None and self.set_column is not None:
            raise ValueError(f"Pass {option('text_column')} or {option('set_column')}, not both.")
        if isinstance(self.training, str):
            raise TypeError("training= takes a list of IDs or their number, not one string.")
        self.training_ids: list[str] | None = None
        self.n_training: int | None = None
        if isinstance(self.training, Iterable):
            self.training_ids = [str(name) for name in self.training]
            self.n_training = len(self.training_ids)
        elif self.training is not None:
            self.n_training = int(self.training)

    @property
    def predicting(self) -> bool:
        return self.training is not None

    @property
    def needs_labels(self) -> bool:
        """Whether a gap in the file's own labels matters."""
        return not (self.predicting or self.has_labels)

    @property
    def matrix_kind(self) -> str:
        return "distance" if self.kind == "distance" else "matrix"


def option(name: str, value: object = ...) -> str:
    """Spell an option for Python and for the shell: `decimal="," (--decimal ",")`."""
    flag = name.replace("_", "-")
    if value is ...:
        return f"{name}= (--{flag})"
    if isinstance(value, bool):
        return f"{name}={value} (--{'' if value else 'no-'}{flag})"
    return f"{name}={json.dumps(value)} (--{flag} {json.dumps(value)})"


def require_choice(name: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise ValueError(f"{option(name)} is one of {listed(choices, 99)}, not {value!r}.")


def shown(text: object) -> str:
    """Quote a piece of a file, cut short and with control characters made visible."""
    text = str(text)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(names: Sequence[object], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + rest


def require_ids(ids: list[str], where: str) -> list[str]:
    """Return the IDs, once each is known to be there and to be the only one of its name."""
    if "" in ids:
        raise ValueError(f"Number {ids.index('') + 1} of {where} has no ID. Give each its own.")
    if len(set(ids)) < len(ids):
        repeated = [name for name, count in Counter(ids).items() if count > 1]
        raise ValueError(f"Repeated ID among {where}: {listed(repeated)}. Give each its own.")
    return ids
