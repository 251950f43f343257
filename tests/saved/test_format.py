"""The format changes only on purpose, and files of every version go on working."""

import inspect
import json
import re
from pathlib import Path

import numpy as np
import pytest
from saved.samples import CASES, answers, field_texts, fitted, sample, schema
from scipy import sparse

import pbsc
from pbsc import baselines, estimators
from pbsc._learning._base import SimilarityEstimator
from pbsc.io._models import _archive as archive
from pbsc.io._models._fields import COMMON_FIELDS, COMMON_PARAMETERS, LAYOUTS
from pbsc.io._models._migrations import MIGRATIONS

HERE = Path(__file__).parent
NEW_FORMAT = "This is a new format: follow 'Changing the format' in docs/model-format.md."
FIXTURES = [
    pytest.param(path.with_name(f"{case}.pbsc"), expected, id=f"{path.parent.name}-{case}")
    for path in sorted(HERE.glob("v*/expected.json"))
    for case, expected in json.loads(path.read_text()).items()
]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("path", "expected"), FIXTURES)
def test_a_file_of_each_version_gives_its_answers_and_saves_again(path, expected, tmp_path):
    pbsc.save(pbsc.load(path), tmp_path / "again")
    found = answers(pbsc.load(tmp_path / "again"), sample(expected["kind"])[2])
    for name in expected.keys() - {"kind"}:
        if np.asarray(found[name]).dtype.kind == "f":  # another machine's BLAS rounds otherwise
            np.testing.assert_allclose(found[name], expected[name], rtol=1e-9, atol=1e-12)
        else:
            assert np.asarray(found[name]).tolist() == expected[name]


@pytest.mark.parametrize("file", ["v1/pbsca-distance.pbsc", "v2/from-version-1.pbsc"])
def test_a_version_1_model_reads_absent_distances_as_it_learnt_them(file):
    model, (X, y, new) = pbsc.load(HERE / file), sample("distances")
    near = new * (new < 2)
    with pytest.warns(UserWarning, match="still reads an absent distance as 0"):
        found = model.decision_function(sparse.csr_array(near))
    np.testing.assert_array_equal(found, model.decision_function(near))
    far = np.where(near > 0, near, model.fit(X, y).scale_)
    found = model.decision_function(sparse.csr_array(near))
    np.testing.assert_allclose(found, model.decision_function(far))


def test_the_newest_fixtures_hold_every_field_and_measure():
    states, text = [], ""
    for path in HERE.glob(f"v{archive.VERSION}/*.pbsc"):
        _, document, _ = archive.unpack(path.read_bytes())
        states += document["state"]
        text += json.dumps(document)
    assert {*COMMON_FIELDS, *(n for one in LAYOUTS.values() for n in one.fields)} == set(states)
    measures = set(re.findall(r'"measure": {"name": "(\w+)"', text))
    assert schema()["measures"].keys() - measures <= {"callable", "compression", "morgan"}


def test_every_version_has_fixtures_and_a_way_forward():
    versions = range(1, archive.VERSION + 1)
    assert {path.parent.name for path in HERE.glob("v*/expected.json")} == {
        f"v{n}" for n in versions
    }
    assert sorted(MIGRATIONS) == list(versions[:-1])


def test_the_format_is_the_recorded_one():
    recorded, current = json.loads((HERE / f"v{archive.VERSION}/schema.json").read_text()), schema()
    for group, entries in recorded.items():  # a new class or measure breaks no file
        assert {name: current[group].get(name) for name in entries} == entries, NEW_FORMAT


def test_every_estimator_has_a_layout_and_a_case():
    public = [
        getattr(package, name) for package in (estimators, baselines) for name in package.__all__
    ]
    kinds = {
        kind for kind in public if inspect.isclass(kind) and issubclass(kind, SimilarityEstimator)
    }
    assert {kind.__name__ for kind in kinds} == set(LAYOUTS)
    assert kinds == {kind for kind, _, _ in CASES.values()}


@pytest.mark.parametrize("name", LAYOUTS)
def test_fitted_state_is_the_formats(name):
    layout = LAYOUTS[name]
    models = [fitted(case) for case, (kind, _, _) in CASES.items() if kind.__name__ == name]
    fields = COMMON_FIELDS | layout.fields
    for model in models:
        parameters = set(model.get_params(deep=False))
        assert parameters == {*COMMON_PARAMETERS, *layout.parameters}, NEW_FORMAT
        state = model._saved_state().keys()
        assert {name for name in vars(model) if name[0] != "_"} - parameters <= state
        assert {key for key, rule in fields.items() if rule.required} <= state, NEW_FORMAT
        assert state <= set(fields), NEW_FORMAT


def test_the_manual_names_every_field():
    page = (HERE.parents[1] / "docs/model-format.md").read_text("utf-8")
    wanted = {*LAYOUTS, *COMMON_FIELDS, *COMMON_PARAMETERS}
    for layout in LAYOUTS.values():
        wanted |= {
            name.split(".")[-1] for name in [*field_texts(layout.fields), *layout.parameters]
        }
    assert wanted - set(re.findall(r"`(\w+)`", page)) == set()


def test_a_newer_version_is_refused_by_name(tmp_path):
    content = archive.pack({}, b"", version=archive.VERSION + 1)
    (tmp_path / "model").write_bytes(content[:-1] + b"?")  # its checksum may be another kind
    with pytest.raises(ValueError, match=rf"version {archive.VERSION + 1}, from pbsc .* Upgrade"):
        pbsc.load(tmp_path / "model")


def test_an_older_version_goes_through_the_migrations(tmp_path, monkeypatch):
    pbsc.save(fitted("pbsca"), tmp_path / "model")
    monkeypatch.setitem(
        MIGRATIONS, archive.VERSION, lambda saved: saved["state"].update(n_iter_=77)
    )
    monkeypatch.setattr(archive, "VERSION", archive.VERSION + 1)
    assert pbsc.load(tmp_path / "model").n_iter_ == 77
