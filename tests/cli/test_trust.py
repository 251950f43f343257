"""Groups, metrics, familiarity and prediction sets, from the shell."""

import json
import re

import numpy as np
import pytest
from sklearn import metrics

import pbsc


@pytest.fixture
def families(write):
    """Write 30 families of 4 near copies, in 3 classes, and 60 new items like them."""
    random = np.random.RandomState(0)
    codes = np.arange(90) % 3
    centres = 2 * np.eye(3)[codes] + random.randn(90, 3)
    places = np.repeat(centres[:30], 4, axis=0) + random.randn(120, 3) / 1000
    rows = [[f"p{i:03}", *places[i], f"f{i // 4}", "abc"[i // 4 % 3]] for i in range(120)]
    write("known.csv", [["id", "x", "y", "z", "family", "label"], *rows])
    write("plain.csv", [["id", "x", "y", "z", "label"], *([*row[:4], row[5]] for row in rows)])
    write("families.csv", [["id", "family"], *([row[0], row[4]] for row in rows[::-1])])
    new = [[f"n{99 - i}", *centres[i], "abc"[codes[i]]] for i in range(30, 90)]
    write("new.csv", [["id", "x", "y", "z", "label"], *new])
    return centres[30:], np.array([*"abc"])[codes[30:]]


GROUPINGS = [
    "known.csv --group-column family",
    "plain.csv --groups families.csv",
    "plain.csv --link 0.9999",
    "plain.csv -s cosine --link 0.9999 --link-by rbf",
]


@pytest.mark.parametrize("data", GROUPINGS)
def test_a_holdout_takes_whole_groups(data, run, families):
    result = run(f"fit {data} -s rbf -m pbsc-n --holdout 0.3 -o model")
    assert "Fitting on 84 items in 21 groups." in result.err
    assert "came in groups" in " ".join(result.out.split())
    kept = np.array([int(name[1:]) for name in pbsc.load("model").support_ids_])
    assert set(np.bincount(kept // 4)) == {0, 4}
    assert len(run("predict model new.csv").rows) == 60


def test_a_baselines_certificate_names_the_groups_too(run, families):
    result = run(f"fit {GROUPINGS[0]} -s rbf -m knn --holdout 0.3 -o model")
    assert "came in groups" in " ".join(result.out.split())


def test_a_holdout_that_cannot_be_ranked_keeps_the_fit(run, write, words):
    write("unique.csv", [["text", "label"], *([word, name] for name, word, _ in words)])
    result = run("fit unique.csv -s lcs --holdout 0.1 -o model")
    assert "which the model cannot predict" in result.err
    assert "stay approximate" in result.err
    assert "errs on 2 of 2" in " ".join(run("inspect model").out.split())


def test_groups_take_the_flattery_out_of_an_evaluation(run, families):
    def error(data):
        found = run(f"evaluate {data} -s rbf -m knn --set n_neighbors=1 --partitions 5 --json")
        return json.loads(found.out)["methods"]["knn"]["mean"]

    assert error("plain.csv") == 0
    assert error(GROUPINGS[0]) == error(GROUPINGS[1]) > 0.1


def test_metrics_are_scikit_learns(run, families):
    run("fit plain.csv -s rbf -m pbsc-n -o model")
    result = run("predict model new.csv --quiet --metrics f1_macro,roc_auc_ovr")
    model, (X, y) = pbsc.load("model"), families
    f1 = metrics.f1_score(y, model.predict(X), average="macro")
    auc = metrics.roc_auc_score(y, model.predict_proba(X), multi_class="ovr")
    assert result.err.splitlines()[-2:] == [f"f1_macro: {f1:.4f}", f"roc_auc_ovr: {auc:.4f}"]
    found = run("evaluate plain.csv -s rbf -m rlsc --partitions 2 --metrics accuracy --json")
    rlsc = json.loads(found.out)["methods"]["rlsc"]
    assert rlsc["metrics"]["accuracy"]["mean"] == pytest.approx(1 - rlsc["mean"])


def test_metrics_on_labels_that_are_numbers_in_one_file_only(run, write, words):
    write("train.csv", [["text", "label"], *([w, 10 if t == "past" else 2] for _, w, t in words)])
    write("test.csv", [["text", "label"], ["kicked", 10], ["kicking", 2], ["kicks", "x"]])
    run("fit train.csv -s lcs -o model")
    assert "accuracy: 0.6667" in run("predict model test.csv --metrics accuracy").err


def test_sets_and_familiarity_are_the_librarys(run, families):
    run(f"fit {GROUPINGS[0]} -s rbf -m pbsc-n --holdout 0.3 -o model")
    model, (X, y) = pbsc.load("model"), families
    assert (model._known_items().exact, len(model._known_items().familiarities)) == (True, 36)
    result = run("predict model new.csv --sets 0.2 --min-familiarity 0.3")
    familiarity, sets = model.familiarity(X), model.predict_set(X, 0.2)
    labels = np.where(familiarity < 0.3, "", model.predict(X))
    assert 0 < np.sum(labels == "") < 60
    assert [row["label"] for row in result.rows] == labels.tolist()
    assert [float(row["familiarity"]) for row in result.rows] == familiarity.tolist()
    assert [row["set"] for row in result.rows] == [";".join(model.classes_[one]) for one in sets]
    wrong, answered = np.sum((labels != y) & (labels != "")), np.sum(labels != "")
    assert f"given labels: {wrong} of {answered} " in result.err
    assert f"given label: {sets[y[:, None] == model.classes_].sum()} of 60 " in result.err


def test_many_strangers_get_a_warning(run, write, families):
    run(f"fit {GROUPINGS[0]} -s rbf -m pbsc-n -o model")
    assert "Warning" not in run("predict model new.csv").err
    write("far.csv", [["x", "y", "z"], *(families[0] - 4)])
    assert re.search(r"Warning: .* of the 60 items unfamiliar", run("predict model far.csv -q").err)


def test_an_item_like_no_voter_is_named(run, write, words):
    run("fit words.csv -s spectrum -o model")
    write("odd.csv", [["id", "text"], ["z", "zzzz"], ["k", "walked"]])
    result = run("predict model odd.csv --quiet")
    assert re.fullmatch(r"Warning: .* 1 of the 2 items: 'z'\. .*\n", result.err)
    result = run("predict model odd.csv --quiet --min-familiarity 0.06")
    assert ([row["label"] for row in result.rows], result.err) == (["", "past"], "")


def test_scoring_and_power_reach_the_estimator(run, families):
    run("fit plain.csv -s rbf -m pbsc-n --scoring f1_macro --power 0.5,2 -o model")
    model = pbsc.load("model")
    assert (model.scoring, model.power, model.prototypes) == ("f1_macro", [0.5, 2], "auto")
    assert json.loads(run("inspect model --json").out)["settings"]["power"] == model.power_
