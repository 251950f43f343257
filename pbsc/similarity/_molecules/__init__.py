"""Molecules, through RDKit."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.similarity._molecules._smiles import (
        Smiles,
        are_smiles,
        as_graph,
        import_rdkit,
        is_molecule,
        parse,
        without_rdkit_objects,
    )

__getattr__ = import_on_use(__name__)
