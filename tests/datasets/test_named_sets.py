import itertools
import re

import numpy as np
import pytest

from pbsc import datasets
from pbsc.datasets import _generators
from pbsc.datasets._registry import entries

BUILT_IN = ["splice", "ringnorm", "tic-tac-toe", "waveform"]
SUPPLIED = ["yeast-5-7", "amazon-47", "patrol", "face-rec", "mirex07"]
CLASS_SIZES = {
    "aural-sonar": [50, 50],
    "voting": [267, 168],
    "yeast-5-12": [100, 100],
    "protein": [72, 72, 39, 30],
    "promoters": [53, 53],
    "sms-spam": [4827, 747],
    "mushroom": [4208, 3916],
    "mutag": [63, 125],
    "ptc-mr": [192, 152],
    "nci1": [2053, 2057],
    "proteins": [663, 450],
    "enzymes": [100] * 6,
    "imdb-binary": [500, 500],
    "adult": [24720, 7841],
    "breast-cancer": [444, 239],
    "letter-ab": [789, 766],
    "letter-do": [805, 753],
    "letter-oq": [753, 783],
    "mnist-08": [980, 974],
    "mnist-17": [1135, 1028],
    "mnist-18": [1135, 974],
    "mnist-23": [1032, 1010],
    "mushroom-vectors": [4208, 3916],
    "enzymes-attributes": [100] * 6,
    "peptides": [1778, 1778],
    "bbbp": [479, 1560],
    "gunpoint": [100, 100],
    "arrowhead": [81, 65, 65],
    "italy-power-demand": [547, 549],
    "osuleaf": [66, 84, 75, 97, 82, 38],
    "japanese-vowels": [61, 65, 118, 74, 59, 54, 70, 80, 59],
    "titanic": [549, 342],
}
MANY_CLASSES = {"banking77": 77, "surnames": 18, "scop40": 1960, "16s": 1184}
TEST_PARTS = {
    "banking77": 3080,
    "peptides": 1424,
    "gunpoint": 150,
    "arrowhead": 175,
    "italy-power-demand": 1029,
    "osuleaf": 242,
    "japanese-vowels": 370,
}
# Mean nodes and edges a graph, as the TU collection publishes them.
GRAPH_SIZES = {
    "mutag": (17.93, 19.79),
    "ptc-mr": (14.29, 14.69),
    "nci1": (29.87, 32.30),
    "proteins": (39.06, 72.82),
    "enzymes": (32.63, 62.14),
    "enzymes-attributes": (32.63, 62.14),
    "imdb-binary": (19.77, 96.53),
}


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, tmp_path):
    monkeypatch.setenv("PBSC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("pooch.retrieve", lambda url, *_, **__: pytest.fail(f"asked for {url}"))


def test_every_name_is_tested_here():
    assert sorted(datasets.names()) == sorted([*BUILT_IN, *SUPPLIED, *CLASS_SIZES, *MANY_CLASSES])


@pytest.mark.parametrize("name", CLASS_SIZES)
def test_real_sets_have_their_published_sizes(name, data_dir):
    loaded = datasets.load(name)
    assert np.unique(loaded.target, return_counts=True)[1].tolist() == CLASS_SIZES[name]
    assert len(loaded.data) == entries()[name].size == len(loaded.target)
    assert entries()[name].status == "on disk"
    if loaded.kind == "graph":
        sizes = np.mean([(len(graph), graph.number_of_edges()) for graph in loaded.data], axis=0)
        assert sizes == pytest.approx(GRAPH_SIZES[name], abs=0.006)
        assert ("label" in loaded.data[0].nodes[0]) == (name != "imdb-binary")
        edge = next(iter(loaded.data[0].edges.values()))
        assert ("label" in edge) == (name in ("mutag", "ptc-mr"))
    elif loaded.kind in ("matrix", "vector"):
        assert loaded.data.dtype == np.float64
        assert loaded.data.flags.c_contiguous
        assert (loaded.data.shape[0] == loaded.data.shape[1]) == (loaded.kind == "matrix")


@pytest.mark.parametrize("name", MANY_CLASSES)
def test_sets_of_many_classes_have_their_sizes(name, data_dir):
    loaded = datasets.load(name)
    assert len(set(loaded.target)) == MANY_CLASSES[name]
    assert len(loaded.data) == entries()[name].size == len(loaded.target)


@pytest.mark.parametrize("name", TEST_PARTS)
def test_the_published_test_part_is_marked(name, data_dir):
    loaded = datasets.load(name)
    assert loaded.is_test.sum() == TEST_PARTS[name]
    assert set(loaded.target[loaded.is_test]) == set(loaded.target[~loaded.is_test])


def test_domains_come_with_their_families(data_dir):
    scop = datasets.load("scop40")
    globin = scop.ids.index("d1dlwa_")
    assert (scop.target[globin], scop.groups[globin]) == ("a.1.1", "a.1.1.1")


def test_records_keep_their_types_and_gaps(data_dir):
    passengers = datasets.load("titanic").data
    assert (passengers[0]["Age"], passengers[0]["Sex"], passengers[0]["Cabin"]) == (
        22,
        "male",
        None,
    )
    assert sum(row["Age"] is None for row in passengers) == 177
    assert "Survived" not in passengers[0]


def test_the_molecules_left_out_are_those_that_do_not_parse(data_dir):
    chem = pytest.importorskip("rdkit.Chem")
    lines = (data_dir / "molecules" / "BBBP.csv").read_text().splitlines()[1:]
    smiles = [line.rpartition(",")[2] for line in lines]
    assert datasets.load("bbbp").data == [one for one in smiles if chem.MolFromSmiles(one)]


def test_first_items_are_the_files_first_lines(data_dir):
    assert datasets.load("promoters").data[0].startswith("tactagcaat")
    assert datasets.load("sms-spam").data[1] == "Ok lar... Joking wif u oni..."
    assert {"cap-shape=x", "odor=p", "habitat=u"} < datasets.load("mushroom").data[0]
    assert datasets.load("breast-cancer").data[0].tolist() == [5, 1, 1, 1, 2, 1, 3, 1, 1]
    adult = datasets.load("adult").data
    assert adult[0, :6].tolist() == [39, 77516, 13, 2174, 0, 40]
    assert (adult[:, 6:].sum(axis=1) == 8).all()


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_sets_need_no_files_and_never_change(name, monkeypatch):
    monkeypatch.delenv("PBSC_DATA", raising=False)
    first, second = datasets.load(name), datasets.load(name)
    assert entries()[name].at_hand
    assert len(first.data) == len(first.target) == entries()[name].size
    assert first.data is not second.data
    assert np.array_equal(first.data, second.data)


def uci_rows(data_dir, name):
    return [line.split(",") for line in (data_dir / "uci" / name).read_text().splitlines() if line]


def test_bundled_splice_is_the_uci_set(data_dir):
    splice = datasets.load("splice")
    expected = [(row[0], row[2].strip()) for row in uci_rows(data_dir, "splice.data")]
    assert sorted(zip(splice.target, splice.data, strict=True)) == sorted(expected)


def test_generated_boards_are_the_uci_set(data_dir):
    generated = np.column_stack(_generators.tic_tac_toe()).tolist()
    assert generated == sorted(uci_rows(data_dir, "tic-tac-toe.data"))


def test_generated_waves_are_distributed_as_the_uci_sample(data_dir):
    uci = np.array(uci_rows(data_dir, "waveform.data"), dtype=float)
    data, target = _generators.waveform(8000)
    for label in range(3):
        ours, theirs = data[target == label], uci[uci[:, -1] == label, :-1]
        assert ours.mean(axis=0) == pytest.approx(theirs.mean(axis=0), abs=0.2)
        assert np.cov(ours.T) == pytest.approx(np.cov(theirs.T), abs=0.45)
    assert np.array_equal(datasets.load("waveform").target, target == 0)


def test_ringnorm_has_breimans_bayes_error():
    ringnorm = datasets.load("ringnorm")
    wide = -(ringnorm.data**2).sum(axis=1) / 8 - 20 * np.log(2)
    narrow = -((ringnorm.data - 2 / np.sqrt(20)) ** 2).sum(axis=1) / 2
    assert np.mean((narrow > wide) != ringnorm.target) == pytest.approx(0.013, abs=0.004)


def test_addresses_are_pinned_and_checksums_are_the_published_ones(data_dir):
    published = set((data_dir / "SHA256SUMS").read_text().splitlines())
    for source in filter(None, (entry.source for entry in entries().values())):
        assert re.match(r"[\w-]+/[\w-]+/[0-9a-f]{40}/", source.address)
        for name, digest in source.sha256.items():
            assert f"{digest}  {source.folder}/{name}" in published


def test_names_forgive_case_and_suggest_the_nearest():
    assert datasets.load("Tic_Tac_Toe").name == "tic-tac-toe"
    with pytest.raises(ValueError, match="Did you mean 'splice'"):
        datasets.load("splise")
    with pytest.raises(ValueError, match="has its own files"):
        datasets.load("splice", labels="labels.txt")


@pytest.mark.parametrize("name", SUPPLIED)
def test_sets_without_a_source_say_how_to_supply_them(name):
    assert not entries()[name].at_hand
    with pytest.raises(OSError, match=r"matrix=FILE, labels=FILE"):
        datasets.load(name)


def test_supplied_files_are_matched_by_id_and_checked(tmp_path):
    matrix, labels = tmp_path / "matrix.csv", tmp_path / "labels.csv"
    matrix.write_text(",a,b,c\na,1,0.5,0.25\nb,0,1,0.5\nc,0.75,0,1\n")
    for order in itertools.permutations(["a,x\n", "b,y\n", "c,y\n"]):
        labels.write_text("id,label\n" + "".join(order))
        patrol = datasets.load("patrol", matrix=matrix, labels=labels)
        assert patrol.data.tolist() == [[1, 0.5, 0.25], [0, 1, 0.5], [0.75, 0, 1]]
        assert patrol.target.tolist() == ["x", "y", "y"]
    with pytest.raises(ValueError, match="holds no labels"):
        datasets.load("patrol", matrix=matrix)
    np.save(tmp_path / "wide.npy", np.ones((3, 4)))
    with pytest.raises(ValueError, match=r"square matrix.*\(3, 4\)"):
        datasets.load("patrol", matrix=tmp_path / "wide.npy")
    (tmp_path / "tree.phy").write_text("3\na 0 1 2\nb 1 0 3\nc 2 3 0\n")
    with pytest.raises(ValueError, match="holds distances"):
        datasets.load("patrol", matrix=tmp_path / "tree.phy", labels=labels)
