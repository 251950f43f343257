"""Molecules, through RDKit."""

import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.laws import check_laws
from numpy.testing import assert_allclose, assert_array_equal

import pbsc
from pbsc.similarity import are_smiles, as_items, get, pairwise

Chem = pytest.importorskip("rdkit.Chem")
from rdkit import DataStructs  # noqa: E402
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator  # noqa: E402

SMILES = ["CCO", "OCCCO", "CC(C)CO", "C[C@H](N)CO", "c1ccccc1", "Cc1ccccc1", "c1ccncc1", "c1ccsc1"]
LABELS = ["alcohol"] * 4 + ["ring"] * 4
MOLECULES = [Chem.MolFromSmiles(text) for text in SMILES]
PARTS = st.sampled_from(["C", "N", "O", "C(=O)", "c1ccc(cc1)", "[C@H](F)", "[C@@H](F)"])
CHAINS = st.lists(PARTS, max_size=6).map(lambda parts: f"C{''.join(parts)}Cl")


@settings(max_examples=15)
@given(
    st.lists(CHAINS, min_size=1, max_size=3),
    st.integers(0, 3),
    st.sampled_from([None, 16, 2048]),
    st.booleans(),
    st.booleans(),
)
def test_morgan_is_rdkits_tanimoto(items, radius, bits, counts, chirality):
    generator = GetMorganGenerator(radius, fpSize=bits or 1, includeChirality=chirality)
    method = f"Get{'Sparse' * (bits is None)}{'Count' * (counts or not bits)}Fingerprint"

    def tanimoto(*pair):
        a, b = (getattr(generator, method)(Chem.MolFromSmiles(text)) for text in pair)
        if bits or counts:
            return DataStructs.TanimotoSimilarity(a, b)
        a, b = set(a.GetNonzeroElements()), set(b.GetNonzeroElements())
        return len(a & b) / len(a | b)

    options = {"radius": radius, "bits": bits, "counts": counts, "chirality": chirality}
    check_laws(get("morgan", **options), items, tanimoto)


@pytest.mark.parametrize("name", ["morgan", "wl_oa", "shortest_path", "graph_edit"])
def test_a_molecule_is_the_same_however_it_is_written(name):
    K = pairwise(SMILES, similarity=name)
    rewritten = [Chem.MolToSmiles(Chem.AddHs(one), rootedAtAtom=1) for one in MOLECULES]
    assert_array_equal(pairwise(MOLECULES, rewritten, name), K)
    assert get(name)(MOLECULES[0], SMILES[1]) == K[0, 1]


def test_graph_measures_see_atoms_charges_and_bonds():
    acetate = nx.Graph()
    acetate.add_nodes_from((u, {"label": x}) for u, x in enumerate(["C", "C", "O", "O-1"]))
    acetate.add_edges_from([(0, 1), (1, 3)], label="single")
    acetate.add_edge(1, 2, label="double")
    assert get("wl")("CC(=O)[O-]", acetate) == 1 > get("wl")("CC(=O)O", acetate)


@pytest.mark.parametrize(
    "method", ["Fingerprint", "SparseFingerprint", "CountFingerprint", "CountFingerprintAsNumPy"]
)
def test_rdkits_fingerprints_are_sets_or_counts(method):
    generator = GetMorganGenerator(fpSize=256)
    prints, own = (
        [getattr(generator, f"Get{name}")(one) for one in MOLECULES]
        for name in (method, method.removesuffix("AsNumPy"))
    )
    expected = [[DataStructs.TanimotoSimilarity(a, b) for b in own] for a in own]
    assert_allclose(pairwise(prints, similarity="weighted_jaccard"), expected)
    assert_allclose(pairwise(prints[:1], prints, "weighted_jaccard"), expected[:1])


def test_the_users_function_gets_rdkits_objects_as_they_came():
    prints = [GetMorganGenerator(2).GetFingerprint(one) for one in MOLECULES]
    K = pairwise(prints, similarity=DataStructs.TanimotoSimilarity)
    assert_allclose(K, pairwise(SMILES, similarity="morgan"))
    assert as_items(MOLECULES[:1], "morgan") == ["CCO"]


def test_a_model_of_molecules_saves_and_loads(tmp_path):
    model = pbsc.PBSCN(get("blend", measures=["morgan", "wl"])).fit(MOLECULES, LABELS)
    pbsc.save(model, tmp_path / "model")
    votes = pbsc.load(tmp_path / "model").decision_function(SMILES)
    assert_array_equal(votes, model.decision_function(MOLECULES))
    assert list(model.predict(["CCCCO", "CCc1ccccc1"])) == ["alcohol", "ring"]


@pytest.mark.parametrize("name", ["morgan", "wl"])
@pytest.mark.parametrize(
    ("text", "fault"),
    [("C1CC", ""), ("C(C)(C)(C)(C)C", "valence"), ("I think", ""), ("CCé", ""), ("C\nC", "")],
)
def test_a_smiles_that_does_not_parse_is_named(name, text, fault, capfd):
    with pytest.raises(ValueError, match=f"position 1, 'C?.*does not parse.*{fault}"):
        pairwise(["CCO", text], similarity=name)
    assert are_smiles(["CCO", text]) == [True, False]
    assert capfd.readouterr().err == ""


def test_one_error_names_every_smiles_that_does_not_parse():
    with pytest.raises(ValueError, match=r"position 1,.*Nor do those at positions 3, 4 and 5\."):
        pairwise(["C", "?", "N", "?", "?", "?"], similarity="morgan")


def test_without_rdkit_they_remain_strings(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    assert are_smiles(SMILES[:1]) == [False]
    assert np.isfinite(pairwise(SMILES, similarity="spectrum")).all()
    with pytest.raises(ImportError, match=r"pbsc-learn\[chem\]"):
        pairwise(SMILES, similarity="morgan")
    with pytest.raises(TypeError, match=r"networkx graphs.*pbsc-learn\[chem\]"):
        pairwise(SMILES, similarity="wl")


def test_a_column_of_molecules_is_a_field_of_a_record():
    frame = pd.DataFrame({"molecule": MOLECULES, "phase": ["liquid"] * 8})
    expected = (pairwise(SMILES, similarity="morgan") + 1) / 2
    assert_array_equal(pairwise(frame, similarity="record"), expected)
