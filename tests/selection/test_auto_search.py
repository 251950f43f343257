"""What `similarity="auto"` ends with, through the public call."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pbsc
from pbsc import PBSCA, PBSCN, RVC, RVR, SparsePBSC, baselines, datasets
from pbsc._learning import Task, closed_form
from pbsc._learning._selection import _rows
from pbsc._learning._selection._search import clearly_better, grow_blend, shape_each, typical_power
from pbsc.similarity import get

RNG = np.random.default_rng
SPLICE = datasets.load("splice")


def reverse_complement(text):
    return text.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def families(n, seed):
    """Mutated pieces of three ancestors."""
    ancestors, rng = RNG(0).choice(list("ACGT"), (3, 120)), RNG(seed)
    genes = [
        np.where(rng.random(120) < 0.1, rng.choice(list("ACGT"), 120), ancestors[i % 3])
        for i in range(n)
    ]
    return ["".join(gene[rng.integers(20) :]) for gene in genes], np.arange(n) % 3


def bumps(n, seed):
    """Ragged series with one bump or two, anywhere."""
    rng, series = RNG(seed), []
    for i in range(n):
        t = np.arange(rng.integers(40, 50))
        peaks = rng.uniform(5, 12) + np.arange(1 + i % 2) * rng.uniform(12, 20)
        series.append(np.exp(-((t[:, None] - peaks) ** 2) / 4).sum(axis=1))
    return series, np.arange(n) % 2


def people(n, seed):
    """Only `age` matters, and it is sometimes missing."""
    rng = RNG(seed)
    ages = rng.uniform(0, 80, n)
    rows = [{f"noise{j}": "abc"[rng.integers(3)] for j in range(12)} for _ in ages]
    for i, row in enumerate(rows):
        row["age"] = None if i % 25 == 0 else ages[i]
    return rows, (ages > 25) & (ages < 55)


def rings(n, seed):
    sizes = RNG(seed).integers(5, 15, n)
    graphs = [(nx.cycle_graph, nx.star_graph)[i % 2](int(size)) for i, size in enumerate(sizes)]
    return graphs, np.arange(n) % 2


def baskets(n, seed):
    rng = RNG(seed)
    return [{*rng.integers(30, size=i % 5), f"own{i % 2}"} for i in range(n)], np.arange(n) % 2


def circles(n, seed):
    X = RNG(seed).normal(size=(n, 2))
    return X, np.hypot(*X.T) > 1.2


@pytest.mark.parametrize("make", [families, bumps, people, rings, baskets, circles])
def test_the_choice_is_an_ordinary_measure_that_predicts_well(make, tmp_path):
    (X, y), (new, truth) = make(90, 1), make(60, 2)
    model = PBSCN("auto").fit(X, y)
    assert model.score(new, truth) >= 0.85
    assert model.power_ == 1
    assert str(model.similarity_) in model.similarity_scores_
    again = PBSCN(model.similarity_).fit(X, y)
    assert_allclose(again.decision_function(new), model.decision_function(new), atol=1e-4)
    pbsc.save(model, tmp_path / "model.pbsc")
    loaded = pbsc.load(tmp_path / "model.pbsc")
    assert_array_equal(loaded.decision_function(new), model.decision_function(new))


def test_dna_is_read_on_both_strands_unless_the_labels_depend_on_one():
    (X, y), (new, truth) = families(45, 1), families(30, 2)
    model = PBSCN("auto").fit(X, y)
    assert model.score([reverse_complement(gene) for gene in new], truth) == 1
    sites = PBSCN("auto").fit(SPLICE.data[::25], SPLICE.target[::25])
    assert "both_strands" not in str(sites.similarity_)
    assert "strand" in sites.left_out_["both_strands"]


CLASSIFIERS = [PBSCA, SparsePBSC, RVC, baselines.SimilarityKNN, baselines.SimilaritySVC]


@pytest.mark.parametrize("learner", [*CLASSIFIERS, baselines.FeatureSVC, baselines.RLSC])
def test_every_classifier_takes_a_kind(learner):
    model = learner("auto:series").fit(*bumps(30, 1))
    assert "dtw" in str(model.similarity_)
    assert model.score(*bumps(30, 2)) >= 0.9


@pytest.mark.parametrize("learner", [RVR, baselines.SimilaritySVR])
def test_regressors_search_too(learner):
    X, new = circles(80, 1)[0], circles(80, 2)[0]
    model = learner("auto").fit(X, 1e4 * np.hypot(*X.T))
    assert model.score(new, 1e4 * np.hypot(*new.T)) > 0.85


def test_given_powers_are_kept_apart_from_the_measure():
    model = PBSCN("auto", power=3).fit(*baskets(40, 1))
    assert model.power_ == 3
    assert model.similarity_.name not in ("power", "blend")


def test_groups_leave_together_in_the_search():
    """Near copies share a random label, which only a search that splits them can predict."""
    rng, groups = RNG(0), np.arange(120) // 3
    X = rng.normal(size=(40, 6))[groups] + rng.normal(scale=0.01, size=(120, 6))
    y = rng.integers(2, size=40)[groups]
    grouped = PBSCN("auto").fit(X, y, groups=groups)
    assert min(PBSCN("auto").fit(X, y).similarity_scores_.values()) < 0.2
    assert min(grouped.similarity_scores_.values()) > 0.8


def test_large_data_is_searched_on_a_sample_whatever_its_folds(monkeypatch):
    monkeypatch.setattr(_rows, "_SAMPLE", 50)
    sizes = []
    monkeypatch.setattr(
        "pbsc._learning._selection._search.closed_form",
        lambda K, *rest: sizes.append(len(K)) or closed_form(K, *rest),
    )
    X, y = circles(300, 1)
    for options in {}, {"prototypes": 40}, {"cv": [(np.arange(298), np.array([298, 299]))]}:
        assert PBSCN("auto", **options).fit(X, y).similarity_scores_
    assert 50 <= max(sizes) <= 60


def test_a_bad_molecule_is_named_by_its_own_position(monkeypatch):
    pytest.importorskip("rdkit")
    monkeypatch.setattr(_rows, "_SAMPLE", 20)
    monkeypatch.setattr("pbsc._inputs._item_source._FEW_ITEMS", 10)
    smiles = ["C" * n for n in range(1, 31)] + ["C(("] * 30
    with pytest.raises(ValueError, match="position 30"):
        PBSCN("auto:molecule").fit(smiles, [0, 1] * 30)


def test_relevant_columns_weigh_more():
    record = PBSCN("auto").fit(*people(150, 1)).similarity_
    record = getattr(record, "measure", record)
    *noise, age = record.weights
    assert age > 3 * max(noise)


@pytest.mark.parametrize(("value", "power"), [(0.15, 1), (0.02, 0.5), (0.79, 8), (1, 1), (0, 1)])
def test_the_first_power_brings_the_mean_near_the_typical(value, power):
    assert typical_power(np.where(np.eye(5), 1.0, value)) == power


def test_a_blend_takes_what_complements_and_leaves_what_harms():
    rng = RNG(0)
    X = rng.normal(size=(200, 22))
    task = Task((X[:, 0] + X[:, 1] > 0).astype(np.intp), 2, np.ones(200), [], True)
    views = {"dice": X[:, :1], "jaccard": X[:, 1:2], "overlap": X[:, 2:5]}
    matrices = [(get(n), np.exp(-((v[:, None] - v) ** 2).sum(axis=2))) for n, v in views.items()]
    singles = shape_each([*matrices, (get("tversky"), np.ones((200, 200)))], task)
    for cheap in True, False:
        blend = grow_blend(singles, task, cheap)
        assert {leaf.name for leaf in blend.measure._leaves()} == {"dice", "jaccard"}
        assert clearly_better(blend.score, singles[0].score, errors=3)
    twins = shape_each([matrices[0], (get("jaccard"), matrices[0][1])], task)
    assert [grow_blend(twins, task, cheap).measure.name for cheap in (True, False)].count(
        "blend"
    ) == 1
