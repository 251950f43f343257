"""Readers of the texts, sequences, molecules, series and records that `reproduce fields` uses."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from pbsc import io
from pbsc.datasets._content import Content


def _records(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _fasta(path: Path) -> tuple[list[str], list[str]]:
    found = io.read(path)
    return list(found.ids or ()), list(found.data)


def _last_are_test(n_train: int, n_test: int) -> Any:
    return np.arange(n_train + n_test) >= n_train


def banking77(train: Path, test: Path) -> Content:
    first, second = _records(train), _records(test)
    return Content(
        [row["text"] for row in first + second],
        np.array([row["category"] for row in first + second]),
        is_test=_last_are_test(len(first), len(second)),
    )


def surnames(*paths: Path) -> Content:
    pairs = dict.fromkeys(
        (line.strip(), path.stem.replace("Portugese", "Portuguese"))
        for path in paths
        for line in path.read_text(encoding="utf-8").splitlines()
        if line.strip()
    )
    return Content([name for name, _ in pairs], np.array([language for _, language in pairs]))


def scop40(sequences: Path, lookup: Path) -> Content:
    ids, domains = _fasta(sequences)
    family_of = dict(line.split() for line in lookup.read_text(encoding="utf-8").splitlines())
    families = [family_of[name] for name in ids]  # class.fold.superfamily.family
    superfamilies = [family.rpartition(".")[0] for family in families]
    return Content(domains, np.array(superfamilies), ids, np.array(families))


def genes(path: Path) -> Content:
    headers, sequences = _fasta(path)  # such as gi_1;tax=d:Bacteria,...,g:Bacillus;
    genera = [header.rstrip(";").rpartition("g:")[2] for header in headers]
    return Content(sequences, np.array(genera), [header.partition(";")[0] for header in headers])


def peptides(*paths: Path) -> Content:
    """The files are named like AMP.tr.fa and DECOY.te.fa."""
    rows = [(peptide, *path.name.split(".")[:2]) for path in paths for peptide in _fasta(path)[1]]
    sequences, kinds, parts = zip(*rows, strict=True)
    target = (np.array(kinds) == "AMP").astype(np.int64)
    return Content(list(sequences), target, is_test=np.array(parts) == "te")


def bbbp(path: Path, unparsable: list[int]) -> Content:
    rows = [row for row in _records(path) if int(row["num"]) not in unparsable]
    return Content([row["smiles"] for row in rows], np.array([int(row["p_np"]) for row in rows]))


def series(train: Path, test: Path) -> Content:
    first, second = io.read(train), io.read(test)
    return Content(
        [*first.data, *second.data],
        np.concatenate([np.asarray(first.target), np.asarray(second.target)]),
        is_test=_last_are_test(len(first.data), len(second.data)),
    )


def titanic(path: Path) -> Content:
    found = io.read(path, kind="record", label_column="Survived", id_column="PassengerId")
    return Content(list(found.data), np.asarray(found.target), list(found.ids or ()))
