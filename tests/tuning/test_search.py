"""What tuning scores, where it looks, and when it stops."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from naive.problems import blobs
from sklearn.model_selection import StratifiedKFold

from pbsc import PBSCA, PBSCN
from pbsc._learning import class_margins
from pbsc.estimators._pbsc import _folds, _training
from pbsc.estimators._pbsc._grids import AUTO_C, FINE_Q
from pbsc.estimators._pbsc._path import walk

learners = pytest.mark.parametrize("learner", [PBSCA, PBSCN])


def tuned_by(model, monkeypatch, *data):
    """Fit, and return what tuning handed to calibration."""
    seen, calibrate = [], type(model)._calibrate
    with monkeypatch.context() as patch:
        patch.setattr(type(model), "_calibrate", lambda *x: seen.append(x[-1]) or calibrate(*x))
        model.fit(*data)
    return seen[0]


def noisy(m, n_classes=2):
    K, y = blobs(m, n_classes)
    return K / 2 + np.random.default_rng(0).uniform(-0.5, 0.5, K.shape), y


@learners
@pytest.mark.parametrize(("n_classes", "multiclass"), [(2, "ovr"), (3, "ovr"), (3, "ovo")])
def test_fold_scores_equal_a_fresh_fit_on_the_sliced_block(
    learner, n_classes, multiclass, monkeypatch
):
    K, y = blobs(45, n_classes)
    weights = np.random.default_rng(0).uniform(0.5, 2, 45)
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(K, y))
    fixed = {"tol": 1e-14, "multiclass": multiclass} | ({"C": 3.0} if learner is PBSCN else {})
    model = learner(q=[1, 0.3, 0.1], cv=folds, **fixed)
    scores = tuned_by(model, monkeypatch, K, y, weights).scores
    votes = []
    for train, held in folds:
        fresh = learner(q=model.q_, **fixed).fit(K[np.ix_(train, train)], y[train], weights[train])
        votes.append(K[np.ix_(held, train)] @ fresh.coef_.T + fresh.intercept_)
    expected = class_margins(np.concatenate(votes), n_classes, multiclass)
    np.testing.assert_allclose(scores, expected, atol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_closed_forms_votes_are_those_of_pbsc_n_fitted_without_each_item(
    n_classes, monkeypatch
):
    K, y = blobs(60, n_classes)
    model = PBSCN(C=0.01)
    tuned = tuned_by(model, monkeypatch, K, y)
    assert tuned.rows.tolist() == list(range(60))
    for row in range(0, 60, 7):
        rest = np.delete(np.arange(60), row)
        fresh = PBSCN(q=model.q_, C=0.01).fit(K[np.ix_(rest, rest)], y[rest])
        vote = fresh.decision_function(K[row : row + 1, rest])[0]
        np.testing.assert_allclose(tuned.scores[row], vote, atol=0.03 * model.q_)


@learners
@pytest.mark.parametrize("shrink", [1, 1e-3])
def test_auto_finds_the_best_of_the_whole_path(learner, shrink):
    """A faint signal on top of a constant gives a long plateau, which must not end the search."""
    K, y = blobs(200)
    kept = np.flatnonzero((y == 0) | (np.arange(200) < 70))
    K, y = 0.5 + shrink * K[np.ix_(kept, kept)] / 2, y[kept]
    fixed = {"C": 1.0} if learner is PBSCN else {}
    whole = learner(q=10 ** (-np.arange(13) / 2), **fixed).fit(K, y)
    auto = learner(**fixed).fit(K, y)
    assert min(auto.cv_results_["loss"]) <= 1.02 * min(whole.cv_results_["loss"]) < 0.5


@pytest.mark.parametrize(("q", "C"), [(0.1, "auto"), ("auto", [1, 50]), ([0.1, 0.02], [1, 50])])
def test_pbsc_n_chooses_within_what_it_is_given(q, C):
    model = PBSCN(q=q, C=C).fit(*blobs(60))
    table = model.cv_results_
    assert q == "auto" or set(table["q"]) == set(np.atleast_1d(q))
    assert C == "auto" or set(table["C"]) == set(C)
    chosen = list(zip(table["q"], table["C"], strict=True)).index((model.q_, model.C_))
    assert table["loss"][chosen] == pytest.approx(min(table["loss"]), rel=1e-3)


@learners
@pytest.mark.parametrize("off_by", [1e-2, 1e2])
def test_a_wrong_first_guess_is_mended_in_either_direction(learner, off_by, monkeypatch):
    K, y = noisy(150)
    options = {"cv": 3} | ({"C": 0.01} if learner is PBSCN else {})
    expected, pilot = learner(**options).fit(K, y), _training.MatrixTraining.pilot

    firsts = []

    def misled(*given, **named):
        found = pilot(*given, **named)
        firsts.append(found)
        wrong = {"strength": found.strength * off_by, "weight_size": found.weight_size / off_by}
        return replace(found, **wrong)

    monkeypatch.setattr(_training.MatrixTraining, "pilot", misled)
    model = learner(**options).fit(K, y)
    assert firsts
    assert model.q_ == expected.q_


def test_the_walk_is_short_and_brackets_its_choice():
    model = PBSCA().fit(*noisy(200))
    assert model.q_ in model.cv_results_["q"][1:-1]
    assert len(model.cv_results_["q"]) <= 4


@learners
def test_clean_data_gets_the_strongest_setting_that_leaves_nothing_to_gain(learner):
    y = np.arange(200) % 2
    K = np.equal.outer(y, y) * 0.9 + np.random.default_rng(0).uniform(0, 0.1, (200, 200))
    model = learner().fit(K, y)
    table = model.cv_results_
    chosen = table["q"].index(model.q_)
    assert table["error"][chosen] == 0
    assert table["loss"][chosen] < 0.01 <= min(table["loss"][:chosen])


@pytest.mark.parametrize("options", [{}, {"cv": 3}, {"multiclass": "ovo"}, {"solver": "descent"}])
def test_pbsc_n_keeps_to_its_grid_and_its_table_keeps_its_keys(options):
    model = PBSCN(**options).fit(*noisy(45, 3))
    table = model.cv_results_
    assert list(table) == ["q", "C", "loss", "error", "squared_loss"]
    assert {model.q_, *table["q"]} <= set(FINE_Q)
    assert {model.C_, *table["C"]} <= set(AUTO_C)
    assert model.certificate("theorem1", C1=1).n_choices == 3 * len(FINE_Q) * len(AUTO_C)


@pytest.mark.parametrize("q", ["auto", [1, 0.3, 0.1, 0.03, 0.01]])
def test_tuning_keeps_only_the_weights_that_it_may_start_from(q, monkeypatch):
    trials, score = [], _folds.FoldScorer.score

    def spy(*given, **named):
        assert sum(bool(trial.starts) for trial in trials) <= 2
        trials.append(score(*given, **named))
        return trials[-1]

    monkeypatch.setattr(_folds.FoldScorer, "score", spy)
    monkeypatch.setattr(_training.MatrixTraining, "pilot", lambda *given, **named: None)
    PBSCA(q=q, cv=3).fit(*noisy(60))
    assert len(trials) >= 4


@pytest.mark.parametrize(
    ("losses", "n_steps"),
    [
        ([0.331, 0.324, 0.322, 0.3215, 0.33], 3),  # the gains have shrunk to little
        ([0.331, 0.329, 0.327, 0.325, 0.33], 5),  # small, but steady
        ([0.9, 0.4, 0.35, 0.33, 0.34], 5),  # shrinking, but still large
    ],
)
def test_pbsc_a_stops_where_its_gains_level_off(losses, n_steps):
    tried = []

    def score(step, _):
        tried.append(step)
        flags = {"is_box": True, "is_settled": False, "interpolates": False, "is_arbitrary": False}
        loss = losses[step]
        return SimpleNamespace(loss=loss, standing=loss, training_loss=2**-step, starts=[], **flags)

    walk(score, range(len(losses)), 0)
    assert tried == list(range(n_steps))
