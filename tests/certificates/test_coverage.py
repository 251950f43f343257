import pytest
from certificates.simulation import Q, World, bounds_and_truths, experiments
from scipy.stats import binom

from pbsc import bounds

N_DRAWS = 24
ALLOWED = binom.ppf(0.999, N_DRAWS, 0.05)


@pytest.fixture(scope="module", params=[0, 0.1], ids=["clean", "noisy"])
def runs(request):
    return list(experiments(World(request.param), N_DRAWS))


def violated(runs):
    found = bounds_and_truths(runs)
    return {name for name, (bound, truth) in found.items() if (truth > bound).sum() > ALLOWED}


def test_no_certificate_is_violated_too_often(runs):
    assert violated(runs) == set()


def test_the_bounds_could_have_been_violated(runs):
    for name, (bound, _) in bounds_and_truths(runs).items():
        assert bound.max() < ((1 + 1 / Q) ** 2 if name.startswith("Theorem") else 1)


def test_bounds_made_too_small_are_caught(runs, monkeypatch):
    honest = bounds.compression
    monkeypatch.setattr(bounds, "compression", lambda *counts: honest(*counts) / 8)
    monkeypatch.setattr(bounds, "holdout", lambda errors, n, delta: errors / n)
    for theorem in ("theorem1", "theorem5"):
        monkeypatch.setattr(bounds, theorem, lambda loss, *_, **__: loss)
    assert violated(runs) == {name for name, *_ in runs}
