"""FastANI's lines: query, reference, percent identity, fragments mapped and fragments in all."""

import dataclasses
import re

from pbsc.io._data import Data
from pbsc.io._input_file import InputFile
from pbsc.io._kinds import Pairs
from pbsc.io._options import TEXT_OPTIONS, Options
from pbsc.io._tables import NUMBER, pair_columns, text_grid

OPTIONS = (*TEXT_OPTIONS, "separator", "decimal", "mirror")

# FastANI reports no identity much under 80.
_LINE = re.compile(r"([^\t]+)\t([^\t]+)\t(?:100|[7-9]\d(?:\.\d+)?)\t(\d{1,9})\t(\d{1,9})\s*")


def recognises(source: InputFile) -> bool:
    options = source.options
    if options.score_column is not None or options.kind not in (None, "matrix"):
        return False
    lines = [_LINE.fullmatch(line) for line in source.sample]
    if not all(m and not NUMBER.fullmatch(m[2]) and int(m[3]) <= int(m[4]) for m in lines):
        return False
    queries, references = ({line[j] for line in lines if line} for j in (1, 2))
    are_files = all(re.search(r"\.f[a-z]{1,4}(\.gz)?$", name) for name in references)
    return are_files or not references.isdisjoint([*queries, *(options.training_ids or ())])


def read(source: InputFile, options: Options) -> Data:
    options = dataclasses.replace(options, kind="matrix", score_column=3)
    lines = text_grid(source.text, options)
    pairs = Pairs(*pair_columns(lines, 0, 1, 5), options)
    return pairs.completed(lines.numbers([2], options.decimal)[:, 0], 100, "fastani")
