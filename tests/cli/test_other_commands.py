import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import pbsc
from pbsc.cli._specs import parse_similarity
from pbsc.evaluation import TABLE_NAMES, evaluate, method_names
from pbsc.io import FORMATS, KINDS
from pbsc.similarity import get, names, pairwise

COMMANDS = ["fit", "predict", "evaluate", "inspect", "similarity", "datasets", "reproduce"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example(command, run):
    assert f"Example:\n    pbsc {command}" in run(f"{command} --help").out
    assert command in run("--help").out


def test_help_keeps_up_with_the_library(run):
    text = "".join((run("evaluate --help").out + run("reproduce --help").out).split())
    options = set(pbsc.io.read.__kwdefaults__) - {"training"}
    wanted = [
        *method_names(),
        *FORMATS,
        *KINDS,
        *TABLE_NAMES,
        *(f"--{name.replace('_', '-')}" for name in options),
    ]
    assert [name for name in wanted if name not in text] == []
    assert run("--version").out == f"pbsc {pbsc.__version__}\n"
    assert [line.split()[0] for line in run("similarity --list").out.splitlines()] == names()


@pytest.mark.parametrize(
    ("specs", "wanted"),
    [
        (["spectrum:n=4"], get("spectrum", n=4)),
        (["Spectrum:n=[1,3],unit=word,pad=true"], get("spectrum", n=(1, 3), unit="word", pad=True)),
        (["spectrum(n=(1, 4), weighting='log')"], get("spectrum", n=(1, 4), weighting="log")),
        (
            ["jaro-winkler,wl:node_label=none", "lcs"],
            [get("jaro_winkler"), get("wl", node_label=None), get("lcs")],
        ),
        (["symmetrised:measure=tversky"], get("symmetrised", measure="tversky")),
        (["distance"], "distance"),
        (["auto:Protein"], "auto:protein"),
        (
            ["blend:measures=[power(measure=spectrum(n=(1, 2)), power=2),lcs],weights=[1,3]"],
            get(
                "blend",
                measures=[get("power", measure=get("spectrum", n=(1, 2)), power=2), "lcs"],
                weights=[1, 3],
            ),
        ),
        (["spectrum(n=2),lcs()"], [get("spectrum", n=2), get("lcs")]),
    ],
)
def test_similarity_specs(specs, wanted):
    assert parse_similarity(specs) == wanted


def test_inspect_a_matrix(run, write):
    write("k.csv", [["", "a", "b"], ["a", 1, 3], ["b", 1, 1]])
    write("y.csv", [["id", "label"], ["b", "no"], ["a", "yes"]])
    assert json.loads(run("inspect k.csv --labels y.csv --json").out) == {
        "format": "csv",
        "kind": "matrix",
        "items": 2,
        "ids": True,
        "classes": {"no": 1, "yes": 1},
        "columns": 2,
        "range": {"min": 1, "max": 3},
        "similarity": "precomputed",
        "asymmetry": pytest.approx(np.sqrt(8) / (2 * np.sqrt(12))),
        "negative_eigenvalue_mass": pytest.approx(1 / 4),  # of the eigenvalues 3 and -1
    }
    assert "negative eigenvalue mass  0.25" in run("inspect k.csv").out


def test_inspect_items(run, words):
    assert "now (10), past (10)" in run("inspect words.csv").out
    facts = json.loads(run("inspect words.csv -s containment --json").out)
    assert (facts["length"]["max"], facts["asymmetry"] > 0) == (7, True)
    assert json.loads(run("inspect splice -s hamming --json").out)["items_sampled"] == 1000


def test_inspect_a_model(run, words):
    run("fit words.csv -s lcs -m sparse-pbsc -o model")
    facts, model = json.loads(run("inspect model --json").out), pbsc.load("model")
    assert facts["certificates"]["compression"]["bound"] == model.certificate("compression").bound
    assert {name.split()[0] for name in facts["kept"]} == set(model.support_ids_)
    assert [words[i][0] for i in model.support_] == model.support_ids_
    assert "tuning_error" not in facts


def test_a_files_text_cannot_steer_the_terminal(run, write, words):
    code = "\x1b[2J"
    write("odd.csv", [["id", "text", "label"], *([i + code, w, t + code] for i, w, t in words)])
    for line in (
        "inspect odd.csv",
        "fit odd.csv -s lcs -o model",
        "inspect model",
        "predict model odd.csv --explain --sets 0.2",
        "similarity odd.csv -s lcs",
    ):
        result = run(line)
        assert r"\x1b[2J" in result.out
        assert "\x1b" not in result.out + result.err
    run("predict model odd.csv -o kept.csv")
    assert f"w0{code},past{code}," in Path("kept.csv").read_text()


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "npz"])
def test_a_written_matrix_gives_the_items_model(ending, run, words):
    run(f"similarity words.csv -s containment -o k.{ending} --labels-output y.csv")
    run(f"similarity new.csv --against words.csv -s containment -o test.{ending}")
    matrix = pairwise([word for _, word, _ in words], similarity="containment")
    np.testing.assert_array_equal(pbsc.io.read(f"k.{ending}").data, matrix)
    run(f"fit k.{ending} --labels y.csv -o of_matrix")
    run("fit words.csv -s containment -o of_items")
    assert run(f"predict of_matrix test.{ending}").out == run("predict of_items new.csv").out


def test_similarity_prints_and_converts(run, write):
    write("pairs.csv", [["query", "target", "score"], "aa1", "ab0", "ba3", "bb1"])
    assert run("similarity pairs.csv").out == "id,a,b\na,1.0,0.0\nb,3.0,1.0\n"


def test_datasets(run):
    assert [row["name"] for row in json.loads(run("datasets --json").out)] == pbsc.datasets.names()
    assert "splice string 3190 built in" in " ".join(run("datasets").out.split())
    assert "Towell" in run("datasets splice").out


def test_evaluate_prints_the_librarys_results(run, words):
    result = run(
        "evaluate words.csv -s hamming -m pbsc-a,knn --partitions 3 --folds 2 --seed 5 --json"
    )
    _, texts, tenses = zip(*sorted(words), strict=True)
    wanted = evaluate(list(texts), list(tenses), "pbsc-a,knn", "hamming", 3, 5, folds=2, n_jobs=1)
    for name, found in json.loads(result.out)["methods"].items():
        assert found["log_losses"] == wanted.methods[name].log_losses.tolist()
        assert {"errors", "mean", "std", "seconds"} <= set(found)
    result = run("evaluate words.csv -s lcs -m knn --partitions 1 --test-size 5 --quiet")
    assert ("into 15 + 5" in result.out, result.err) == (True, "")


def test_the_users_own_partitions(run, write, words):
    words[0][2] = "now"  # so that only a partition that tests on it errs
    write("words.csv", [["id", "text", "label"], *words])
    roles = [
        ["test" if i < 2 else "Train", ["", "test"][i > 17] if i < 2 or i > 17 else "train"]
        for i in range(20)
    ]
    write(
        "by_id.csv",
        [
            ["id", "a", "b"],
            *[[row[0], *role] for row, role in zip(words, roles, strict=True)][::-1],
        ],
    )
    write("by_row.csv", roles)
    for name in "by_id.csv", "by_row.csv":
        found = json.loads(run(f"evaluate words.csv -s lcs -m rlsc --partitions {name} --json").out)
        assert found["methods"]["rlsc"]["errors"] == [0.5, 0]


def test_a_report(run, words):
    pytest.importorskip("matplotlib")
    run("evaluate words.csv -s lcs -m knn --partitions 2 --report page.html")
    assert "data:image/png" in Path("page.html").read_text("utf-8")


def test_reproduce_notes_a_row_without_data(run):
    result = run("reproduce table2 --rows yeast-5-7 --cache cells --json")
    assert json.loads(result.out)["rows"]["yeast-5-7"]["published"]["pbsc-a"] == 0.2975
    assert (
        "| yeast-5-7 | no data |"
        in run("reproduce table2 --rows yeast-5-7 --cache cells --markdown").out
    )


def test_absent_distances_without_ids_are_written_as_far(run):
    sparse.save_npz("near.npz", sparse.csr_array([[0, 1.0, 0], [1, 0, 2], [0, 2, 0]]))
    run("similarity near.npz --kind distance -o dense.npy")
    assert np.load("dense.npy").tolist() == [[0, 1, 4], [1, 0, 2], [4, 2, 0]]
