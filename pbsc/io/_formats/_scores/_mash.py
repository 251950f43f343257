"""Mash's distances: the lines of `mash dist` and of `mash triangle -E`."""

import dataclasses
import re

from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._kinds import Pairs
from pbsc.io._options import TEXT_OPTIONS, Options
from pbsc.io._tables import NUMBER, pair_columns, text_grid

OPTIONS = (*TEXT_OPTIONS, "separator", "decimal", "mirror")

# The reference, the query, the distance, a p-value and the shared hashes.
_LINE = re.compile(rf'(?:[\t;, ]+"?{NUMBER.pattern}"?){{2}}[\t;, ]+"?\d+/\d+"?[\t;, ]*$')


def recognises(source: InputFile) -> bool:
    return source.options.score_column is None and bool(_LINE.search(source.sample[0][-200:]))


def read(source: InputFile, options: Options) -> Data:
    options = dataclasses.replace(options, kind="distance")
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
