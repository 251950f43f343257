from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, StratifiedGroupKFold
from sklearn.svm import SVC

from pbsc import RVC, RVR, evaluation
from pbsc._learning import _task
from pbsc.baselines import RLSC, FeatureSVC, LinearVote, SimilarityKNN, SimilaritySVC, SimilaritySVR
from pbsc.evaluation._protocol._partitions import make_partitions
from pbsc.similarity import get

evaluate = partial(evaluation.evaluate, partitions=2, folds=3, n_jobs=1)
WIDTHS = [get("rbf", gamma=1), get("rbf", gamma=2)]  # an RVM uses folds only to compare


@pytest.fixture(scope="module")
def families():
    """Labels are random by family, so only a relative on the other side can give one away."""
    random = np.random.RandomState(0)
    groups = np.repeat(np.arange(30), 4)
    points = random.normal(size=(30, 8))[groups] + 0.05 * random.normal(size=(120, 8))
    K = np.exp(-np.square(points[:, None] - points).sum(axis=2) / 4)
    return K, groups % 2, groups


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 11)), min_size=6, max_size=40),
    st.floats(0.05, 0.9),
    st.integers(0, 99),
)
def test_no_drawn_partition_splits_a_group_or_loses_a_class(items, share, seed):
    y, groups = np.array(items).T
    assume(len(set(groups)) > len(set(y)))
    for train, test in make_partitions(3, share, y, True, None, seed, groups):
        assert not set(groups[train]) & set(groups[test])
        assert sorted([*train, *test]) == list(range(len(y)))
        assert len(test) > 0
        assert set(y[train]) == set(y)


@pytest.mark.parametrize("partitions", [3, GroupKFold(3), StratifiedGroupKFold(2)], ids=repr)
def test_no_group_is_on_both_sides_of_a_partition_or_a_fold(families, partitions, monkeypatch):
    K, y, groups = families
    folds, make_folds = [], _task.make_folds
    monkeypatch.setattr(_task, "make_folds", lambda *a: folds.append(make_folds(*a)) or folds[-1])
    methods = ["pbsc-n", "knn", GridSearchCV(SVC(), {"C": [1]})]
    found = evaluate(K, y, methods, partitions=partitions, groups=[f"g{g}" for g in groups])
    assert len(folds) == 3 * len(found.partitions)
    for (train, test), inner in zip(3 * found.partitions, folds, strict=True):
        assert not set(groups[train]) & set(groups[test])
        assert not any(set(groups[train[a]]) & set(groups[train[b]]) for a, b in inner)
    assert "120 items in 30 groups" in str(found)


def test_groups_remove_the_leak(families):
    K, y, groups = families
    assert evaluate(K, y, "knn", partitions=5).methods["knn"].mean < 0.05
    found = evaluate(K, y, "knn", partitions=5, groups=groups)
    assert found.methods["knn"].mean > 0.3
    assert [len(test) for _, test in found.partitions] == 5 * [24]


def test_a_foreign_search_with_its_own_folds_keeps_groups_whole(families):
    K, y, groups = families
    scores = []

    class Search(GridSearchCV):
        def fit(self, X, y):
            scores.append(super().fit(X, y).best_score_)
            return self

    search = Search(
        SVC(kernel="precomputed"), {"C": [10]}, cv=KFold(3, shuffle=True, random_state=0)
    )
    evaluate(K, y, [search], partitions=1)
    with pytest.warns(UserWarning, match="both sides"):
        evaluate(K, y, [search], partitions=1, groups=groups)
    assert scores[0] > 0.9
    assert scores[1] < 0.75


@pytest.mark.parametrize(
    "model",
    [
        FeatureSVC(),
        SimilaritySVC(),
        SimilarityKNN(),
        RLSC(),
        LinearVote(),
        RVC(WIDTHS),
        SimilaritySVR(),
        RVR(WIDTHS),
    ],
    ids=repr,
)
def test_every_rival_tunes_with_groups_held_out(families, model):
    K, y, groups = families
    X = K if model.similarity == "precomputed" else K / np.linalg.norm(K, axis=1, keepdims=True)
    model.set_params(cv=3)
    leaky, honest = (min(model.fit(X, y, groups=g).cv_results_["loss"]) for g in (None, groups))
    assert honest > leaky + 0.1


def test_a_class_that_is_one_group_is_said_to_be_untested(families):
    K, y, groups = families
    found = evaluate(K, np.where(groups == 0, 2, y), "knn", groups=groups)
    assert "1 of the 3 classes had no test item" in str(found)


def test_groups_are_matched_by_id(families):
    K, y, groups = families
    ids = [f"item{i:03}" for i in range(len(y))]
    frame, named = pd.DataFrame(K, ids, ids), pd.Series(groups, ids)
    expected = evaluate(K, y, "linear", groups=groups).partitions
    shuffled = frame.sample(frac=1, random_state=0)
    found = evaluate(shuffled, pd.Series(y, ids), "linear", groups=named[::-1]).partitions
    assert list(shuffled.index[found[1][1]]) == list(frame.index[expected[1][1]])


def test_what_cannot_keep_groups_whole_is_refused(families):
    K, y, groups = families
    with pytest.raises(ValueError, match=r"trains on item 7 and tests on item 4.*GroupKFold"):
        evaluate(K, y, partitions=[(np.arange(7, 120), np.arange(7))], groups=groups)
    with pytest.raises(ValueError, match="one group"):
        evaluate(K, y, partitions=KFold(7), groups=groups)
    with pytest.raises(ValueError, match="not the classes"):
        evaluate(K, y, groups=y)
