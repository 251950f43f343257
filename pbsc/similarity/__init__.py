"""Similarities for strings, graphs, sets, vectors, series, molecules and records."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.similarity._auto import AUTO_KINDS, shortlist, with_power
    from pbsc.similarity._base import Known, Similarity
    from pbsc.similarity._combined import signed_power, weighted_mean
    from pbsc.similarity._items import as_items, is_graph
    from pbsc.similarity._molecules import Smiles, are_smiles, import_rdkit
    from pbsc.similarity._pairwise import pairwise
    from pbsc.similarity._records import are_records, field_measure, is_missing
    from pbsc.similarity._registry import MEASURES, as_measure, get, measure_class, names
    from pbsc.similarity._resolve import entries_of, is_auto, resolve, searches
    from pbsc.similarity._tables import SparseRows, is_table
    from pbsc.similarity._vectors import RBF

__all__ = ["Similarity", "get", "names", "pairwise"]
__getattr__ = import_on_use(__name__)
__dir__ = __all__.copy
