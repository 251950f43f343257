"""The score that `closed_form` gives a matrix, and the sample that stands for large data."""

from dataclasses import replace

import numpy as np
import pytest
from naive.problems import blobs
from sklearn.linear_model import Ridge
from sklearn.model_selection import ShuffleSplit

from pbsc._learning import STRENGTHS, Task, closed_form, sample_rows


def task_of(y, **others):
    return Task(y, y.max() + 1, np.ones(len(y)), [], True, **others)


def ridge_votes(K, targets, train, held, strength):
    A = np.column_stack([np.ones(len(K)), K[:, train]])
    return Ridge(strength, fit_intercept=False).fit(A[train], targets[train]).predict(A[held])


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("near", [None, 1e-3, 1e3])
def test_the_search_finds_the_best_of_all_strengths(n_classes, near):
    K, y = blobs(100, n_classes)
    K = K / 2 + np.random.default_rng(0).uniform(-0.5, 0.5, K.shape)
    found = closed_form(K, task_of(y), near)
    every = [closed_form(K, task_of(y), strengths=[s]).loss for s in STRENGTHS if 1e-4 < s < 1e5]
    assert found.loss == pytest.approx(min(every), rel=1e-3)
    assert found.row_losses.sum() == pytest.approx(found.loss)


@pytest.mark.parametrize("symmetric", [False, True])
def test_the_users_folds_are_refitted_at_the_strength_that_pbsc_n_has_there(symmetric):
    K, y = blobs(50)
    K = (K + K.T) / 2 if symmetric else K
    folds = list(ShuffleSplit(3, train_size=30, test_size=12, random_state=0).split(K))
    found = closed_form(K, replace(task_of(y), folds=folds, own_folds=True))
    strength = found.strength * (30 * 31) / (50 * 51)
    expected = [ridge_votes(K, 2.0 * y - 1, *fold, strength) for fold in folds]
    np.testing.assert_array_equal(found.rows, np.concatenate([held for _, held in folds]))
    np.testing.assert_allclose(found.votes[:, 0], np.concatenate(expected), atol=1e-8)


def test_a_fold_that_holds_out_nearly_all_the_weight_is_still_scored():
    K, y = blobs(8)
    folds = [(np.arange(4), np.arange(4, 8)), (np.arange(4, 8), np.arange(4))]
    task = Task(y, 2, np.repeat([1, 1e-20], 4), folds, True, own_folds=True)
    assert np.isfinite(closed_form(K, task).votes).all()


def test_real_targets_are_standardised():
    K, _ = blobs(40)
    y = 1e6 + 50 * K[:, 3] + np.random.default_rng(0).normal(size=40)
    found = closed_form(K, Task(y, 0, np.ones(40), [], True))
    expected = ridge_votes(K, (y - y.mean()) / y.std(), np.arange(1, 40), [0], found.strength)
    np.testing.assert_allclose(found.votes[0], expected, atol=1e-6)
    assert found.loss < 0.2


def test_the_scale_of_the_weights_changes_nothing():
    K, y = blobs(40, 3)
    weights = np.random.default_rng(0).uniform(0.1, 2, 40)
    plain = closed_form(K, replace(task_of(y), weights=weights))
    for factor in (1 / weights.sum(), 1e130):
        scaled = closed_form(K, replace(task_of(y), weights=weights * factor))
        assert scaled.strength == plain.strength
        np.testing.assert_allclose(scaled.votes, plain.votes, atol=1e-8)


def test_rows_without_weight_or_whose_class_cannot_be_learnt_are_not_scored():
    K, _ = blobs(8)
    task = task_of(np.array([0, 0, 0, 1, 1, 2, 2, 3]), bundles=np.array([0, 1, 2, 3, 4, 5, 5, 6]))
    task.weights[0] = 0
    assert closed_form(K, task).rows.tolist() == [1, 2, 3, 4]


def test_float32_gives_way_to_float64_at_a_tiny_strength():
    x = np.random.default_rng(0).uniform(-1, 1, 400)
    K, y = np.exp(-0.02 * np.subtract.outer(x, x) ** 2), (np.abs(x) < 0.5).astype(int)
    found = closed_form(K, task_of(y), strengths=[1e-6])
    expected = ridge_votes(K, 2.0 * y - 1, np.arange(1, 400), [0], 1e-6)
    np.testing.assert_allclose(found.votes[0], expected, atol=1e-4)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_one_wild_entry_barely_moves_the_score(n_classes):
    K, y = blobs(200, n_classes)
    clean = closed_form(K, task_of(y))
    K[5, 9] = 9999
    wild = closed_form(K, task_of(y))
    assert wild.loss < clean.loss + 0.04
    assert wild.error < clean.error + 0.02


def test_a_sample_keeps_shares_and_lets_no_small_class_dwindle():
    y = np.repeat(np.arange(302), [2000, 1000] + [8] * 300)
    sizes = np.bincount(y[sample_rows(task_of(y), 1000)], minlength=302)
    assert sizes[0] == pytest.approx(2 * sizes[1], abs=2)
    assert set(sizes[2:]) == {0, 6}
    assert 1000 <= sizes.sum() <= 1200


def test_a_sample_does_not_depend_on_the_order_of_named_rows():
    y, order = np.arange(90) % 3, np.random.default_rng(0).permutation(90)
    ids = np.array([f"p{i}" for i in range(90)])
    first = sample_rows(task_of(y), 30, ids.tolist())
    second = sample_rows(task_of(y[order]), 30, ids[order].tolist())
    assert set(ids[first]) == set(ids[order][second])
