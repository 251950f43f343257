"""Mash's distances: the lines of `mash dist` and `mash triangle -E`, and the table of `-t`."""

import dataclasses
import re

from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._kinds import Pairs, gapped_data
from pbsc.io._options import TEXT_OPTIONS, Options
from pbsc.io._tables import NUMBER, Grid, pair_columns, text_grid

OPTIONS = (*TEXT_OPTIONS, "separator", "decimal", "mirror")

# The reference, the query, the distance, a p-value and the shared hashes.
_LINE = re.compile(rf'(?:[\t;, ]+"?{NUMBER.pattern}"?){{2}}[\t;, ]+"?\d+/\d+"?[\t;, ]*$')
_TABLE_ROW = re.compile(r"[^\t]+(?:\t(?:[01]|0\.\d+|\d(?:\.\d+)?e-\d+)?)+")


def recognises(source: InputFile) -> bool:
    first, *rest = source.sample
    if first.startswith("#query\t"):
        is_table = bool(rest) and all(map(_TABLE_ROW.fullmatch, rest[:3]))
        return is_table and source.options.kind in (None, "distance")
    return source.options.score_column is None and bool(_LINE.search(first[-200:]))


def read(source: InputFile, options: Options) -> Data:
    options = dataclasses.replace(options, kind="distance")
    if source.sample[0].startswith("#query\t"):
        return _table(Grid(source.text, "\t"), options)
    lines = text_grid(source.text, dataclasses.replace(options, score_column=3))
    queries, references = pair_columns(lines, 1, 0, 5)
    distances = lines.numbers([2], options.decimal)[:, 0]
    # A distance is the same both ways, so the training items may be on either side.
    apart = not options.predicting and {*references}.isdisjoint(
        [*queries, *(options.labelled_ids or ())]
    )
    if options.mirror is None and not apart:
        options.mirror = True
    pairs = Pairs(queries, references, options)
    data = pairs.data(pairs.best(distances), 0, "mash")
    data._settled.clear()  # the format settles it
    return data


def _table(grid: Grid, options: Options) -> Data:
    """With `-d` or `-v`, the cells of distant pairs are empty."""
    references, rows = grid.row(0)[1:], grid[1:]
    if rows.width > len(references) + 1 or not references:
        raise ValueError("A row is longer than the header. Keep one table to a file.")
    values = rows.numbers(range(1, len(references) + 1), ".", gaps=True)
    return gapped_data(values, rows.column(0), references, options)
