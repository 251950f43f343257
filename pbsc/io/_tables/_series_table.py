"""Tables with a time series in each row. In the UCR archive's, a label comes first."""

import re

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc.io._columns import ID, LABEL, MISSING, NAME, as_groups, as_target, chosen, find, repeats
from pbsc.io._data import Data
from pbsc.io._kinds import series_data
from pbsc.io._messages import listed
from pbsc.io._options import ROLE_OPTIONS, Options
from pbsc.io._tables._grid import NUMBER, Grid
from pbsc.io._tables._headers import HeadedGrid

FEWEST_STEPS = 8  # of a table that may be taken for series without being asked


def is_in_ucr_layout(table: HeadedGrid) -> bool:
    header, body, of_numbers = table
    is_bare = of_numbers and header is None
    return is_bare and body.widths.min() > FEWEST_STEPS and repeats(body.column(0))


def is_padded(table: HeadedGrid) -> bool:
    """Whether the rows have several lengths, and NaN fills them up."""
    if not is_in_ucr_layout(table):
        return False
    known = np.isfinite(table.body.scan(1)[0])
    ends_once = not (known[:, 1:] & ~known[:, :-1]).any()
    return ends_once and len(set(known.sum(axis=1).tolist())) > 2


def read(table: HeadedGrid, options: Options) -> Data:
    header, body, _ = table
    width = max(body.width, len(header or ()))
    name, label, group = (chosen(getattr(options, r), r, header, width) for r in ROLE_OPTIONS)
    if name is None:
        unnamed = header is not None and header[0] == "" and 0 not in (label, group)
        name = 0 if unnamed else find(header, ID + NAME, (label, group))
    if label is None:
        label = find(header, LABEL, (name, group))
    free = [j for j in range(width) if j not in (name, label, group)]
    for j in dict.fromkeys(free[:2] + free[-1:]):
        cells = body.column(j)
        if all(cell.lower() not in MISSING and not NUMBER.fullmatch(cell) for cell in cells):
            is_id = name is None and len(set(cells)) == len(cells)
            name, label = (j, label) if is_id else (name, j if label is None else label)
    if header is None and label is None and free[:1] == [0] and name != 0:
        label = 0 if _starts_with_labels(body, options) else None
    steps = [j for j in free if j not in (name, label)]
    if not steps:
        raise ValueError("It has no column of numbers.")
    if header is not None:
        _warn_if_out_of_order([header[j] for j in steps])
    ids = None if name is None else body.column(name)
    target = None if label is None else as_target(body.column(label), ids, options.needs_labels)
    data = series_data(body.numbers(steps, options.decimal, missing=True), ids, target)
    if group is not None:
        data.groups = as_groups(body.column(group), ids, not options.predicting)
    return data


def _warn_if_out_of_order(names: list[str]) -> None:
    """Sorting the columns by name puts t10 before t2."""
    parts = [re.fullmatch(r"(\D*)(\d{1,9})", name) for name in names]
    steps = [int(part[2]) for part in parts if part and parts[0] and part[1] == parts[0][1]]
    if len(steps) == len(names) and steps != sorted(steps):
        warn(f"Its columns ({listed(names)}) are read in that order, not by their numbers.")


def _starts_with_labels(body: Grid, options: Options) -> bool:
    """Whole numbers before measurements are labels. Before counts, the length must show it."""
    values = body[:1000].scan()[0]
    whole = (values == values.round()) | np.isnan(values)
    if not whole[:, 0].all() or body.width == options.n_training:
        return False
    if options.has_labels and len(set(values[:, 0])) == 1:
        return False  # such as series that all start at 0
    if not whole.all() or body.width - 1 == options.n_training:
        return True
    if options.has_labels:
        return False
    warn(
        Message(
            "Column 1 is read as the labels, though the values are whole numbers too. ",
            Argument("label_column", 1),
            " ends this warning. If it is a value, put a column of IDs before it.",
        )
    )
    return True
