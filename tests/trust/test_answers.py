"""Prediction sets, familiarity and `scoring=`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from saved.samples import sample
from scipy import sparse
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score

import pbsc
from pbsc import baselines
from pbsc._learning._decision import class_mean

SHARES = {2: [0.9, 0.1], 4: [0.7, 0.2, 0.06, 0.04]}


def draw(n, n_classes, seed, spread=1.0):
    random = np.random.default_rng(seed)
    y = random.choice(n_classes, n, p=SHARES[n_classes])
    return 1.6 * np.eye(4)[y] + spread * random.normal(size=(n, 4)), y


RBF = pbsc.similarity.get("rbf", gamma=0.2)
LEARNERS = [
    (pbsc.PBSCN(RBF), 2),
    (pbsc.PBSCN(RBF, scoring="f1_macro"), 4),
    (pbsc.PBSCA(RBF, multiclass="ovo"), 4),
    (pbsc.RVC(RBF), 2),
    (baselines.SimilarityKNN(RBF), 4),
]


@pytest.mark.filterwarnings("ignore:This model is no better")
@pytest.mark.parametrize(("model", "n_classes"), LEARNERS, ids=repr)
def test_conformalized_answers_keep_their_promise(model, n_classes):
    model.fit(*draw(150, n_classes, 0))
    missed, strange = [], []
    for seed in range(1, 61):
        X, y = draw(119, n_classes, seed)
        model.conformalize(X[:19], y[:19])  # so few that an error of one rank would show
        missed.append(1 - model.predict_set(X[19:], 0.05)[np.arange(100), y[19:]].mean())
        strange.append(np.mean(model.familiarity(X[19:]) <= 0.05))
    for shares in missed, strange:
        assert 0.015 < np.mean(shares) <= 0.05 + 2.5 * np.std(shares) / np.sqrt(len(shares))


def test_tuning_alone_gives_about_the_promised_shares():
    model, (X, y) = pbsc.PBSCN(RBF).fit(*draw(600, 4, 0)), draw(3000, 4, 1)
    sets = model.predict_set(X, alpha=0.05)
    assert sets[np.arange(len(y)), y].mean() == pytest.approx(0.95, abs=0.025)
    assert sets[np.arange(len(y)), model.predict(X)].all()
    assert (model.predict_set(X, alpha=0.01) >= sets).all()
    assert np.mean(model.familiarity(X) <= 0.1) == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_strangers_are_unfamiliar(n_classes):
    model = pbsc.PBSCN(RBF).fit(*draw(300, n_classes, 0, spread=0.5))
    X, _ = draw(200, n_classes, 1, spread=0.5)
    found = model.familiarity(np.vstack([X, X - 2]))
    assert roc_auc_score(np.arange(400) < 200, found) > 0.97
    assert found.min() == 1 / 301


@pytest.mark.parametrize("form", ["values", "sparse", "ids"])
def test_reference_items_from_the_training_set_do_not_make_new_items_strange(form):
    X, y = draw(1200, 2, 0)
    K = pbsc.similarity.pairwise(X, X[:150], similarity=RBF)
    if form == "sparse":
        K = sparse.csr_array(K)
    elif form == "ids":  # here nothing but the ID tells an item's own column
        ids = [f"item{i}" for i in range(1200)]
        K = pd.DataFrame(K / 2, ids, ids[:150])
    model = pbsc.PBSCN("features").fit(K[:200], y[:200])
    assert np.mean(model.familiarity(K[200:]) <= 0.5) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("model", [baselines.SimilarityKNN(), pbsc.PBSCN(power=16)], ids=repr)
def test_training_items_cannot_conformalize(model):
    X, y = draw(100, 4, 0, spread=0.3)
    K = pbsc.similarity.pairwise(X, similarity=RBF) * (1 - 1e-7)  # as float32 may round
    with pytest.raises(ValueError, match="each equal a training item"):
        model.fit(K, y).conformalize(K, y)


def test_conformalize_changes_no_prediction_and_is_saved(tmp_path):
    model, (X, y) = pbsc.PBSCN(RBF, scoring="f1_macro").fit(*draw(200, 4, 0)), draw(99, 4, 1)
    before = model.predict_proba(X)
    assert model.conformalize(X, y) is model
    pbsc.save(model, tmp_path / "model")
    loaded = pbsc.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X), before)
    np.testing.assert_array_equal(loaded.predict_set(X), model.predict_set(X))
    assert sorted(loaded.familiarity(X)) == pytest.approx(np.arange(2, 101) / 100)


def test_classes_that_fit_never_saw_count_as_missed():
    model, (X, y) = pbsc.PBSCN(RBF).fit(*draw(200, 4, 0)), draw(99, 4, 1)
    y[:20] = 7
    assert model.conformalize(X, y).predict_set(X, 0.1).all()


def test_an_older_file_says_what_it_lacks_and_can_be_given_it():
    model = pbsc.load(Path(__file__).parents[1] / "saved/v1/pbsca.pbsc")
    new = sample("strings")[2]
    for method in model.familiarity, model.predict_set:
        with pytest.raises(ValueError, match=r"older format.*conformalize"):
            method(new)
    assert model.conformalize(new, model.predict(new)).familiarity(["qqq"]).tolist() == [0.25]


def test_mistakes_are_named():
    X, y = draw(200, 4, 0)
    model = pbsc.PBSCN(RBF).fit(X, y)
    with pytest.raises(ValueError, match="each equal a training item"):
        model.conformalize(X, y)
    with pytest.raises(ValueError, match="alpha=90 is not valid"):
        model.predict_set(X, 90)
    with pytest.warns(UserWarning, match="every set holds every class"):
        assert model.predict_set(X, 0.001).all()
    with pytest.raises(ValueError, match=r"scoring=.*Use one of .*'f1_macro'"):
        pbsc.PBSCN(RBF, scoring="f1").fit(X, y)


@pytest.mark.parametrize("learner", [pbsc.PBSCN, pbsc.SparsePBSC, baselines.SimilarityKNN])
@pytest.mark.parametrize("y", [[0.5, 1.5, 2.5], np.array([0.5, 1, 2], object)])
def test_real_targets_point_to_the_regressors(learner, y):
    with pytest.raises(ValueError, match=r"0\.5 are measurements.*RVR.*SimilaritySVR"):
        learner().fit(np.eye(3), y)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("method", ["predict", "predict_proba", "predict_set"])
def test_an_item_like_no_voter_gets_no_class_in_silence(method, container, monkeypatch):
    monkeypatch.setattr("pbsc._inputs._matrix_source._NARROW", 0)
    y = np.arange(40) % 2
    K = (y[:, None] == y) * np.random.default_rng(0).uniform(0.5, 1, (40, 40))
    model, rows = pbsc.PBSCN().fit(K, y), container([K[0], 0 * K[0], np.eye(40)[39]])
    with pytest.warns(UserWarning, match="1 of the 3 items have no similarity.*position 1") as seen:
        getattr(model, method)(rows)
    assert seen[0].filename == __file__
    assert model.familiarity(rows)[1] == 1 / 41


@pytest.mark.parametrize(
    ("model", "ending"),
    [
        (pbsc.PBSCA(RBF), 'pass scoring="f1_macro"'),
        (pbsc.PBSCN(RBF, scoring="balanced_accuracy"), "another similarity"),
        (pbsc.RVC(RBF), 'pass class_weight="balanced"'),
        (baselines.SimilarityKNN(RBF), 'pass class_weight="balanced"'),
    ],
    ids=repr,
)
def test_a_model_that_learnt_nothing_says_so(model, ending, recwarn):
    X, y = draw(200, 4, 0, spread=0.5)
    model.fit(X, y)
    assert not recwarn.list
    with pytest.warns(UserWarning, match=f"no better than always .* class, 0.*{ending}.$"):
        model.fit(X, y[::-1])


@pytest.mark.parametrize("options", [{}, {"multiclass": "ovo"}, {"prototypes": 40}])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.filterwarnings("ignore:This model is no better")
def test_scoring_helps_rare_classes_and_leaves_the_weights(n_classes, options):
    train, (X, y) = draw(400, n_classes, 0), draw(3000, n_classes, 1)
    plain = pbsc.PBSCN(RBF, **options).fit(*train)
    model = pbsc.PBSCN(RBF, scoring="balanced_accuracy", **options).fit(*train)
    found = model.predict(X)
    assert balanced_accuracy_score(y, found) > balanced_accuracy_score(y, plain.predict(X)) + 0.05
    np.testing.assert_array_equal(model.coef_, plain.coef_)
    np.testing.assert_array_equal(model.predict_proba(X).argmax(axis=1), found)
    scores = model.decision_function(X)
    np.testing.assert_array_equal(scores > 0 if n_classes == 2 else scores.argmax(axis=1), found)
    if n_classes == 2 or "multiclass" not in options:
        decisions = [one.decision for one in model.explain(X[:5])]
        assert decisions == pytest.approx(scores[:5].reshape(5, -1).max(axis=1))
    with pytest.raises(ValueError, match="scoring moved the decision"):
        model.certificate("theorem1")


def test_the_tuned_scores_are_scikit_learns():
    random = np.random.default_rng(0)
    y, chosen, weights = random.integers(0, 5, 80), random.integers(0, 4, 80), random.random(80)
    assert class_mean("f1_macro", y, chosen, weights, 5) == pytest.approx(
        f1_score(y, chosen, average="macro", sample_weight=weights)
    )
    assert class_mean("balanced_accuracy", y, chosen, weights, 5) == pytest.approx(
        balanced_accuracy_score(y, chosen, sample_weight=weights)
    )


def test_a_surplus_of_strangers_is_noticed():
    model, (X, _) = pbsc.PBSCN(RBF).fit(*draw(300, 4, 0)), draw(200, 4, 1)
    assert model._answers(X).strangers is None
    found = model._answers(np.vstack([X, X[:60] + 9]), min_familiarity=0.01)
    assert found.strangers[0] >= 60
    assert found.is_refused[200:].all()
    assert found.is_refused[:200].mean() < 0.05
