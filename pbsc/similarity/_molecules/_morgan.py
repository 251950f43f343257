"""Tanimoto's coefficient on Morgan fingerprints."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pbsc._types import Floats
from pbsc.similarity._bags import BagSimilarity, Features
from pbsc.similarity._checks import check_integer, wrong_item
from pbsc.similarity._hashes import Hasher, starts_of
from pbsc.similarity._molecules._smiles import import_rdkit, is_molecule, parse

_MOLECULES_PER_RUN = 1000


class Morgan(BagSimilarity):
    """Tanimoto's coefficient on the circular substructures of two molecules, as in ECFP.

    An item is a SMILES or an RDKit `Mol`. It needs the extra "chem".

    Parameters
    ----------
    radius : int, default=2
        The number of bonds that a substructure reaches from its centre. 2 gives ECFP4.
    bits : int or None, default=2048
        The length that the fingerprint is folded to. None keeps all substructures apart.
    counts : bool, default=False
        Whether repeats count: the sum of the smaller counts over the sum of the larger.
    chirality : bool, default=False
        Whether mirror images differ.
    signed : bool, default=False
        Stretch the value from [0, 1] to [-1, 1].
    """

    name = "morgan"
    kind = "molecule"
    _minimum = True

    def __init__(
        self,
        *,
        radius: int = 2,
        bits: int | None = 2048,
        counts: bool = False,
        chirality: bool = False,
        signed: bool = False,
    ) -> None:
        self.radius = radius
        self.bits = bits
        self.counts = counts
        self.chirality = chirality
        self.signed = signed

    def _check_options(self) -> None:
        check_integer(self, "radius", 0, 20)
        if self.bits is not None:
            check_integer(self, "bits", 1, 2**31 - 1)

    def _versions(self) -> dict[str, str]:
        return {"rdkit": import_rdkit().rdBase.rdkitVersion}

    def _features(self, items: Sequence[Any]) -> Iterator[Features]:
        import_rdkit()
        from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

        generator = GetMorganGenerator(
            radius=int(self.radius),
            fpSize=int(self.bits or 2048),
            includeChirality=bool(self.chirality),
        )
        count = generator.GetCountFingerprint if self.bits else generator.GetSparseCountFingerprint
        hasher = Hasher()
        for first in range(0, len(items), _MOLECULES_PER_RUN):
            run = range(first, min(first + _MOLECULES_PER_RUN, len(items)))
            prints = [count(self._molecule(items, at)).GetNonzeroElements() for at in run]
            keys = hasher.many(key for one in prints for key in one)
            counts = np.array([n for one in prints for n in one.values()], dtype=np.float64)
            yield starts_of(map(len, prints)), keys, counts

    def _molecule(self, items: Sequence[Any], position: int) -> Any:
        item = items[position]
        if not isinstance(item, str) and not is_molecule(item):
            fix = 'Compare fingerprints that you already have with "jaccard".'
            raise wrong_item(self, "SMILES or RDKit molecules", position, item, fix)
        return parse(items, position)

    def _reweigh(self, counts: Floats) -> Floats:
        return counts if self.counts else np.ones_like(counts)

    def _ratio(self, shared: Floats, row_sizes: Floats, column_sizes: Floats) -> Floats:
        return shared / (row_sizes + column_sizes - shared)
