"""From a data set's checked files to its data and target."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbsc._types import Floats
from pbsc.datasets import _field_readers as fields
from pbsc.datasets import _generators
from pbsc.datasets._content import Content
from pbsc.datasets._registry import bundled

Labelled = tuple[Any, Any]

_ADULT_NUMBERS = [0, 2, 4, 10, 11, 12]
_ADULT_CATEGORIES = [1, 3, 5, 6, 7, 8, 9, 13]
_MUSHROOM_ATTRIBUTES = """
    cap-shape cap-surface cap-color bruises odor gill-attachment gill-spacing gill-size gill-color
    stalk-shape stalk-root stalk-surface-above-ring stalk-surface-below-ring stalk-color-above-ring
    stalk-color-below-ring veil-type veil-color ring-number ring-type spore-print-color population
    habitat
"""


def _rows(path: Path, separator: str = ",") -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").split("\n")
    return [[cell.strip() for cell in line.split(separator)] for line in lines if line.strip()]


def _one_hot(table: NDArray[Any]) -> Floats:
    return np.hstack([column[:, None] == np.unique(column) for column in table.T], dtype=np.float64)


def _last_column_as_strings(rows: list[list[str]]) -> Labelled:
    return [row[-1] for row in rows], np.array([row[0] for row in rows])


def _mat(path: Path) -> Labelled:
    from scipy.io import loadmat

    content = loadmat(path)
    return np.ascontiguousarray(content["A"]), content["C"].ravel().astype(np.int64)


def _tu(*paths: Path) -> Labelled:
    from pbsc.io import read_tu

    graphs, target = read_tu(paths[0].parent)
    # The folder may hold attributes that this set does not list, and that nothing has checked.
    if not any(path.name.endswith("_node_attributes.txt") for path in paths):
        for graph in graphs:
            for node in graph.nodes.values():
                node.pop("attributes", None)
    return graphs, target


def _mushroom(path: Path) -> Labelled:
    table = np.array(_rows(path))
    return table[:, 1:], np.where(table[:, 0] == "p", "poisonous", "edible")


def _mushroom_sets(path: Path) -> Labelled:
    table, target = _mushroom(path)
    attributes = _MUSHROOM_ATTRIBUTES.split()
    return [set(map("{}={}".format, attributes, row)) for row in table.tolist()], target


def _encoded(table: NDArray[Any], target: NDArray[Any]) -> Labelled:
    return _one_hot(table), target


def _adult(path: Path) -> Labelled:
    rows = _rows(path)
    table = np.array(rows)
    parts = table[:, _ADULT_NUMBERS].astype(np.float64), _one_hot(table[:, _ADULT_CATEGORIES])
    return np.ascontiguousarray(np.hstack(parts)), np.array([row[-1] for row in rows])


def _breast_cancer(path: Path) -> Labelled:
    table = np.array([row for row in _rows(path) if "?" not in row])
    return table[:, 1:-1].astype(np.float64), np.where(table[:, -1] == "4", "malignant", "benign")


def _letter(path: Path, classes: list[str]) -> Labelled:
    table = np.array([row for row in _rows(path) if row[0] in classes])
    return table[:, 1:].astype(np.float64), table[:, 0].astype("U1")


def _mnist(images: Path, labels: Path, classes: list[int]) -> Labelled:
    pixels = np.frombuffer(gzip.decompress(images.read_bytes()), np.uint8, offset=16)
    digits = np.frombuffer(gzip.decompress(labels.read_bytes()), np.uint8, offset=8)
    kept = np.isin(digits, classes)
    return pixels.reshape(len(digits), -1)[kept].astype(np.float64), digits[kept].astype(np.int64)


def _binary_waveform(n_items: int) -> Labelled:
    data, target = _generators.waveform(n_items)
    return data, (target == 0).astype(np.int64)


READERS: dict[str, Callable[..., Labelled | Content]] = {
    "16s": fields.genes,
    "adult": _adult,
    "banking77": fields.banking77,
    "bbbp": fields.bbbp,
    "breast-cancer": _breast_cancer,
    "letter": _letter,
    "mat": _mat,
    "mnist": _mnist,
    "mushroom-sets": _mushroom_sets,
    "mushroom-vectors": lambda path: _encoded(*_mushroom(path)),
    "peptides": fields.peptides,
    "promoters": lambda path: _last_column_as_strings(_rows(path)),
    "ringnorm": _generators.ringnorm,
    "scop40": fields.scop40,
    "series": fields.series,
    "sms": lambda path: _last_column_as_strings(_rows(path, "\t")),
    "splice": lambda: _last_column_as_strings(_rows(bundled("splice.csv"))[1:]),
    "surnames": fields.surnames,
    "tic-tac-toe": lambda: _encoded(*_generators.tic_tac_toe()),
    "titanic": fields.titanic,
    "tu": _tu,
    "waveform": _binary_waveform,
}
