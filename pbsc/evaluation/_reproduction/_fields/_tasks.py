"""How each task of the table draws its training and test items from a named data set."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold, train_test_split

from pbsc import datasets
from pbsc._types import Indices

_COMPLEMENT = str.maketrans("ACGTRYKMBDHV", "TGCAYRMKVHDB")


@dataclass(frozen=True)
class FieldTask:
    """Items, their labels, and the (training, test) rows of each split."""

    items: Any
    y: NDArray[Any]
    splits: list[tuple[Indices, Indices]] | None  # None for the 20-partition protocol's
    pairwise: bool = False  # whether `items` is their square matrix

    def inputs(self, train: Indices, test: Indices) -> tuple[Any, Any]:
        """Return what to fit on, and what to predict."""
        if self.pairwise:
            return self.items[np.ix_(train, train)], self.items[np.ix_(test, train)]
        if isinstance(self.items, np.ndarray):
            return self.items[train], self.items[test]
        return [self.items[row] for row in train], [self.items[row] for row in test]


def published(name: str, seed: int, n_train: int | None = None) -> FieldTask:
    """The source's own split, or a stratified sample of its training part."""
    found = datasets.load(name)
    assert found.is_test is not None
    train = _sample(np.flatnonzero(~found.is_test), found.target, n_train, seed)
    return FieldTask(found.data, found.target, [(train, np.flatnonzero(found.is_test))])


def folded(name: str, seed: int) -> FieldTask:
    found = datasets.load(name)
    return FieldTask(found.data, found.target, _folds(found.target, 5, seed))


def by_protocol(name: str, seed: int) -> FieldTask:
    found = datasets.load(name)
    return FieldTask(found.data, found.target, None)


def surnames(seed: int) -> FieldTask:
    found = datasets.load("surnames")
    train, test = _split(found.target, 0.2, seed)
    return FieldTask(found.data, found.target, [(_sample(train, found.target, 3000, seed), test)])


def large_superfamilies(seed: int) -> FieldTask:
    """70 domains of each of the 12 largest superfamilies, in 4 folds."""
    found, random = datasets.load("scop40"), np.random.RandomState(seed)
    largest = sorted(_members(found.target), key=len)[-12:]
    rows = np.concatenate([random.choice(members, 70, replace=False) for members in largest])
    y = found.target[rows]
    return FieldTask([found.data[row] for row in rows], y, _folds(y, 4, seed))


def small_superfamilies(seed: int) -> FieldTask:
    """200 superfamilies of 5 to 12 domains, split 70/30."""
    found = datasets.load("scop40")
    rows = np.concatenate(_some_classes(found.target, 200, range(5, 13), seed))
    y = found.target[rows]
    return FieldTask([found.data[row] for row in rows], y, [_split(y, 0.3, seed)])


def other_strand(seed: int) -> FieldTask:
    """80 genera of 5 genes or more. Two genes of each are tested, as reverse complements."""
    found = datasets.load("16s")
    genera = _some_classes(found.target, 80, range(5, 11), seed)
    train, test = np.concatenate([g[2:] for g in genera]), np.concatenate([g[:2] for g in genera])
    genes = [found.data[row] for row in train]
    genes += [found.data[row].translate(_COMPLEMENT)[::-1] for row in test]
    rows = np.arange(len(genes))
    split = rows[: len(train)], rows[len(train) :]
    return FieldTask(genes, found.target[np.concatenate([train, test])], [split])


def new_scaffolds(seed: int) -> FieldTask:
    """The commonest scaffolds train, up to 80%. Ties go to the later rows, as in MoleculeNet."""
    from rdkit import rdBase
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    found = datasets.load("bbbp")
    with rdBase.BlockLogs():
        scaffolds = np.array([MurckoScaffoldSmiles(smiles) for smiles in found.data])
    trains = np.zeros(len(scaffolds), bool)
    for members in sorted(_members(scaffolds), key=len)[::-1]:
        if trains.sum() + len(members) <= 0.8 * len(trains):
            trains[members] = True
    return FieldTask(found.data, found.target, [(np.flatnonzero(trains), np.flatnonzero(~trains))])


def _members(labels: NDArray[Any]) -> list[Indices]:
    """Return the rows of each label, in the order in which the labels first appear."""
    rows = defaultdict(list)
    for row, label in enumerate(labels.tolist()):
        rows[label].append(row)
    return [np.array(members) for members in rows.values()]


def _some_classes(y: NDArray[Any], count: int, sizes: range, seed: int) -> list[Indices]:
    random = np.random.RandomState(seed)
    eligible = [members for members in _members(y) if len(members) in sizes]
    chosen = random.choice(len(eligible), count, replace=False)
    return [random.permutation(eligible[number]) for number in chosen]


def _sample(rows: Indices, y: NDArray[Any], size: int | None, seed: int) -> Indices:
    if size is None:
        return rows
    return train_test_split(rows, train_size=size, stratify=y[rows], random_state=seed)[0]


def _split(y: NDArray[Any], share: float, seed: int) -> tuple[Indices, Indices]:
    rows = np.arange(len(y))
    train, test = train_test_split(rows, test_size=share, stratify=y, random_state=seed)
    return train, test


def _folds(y: NDArray[Any], count: int, seed: int) -> list[tuple[Indices, Indices]]:
    return list(StratifiedKFold(count, shuffle=True, random_state=seed).split(y, y))
