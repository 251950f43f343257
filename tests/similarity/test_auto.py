import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pbsc.similarity import as_items, pairwise, resolve, shortlist


def sequences(alphabet, lengths):
    rng = np.random.default_rng(0)
    return ["".join(rng.choice(list(alphabet), length)) for length in lengths]


def short_list(X):
    return resolve("auto", as_items(X, "auto"))


def with_attributes(value):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, dict.fromkeys(graph, value), "attributes")
    nx.set_node_attributes(graph, "C", "label")
    return graph


PROTEIN = "ACDEFGHIKLMNPQRSTVWY"
KINDS = {
    "aligned dna": (sequences("acgt", [40] * 5), "weighted_degree", "jaro"),
    "dna": (sequences("ACGU", range(40, 45)), "matrix='dna'", "weighted_degree"),
    "protein": (sequences(PROTEIN, range(40, 45)), "needleman_wunsch", "dna"),
    "peptides": (sequences(PROTEIN, [9] * 8), "weighted_degree", "dna"),
    "names": (["Ada", "Grace", "Barbara", "Edsger"], "jaro_winkler", "word"),
    "capitals": (["JOHN", "BARBARA", "EDSGER", "KLIM", "WENDY"], "jaro_winkler", "protein"),
    "codes": (["A1-77", "B2-10", "C9-31"], "hamming", "word"),
    "text": (["see you at the station at six tonight", "call now " * 5], "word", "levenshtein"),
    "empty strings": (["", ""], "levenshtein", "word"),
    "graphs": ([nx.path_graph(3), nx.Graph()], "graph_edit", "spectrum"),
    "sets": ([{1}, {1, 2}], "overlap", "weighted"),
    "tokens": ([["a", "a"], ["a", "b"]], "weighted_jaccard", "rbf"),
    "counts": ([{"a": 2}, {"b": 1}], "weighted_jaccard", "rbf"),
    "integers": ([[1, 5], [2, 7]], "rbf", "tversky"),
    "indicators": (np.eye(3), "jaccard", "tversky"),
    "sparse table": (sparse.eye_array(80), "jaccard", "from_distance"),
    "ragged series": ([[0.5, 1.0], [2.0, 1.0, 0.0]], "differences=True", "rbf"),
    "channels": (np.arange(24.0).reshape(2, 3, 4) ** 2, "dtw", "rbf"),
    "channels in lists": ([[[1, 2], [3, 5]], [[0, 4, 1], [2, 2, 7]]], "dtw", "jaccard"),
    "pandas series": ([pd.Series([0.5, 1.0]), pd.Series([2.0, 1.0, 0.0])], "dtw", "rbf"),
    "a column of vectors": (pd.Series([*np.eye(3) / 2]), "cosine", "dtw"),
    "a column of lists": (pd.DataFrame({"v": [[0.5, 1.0], [2.0, 0.1]]}), "cosine", "dtw"),
    "sets of points": ([[(0.5, 1.0)], [(0.5, 1.0), (2.0, 0.0)]], "jaccard", "dtw"),
    "float32 attributes": ([with_attributes(np.float32([i, 2])) for i in (0, 1)], "wass", "rbf"),
    "attributes": ([with_attributes([0.5, 2]), with_attributes([1.5, 0])], "wasserstein", "rbf"),
    "other attributes": ([with_attributes("red"), with_attributes("tan")], "wl", "wasserstein"),
    "constant table": (np.full((3, 2), 2.0), "rbf", "jaccard"),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_the_short_list_suits_the_items(kind):
    X, wanted, unwanted = KINDS[kind]
    measures = short_list(X)
    labels = list(map(str, measures))
    assert 2 <= len(set(labels)) == len(labels)
    assert wanted in " ".join(labels)
    assert unwanted not in " ".join(labels)
    for measure in measures:
        assert (pairwise(X, similarity=measure).diagonal() == 1).all()


def names(listed):
    return {measure.name for measure in listed.measures}


def test_costly_measures_drop_out_and_say_why():
    assert "smith_waterman" in names(shortlist(sequences(PROTEIN, [170, 171]) * 2000))
    long_proteins = sequences(PROTEIN, [3000, 3001]) * 500
    listed = shortlist(long_proteins)
    assert names(listed) == {"spectrum", "weighted_jaccard"}
    assert set(listed.left_out) == {"smith_waterman", "needleman_wunsch"}
    assert "about 720 s" in listed.left_out["smith_waterman"]  # 0.16 ns x 3000^2 x 1000^2 / 2
    assert "smith_waterman" in names(shortlist(long_proteins, n_voters=100))
    assert names(shortlist([nx.path_graph(2000)] * 200)) == {"wl", "wl_oa"}


def test_a_kind_that_is_told_wins_over_the_guess():
    X = sequences("ACGT", range(40, 45))
    assert "needleman_wunsch" in names(shortlist(X, "auto:protein"))
    assert "levenshtein" in names(shortlist(X, "auto:text"))
    assert names(shortlist(np.eye(4), "auto:series")) == {"dtw"}
    assert names(shortlist([{"a": 1}, {"a": 2}], "auto:record")) == {"record"}
    with pytest.raises(ValueError, match="one of text, dna"):
        shortlist(X, "auto:rna")
    with pytest.raises(TypeError, match="takes strings, but the items are a table"):
        shortlist(np.eye(4), "auto:dna")


def test_ragged_integers_are_series_only_on_request():
    X = [[3, 9, 4], [3, 8]]
    assert "auto:series" in shortlist(X).left_out["dtw"]
    assert names(shortlist(X, "auto:series")) == {"dtw"}
    assert shortlist([{3, 9}, {3}]).left_out == {}


def test_smiles_are_molecules_only_on_request(monkeypatch):
    chem = pytest.importorskip("rdkit.Chem")
    smiles = ["CC(=O)O", "CC(C)N", "c1ccccc1C(=O)N", "C=C"]
    assert "morgan" not in names(shortlist(smiles))
    assert "auto:molecule" in shortlist(smiles).left_out["morgan"]
    assert "morgan" in names(shortlist(smiles, "auto:molecule"))
    assert "morgan" in names(
        shortlist(as_items([chem.MolFromSmiles(one) for one in smiles], "auto"))
    )
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.warns(UserWarning, match="compared as strings"):
        assert "levenshtein" in names(shortlist(smiles, "auto:molecule"))


@pytest.mark.parametrize(("X", "position"), [(["a", {1}], 1), ([3, 4], 0)])
def test_unknown_items_are_named(X, position):
    with pytest.raises(TypeError, match=f"position {position}"):
        short_list(X)
