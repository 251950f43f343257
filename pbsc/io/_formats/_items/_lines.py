"""Plain lines, each a text or a label, a tab and a text. Quotes mean nothing."""

from pbsc.io._columns import as_target, repeats
from pbsc.io._data import Data
from pbsc.io._input_file import InputFile, trimmed
from pbsc.io._kinds import set_data
from pbsc.io._options import TEXT_OPTIONS, Options

OPTIONS = (*TEXT_OPTIONS, "header", "set_separator")


def recognises(source: InputFile) -> bool:
    return False  # the table reader takes such files, unless their lines look like several cells


def read(source: InputFile, options: Options) -> Data:
    numbered = enumerate(source.text.decode().split("\n"), 1)
    lines = [(i, line) for i, line in numbered if line.strip()][bool(options.header) :]
    texts, ids, target = [line for _, line in lines], None, None
    if lines and "\t" in texts[0]:
        if bare := [i for i, line in lines if "\t" not in line]:
            raise ValueError(f"Line {bare[0]} lacks the tab between label and text.")
        keys = [text.partition("\t")[0].strip() for text in texts]
        texts = [text.partition("\t")[2] for text in texts]
        if (options.has_labels or options.predicting) and not repeats(keys):
            ids = keys if len(set(keys)) == len(keys) else None
        else:
            target = as_target(keys)
    texts = [trimmed(text) for text in texts]
    if options.kind == "set":
        return set_data(texts, ids, target, options.set_separator)
    return Data(texts, "molecule" if options.kind == "molecule" else "string", ids, target)
