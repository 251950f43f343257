import io
import json

import numpy as np
import pytest

from pbsc.io import read

HEAD = "# A comment\n@problemName Toy\n@timeStamps false\n"
UCR = "1\t0.5\t1.5\t2\tNaN\n2\t0.1\tNaN\tNaN\tNaN\n1\t3\t2\t1\t0.5\n"


def lists(found):
    return [np.asarray(one).tolist() for one in found.data]


def test_ts_agrees_with_the_archives_table(data_dir):
    table = np.loadtxt(data_dir / "series/GunPoint_TRAIN.tsv")
    for name, kind in ("ts", None), ("tsv", "series"):
        found = read(data_dir / f"series/GunPoint_TRAIN.{name}", kind=kind)
        assert (found.kind, found.data.shape) == ("series", (50, 150))
        np.testing.assert_allclose(found.data, table[:, 1:], atol=1e-6)
        np.testing.assert_array_equal(found.target, table[:, 0])
    unasked = read(data_dir / "series/GunPoint_TRAIN.tsv")
    assert (unasked.kind, 'kind="series"' in unasked.notes[0]) == ("vector", True)


def test_japanese_vowels_have_their_published_shape(data_dir):
    found = read(data_dir / "series/JapaneseVowels_TRAIN.ts")
    assert (len(found.data), {len(one) for one in found.data}) == (270, {12})
    assert np.bincount(found.target).tolist() == [0] + [30] * 9


@pytest.mark.parametrize(
    ("rest", "series", "target"),
    [
        ("@classLabel true Up down\n@data\n1,2:3,4:Up\n5:6:down\n",
         [[[1, 2], [3, 4]], [[5], [6]]], ["Up", "down"]),
        ("@CLASSLABEL false\n@DATA\n1,2,?\n\n3,4,5\n", [[1, 2], [3, 4, 5]], None),
        ("@targetLabel true\n@data\n1,2:0.5\n3,4:0.5\n", [[1, 2], [3, 4]], [0.5, 0.5]),
    ],
)  # fmt: skip
def test_ts(parse, rest, series, target):
    found = parse(HEAD + rest)
    assert (lists(found), target and found.target.tolist()) == (series, target)


def test_ts_with_time_stamps_and_gaps(parse):
    stamped = (
        "@timeStamps true\n@classLabel true a\n@data\n(2020-01-01 10:00,1),(2020-01-02 10:00,2):a"
    )
    with pytest.warns(UserWarning, match="time stamps"):
        assert lists(parse(stamped)) == [[1, 2]]
    with pytest.warns(UserWarning, match="interpolated.*'2'"):
        assert lists(parse(HEAD + "@data\n1,2\n?,1,NaN,4\n")) == [[1, 2], [1, 1, 2.5, 4]]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("@classLabel true a b\n@data\n1,2:a\n1,2\n", "Line 7 lacks the ':label'"),
        ("@classLabel true a b\n@data\n1,2:c\n", "label 'c'"),
        ("@equalLength true\n@data\n1,2,3\n1,2\n", "Line 7 has 2 values"),
        ("@univariate true\n@data\n1,2:3,4\n", "Line 6 has 2 channels"),
        ("@data\n1,2:3\n", "differ in length"),
        ("@data\n1,x\n", "Line 5 must hold numbers"),
        ("@data\n?,?\n", "without values"),
        ("1,2\n", "Line 4 is out of place"),
    ],
)
def test_ts_refusals(parse, rest, message):
    with pytest.raises(ValueError, match=message):
        parse(HEAD + rest)


def test_padded_table(parse):
    found = parse(UCR, kind="series")
    assert lists(found) == [[0.5, 1.5, 2], [0.1], [3, 2, 1, 0.5]]
    assert found.target.tolist() == [1, 2, 1]
    longer = "".join(line[:2] + "0.25\t" * 8 + line[2:] for line in UCR.splitlines(True))
    assert [len(one) for one in parse(longer).data] == [11, 9, 12]


def test_first_column_of_a_table_to_predict(parse):
    options = {"kind": "series", "training": 3}
    assert lists(parse("0.5,1,2\n", **options)) == lists(parse("7,0.5,1,2\n", **options))
    assert lists(parse("4,1,2\n", **options)) == lists(parse("7,4,1,2\n", **options)) == [[4, 1, 2]]


def test_steps_that_were_sorted_by_name_are_pointed_out(parse):
    with pytest.warns(UserWarning, match="not by their numbers"):
        parse("t1,t10,t2\n0.5,1,2\n", kind="series")


def test_series_that_start_at_0_keep_it(parse):
    assert lists(parse("0,0.5\n0,1.5\n", labels="x\ny\n", kind="series")) == [[0, 0.5], [0, 1.5]]


def test_series_with_ids_in_tables_json_and_arrays(parse):
    rows = [{"id": "u", "values": [1, 2.5], "label": "x"}, {"id": "v", "values": [3], "label": "y"}]
    arrays = io.BytesIO()
    np.savez(arrays, X=[[[1, 2.5]], [[3, np.nan]]], ids=["u", "v"], y=["x", "y"])
    for content in "id,t0,t1,label\nu,1,2.5,x\nv,3,,y\n", json.dumps(rows), arrays.getvalue():
        found = parse(content, kind="series")
        assert lists(found) == [[1, 2.5], [3]]
        assert (found.data.index, found.target.tolist()) == (["u", "v"], ["x", "y"])
