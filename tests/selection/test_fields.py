"""`reproduce("fields")`, on its quick rows."""

import json

import numpy as np
import pytest

from pbsc.evaluation import reproduce
from pbsc.evaluation._reproduction._fields import _programs, _tasks
from pbsc.evaluation._reproduction._fields._rivals import best_hit
from pbsc.evaluation._reproduction._fields._running import _hit_matrix


def test_a_row_runs_beside_its_rival_and_says_what_is_missing(data_dir, tmp_path, monkeypatch):
    pytest.importorskip("dtaidistance")
    monkeypatch.setattr(
        _programs.Requirement, "is_met", property(lambda s: s.name == "dtaidistance")
    )
    found = reproduce("fields", rows="gunpoint,scop40-200-hits", cache=tmp_path)
    row = json.loads(found.to_json())["rows"]["gunpoint"]
    assert row["rival"]["score"] == pytest.approx(0.907, abs=0.001)  # as the archive publishes
    assert row["ours"]["score"] > row["rival"]["score"]
    for text in str(found), found.to_markdown():
        assert "pip install sktime" in " ".join(text.split())
        assert "apt install ncbi-blast+" in " ".join(text.split())
    monkeypatch.setattr("pbsc.datasets.load", lambda name: pytest.fail("ran again"))
    assert (
        reproduce("fields", rows="gunpoint", cache=tmp_path).cells["gunpoint"]["ours"]
        == row["ours"]
    )


def test_an_unknown_row_is_refused():
    with pytest.raises(ValueError, match=r"no row 'banking'.*banking77-2000"):
        reproduce("fields", rows="banking")


@pytest.mark.parametrize(
    ("task", "n_classes", "n_test"),
    [
        (_tasks.surnames, 18, 3603),
        (_tasks.large_superfamilies, 12, 210),
        (_tasks.other_strand, 80, 160),
    ],
)
def test_tasks_keep_their_test_items_apart(task, n_classes, n_test, data_dir):
    made = task(0)
    for train, test in made.splits:
        assert not set(train) & set(test)
        assert (len(set(made.y[train])), len(test)) == (n_classes, n_test)


def relatives(alphabet, length):
    """Three unrelated sequences, then a mutated copy of each."""
    rng = np.random.default_rng(0)
    first = rng.choice(list(alphabet), (3, length))
    second = np.where(rng.random(first.shape) < 0.03, alphabet[0], first)
    return ["".join(row) for row in (*first, *second)]


@pytest.mark.skipif(not _programs.BLAST.is_met, reason=str(_programs.BLAST))
def test_the_best_hit_is_the_relative(tmp_path):
    K = _hit_matrix(relatives("ACDEFGHIKLMNPQRSTVWY", 80) * 2, tmp_path)
    assert best_hit(0).fit(K[:3, :3], np.arange(3)).predict(K[9:, :3]).tolist() == [0, 1, 2]


@pytest.mark.skipif(not _programs.MASH.is_met, reason=str(_programs.MASH))
def test_mash_gives_a_row_for_each_query():
    genes = relatives("ACGT", 600)
    assert _programs.mash_distances([genes[5], genes[3]], genes[:3]).argmin(axis=1).tolist() == [
        2,
        0,
    ]
