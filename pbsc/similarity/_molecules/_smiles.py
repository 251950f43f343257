"""From RDKit's objects to plain items, and from SMILES to molecules and graphs.

A `Mol` always stands for its SMILES, so that it gives the same values before and after saving.
"""

import itertools
import reprlib
from collections.abc import Iterable, Sequence
from typing import Any

_MOST_NAMED = 20
_MOST_SEARCHED = 20_000  # a few seconds


class Smiles(str):
    """A string that is known to be a molecule, because it was given as one."""

    __slots__ = ()


def import_rdkit() -> Any:
    """Return `rdkit.Chem`, or say how to install it."""
    try:
        from rdkit import Chem
    except ImportError as error:
        raise ImportError(
            "Reading molecules needs RDKit: pip install 'pbsc-learn[chem]'. Without it, compare "
            'SMILES as strings, with a measure such as "spectrum".'
        ) from error
    return Chem


def is_molecule(item: Any) -> bool:
    return hasattr(item, "GetAtoms") and hasattr(item, "GetBonds")


def without_rdkit_objects(items: Sequence[Any]) -> Any:
    """Turn molecules into SMILES, bit vectors into sets and count vectors into dicts."""
    kinds = set(map(type, items)) if isinstance(items, list) else ()
    if not any(base.__module__.startswith("rdkit.") for kind in kinds for base in kind.__mro__):
        return items
    return [_plain(item) for item in items]


def _plain(item: Any) -> Any:
    if is_molecule(item):
        return Smiles(import_rdkit().MolToSmiles(item))
    if hasattr(item, "GetOnBits"):
        return frozenset(item.GetOnBits())
    return dict(item.GetNonzeroElements()) if hasattr(item, "GetNonzeroElements") else item


def parse(items: Sequence[Any], position: int) -> Any:
    """Return the molecule at this position, or name its fault and the later SMILES that fail."""
    text = _plain(items[position]).strip()
    molecule = _read(text, sanitize=True)
    if molecule is None:
        unchecked = _read(text, sanitize=False)
        problems = () if unchecked is None else _problems(unchecked)
        raise ValueError(
            f"The SMILES at position {position}, {_shown(text)}, does not parse"
            + "".join(f" ({problem})" for problem in problems[:1])
            + f".{_later_faults(items, position)} Mend or drop such strings, or compare them all "
            'as they are, with "spectrum".'
        )
    return molecule


def _later_faults(items: Sequence[Any], position: int) -> str:
    later = range(position + 1, min(len(items), position + _MOST_SEARCHED))
    texts = ((at, items[at]) for at in later if isinstance(items[at], str))
    faulty = (str(at) for at, text in texts if _read(text.strip(), sanitize=True) is None)
    found = list(itertools.islice(faulty, _MOST_NAMED + 1))
    if len(found) < 2:
        return "".join(f" Nor does that at position {at}." for at in found)
    *first, last = found[:_MOST_NAMED]
    more = ", among others" if len(found) > _MOST_NAMED else ""
    return f" Nor do those at positions {', '.join(first)} and {last}{more}."


def are_smiles(strings: Iterable[str]) -> list[bool]:
    """Return whether each string parses as a SMILES. Without RDKit none does."""
    try:
        import_rdkit()
    except ImportError:
        return [False for _ in strings]
    return [_read(text.strip(), sanitize=True) is not None for text in strings]


def as_graph(items: Sequence[Any], position: int) -> Any:
    """Return a molecule's atoms, labelled by element and charge, and its bonds, by type."""
    import networkx as nx

    molecule, graph = parse(items, position), nx.Graph()
    for index in range(molecule.GetNumAtoms()):
        atom = molecule.GetAtomWithIdx(index)
        charge = atom.GetFormalCharge()
        graph.add_node(index, label=f"{atom.GetSymbol()}{charge:+}" if charge else atom.GetSymbol())
    for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        graph.add_edge(*ends, label=bond.GetBondType().name.lower())
    return graph


def _read(text: str, sanitize: bool) -> Any:
    chem = import_rdkit()
    from rdkit.rdBase import BlockLogs

    options = chem.SmilesParserParams()
    # RDKit would read "I think so" as iodine, named "think so", and stop at a letter beyond ASCII.
    options.parseName, options.sanitize, options.removeHs = False, sanitize, sanitize
    with BlockLogs():
        return chem.MolFromSmiles(text, options) if text.isascii() and text.isprintable() else None


def _problems(molecule: Any) -> tuple[str, ...]:
    from rdkit.rdBase import BlockLogs

    with BlockLogs():
        found = import_rdkit().DetectChemistryProblems(molecule)
    return tuple(problem.Message().strip() for problem in found)


def _shown(text: str) -> str:
    shortener = reprlib.Repr()
    shortener.maxstring = 120
    return shortener.repr(str(text))
