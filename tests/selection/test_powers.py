"""`power=` on matrices, distances, sparse hits and named measures."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist

from pbsc import PBSCN, RVR
from pbsc._learning._selection import _rows, _search
from pbsc.baselines import RLSC
from pbsc.similarity import get


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(_rows, "_SAMPLE", 60)


def checkerboard(n, seed=0):
    points = np.random.default_rng(seed).uniform(0, 3, (n, 2))
    return points, np.floor(points).sum(axis=1).astype(int) % 2


def too_flat(a, b):
    """Only values above 0.8 mean anything, which a high power brings out."""
    distances = cdist(a, b)
    return np.maximum(np.exp(-distances / 2), 0.8 * np.sin(1e4 * distances) ** 2)


@pytest.mark.filterwarnings("ignore:.*no better than")
@pytest.mark.parametrize("learner", [PBSCN, RLSC])
def test_a_power_that_clearly_helps_is_found_and_used_at_prediction(learner):
    (X, y), (new, truth) = checkerboard(200), checkerboard(300, 1)
    K, K_new = too_flat(X, X), too_flat(new, X)
    model = learner(power="auto").fit(K, y)
    assert model.power_ >= 8
    assert model.score(K_new, truth) > learner().fit(K, y).score(K_new, truth) + 0.05
    by_hand = learner().fit(K**model.power_, y)
    assert_allclose(
        model.decision_function(K_new), by_hand.decision_function(K_new**model.power_), atol=1e-5
    )


@pytest.mark.filterwarnings("ignore:.*no better than")
def test_noise_rarely_moves_the_power():
    rng, moved = np.random.default_rng(0), 0
    for _ in range(10):
        X = rng.normal(size=(60, 5))
        model = RLSC(power="auto").fit(np.exp(-cdist(X, X) / 2), rng.integers(2, size=60))
        moved += model.power_ != 1
    assert moved <= 2


def test_the_best_of_a_list_is_taken_for_distances_and_for_regression():
    X, _ = checkerboard(150)
    target = np.sin(4 * X[:, 0]) * np.sin(4 * X[:, 1])
    assert RVR("distance", power=[0.01, 7]).fit(cdist(X, X), target).power_ == 7


def test_sparse_and_dense_hits_get_one_power_without_a_sample(small_samples):
    """Chance hits are many and weak. A sample of rows would keep too few hits to tell."""
    rng, y = np.random.default_rng(0), np.arange(330) % 3
    K = np.eye(330)
    for row in range(330):
        K[row, rng.choice(330, 14)] = 0.45
        K[row, rng.choice(np.flatnonzero(y == y[row]), 4)] = 0.9
    powers = [
        PBSCN(power="auto", q=0.01, C=0.01).fit(form(K), y).power_
        for form in (np.array, sparse.csr_array)
    ]
    assert powers[0] == powers[1] >= 2


class Counting:
    def __init__(self):
        self.calls = Counter()

    def __call__(self, a, b):
        self.calls[a, b] += 1
        return 1 / (1 + abs(a - b))

    def __deepcopy__(self, memo):
        return self


@pytest.mark.parametrize("n_items", [40, 100])
def test_each_pair_is_computed_once_whatever_powers_are_tried(n_items, small_samples):
    f = Counting()
    PBSCN(f, power="auto").fit(list(range(n_items)), np.arange(n_items) // 10 % 2)
    assert len(f.calls) == n_items**2
    assert set(f.calls.values()) == {1}


def test_listed_measures_share_their_parts():
    f, X, y = Counting(), list(range(30)), np.arange(30) // 5 % 2
    measures = [get("callable", function=f), get("power", measure=f, power=2)]
    model = PBSCN(measures).fit(X, y)
    assert set(f.calls.values()) == {1}
    alone = {str(one): PBSCN(one).fit(X, y) for one in measures}
    assert_allclose(model.coef_, alone[str(model.similarity_)].coef_)


def test_listed_measures_learn_their_scale_from_the_pairs_that_they_share():
    f, X, y = Counting(), list(range(30)), np.arange(30) // 5 % 2
    near = get("from_distance", distance=f, conversion="exponential", scale="median")
    model = PBSCN([near, get("power", measure=near, power=2)]).fit(X, y)
    assert set(f.calls.values()) == {1}
    assert str(PBSCN(near).fit(X, y).similarity_) in model.similarity_scores_


@pytest.mark.parametrize(("n_classes", "n_mended", "power"), [(3, 8, 2), (3, 0, 1), (2, 8, 1)])
def test_a_higher_power_that_errs_less_wins_despite_its_loss(n_classes, n_mended, power):
    rows, shares = np.arange(100), np.full(100, 0.01)
    task = SimpleNamespace(n_classes=n_classes, bundles=rows)

    def score_at(power, _):
        errors, loss = 1.0 * (rows < 30 - n_mended * (power == 2)), 0.4 + 0.1 * (power != 1)
        held = SimpleNamespace(task=task, row_errors=errors)
        losses = {"loss": loss, "row_losses": loss * shares, "error": errors.mean()}
        return SimpleNamespace(held=held, rows=rows, shares=shares, strength=1, **losses)

    assert _search.settle_power(score_at, 1.0)[0] == power


@pytest.mark.parametrize("power", [0, -1, [], "high"])
def test_a_bad_power_is_named(power):
    with pytest.raises(ValueError, match="power="):
        PBSCN(power=power).fit(np.eye(4), [0, 1, 0, 1])
