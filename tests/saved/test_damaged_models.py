"""A damaged or crafted file gives a clear error, or a model that works."""

import copy
import functools
import io
import pickle
import random
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from saved.samples import CASES, N_TEST, answers, fitted, sample

import pbsc
from pbsc.io._models import _archive as archive


@functools.cache
def content_of(case):
    with tempfile.TemporaryDirectory() as folder:
        pbsc.save(fitted(case), Path(folder, "model"))
        return Path(folder, "model").read_bytes()


@pytest.fixture
def load(tmp_path):
    def load_bytes(content):
        (tmp_path / "model").unlink(missing_ok=True)
        (tmp_path / "model").write_bytes(content)
        return pbsc.load(tmp_path / "model")

    # A refusal means something only if the file loads before the damage.
    assert load_bytes(content_of("pbsca")).coef_.tolist() == fitted("pbsca").coef_.tolist()
    return load_bytes


def test_every_truncation_and_alteration_is_refused(load):
    content, draw = content_of("pbsca"), random.Random(0)
    places = [*range(160), *range(len(content) - 280, len(content))]  # the archive's own records
    for i in places + draw.sample(range(len(content)), 100):
        flipped = content[:i] + bytes([content[i] ^ 1 << draw.randrange(8)]) + content[i + 1 :]
        for bad in content[:i], flipped, content[:i] + b"x" + content[i:] + b"x":
            with pytest.raises(ValueError, match="model: It"):
                load(bad)


def test_other_files_are_named(load):
    with pytest.raises(ValueError, match="pickle"):
        load(pickle.dumps([1]))
    with pytest.raises(ValueError, match="not a pbsc model"):
        load(b"id,label\n")
    np.savez(buffer := io.BytesIO(), a=[1])
    with pytest.raises(ValueError, match="zip archive, but not a pbsc model"):
        load(buffer.getvalue())


def test_an_edit_that_a_zip_tool_accepts_fails_the_checksum(load):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content_of("knn"))) as old, zipfile.ZipFile(buffer, "w") as new:
        new.comment = old.comment
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"id1"', b'"id99"'))
    with pytest.raises(ValueError, match="checksum"):
        load(buffer.getvalue())


def _array(**changes):
    return lambda old: {"array": old["array"] | changes}


@pytest.mark.parametrize(
    ("case", "field", "change", "message"),
    [
        ("pbsca", "coef_", _array(shape=[3, 23]), "coef_ must be floats"),
        ("pbsca", "coef_", _array(shape=[10**9, 10**9]), "more bytes than it holds"),
        ("pbsca", "coef_", _array(shape=[-1, 24]), "no valid shape"),
        ("pbsca", "coef_", _array(dtype="|O"), "are not read"),
        ("pbsca", "coef_", _array(dtype="<i8"), "coef_ must be floats"),
        ("pbsca", "coef_", _array(dtype="<U2"), "values that are no str"),
        ("pbsca", "support_items_", lambda old: old[1:], "support_items_ must be"),
        ("pbsca", "platt_slope_", lambda _: -1.0, "platt_slope_ must be positive"),
        ("pbsca", "predict", lambda _: 1, "no field of this format"),
        ("pbsca", "scale_", lambda _: {"eval": "1"}, "no known type"),
        ("pbsca", "similarity_", lambda _: "precomputed", "must hold n_features_in_"),
        (
            "pbsca",
            "similarity_",
            lambda _: {"measure": {"name": "os", "options": {}}},
            "no similar",
        ),
        (
            "pbsca",
            "similarity_",
            lambda _: {"measure": {"name": "spectrum", "options": {"n": 0}}},
            "n must",
        ),
        ("pbsca", "scale_", lambda _: functools.reduce(lambda x, _: [x], range(99), 0), "nested"),
        ("features", "n_features_in_", lambda _: 2, "support_ must name columns"),
        ("features-rbf", "gamma_", lambda _: None, "go together"),
        ("knn", "n_neighbors_", lambda _: 25, "must not exceed"),
        ("knn", "column_ids_", lambda old: old[:1] * 24, "distinct"),
        (
            "sparse",
            "_record_",
            lambda old: {"dict": [[k, 1 if k == "n_kept" else v] for k, v in old["dict"]]},
            "n_kept",
        ),
    ],
)
def test_a_crafted_field_is_named(case, field, change, message, load):
    _, document, arrays = archive.unpack(content_of(case))
    document["state"][field] = change(document["state"].get(field))
    with pytest.raises(ValueError, match=message):
        load(archive.pack(document, arrays))


def test_arrays_cannot_share_bytes_to_fill_the_memory(load):
    _, document, arrays = archive.unpack(content_of("pbsca"))
    document["parameters"]["q"] = [document["state"]["coef_"]] * 1000
    with pytest.raises(ValueError, match="more bytes than it holds"):
        load(archive.pack(document, arrays))


def test_a_compression_bomb_is_refused(load, monkeypatch):
    monkeypatch.setattr("pbsc.io._limits.ALWAYS_UNPACKED", 2**10)
    with pytest.raises(ValueError, match="unpacks to over"):
        load(archive.pack({"padding": " " * 10**7}, b""))


def _places(node):
    for key in list(node) if isinstance(node, dict) else range(min(len(node), 3)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


ODD_VALUES = [None, True, -1, 0, 1, 3, 0.5, "", "ovo", [], [0], {}, {"float": "nan"}, {"set": []}]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", CASES)
def test_random_edits_under_a_right_checksum(case, load):
    _, original, arrays = archive.unpack(content_of(case))
    draw, X = random.Random(case), sample(CASES[case][1])[2]
    assert len(load(archive.pack(original, arrays)).predict(X)) == N_TEST
    n_answered = 0
    for _ in range(30):
        document = copy.deepcopy(original)
        node, key = draw.choice(list(_places(document)))
        if draw.random() < 0.2:
            del node[key]
        else:
            node[key] = draw.choice(ODD_VALUES)
        try:
            model = load(archive.pack(document, arrays))
        except ValueError:
            continue
        try:
            found = answers(model, X)
        except (ValueError, TypeError):  # as for a user's own bad item
            continue
        assert len(found["predict"]) == N_TEST
        assert np.isfinite(found.get("predict_proba", 0)).all()
        n_answered += 1
    assert 0 < n_answered < 30  # some edits are harmless, and some are not
