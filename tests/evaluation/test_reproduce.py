import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from pbsc import datasets
from pbsc.datasets._registry import entries
from pbsc.evaluation import evaluate, reproduce
from pbsc.evaluation._protocol import _workers
from pbsc.evaluation._reproduction import _reproduce
from pbsc.evaluation._reproduction._tables import TABLES, Group, Row, Table
from pbsc.similarity import get

SMALL = Table(
    "Small",
    [Group([get("rbf", gamma=1.0)], {"pbsc-a": "pbsc-a", "linear": "linear"})],
    [
        Row("tic-tac-toe", (0.9,), 1, (30, 20)),
        Row("ringnorm", (-0.9,), 1, (30, 20)),
        Row("yeast-5-7", (0.25,)),
    ],
    [],
    ["pbsc-a"],
)


@pytest.fixture
def run(monkeypatch, tmp_path):
    monkeypatch.setitem(TABLES, "small", lambda: SMALL)
    return partial(reproduce, "small", cache=tmp_path, n_jobs=1)


@pytest.fixture
def fits(monkeypatch):
    """The methods fitted so far. A None among them interrupts the next fit of "linear"."""
    names, run_task = [], _workers.run_task

    def counted(plan, task):
        if task[0] == "linear" and None in names:
            names.remove(None)
            raise KeyboardInterrupt
        names.append(task[0])
        return run_task(plan, task)

    monkeypatch.setattr(_workers, "run_task", counted)
    return names


def test_an_interrupted_run_resumes(run, fits):
    fits.append(None)
    with pytest.raises(KeyboardInterrupt):
        run(rows="ringnorm")
    resumed = run(rows="ringnorm")
    assert run(rows=["ringnorm"]).cells == resumed.cells
    assert fits == ["pbsc-a", "linear"]
    fresh = run(rows="ringnorm", resume=False).cells["ringnorm"]
    assert len(fits) == 4
    for column, cell in resumed.cells["ringnorm"].items():
        assert fresh[column]["log_losses"] == cell["log_losses"]


def test_stale_or_damaged_cells_are_not_reused(run, fits, monkeypatch, tmp_path):
    run(rows="ringnorm")
    for path in tmp_path.iterdir():
        path.write_text(path.read_text()[:40])
    run(rows="ringnorm")
    run(rows="ringnorm", random_state=1)
    monkeypatch.setattr(_reproduce, "versions", lambda: {"pbsc": "99"})
    run(rows="ringnorm")
    other_grid = [replace(SMALL.groups[0], similarity=[get("rbf", gamma=2.0)])]
    monkeypatch.setitem(TABLES, "small", lambda: replace(SMALL, groups=other_grid))
    run(rows="ringnorm")
    assert fits == 5 * ["pbsc-a", "linear"]


def test_the_renderings(run):
    found = run()
    ours = found.cells["tic-tac-toe"]["pbsc-a"]["mean"]
    markdown = found.to_markdown()
    assert f"| tic-tac-toe | 30/20 | {f'{ours:.3f}'[1:]} (.900) |" in markdown
    assert "| yeast-5-7 | no data | (.250) | - |" in markdown
    assert "on 1 of 2 comparable" in str(found)
    content = json.loads(found.to_json(), parse_constant=pytest.fail)
    assert "No public copy" in content["rows"]["yeast-5-7"]["missing"]
    assert sum(found.sign_tests()["pbsc-a", "linear"][:3]) == 2
    with pytest.raises(ValueError, match="no row 'nope'"):
        run(rows="nope")


def test_standardising_sees_the_training_rows_alone():
    X = np.random.RandomState(0).normal(size=(30, 3)) * [1, 100, 0]
    spoilt = np.concatenate([X[:20], X[20:] + 50])
    train = _reproduce.standardised(X, 20, False)[:20]
    np.testing.assert_array_equal(train, _reproduce.standardised(spoilt, 20, False)[:20])
    assert np.square(train).mean(axis=0) == pytest.approx([0.5, 0.5, 0])


def test_every_row_fits_its_data_set():
    for table in (make() for make in TABLES.values()):
        for row in table.rows:
            assert sum(row.sizes or ()) <= entries()[row.dataset or row.name].size
            assert len(row.published) in (0, len(table.published_columns))
    assert all(len(group.similarity) >= 5 for group in TABLES["table1"]().groups)


@pytest.mark.usefixtures("data_dir")
def test_pbsc_a_is_near_the_paper_on_aural_sonar():
    sonar = datasets.load("aural-sonar")
    assert evaluate(sonar.data, sonar.target, "pbsc-a", n_jobs=1).methods["pbsc-a"].mean <= 0.17
