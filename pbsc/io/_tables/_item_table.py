"""Tables with a column of texts or sets, and perhaps of IDs and labels."""

import re
from dataclasses import dataclass

from pbsc._advice import warn
from pbsc.io._columns import (
    ID,
    KNOWN,
    LABEL,
    NAME,
    SET,
    TEXT,
    as_target,
    chosen,
    find,
    key,
    repeats,
)
from pbsc.io._data import Data
from pbsc.io._limits import require_table
from pbsc.io._options import Options, listed, option
from pbsc.io._sets import set_data
from pbsc.io._tables._grid import NUMBER, Grid
from pbsc.io._tables._headers import MOST_COLUMNS, may_start_with_names, split_header


def read(grid: Grid, options: Options) -> Data:
    header, body = split_header(grid, options)
    data = columns_of(header, body).items(options)
    if header is None and options.header is None and may_start_with_names(body):
        warn(
            f"Line {body.line(0)} ({listed(body.row(0))}) is read as an item. If it is a heading, "
            f"pass {option('header', True)}; if not, {option('header', False)} ends this warning."
        )
    return data


def columns_of(header: list[str] | None, body: Grid) -> "Columns":
    width = max(body.width, len(header or ()))
    if width > MOST_COLUMNS:
        raise ValueError(
            f"It has {width:,} columns, and a table of texts may have {MOST_COLUMNS:,}. If it "
            f"holds numbers, pass {option('kind', 'matrix')}, {option('separator')} or both."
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
        item = self.pick(options, role, ())
        label = self.pick(options, "label_column", LABEL, item)
        name = self.pick(options, "id_column", ID, item, label)
        as_sets = options.kind == "set" or role == "set_column"
        if item is None:
            names = SET + TEXT + NAME if as_sets else TEXT + SET + NAME
            item = find(self.header, names, (label, name))
            if item is not None and self.header and options.kind is None:
                as_sets = key(self.header[item]) in SET
        if label is None and not options.has_labels:
            label = self._evident_label(options, item, name)
        if item is None:
            item = self._evident_item(label, name)
            if options.kind is None and all(map(NUMBER.fullmatch, self.cells[item])):
                warn(
                    f"Column {item + 1} is read as text. For numbers, pass "
                    f"{option('kind', 'vector')}."
                )
        if name is None:
            name = self._evident_id(options, item, label)
        if not any(self.cells[item]):
            raise ValueError(f"Column {item + 1} is empty. Name the items' {option(role)}.")
        ids = None if name is None else self.cells[name]
        target = None if label is None else as_target(self.cells[label], ids, options.needs_labels)
        if as_sets:
            data = set_data(self.cells[item], ids, target, options.set_separator)
        else:
            data = Data(self.cells[item], "string", ids, target)
        data._settled |= self._unknown_headings(
            {role: item, "label_column": label, "id_column": name}
        )
        return data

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
            raise ValueError(
                f"Columns {listed([j + 1 for j in candidates])} could each hold the labels. Pass "
                f"{option('label_column')} and {option('text_column')}."
            )
        return candidates[0] if candidates else None

    def _evident_item(self, label: int | None, name: int | None) -> int:
        free = self.free(label, name)
        if len(free) == 1:
            return free[0]
        if len(free) == 2 and self.header is None:
            first, second = (self.cells[j] for j in free)
            numbered = all(re.fullmatch(r"[^\s\d]*\d\S*", cell) for cell in first)
            longer = sum(map(len, second)) >= 2 * sum(map(len, first))
            if numbered or self.tabbed or (longer and label is not None):
                return free[1]
        names = listed(self.header or [column[0] for column in self.cells], 12)
        raise ValueError(
            f"It is not clear which column holds the items: {names}. Pass "
            f"{option('text_column')} or {option('set_column')}, or {option('format', 'lines')} "
            "if each whole line is one text."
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
