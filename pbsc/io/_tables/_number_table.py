"""Tables of numbers: matrices with or without IDs, triangles, and labelled vectors."""

import numpy as np

from pbsc._advice import warn
from pbsc._types import Floats
from pbsc.io._columns import ID, LABEL, NAME, as_target, chosen, find, key, repeats
from pbsc.io._data import Data
from pbsc.io._matrices import matrix_data
from pbsc.io._options import Options, option, shown
from pbsc.io._tables._grid import NUMBER, Grid
from pbsc.io._tables._triangles import unfold

_SAMPLE_ROWS = 60


def read(grid: Grid, options: Options) -> Data:
    header, body = _split_header(grid, options)
    layout = _Layout(header, body, options)
    if not layout.numeric:
        raise ValueError(
            f"It has no column of numbers. Check {option('separator')} and {option('kind')}."
        )
    ids = None if layout.id is None else body.column(layout.id)
    target = (
        None
        if layout.label is None
        else as_target(body.column(layout.label), ids, options.needs_labels)
    )
    names = None if header is None else [layout.header[j] for j in layout.numeric]
    values = body.numbers(layout.numeric, options.decimal, gaps=True)
    if np.isinf(values).any():
        whole = None if options.kind == "vector" else unfold(values, ids, names, options)
        if whole is None:
            row, position = np.argwhere(np.isinf(values))[0]
            raise body.not_a_number(row, layout.numeric[position])
        values, ids, names = whole
    _refuse_totals(body, values)
    return matrix_data(values, ids, names, target, options)


def _split_header(grid: Grid, options: Options) -> tuple[list[str] | None, Grid]:
    grid = grid[_count_titles(grid) :]
    named = _starts_with_names(grid, options) if options.header is None else options.header
    if not named:
        return None, grid
    header, body = grid.row(0), grid[1:]
    if len(body) == 0:
        raise ValueError("It has a header but no rows.")
    if header[0] == "#" and grid.separator == " ":  # as numpy.savetxt writes it
        header = header[1:]
    header[0] = header[0].removeprefix("# ")
    if len(header) == body.width - 1 or _lacks_corner(header, body):
        header = ["", *header]
    if body.width > len(header):
        row = int((body.widths > len(header)).argmax())
        raise ValueError(
            f"Line {body.line(row)} has {body.widths[row]} cells, but the header on line "
            f"{grid.line(0)} has {len(header)}. Check {option('separator')} and "
            f"{option('skip_rows')}."
        )
    return header, body


def _lacks_corner(header: list[str], body: Grid) -> bool:
    """R's header is one cell short, which the width cannot show above a triangle."""
    return len(header) == len(body) == body.width and header == body.column(0)


def _count_titles(grid: Grid) -> int:
    """Count the rows above the table. One with numbers counts only if a header follows."""
    top = grid[:_SAMPLE_ROWS]
    values, width = top.scan()[0], grid.width
    filled = (~np.isinf(values)).sum(axis=1)
    numbers = np.isfinite(values).sum(axis=1)
    for row in range(1, len(top) - 1):
        is_names = numbers[row] == 0 and filled[row] >= max(2, width - 1)
        if is_names and (filled[:row] < filled[row]).all() and numbers[row + 1 :].any():
            return row
    row = 0
    while row < len(top) - 1 and _is_title(top, row, values, width):
        row += 1
    return row


def _is_title(top: Grid, row: int, values: Floats, width: int) -> bool:
    cells = top.row(row)
    if cells[0].startswith("#") and not np.isfinite(values[row, 1:2]).any():
        return len(cells) - (cells[0] == "#") not in (width, width - 1)
    if np.isfinite(values[row, 0]) or (np.isfinite(values[row]).any() and top.separator != " "):
        return False
    if top.widths[row : row + 3].tolist() == [1, 2, 3] and np.isnan(values[row + 1, 0]):
        # The first name of a triangle, unless the rows below end in a diagonal of their own.
        below = range(row + 1, len(top))
        return len({values[i, top.widths[i] - 1] for i in below}) == 1
    words = np.isnan(values[row]).sum()
    return bool(len(cells) < max(2, width - 1) and words >= min(2, len(cells)))


def _starts_with_names(grid: Grid, options: Options) -> bool:
    first, below = grid.row(0), grid[1:]
    if len(below) == 0:
        return not any(map(NUMBER.fullmatch, first))
    numeric = _numeric_columns(below, grid.width)[: len(first)]
    words = np.array([not NUMBER.fullmatch(cell) and cell != "" for cell in first])
    if 2 * (words & numeric).sum() > numeric.sum() or key(first[0]) in ID or first[0] == "":
        return len(first) > 1 or grid.width == 1
    if key(first[0]) == "label" or key(first[-1]) == "label":
        return True
    # What remains is a header of numbers, which must be IDs that are known from elsewhere.
    names = first[1:] if len(first) == grid.width and words[0] else first
    if len(set(names)) < len(names) or len(names) < 2:
        return False
    known = (below.column(0), options.training_ids or (), options.labelled_ids or ())
    if any(set(ids) in ({*names}, {*first[1:]}) for ids in known if len(ids) > 1):
        return True
    counting = names in ([str(j + start) for j in range(len(names))] for start in (0, 1))
    return counting and (len(below) == len(names) or (options.predicting and len(names) > 3))


def _numeric_columns(body: Grid, width: int) -> np.ndarray:
    """Mark the columns that are not mostly text, judging by rows spread through the table."""
    values = body[:: max(1, len(body) // _SAMPLE_ROWS)].scan(0, width)[0]
    return np.isfinite(values).sum(axis=0) >= np.isnan(values).sum(axis=0)


class _Layout:
    """Which column holds the IDs, which the labels, and which the numbers."""

    def __init__(self, header: list[str] | None, body: Grid, options: Options) -> None:
        self.header, self.body, self.options = header or [], body, options
        self.width = max(body.width, len(self.header))
        self.id = chosen(options.id_column, "id_column", header, self.width)
        self.label = chosen(options.label_column, "label_column", header, self.width)
        is_numeric = _numeric_columns(body, self.width)
        if header is not None:
            self._assign_by_name(is_numeric)
        for j in self._unassigned(~is_numeric):
            self._assign_text(j)
        self.numeric = self._unassigned(is_numeric)
        if header is None and self.numeric[:1] == [0] and body.widths.min() == self.width > 1:
            self._assign_first_numbers()
        elif header is not None:
            self._drop_blank_columns()

    def _unassigned(self, mask: np.ndarray) -> list[int]:
        return [j for j in np.flatnonzero(mask).tolist() if j not in (self.id, self.label)]

    def _assign_by_name(self, is_numeric: np.ndarray) -> None:
        # An item may be called "class" or "y", and then its column is part of the matrix.
        items = {*self.body.column(0), *(self.options.training_ids or ())}
        is_item = [j for j, name in enumerate(self.header) if name in items and is_numeric[j]]
        if self.id is None:
            self.id = find(self.header, ID, [self.label, *is_item[is_item[:1] == [0] :]])
        if self.id is None and self.label != 0 and key(self.header[0]) in ("", *NAME):
            self.id = 0
        if self.id is None and self.label != 0 and self.header[0] not in items:
            self.id = 0 if set(self.header[1:]) == set(self.body.column(0)) else None
        if self.label is None:
            taken = {self.id, *is_item}
            self.label = find(self.header, [name for name in LABEL if name != "y"], taken)
            if self.label is None and find(self.header, ["x"]) is None:
                self.label = find(self.header, ["y"], taken)

    def _assign_text(self, column: int) -> None:
        cells = self.body.column(column)
        if self.label is None and repeats(cells) and not self._is_spare(cells):
            self.label = column
        elif self.id is None and (column == 0 or len(set(cells)) == len(cells)):
            self.id = column
        elif self.header and not any(map(NUMBER.fullmatch, cells)):
            warn(f"Column {shown(self.header[column])} holds text and is left out.")
        else:
            row = next(i for i, cell in enumerate(cells) if not NUMBER.fullmatch(cell))
            raise self.body.not_a_number(row, column)

    def _is_spare(self, cells: list[str]) -> bool:
        """One value throughout is a note, except in a batch to predict."""
        return bool(self.header) and len(set(cells)) == 1 and not self.options.predicting

    def _assign_first_numbers(self) -> None:
        """A first column of whole numbers, beyond the width expected, holds labels or IDs."""
        options, cells = self.options, self.body.column(0)
        first = self.body.scan(0, 1)[0]
        if not (np.isfinite(first) & (first == first.round())).all():
            return
        expected = len(self.body) if options.n_training is None else options.n_training
        one_more = len(self.numeric) == expected + 1
        vectors = options.kind == "vector" or (
            options.kind is None and len(self.numeric) != expected
        )
        unlabelled = self.label is None and not (options.has_labels or options.predicting)
        like_labels = repeats(cells) or len(cells) <= 2
        if self.label is None and like_labels and (one_more or (vectors and unlabelled)):
            self.label = self.numeric.pop(0)
        elif self.id is None and one_more and len(set(cells)) == len(cells):
            self.id = self.numeric.pop(0)

    def _drop_blank_columns(self) -> None:
        """Leave out the empty columns that have no name, as spreadsheets add them."""
        unnamed = [j for j in self.numeric if not self.header[j]]
        spare = {j for j in unnamed if not any(self.body.column(j))}
        self.numeric = [j for j in self.numeric if j not in spare]


def _refuse_totals(body: Grid, values: Floats) -> None:
    if key(body.row(-1)[0]) in ("total", "totals", "sum", "grandtotal") and np.allclose(
        values[:-1].sum(axis=0), values[-1], rtol=1e-2
    ):
        raise ValueError(f"Line {body.line(-1)} holds totals, not an item. Remove it.")
