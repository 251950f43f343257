"""The formats. A new one is a module and a line here.

A format's module has `recognises(source)`, `read(source, options)` and `OPTIONS`, the options that
it has a use for. They are asked in this order, and what none recognises is read as a table.
"""

import importlib
from typing import Any

FORMATS = {
    "graphml": "pbsc.io._formats._items._graphml",
    "tu": "pbsc.io._formats._items._tu",
    "xlsx": "pbsc.io._tables._xlsx",
    "npy": "pbsc.io._formats._arrays._numpy",
    "npz": "pbsc.io._formats._arrays._numpy",
    "mat": "pbsc.io._formats._arrays._mat",
    "sdf": "pbsc.io._formats._items._sdf",
    "fasta": "pbsc.io._formats._items._fasta",
    "jsonl": "pbsc.io._formats._items._jsonl",
    "ts": "pbsc.io._formats._items._ts",
    "blast": "pbsc.io._formats._scores._blast",
    "mash": "pbsc.io._formats._scores._mash",
    "fastani": "pbsc.io._formats._scores._fastani",
    "clustal": "pbsc.io._formats._scores._clustal",
    "libsvm": "pbsc.io._formats._scores._libsvm",
    "phylip": "pbsc.io._formats._scores._phylip",
    "smiles": "pbsc.io._formats._items._smiles",
    "csv": "pbsc.io._tables._delimited",
    "tsv": "pbsc.io._tables._delimited",
    "whitespace": "pbsc.io._tables._delimited",
    "pairs": "pbsc.io._tables._delimited",
    "lines": "pbsc.io._formats._items._lines",
}


def reader_of(format: str) -> Any:
    return importlib.import_module(FORMATS[format])
