"""The overrides that every reader is handed."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pbsc._advice import Argument, Message
from pbsc.io._data import KINDS
from pbsc.io._messages import listed, refusal

Column = str | int | None

# For a format's OPTIONS, which lists those that it has a use for.
TEXT_OPTIONS = ("encoding", "skip_rows")
GRID_OPTIONS = (*TEXT_OPTIONS, "separator", "decimal", "header")
ROLE_OPTIONS = ("id_column", "label_column", "group_column")
ITEM_OPTIONS = (*ROLE_OPTIONS, "text_column", "set_column", "set_separator", "columns")

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass
class Options:
    """The keywords of `read`, checked, and what is known from outside the file."""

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
    group_column: Column = None
    columns: str | Sequence[str] | None = None
    mirror: bool | None = None
    first_index: int | None = None
    edge_label: str | None = None
    node_attributes: str | Sequence[str] | None = None

    has_labels: bool = False  # in a file of their own
    labelled_ids: list[str] | None = None  # the IDs in that file
    item_ids: list[str] | None = None  # for a file of groups, the IDs in the data
    beside: bool = False  # a file of labels or groups, which the options of `read` do not reach
    carried: Collection[str] = ()  # the options that come from a model, not from the user

    def __post_init__(self) -> None:
        self._check()
        if self.columns is not None and self.kind is None:
            self.kind = "record"
        self.training_ids: list[str] | None = None
        self.n_training: int | None = None
        if isinstance(self.training, Iterable):
            self.training_ids = [str(name) for name in self.training]
            self.n_training = len(self.training_ids)
        elif self.training is not None:
            self.n_training = int(self.training)

    def _check(self) -> None:
        require_choice("kind", self.kind, KINDS)
        require_choice("decimal", self.decimal, (".", ","))
        if self.separator is not None:
            self.separator = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if self.separator not in tuple(",;\t |:"):
                raise refusal(Argument("separator"), " is one of , ; | : tab and space.")
        if self.skip_rows < 0:
            raise refusal(Argument("skip_rows"), " cannot be negative.")
        if self.halfway_bits is not None and not 0 < self.halfway_bits < math.inf:
            raise refusal(Argument("halfway_bits"), " must be a positive number.")
        if self.first_index not in (None, 0, 1):
            raise refusal(Argument("first_index"), " is 0 or 1.")
        if self.text_column is not None and self.set_column is not None:
            raise refusal(
                "Pass ", Argument("text_column"), " or ", Argument("set_column"), ", not both."
            )
        if isinstance(self.training, str):
            wanted = " takes a list of IDs or their number, not one string."
            raise TypeError(Message(Argument("training"), wanted))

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


def require_choice(name: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise refusal(Argument(name), f" is one of {listed(choices, 99)}, not {value!r}.")


def require_ids(ids: list[str], where: str) -> list[str]:
    """Return the IDs, once each is known to be there and to be the only one of its name."""
    if "" in ids:
        raise ValueError(f"Number {ids.index('') + 1} of {where} has no ID. Give each its own.")
    if len(set(ids)) < len(ids):
        repeated = [name for name, count in Counter(ids).items() if count > 1]
        raise ValueError(f"Repeated ID among {where}: {listed(repeated)}. Give each its own.")
    return ids
