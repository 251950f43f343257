"""What the real tools wrote for made-up sequences: see tool_outputs/make.sh."""

from pathlib import Path

import numpy as np
import pytest

from pbsc import PBSCA
from pbsc.io import read, read_again

FOLDER = Path(__file__).parent / "tool_outputs"
IDS = ["a1", "a2", "b1", "b2"]
GENOMES = [f"{name}.fna" for name in IDS]
RELATED = np.kron(np.eye(2), np.ones((2, 2))) == 1

pytestmark = pytest.mark.filterwarnings("error", "ignore:No hit or score for 'c1'")


def listed(name, column, names=IDS, absent=0.0):
    """The plain reading of a list whose lines start with the row and the column."""
    values = np.full((4, 4), absent)
    for cells in map(str.split, (FOLDER / name).read_text().splitlines()):
        if cells[1] in names:
            values[names.index(cells[0]), names.index(cells[1])] = float(cells[column])
    return values


@pytest.mark.parametrize(
    ("name", "options", "plain", "column"),
    [
        ("blast_6.tsv", {}, "blast_6.tsv", 11),
        ("blast_10.csv", {}, "blast_6.tsv", 11),
        ("blast_7_custom.tsv", {}, "blast_6.tsv", 11),
        ("blast_6_more.tsv", {}, "blast_6.tsv", 11),
        ("blast_6_swapped.tsv", {}, "blast_6.tsv", 11),
        ("blast_6_late.tsv", {"score_column": 14}, "blast_6.tsv", 11),
        ("blast_6_short.tsv", {"format": "blast", "score_column": 3}, "blast_6.tsv", 11),
        ("diamond_unal.tsv", {}, "diamond_unal.tsv", 11),
        ("diamond_header.tsv", {}, "diamond_unal.tsv", 11),
        ("mmseqs.tsv", {}, "mmseqs.tsv", 11),
        ("mmseqs_header.tsv", {}, "mmseqs.tsv", 11),
    ],
)
def test_hits_give_their_bit_scores(name, options, plain, column):
    found, bits = read(FOLDER / name, **options), listed(plain, column)
    assert (found.ids[:4], found.format) == (IDS, "blast")
    assert ((bits > 100) == RELATED).all()
    np.testing.assert_array_equal(found.data[:4, :4], bits / (bits + 100))


@pytest.mark.parametrize(
    ("name", "score_column", "column"),
    [
        ("blast_6.tsv", None, 11),
        ("blast_6.tsv", 3, 2),
        ("blast_6_swapped.tsv", None, 11),
        ("blast_7_custom.tsv", None, 11),
        ("blast_7_custom.tsv", "bit score", 11),
    ],
)
def test_hits_as_pairs_keep_their_scores(name, score_column, column):
    found = read(FOLDER / name, format="pairs", score_column=score_column)
    assert (found.ids[:4], found.format) == (IDS, "pairs")
    np.testing.assert_array_equal(found.data[:4, :4], listed("blast_6.tsv", column))


@pytest.mark.parametrize("name", ["blast_6_late.tsv", "blast_6_short.tsv"])
def test_unnamed_custom_columns_are_not_guessed(name):
    with pytest.raises(ValueError, match="score_column="):
        read(FOLDER / name)


def test_column_of_bit_scores_is_kept_for_prediction_and_checked_there():
    kept = read(FOLDER / "blast_6_swapped.tsv")._settled
    assert kept["score_column"] == "11"
    with pytest.raises(ValueError, match="Column 11 looks like e-values"):
        read_again(FOLDER / "blast_6.tsv", kept, training=IDS)


def test_diamond_line_for_no_hit_is_a_query(parse):
    content = (FOLDER / "diamond_unal.tsv").read_text() + "q\t*" + "\t-1" * 10 + "\n"
    with pytest.warns(UserWarning, match="No hit.*'q'"):
        found = parse(content, training=IDS)
    assert (found.ids[-1], found.data[-1].tolist()) == ("q", [0, 0, 0, 0])


@pytest.mark.parametrize("name", ["dist.tsv", "table.tsv", "triangle.txt", "edges.tsv"])
def test_mash(name):
    found = read(FOLDER / f"mash_{name}")
    assert (found.ids, found.kind) == (GENOMES, "distance")
    np.testing.assert_array_equal(found.data, listed("mash_dist.tsv", 2, GENOMES))


@pytest.mark.parametrize("name", ["mash_near.tsv", "mash_near_table.tsv"])
@pytest.mark.parametrize("training", [None, GENOMES])
def test_mash_with_a_threshold_leaves_the_rest_far(name, training):
    found = read(FOLDER / name, training=training)
    assert (sorted(found.ids), found.kind) == (GENOMES, "distance")
    values = np.asarray(found.data)
    np.testing.assert_array_equal(values[RELATED], listed("mash_dist.tsv", 2, GENOMES)[RELATED])
    assert values[~RELATED].min() > values[RELATED].max()


@pytest.mark.parametrize("ids", ["qr", "rq"])
def test_mash_table_with_a_query_that_is_near_nothing(parse, ids):
    lines = {"q": "q\t\t\t\n", "r": "r\t0.25\t\t\n"}
    content = "#query\ta\tb\tc\n" + "".join(map(lines.get, ids))
    found = parse(content, kind="distance", training=["a", "b", "c"])
    assert dict(zip(found.ids, found.data[:].tolist(), strict=True)) == {
        "q": [0.5, 0.5, 0.5],
        "r": [0.25, 0.5, 0.5],
    }


def test_mash_writes_the_reference_first():
    found = read(FOLDER / "mash_new.tsv", training=["b1.fna", "a1.fna"])
    assert found.ids == ["a2.fna", "b2.fna"]
    np.testing.assert_array_equal(found.data, listed("mash_dist.tsv", 2, GENOMES)[1::2, [2, 0]])


def test_fastani():
    found, identities = read(FOLDER / "fastani.tsv"), listed("fastani.tsv", 2, GENOMES)
    assert (found.ids, found.kind) == (GENOMES, "matrix")
    np.testing.assert_array_equal(found.data, identities)
    triangle = read(FOLDER / "fastani.tsv.matrix", kind="matrix")
    np.testing.assert_allclose(triangle.data, (identities + identities.T) / 2, atol=0.01)
    with pytest.warns(UserWarning, match='percent identities.*kind="matrix"'):
        assert read(FOLDER / "fastani.tsv.matrix").kind == "distance"


def test_clustal_omega():
    distances, percents = read(FOLDER / "clustalo.txt"), read(FOLDER / "clustalo_percent.txt")
    assert (distances.kind, percents.kind, percents.ids) == ("distance", "matrix", IDS)
    np.testing.assert_allclose(percents.data, 100 * (1 - np.asarray(distances.data)), atol=1e-3)
    with pytest.warns(UserWarning, match="diagonal is not 0"):
        assert read(FOLDER / "clustalo_percent.txt", kind="distance").kind == "distance"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["dnadist.txt", "dnadist_lower.txt"])
def test_dnadist_minus_one_is_too_far_to_estimate(name):
    assert "-1.0" in (FOLDER / name).read_text()
    found = read(FOLDER / name)
    values = np.asarray(found.data)
    assert found.ids == ["a 1", "a2", "b1", "b2"]
    assert values[0, 1] == pytest.approx(-0.75 * np.log(1 - 4 / 3 / 40), abs=1e-6)  # Jukes-Cantor
    assert values[~RELATED].min() > values[RELATED].max()
    model = PBSCA(similarity="distance").fit(found.data, list("xxyy"))
    assert model.predict(found.data).tolist() == list("xxyy")


def test_svm_scale_leaves_lines_with_one_entry_or_none():
    found = read(FOLDER / "svm_scale.txt")
    assert found.data.tolist() == [[1, 0, 0.8], [0, 1, 0], [0.5, 0, 1], [0, 0, 0]]
    assert found.target.tolist() == [1, -1, 1, -1]


def test_a_model_of_distances_is_not_advised_to_read_similarities():
    with pytest.warns(UserWarning, match=r"diagonal is not 0\. The model takes only distances"):
        read(FOLDER / "clustalo_percent.txt", kind="distance", training=IDS[:2])
