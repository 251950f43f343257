import numpy as np
import pandas as pd
import pytest
from certificates.samples import blobs, skewed
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

from pbsc import PBSCA, PBSCN, SparsePBSC, bounds
from pbsc.estimators._pbsc._grids import AUTO_C, AUTO_Q, FINE_Q
from pbsc.estimators._vote._certify import C1_GRID

X, y = blobs()
K = skewed(X, X)


def loss_of(model, K, signs, problem=0):
    votes = K @ model.coef_[problem] + model.intercept_[problem]
    return np.mean((1 - signs * votes / model.q_) ** 2)


@pytest.mark.parametrize(("q", "n_choices"), [(0.5, 1), ([0.1, 0.5, 1], 3), ("auto", len(AUTO_Q))])
def test_theorem5_pays_for_q(q, n_choices):
    model = PBSCA(q=q).fit(K, y)
    assert model.q_ in (AUTO_Q if q == "auto" else np.atleast_1d(q))
    expected = bounds.theorem5(loss_of(model, K, 2 * y - 1), 120, q=model.q_, delta=0.1 / n_choices)
    model.set_params(q=7, class_weight={0: 2}, similarity="auto", prototypes=3)  # changes nothing
    certificate = model.certificate("theorem5", 0.1)
    assert certificate.bound == pytest.approx(expected)
    assert certificate.bound > 1
    assert certificate.vacuous
    assert "vacuous" in str(certificate)


@pytest.mark.parametrize(("q", "n_qs"), [("auto", len(FINE_Q)), ([0.03, 0.5], 2)])
def test_every_automatic_setting_tried_is_paid_for(q, n_qs):
    few_matter = np.random.default_rng(0).uniform(-1, 1, (120, 80))  # so that a large C is tried
    model = PBSCN("features", q=q, cv=2).fit(few_matter, few_matter[:, 0] > 0)
    tried = model.cv_results_
    assert len(set(tried["C"])) > 1
    assert {model.C_, *tried["C"]} <= set(AUTO_C)
    assert {model.q_, *tried["q"]} <= set(FINE_Q if q == "auto" else q)
    assert model.certificate("theorem1", C1=1).n_choices == n_qs * len(AUTO_C)


def test_theorem1_pays_for_q_and_both_constants():
    model = PBSCN(q=[0.5, 1], C=[1, 10, 100]).fit(K, y)
    facts = loss_of(model, K, 2 * y - 1), model.posterior().kl, 120
    fixed = bounds.theorem1(*facts, q=model.q_, C1=0.3, delta=0.05 / 6)
    best = min(bounds.theorem1(*facts, q=model.q_, C1=c, delta=0.05 / 96) for c in C1_GRID)
    assert model.certificate("theorem1", C1=0.3).bound == pytest.approx(fixed)
    assert model.certificate("theorem1").bound == pytest.approx(best)


@pytest.mark.parametrize(
    ("model", "kind", "n_choices"),
    [(PBSCA(q=1), "theorem5", 2), (SparsePBSC(q=[0.01, 0.003, 0.001]), "compression", 6)],
)
def test_similarities_of_one_name_are_each_paid_for(model, kind, n_choices):
    measures = [lambda a, b: 1 / (1 + abs(a - b)), lambda a, b: 1 / (1 + (a - b) ** 2)]
    model.set_params(similarity=measures).fit(X[:30, 0].tolist(), X[:30, 0] > 1)
    certificate = model.certificate(kind)
    assert certificate.n_choices == n_choices
    if kind == "compression":
        assert certificate.bound == bounds.compression(len(model.kept_), 30, 0.05 / 6)


def test_many_classes_add_up_their_problems():
    X, y = blobs(3)
    K = skewed(X, X)

    def bound(model, problem, rows, positive):
        loss = loss_of(model, K[rows], np.where(y[rows] == positive, 1, -1), problem)
        return bounds.theorem5(loss, rows.sum(), q=1, delta=0.05 / 3)

    ovr, ovo = (PBSCA(q=1, multiclass=way).fit(K, y) for way in ("ovr", "ovo"))
    rests = [bound(ovr, c, y >= 0, c) for c in range(3)]
    pairs = [bound(ovo, 0, y != 2, 0), bound(ovo, 1, y != 1, 0), bound(ovo, 2, y != 0, 1)]
    assert ovr.certificate("theorem5").bound == pytest.approx(sum(rests))
    assert ovo.certificate("theorem5").bound == pytest.approx(sum(pairs) - min(pairs))


DISTANCES = np.abs(X[:, :1] - X[:, 0]) / np.ptp(X[:, 0])  # the largest is exactly 1
UNEVEN = 1 + np.arange(120) % 2


@pytest.mark.parametrize(
    ("model", "fit", "kind", "message"),
    [
        (PBSCN(q=1, C=1), (K, y), "theorem5", r'for PBSCA.*Use certificate\("theorem1"\), or'),
        (PBSCA(q=1), (K, y), "compression", "for SparsePBSC.*theorem1.*theorem5"),
        (SparsePBSC(), (K, y), "theorem1", r'Use certificate\("compression"\)'),
        (PBSCA(q=1), (K, y, UNEVEN), "theorem1", r'unequal weights.*Use certificate\("holdout"'),
        (PBSCA(q=1, class_weight={0: 2}), (K, y), "theorem5", "unequal weights"),
        (SparsePBSC(), (K, y, UNEVEN), "compression", "unequal weights"),
        (PBSCA(q=1), (5 * K, y), "theorem5", "scale"),
        (SparsePBSC(), (5 * K, y), "compression", "scale"),
        (SparsePBSC("distance"), (DISTANCES, y), "compression", "scale"),
        (PBSCA(q=1, prototypes=20), (K, y), "theorem1", "prototypes"),
        (PBSCA(["auto", "cosine"], q=1), (X, y), "theorem1", "short list"),
        (PBSCA(q=1), (K[:6, :6], [0, 1] * 3), "theorem5", "at least 8.*theorem1"),
    ],
)
def test_a_failed_assumption_is_refused_and_the_holdout_remains(model, fit, kind, message):
    model.fit(*fit)
    with pytest.raises(ValueError, match=message):
        model.certificate(kind)
    assert model.certificate("holdout", X=0.9 * fit[0][:5], y=fit[1][:5]).n_items == 5


def test_holdout_matches_ids_and_counts_new_classes_as_errors():
    ids = [f"item{i}" for i in range(120)]
    frame, labels = pd.DataFrame(K, ids, ids), pd.Series(np.array(["a", "b"])[y], ids)
    model = PBSCA(q=0.1).fit(frame.iloc[:60, :60], labels[:60])
    held, truth = frame.iloc[60:, :60], labels[60:].copy()
    truth.iloc[:4] = "c"
    errors = np.sum(model.predict(held) != truth.to_numpy())
    certificate = model.certificate("holdout", 0.01, X=held, y=truth[::-1])
    assert 4 <= errors < 15
    assert certificate.bound == bounds.holdout(errors, 60, 0.01)
    assert not certificate.vacuous
    with pytest.raises(ValueError, match="'item59', are training items"):
        model.certificate("holdout", X=frame.iloc[59:, :60], y=labels[59:])


@pytest.mark.parametrize("mode", ["rbf", "precomputed", "distance"])
@pytest.mark.parametrize(
    ("model", "seen"),
    [
        (PBSCA(q=0.1), slice(200)),
        (PBSCA(q=0.1), slice(30)),
        (PBSCA(q=0.1), slice(120, 220)),
        (PBSCA(q=0.1, prototypes=30), slice(200)),
        (SparsePBSC(), slice(200)),
        (SparsePBSC(), slice(300)),
    ],
)
def test_training_items_are_not_taken_for_held_out_ones(model, seen, mode):
    X, y = blobs(size=300, noise=0.1)
    distances = cdist(X, X[:200])
    rows = {"rbf": X, "precomputed": np.exp(-distances), "distance": distances}[mode]
    model.set_params(similarity=mode).fit(rows[:200], y[:200])
    assert model.certificate("holdout", X=rows[200:], y=y[200:]).n_items == 100
    with pytest.raises(ValueError, match="each equal a training item"):
        model.certificate("holdout", X=rows[seen], y=y[seen])


@pytest.mark.parametrize("n_values", [4, 30, 100, 300])
@pytest.mark.parametrize("model", [PBSCA("rbf", q=0.1), SparsePBSC("rbf")])
def test_repeats_among_independent_draws_are_accepted(model, n_values):
    random = np.random.default_rng(0)
    values, labels = blobs(size=n_values, noise=0.3)
    train = random.integers(n_values, size=100)
    model.fit(values[train], labels[train])
    for size in [1, 10, 30, 100, 300] * 4:
        held = random.integers(n_values, size=size)
        errors = np.sum(model.predict(values[held]) != labels[held])
        certificate = model.certificate("holdout", X=values[held], y=labels[held])
        assert certificate.bound == bounds.holdout(errors, size)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "theorem2"}, "Use one of"),
        ({"kind": "theorem1", "delta": 2}, "delta=2"),
        ({"kind": "theorem1", "C1": 0}, "C1=0"),
        ({"kind": "theorem5", "C1": 1}, "C1 belongs"),
        ({"kind": "theorem5", "X": K, "y": y}, "takes no X"),
        ({"kind": "holdout"}, "pass X= and y="),
        ({"kind": "holdout", "X": K, "y": y[1:]}, "inconsistent"),
        ({"kind": "holdout", "X": K, "y": y.astype(str)}, "same kind"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(ValueError, match=message):
        PBSCA(q=1).fit(K, y).certificate(**arguments)


def test_an_unfitted_model_says_so():
    model = SparsePBSC()
    for call in (
        model.posterior,
        lambda: model.certificate("compression"),
        lambda: model.explain(K),
    ):
        with pytest.raises(NotFittedError):
            call()
