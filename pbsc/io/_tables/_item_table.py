"""Tables with a column of texts or sets, and perhaps of IDs and labels."""

import re
from dataclasses import dataclass

from pbsc._advice import Argument, Message, warn
from pbsc.io._columns import (
    ID,
    KNOWN,
    LABEL,
    NAME,
    SET,
    TEXT,
    are_smiles,
    as_groups,
    as_target,
    chosen,
    find,
    key,
    repeats,
)
from pbsc.io._data import Data
from pbsc.io._kinds import set_data
from pbsc.io._limits import require_table
from pbsc.io._messages import AS_LINES, UnreadableError, listed, refusal, suggestion
from pbsc.io._options import Options
from pbsc.io._tables._grid import NUMBER, Grid
from pbsc.io._tables._headers import MOST_COLUMNS, HeadedGrid, warn_if_first_row_may_be_names

_NUMBERED = re.compile(r"[^\s\d]*\d\S*")


def read(table: HeadedGrid, options: Options) -> Data:
    header, body, _ = table
    data = columns_of(header, body).items(options)
    if header is None and options.header is None:
        warn_if_first_row_may_be_names(body)
    return data


def columns_of(header: list[str] | None, body: Grid) -> "Columns":
    width = max(body.width, len(header or ()))
    if width > MOST_COLUMNS:
        raise UnreadableError(
            f"It has {width:,} columns, and a table of texts may have {MOST_COLUMNS:,}.",
            ("If it holds scores", {"kind": "matrix"}),
            AS_LINES,
        )
    require_table(len(body), width)
    return Columns(header, [body.column(j) for j in range(width)], body.separator == "\t")


@dataclass
class Columns:
    """Columns of text, and their names if known."""

    header: list[str] | None
    cells: list[list[str]]
    tabbed: bool = False  # a tab, unlike a comma, is no part of a plain line of text

    def pick(
        self, options: Options, name: str, names: tuple[str, ...], *taken: int | None
    ) -> int | None:
        column = chosen(getattr(options, name), name, self.header, len(self.cells))
        return find(self.header, names, taken) if column is None else column

    def free(self, *taken: int | None) -> list[int]:
        return [j for j, column in enumerate(self.cells) if j not in taken and any(column)]

    def items(self, options: Options) -> Data:
        role = "set_column" if options.set_column is not None else "text_column"
        item, name, label, group, kind = self._roles(role, options)
        if not any(self.cells[item]):
            raise refusal(f"Column {item + 1} is empty. Name the items' ", Argument(role), ".")
        ids = None if name is None else self.cells[name]
        target = None if label is None else as_target(self.cells[label], ids, options.needs_labels)
        if kind == "set":
            data = set_data(self.cells[item], ids, target, options.set_separator)
        else:
            data = Data(self.cells[item], kind, ids, target)
        if group is not None:
            data.groups = as_groups(self.cells[group], ids, not options.predicting)
        data._settled |= self._unknown_headings(
            {role: item, "label_column": label, "id_column": name}
        )
        is_guess = getattr(options, role) is None and self.header is None
        if is_guess and self.tabbed and item == 0 and label is not None:
            data._settled[role] = 1  # in a small batch, the labels would pass for the items
        unused = self.free(item, name, label, group)
        if self.header and unused and options.kind is None and getattr(options, role) is None:
            names = listed([self.header[j] for j in unused])
            way = f"Left out: {names}. To compare whole rows as records", {"kind": "record"}
            data.notes.append(suggestion(way))
        return data

    def _roles(
        self, role: str, options: Options
    ) -> tuple[int, int | None, int | None, int | None, str]:
        """Return the columns of the items, IDs, labels and groups, and the items' kind."""
        item = self.pick(options, role, ())
        # A user's choice is kept as text. This guess holds only for a file that is laid out alike.
        if (
            role in options.carried
            and getattr(options, role) == 1
            and not self._may_start_with_items()
        ):
            item = None
        group = self.pick(options, "group_column", ())
        label = self.pick(options, "label_column", LABEL, item, group)
        name = self.pick(options, "id_column", ID, item, label, group)
        kind = "set" if role == "set_column" else "string"
        kind = options.kind if options.kind in ("set", "molecule") else kind
        if item is None and kind == "molecule":
            item = self._smiles_column(label, name, group)
        if item is None:
            names = SET + TEXT + NAME if kind == "set" else TEXT + SET + NAME
            item = find(self.header, names, (label, name, group))
            if item is not None and self.header and options.kind is None:
                kind = "set" if key(self.header[item]) in SET else kind
        if label is None and not options.has_labels:
            label = self._evident_label(options, item, name, group)
        if item is None:
            item = self._evident_item(label, name, group)
            if options.kind is None and all(map(NUMBER.fullmatch, self.cells[item])):
                advice = suggestion(("For numbers", {"kind": "vector"}))
                warn(Message(f"Column {item + 1} is read as text. ", advice))
        if name is None:
            name = self._evident_id(options, item, label, group)
        return item, name, label, group, kind

    def _may_start_with_items(self) -> bool:
        """Whether it is tabbed and bare, and does not start with short numbered names."""
        numbered = [all(map(_NUMBERED.fullmatch, column)) for column in self.cells[:2]]
        sizes = [sum(map(len, column)) for column in self.cells[:2]]
        has_ids = numbered == [True, False] and sizes[0] < sizes[1]
        return self.tabbed and self.header is None and not has_ids

    def _smiles_column(self, *taken: int | None) -> int | None:
        named = find(self.header, ("smiles", "canonicalsmiles", "isomericsmiles"), taken)
        evident = (j for j in self.free(*taken) if are_smiles(self.cells[j]))
        return next(evident, None) if named is None else named

    def _unknown_headings(self, roles: dict[str, int | None]) -> dict[str, str]:
        """A new file may be too small to tell these columns by their values."""
        header = self.header or []
        return {
            role: header[j]
            for role, j in roles.items()
            if header and j is not None and header.count(header[j]) == 1
            if key(header[j]) not in (*KNOWN, "y", "") and not header[j].isdigit()
        }

    def _evident_label(self, options: Options, *taken: int | None) -> int | None:
        free = self.free(*taken)
        if taken[0] is None and len(free) < 2:
            return None
        candidates = [j for j in free if repeats(self.cells[j])]
        if taken[0] is None and candidates == free and len(free) == 2:  # the items repeat too
            candidates = [min(free, key=lambda j: len(set(self.cells[j])))]
        if not candidates and self.tabbed and self.header is None and len(free) == 2:
            first = self.cells[free[0]]  # label-tab-text, unless these can be IDs
            candidates = free[:1] if len(set(first)) < len(first) else []
        if self.header and (options.predicting or len(candidates) > 1):
            return None
        if len(candidates) > 1:
            cause = f"Columns {listed([j + 1 for j in candidates])} could each hold the labels."
            both = Argument("label_column"), " and ", Argument("text_column")
            raise UnreadableError(Message(cause, " Pass ", *both, "."))
        return candidates[0] if candidates else None

    def _evident_item(self, label: int | None, *taken: int | None) -> int:
        free = self.free(label, *taken)
        if len(free) == 1:
            return free[0]
        if len(free) == 2 and self.header is None:
            first, second = (self.cells[j] for j in free)
            numbered = all(map(_NUMBERED.fullmatch, first))
            longer = sum(map(len, second)) >= 2 * sum(map(len, first))
            if numbered or self.tabbed or (longer and label is not None):
                return free[1]
        names = listed(self.header or [column[0] for column in self.cells], 12)
        either = Argument("text_column"), " or ", Argument("set_column")
        raise UnreadableError(
            Message(f"It is not clear which column holds the items: {names}. Pass ", *either, "."),
            AS_LINES,
        )

    def _evident_id(self, options: Options, *taken: int | None) -> int | None:
        if (named := find(self.header, NAME, taken)) is not None:
            free = [named]
        elif self.header and self.header[0] == "":
            free = [0]
        else:
            free = self.free(*taken)
            if self.header:
                free = [j for j in free if re.search(r"(?i)[\W_]id$", self.header[j])]
        unique = [j for j in free if len(set(self.cells[j]) - {""}) == len(self.cells[j])]
        return unique[0] if len(unique) == 1 and unique[0] not in taken else None
