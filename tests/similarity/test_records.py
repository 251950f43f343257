"""Records, and the measures for their fields."""

import datetime
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import bags
from naive.laws import check_laws
from numpy.testing import assert_array_equal

import pbsc
from pbsc.similarity import are_records, as_items, get, pairwise

MISSING = st.sampled_from([None, math.nan, pd.NA])
RECORDS = st.fixed_dictionaries(
    {"age": st.integers(0, 9) | st.floats(-5, 5) | MISSING},
    optional={
        "town": st.sampled_from(["a", "b", 1, 1.0]) | MISSING,
        "note": st.text("ab") | MISSING,
    },
)
FIELDS = {
    "age": (get("number", scale=3), lambda a, b: math.exp(-abs(a - b) / 3)),
    "town": ("category", lambda a, b: a == b),
    "note": ("spectrum", bags.spectrum),
}


def people(n=30):
    rng = np.random.default_rng(0)
    y = np.arange(n) % 2
    frame = pd.DataFrame(
        {
            "name": [f"{['Mr', 'Miss'][k]} {rng.integers(10**6)}" for k in y],
            "town": pd.Categorical(rng.choice(["Ely", "Rye", None], n)),
            "age": np.where(rng.random(n) < 0.2, np.nan, 30 + 20 * y + rng.normal(size=n)),
            "rooms": pd.array([*rng.integers(1, 6, n - 1), None], dtype="Int64"),
            "joined": pd.date_range("2020-01-01", periods=n, tz="Europe/Paris"),
            "paid": rng.random(n) < 0.5,
        }
    )
    return frame, y


@given(st.lists(RECORDS, min_size=1, max_size=5), st.tuples(*[st.floats(0.1, 9)] * 3))
def test_record_is_the_weighted_mean_of_its_fields(items, weights):
    def definition(a, b):
        total = 0
        for (name, (_, f)), weight in zip(FIELDS.items(), weights, strict=True):
            gaps = pd.isna(a.get(name)), pd.isna(b.get(name))
            total += weight * (all(gaps) if any(gaps) else f(a[name], b[name]))
        return total / sum(weights)

    columns = {name: measure for name, (measure, _) in FIELDS.items()}
    by_name = dict(reversed(list(zip(FIELDS, weights, strict=True))))
    complete = {"age": 1, "town": "a", "note": "abab"}
    check_laws(get("record", columns=columns, weights=by_name), [*items, complete], definition)


def test_columns_get_measures_that_suit_their_training_values():
    frame, _ = people()
    columns = get("record")._fitted(as_items(frame)).columns
    kinds = ["spectrum", "category", "number", "number", "number", "category"]
    assert [measure.name for measure in columns.values()] == kinds
    assert columns["joined"].scale == 9  # days
    a_day_apart = datetime.date(2020, 1, 1), np.datetime64("2020-01-02")
    assert get("number", scale=1)(*a_day_apart) == pytest.approx(1 / math.e)


def test_a_model_of_records_matches_columns_by_name_and_saves(tmp_path):
    frame, y = people()
    model = pbsc.PBSCN("record").fit(frame, y)
    votes = model.decision_function(frame)
    assert model.score(frame, y) == 1
    pbsc.save(model, tmp_path / "model")
    loaded = pbsc.load(tmp_path / "model")
    assert loaded.similarity_ == model.similarity_
    for same in frame.iloc[:, ::-1].assign(extra="x"), frame.to_dict("records"):
        assert_array_equal(loaded.decision_function(same), votes)
    assert model.predict(frame[:1].assign(name=np.nan, town=np.nan)).shape == (1,)
    with pytest.raises(ValueError, match="no column named 'age'"):
        model.predict(frame.drop(columns="age"))


def test_numbers_alone_stay_vectors_unless_records_are_asked_for():
    frame = pd.DataFrame({"x": [1.0, 2.0], "on": [True, False]})
    assert_array_equal(as_items(frame, "auto"), [[1, 1], [2, 0]])
    for similarity in "auto:record", get("power", measure="record", power=2):
        assert as_items(frame, similarity) == [{"x": 1, "on": True}, {"x": 2, "on": False}]
    with pytest.raises(ValueError, match=r"NaN at row 1, column 0.*auto:record"):
        as_items(frame.assign(x=[1, np.nan]), "auto")
    assert are_records([{"a": 1}, {"a": None}])
    assert not are_records([{"a": 1}, {"b": 0.5}])


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        ([{"age": None}, {"age": "?"}, {"age": 1}], TypeError, r"column 'age'.*position 1 is '\?'"),
        ([{"age": 1}, {"age": math.inf}], TypeError, "finite numbers.*position 1"),
        ([{"Age": 1}], ValueError, r"no training item has the column 'age'.*\['Age'\]"),
        (["a"], TypeError, "a list of dicts"),
        (pd.DataFrame([[1, 2]], columns=["age", "age"]), ValueError, "more than one column"),
    ],
)
def test_bad_records_are_named(items, error, message):
    with pytest.raises(error, match=message):
        pairwise(items, similarity=get("record", columns={"age": "number"}))


def test_bad_options_are_named():
    with pytest.raises(ValueError, match="a dict of measures"):
        get("record", columns=["age"])
    with pytest.raises(ValueError, match=r"the keys \['age'\]"):
        get("record", columns={"age": "number"}, weights={"Age": 1})
