"""Tables that were reordered or split, unusual labels, and extreme numbers."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from naive.problems import blobs
from sklearn.model_selection import cross_val_score

import pbsc
from pbsc import PBSCA, _resources

K, Y = blobs(40)
IDS = [f"p{i:02}" for i in range(40)]


def test_the_columns_of_vectors_are_matched_by_name_after_saving_too(tmp_path):
    table = pd.DataFrame(K[:, :3], columns=["length", "width", "mass"])
    model = PBSCA("rbf").fit(table, Y)
    expected = model.decision_function(K[:, :3])
    pbsc.save(model, tmp_path / "model")
    for each in model, pbsc.load(tmp_path / "model"):
        reordered = table.assign(spare=1.0)[["mass", "spare", "length", "width"]]
        np.testing.assert_array_equal(each.decision_function(reordered), expected)
        with pytest.raises(ValueError, match="missing from the columns of X: 'mass'"):
            each.predict(table.rename(columns={"mass": "weight"}))


@pytest.mark.parametrize(("rows", "labels"), [(IDS, None), (None, IDS), (IDS, IDS), (None, None)])
def test_an_unnamed_axis_stays_unnamed_when_cross_validation_splits_it(rows, labels):
    model, options = PBSCA("features", q=0.1), {"cv": 3, "error_score": "raise"}
    scores = cross_val_score(model, pd.DataFrame(K, rows), pd.Series(Y, labels), **options)
    np.testing.assert_array_equal(scores, cross_val_score(model, K, Y, **options))


def test_matching_by_pandas_own_numbers_is_announced():
    with pytest.warns(UserWarning, match=r"matched by number.*np.asarray\(y\)"):
        model = PBSCA().fit(pd.DataFrame(K), pd.Series(Y)[::-1])
    np.testing.assert_array_equal(model.coef_, PBSCA().fit(K, Y).coef_)


@pytest.mark.parametrize(("dtype", "kind"), [("Int64", int), ("boolean", bool), ("string", str)])
def test_nullable_labels_come_back_as_given(dtype, kind):
    labels = pd.Series(Y).astype(dtype)
    assert [type(label) for label in PBSCA().fit(K, labels).classes_.tolist()] == [kind, kind]
    labels[3] = pd.NA
    with pytest.raises(ValueError, match="position 3 is missing"):
        PBSCA().fit(K, labels)


def test_class_weights_find_labels_that_look_like_numbers():
    labels = np.array(["007", "1"])[Y]
    model = PBSCA(class_weight={"1": 9}).fit(K, labels)
    np.testing.assert_array_equal(model.coef_, PBSCA().fit(K, Y, 1 + 8 * Y).coef_)
    with pytest.raises(ValueError, match=r"names \[1\], which y does not hold"):
        PBSCA(class_weight={1: 9}).fit(K, labels)


def test_a_masked_entry_is_missing():
    masked = np.ma.array(K)
    masked[4, 2] = np.ma.masked
    with pytest.raises(ValueError, match="NaN at row 4, column 2"):
        PBSCA().fit(masked, Y)


@pytest.mark.parametrize("options", [{}, {"prototypes": 10}, {"class_weight": "balanced"}])
def test_the_size_of_the_weights_does_not_matter_until_they_overflow(options):
    weights, model = 1.0 + np.arange(40) % 3, PBSCA(q=0.1, tol=1e-10, **options)
    expected = model.fit(K, Y, weights).objective_
    for size in 1e-300, 1e100:
        assert model.fit(K, Y, size * weights).objective_ == pytest.approx(expected, abs=2e-10)
    with pytest.raises(ValueError, match=r"sample_weight holds 3e\+307"):
        model.fit(K, Y, 1e307 * weights)


def test_a_matrix_too_faint_to_learn_from_warns():
    with pytest.warns(UserWarning, match=r"largest magnitude is 1e-30.*Divide"):
        PBSCA().fit(1e-30 * K, Y)


def test_settings_may_come_from_an_array():
    assert PBSCA(multiclass=np.array(["ovo"])[0]).fit(K, Y).multiclass_ == "ovo"


@pytest.mark.parametrize("fold", [([0, 1], []), ([0, 1], [40]), ([0, 1], [2.5])])
def test_a_bad_fold_is_explained(fold):
    with pytest.raises(ValueError, match=r"^cv "):
        PBSCA(cv=[fold]).fit(K, Y)


def test_pairs_of_classes_share_a_matrix_of_features():
    X, y = np.random.default_rng(0).random((4000, 200)), np.arange(4000) % 5
    tracemalloc.start()
    PBSCA("features", q=1, cv=2, multiclass="ovo").fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * X.nbytes  # copies of the pairs' rows alone would take 6


@pytest.mark.parametrize("options", [{}, {"prototypes": 40}])
def test_too_many_pairs_of_classes_are_refused(options, monkeypatch):
    monkeypatch.setattr(_resources, "memory_limit", lambda: 2**28)
    with pytest.raises(MemoryError, match='multiclass="ovr"'):
        PBSCA(multiclass="ovo", **options).fit(np.eye(300), np.arange(300) % 60)
