"""Related items, and copies of one, stay on one side of every split."""

import dataclasses

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.model_selection import GroupKFold, KFold, LeaveOneGroupOut, cross_validate

import pbsc
from pbsc import baselines
from pbsc._inputs import TrainingData
from pbsc._learning import held_out, make_task

rows = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 11), st.sampled_from([0.0, 1.0, 1.0, 2.0])),
    min_size=4,
    max_size=60,
)


def families(n_families=30, size=4, seed=0):
    """Members of a family are alike and share a class, which nothing else predicts."""
    random = np.random.default_rng(seed)
    groups = np.arange(n_families).repeat(size)
    points = random.normal(size=(n_families, 8))[groups] + random.normal(size=(len(groups), 8)) / 20
    return np.exp(-(squareform(pdist(points)) ** 2) / 4), groups % 2, groups


def task_of(X, y, similarity="precomputed", groups=None, cv=None):
    data = TrainingData(X, similarity, groups=groups)
    return make_task(data, np.asarray(y), max(y) + 1, np.ones(len(y)), cv)


@settings(max_examples=150)
@given(rows, st.sampled_from([None, 2, 10, KFold(2), GroupKFold(2)]), st.booleans())
@pytest.mark.filterwarnings("ignore:cv puts items of one group")
def test_no_group_is_on_both_sides_of_a_fold(rows, cv, classify):
    y, groups, weights = map(np.array, zip(*rows, strict=True))
    assume(len(set(groups[weights > 0])) < np.count_nonzero(weights) and len(set(groups)) > 1)
    data = TrainingData([str(i) for i in range(len(y))], "lcs", groups=groups)
    try:
        task = make_task(data, y, 3 * classify, weights, cv)
    except ValueError as error:
        assume("No group can be held out" not in str(error) and "no folds" not in str(error))
        raise
    assert len(set(task.held_out)) == len(task.held_out) > 0
    for train, held in task.folds:
        assert not set(groups[train]) & set(groups[held])
        assert weights[train].any()
    assert len(set(zip(groups, task.bundles, strict=True))) == len(set(groups))


@given(rows, st.floats(0.05, 0.95))
def test_no_group_is_on_both_sides_of_a_hold_out(rows, share):
    groups = np.array([group for _, group, _ in rows])
    mask = held_out(len(groups), share, 0, groups)
    assert not set(groups[mask]) & set(groups[~mask])
    assert not mask.all()
    assert abs(mask.sum() - share * len(groups)) <= np.bincount(groups).max() + 1


@pytest.mark.filterwarnings("ignore:This model is no better")
@pytest.mark.parametrize(
    "learner", [pbsc.PBSCA, pbsc.PBSCN, baselines.SimilarityKNN, baselines.SimilaritySVC]
)
def test_tuning_stops_promising_what_relatives_gave_away(learner):
    K, y, groups = families()
    assert learner().fit(K, y)._summary().tuning_error < 0.05
    assert learner().fit(K, y, groups=groups)._summary().tuning_error > 0.25


@pytest.mark.filterwarnings("ignore:This model is no better")
def test_routed_groups_reach_the_inner_folds():
    K, y, groups = families()
    with sklearn.config_context(enable_metadata_routing=True):
        found = cross_validate(
            pbsc.PBSCN(), K, y, cv=GroupKFold(3), params={"groups": groups}, return_estimator=True
        )
    assert all(model._summary().tuning_error > 0.25 for model in found["estimator"])


def test_groups_routed_to_an_outer_splitter_do_not_stop_a_fit_that_cannot_split_them():
    K, y, groups = families()
    options = {"cv": LeaveOneGroupOut(), "params": {"groups": groups // 15}}
    with (
        sklearn.config_context(enable_metadata_routing=True),
        pytest.warns(UserWarning, match="its tuning ignores the groups"),
    ):
        found = cross_validate(pbsc.PBSCN(), K, y, return_estimator=True, **options)
    with pytest.raises(ValueError, match="came in groups"):
        found["estimator"][0].certificate("theorem1")


def test_a_group_splitter_makes_the_folds_that_it_makes_alone():
    K, y, groups = families(12)
    names = np.random.default_rng(0).permutation([*"abcdefghijkl"])[groups]
    expected = [held.tolist() for _, held in GroupKFold(3).split(K, y, names)]
    found = task_of(K, y, groups=names, cv=GroupKFold(3)).folds
    assert [held.tolist() for _, held in found] == expected


def test_a_splitter_is_used_if_it_keeps_groups_whole():
    K, y, groups = families(6)
    assert len(task_of(K, y, groups=groups, cv=LeaveOneGroupOut()).folds) == 6
    with pytest.warns(UserWarning, match="both sides of a fold, so 3 folds"):
        task_of(K, y, groups=groups, cv=KFold(3, shuffle=True, random_state=0))


def test_groups_are_matched_by_id_and_may_be_of_any_type():
    K, y, groups = families(6)
    ids = [f"item{i}" for i in range(len(y))]
    named = pd.Series([("family", int(g)) if g else "first" for g in groups], ids)[::-1]
    assert task_of(pd.DataFrame(K, ids, ids), y, groups=named).groups.tolist() == groups.tolist()


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([1, 2], "24 items but 2 groups"),
        ([*range(23), None], "group at position 23 is missing"),
        (np.arange(24) // 4 % 2, "No group can be held out"),
        (np.zeros((24, 2)), "shape"),
        ("family", "not the single value"),
    ],
)
def test_bad_groups_are_named(groups, message):
    K, y, _ = families(6)
    with pytest.raises((ValueError, TypeError), match=message):
        pbsc.PBSCN().fit(K, y, groups=groups)


@pytest.mark.filterwarnings("ignore:This model is no better")
def test_certificates_know_of_groups():
    K, y, groups = families()
    model = pbsc.PBSCA(q=0.1).fit(K[:80, :80], y[:80], groups=groups[:80])
    with pytest.raises(ValueError, match="came in groups"):
        model.certificate("theorem5")
    assert "came in groups" in str(model.certificate("holdout", X=K[80:, :80], y=y[80:]))
    with pytest.raises(ValueError, match="came in groups"):
        pbsc.SparsePBSC().fit(K, y, groups=groups).certificate("compression")
    assert model.fit(K, y, groups=np.arange(len(y))).certificate("theorem5").bound > 0


POINTS = np.random.default_rng(0).normal(size=(15, 70))
GRAPHS = [nx.path_graph(n) for n in range(2, 17)]


@pytest.mark.parametrize(
    ("X", "similarity"),
    [
        (2 * [f"word{i}" for i in range(15)], "lcs"),
        (2 * [{i, "shared"} for i in range(15)], "jaccard"),
        (GRAPHS + [graph.copy() for graph in GRAPHS], "wl"),
        (np.tile(POINTS, (2, 1)), "rbf"),
        (sparse.csr_array(np.tile(POINTS > 1, (2, 1))), "jaccard"),
        (np.tile(np.corrcoef(POINTS), (2, 2)) + 1e-12 * np.eye(30), "precomputed"),
        (sparse.csr_array(np.tile(np.eye(15), (2, 2))), "precomputed"),
    ],
)
def test_copies_are_held_out_together(X, similarity):
    task = task_of(X, np.arange(30) % 3, similarity)
    assert task.bundles.tolist() == 2 * list(range(15))
    assert all(not set(train % 15) & set(held % 15) for train, held in task.folds)


def test_items_that_cannot_be_hashed_or_that_hold_themselves_are_their_own_copies():
    Frozen = dataclasses.make_dataclass("Frozen", ["tokens"], frozen=True)
    loops = [{} for _ in range(7)]
    for loop in loops:
        loop["self"] = loop
    items = loops + [Frozen([i]) for i in range(8)]
    assert task_of(2 * items, np.arange(30) % 3, max).bundles.tolist() == 2 * list(range(15))


def test_a_stray_copy_moves_no_other_item():
    words, y = [f"word{i}" for i in range(40)], np.arange(40) % 2
    plain, task = task_of(words, y, "lcs"), task_of([*words[:38], *words[:2]], y, "lcs")
    for (_, before), (train, after) in zip(plain.folds, task.folds, strict=True):
        assert set(before) ^ set(after) <= {0, 1, 38, 39}
        assert not set(train % 38) & set(after % 38)


def test_rows_without_hits_and_common_items_are_no_copies():
    y = np.arange(60) % 2
    assert len(set(task_of(np.diag(np.arange(60) < 54) * 1.0, y).bundles)) == 60
    assert len(set(task_of(["yes", "no", "maybe"] * 20, y, "lcs").bundles)) == 60


@pytest.mark.parametrize("form", ["items", "precomputed", "distance", "sparse", "one way"])
def test_linked_groups_are_single_linkage_clusters(form, monkeypatch):
    monkeypatch.setattr("pbsc._inputs._matrix._BLOCK_ENTRIES", 25)
    points = np.random.default_rng(0).uniform(size=(60, 2))
    distances = squareform(pdist(points))
    K, least = np.exp(-(distances**2)), np.exp(-(0.08**2))
    X, similarity, threshold = {
        "items": (points, pbsc.similarity.get("rbf", gamma=1), least),
        "precomputed": (100 * K, "precomputed", 100 * least),
        "distance": (distances, "distance", 0.08),
        "sparse": (sparse.csr_array(distances * (distances < 0.2)), "distance", 0.08),
        "one way": (np.triu(K), "precomputed", least),
    }[form]
    found = pbsc.linked_groups(X, similarity, threshold=threshold)
    expected = fcluster(linkage(points, "single"), 0.08, "distance")
    assert 10 < len(set(expected)) < 55
    np.testing.assert_array_equal(found[:, None] == found, expected[:, None] == expected)


def test_a_threshold_that_links_everything_is_named():
    with pytest.warns(UserWarning, match="one group holds 120 of the 120 items.*higher"):
        pbsc.linked_groups(families()[0], threshold=0)
