"""Dynamic time warping."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from naive import series as naive
from naive.laws import check_laws
from numpy.testing import assert_allclose, assert_array_equal

import pbsc
from pbsc.baselines import SimilarityKNN
from pbsc.similarity import get, pairwise


def walks(seed, lengths, channels=1):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(channels, n)).cumsum(axis=1) / 3 for n in lengths]


@given(
    st.integers(0, 99),
    st.lists(st.integers(0, 12), min_size=1, max_size=7),
    st.integers(1, 3),
    st.sampled_from([0, 0.1, 0.3, 1.0]),
    st.booleans(),
    st.sampled_from([None, 2.5]),
)
@pytest.mark.filterwarnings("ignore:These series are read as")
def test_dtw_follows_the_definition(seed, lengths, channels, window, differences, scale):
    options = {"window": window, "differences": differences, "scale": scale}
    items = walks(seed, lengths, channels)
    check_laws(get("dtw", **options), items, lambda a, b: naive.dtw(a, b, **options))


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("window", [0, 0.125, 1.0])
def test_dtw_agrees_with_dtaidistance(channels, window):
    peer = pytest.importorskip("dtaidistance.dtw_ndim")
    items = walks(0, [*range(20, 60, 3), *[64] * 10], channels)
    steps = [np.ascontiguousarray(item.T) for item in items]
    expected = [
        [peer.distance(a, b, 1 + int(window * max(len(a), len(b))), use_c=True) for b in steps]
        for a in steps
    ]
    measure = get("dtw", window=window, scale=10)
    K = pairwise(items, similarity=measure)
    assert_allclose(-10 * np.log(K), expected, rtol=1e-12)
    assert_array_equal(pairwise(items, items[:2], measure), K[:, :2])


def test_every_container_gives_the_same_values():
    table = np.random.default_rng(0).integers(0, 99, (5, 9))
    K = pairwise(table, similarity="dtw")
    for items in table.tolist(), list(table), table[:, None, :], table.astype(np.float32):
        assert_array_equal(pairwise(items, similarity="dtw"), K)
    assert_allclose(pairwise(1000.0 * table + 5, similarity="dtw"), K)
    assert pairwise(table[:, :4], table, "dtw")[0, 1] == get("dtw")(table[0, :4], table[1])


def test_the_columns_of_a_frame_are_its_channels():
    items = walks(0, [20, 20, 23], channels=2)
    K, frames = pairwise(items, similarity="dtw"), [pd.DataFrame(item.T) for item in items]
    assert_array_equal(pairwise(frames, similarity="dtw"), K)
    assert get("dtw")(frames[0], frames[1]) == K[0, 1]


@pytest.mark.parametrize("channels", [1, 2])
def test_a_records_column_may_hold_series(channels, tmp_path):
    items = [item.squeeze() for item in walks(0, range(20, 26), channels)]
    cells = [pd.Series(item) if channels == 1 else item for item in items]
    frame = pd.DataFrame([{"site": "x", "wave": cell} for cell in cells])
    expected = (1 + pairwise(items, similarity="dtw")) / 2
    assert_array_equal(pairwise(frame, similarity="record"), expected)
    pbsc.save(
        SimilarityKNN("record", probability=False, n_neighbors=1).fit(frame, [0, 1] * 3),
        tmp_path / "m",
    )
    assert pbsc.load(tmp_path / "m").predict(frame).tolist() == [0, 1] * 3


@pytest.mark.parametrize(
    ("items", "error", "message"),
    [
        ([[1, 2], [1, np.nan, 3]], ValueError, "position 1 holds nan at step 1"),
        (np.array([[1, 2], [1, np.nan]]), ValueError, "row 1, column 1.*no padding"),
        ([[1, 2], "12"], TypeError, "position 1"),
        ([[1, 2], [[1, 2], [3]]], TypeError, "channels of one length"),
        ([np.ones((9, 2)), np.ones((7, 2))], ValueError, r"7 channels.*transpose"),
    ],
)
def test_a_bad_series_is_named(items, error, message):
    with pytest.raises(error, match=message):
        pairwise(items, similarity="dtw")


def test_an_empty_series_goes_with_any_number_of_channels():
    items = [[], np.ones((2, 5))]
    assert_array_equal(pairwise(items, similarity="dtw"), np.eye(2))
    assert get("dtw")(*items) == get("dtw")(*items[::-1]) == 0


def test_steps_given_as_channels_and_a_window_in_steps_are_noticed():
    with pytest.warns(UserWarning, match="50 channels of 3 steps"):
        pairwise(np.ones((4, 50, 3)), similarity="dtw")
    with pytest.raises(ValueError, match="a share of the length"):
        get("dtw", window=10)


def test_a_model_of_equal_series_takes_other_lengths_and_saves(tmp_path):
    waves = np.sin(np.outer(np.linspace(1, 1.2, 12) * np.tile([1, 3], 6), np.linspace(0, 6, 30)))
    model = pbsc.PBSCN(get("dtw", scale="median")).fit(waves, ["slow", "fast"] * 6)
    new = np.sin(np.outer([1.1, 3.3], np.linspace(0, 6, 41)))
    assert list(model.predict(new)) == ["slow", "fast"]
    pbsc.save(model, tmp_path / "model")
    assert_array_equal(
        pbsc.load(tmp_path / "model").decision_function(new), model.decision_function(new)
    )
