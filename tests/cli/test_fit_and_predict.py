import json
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.stats import beta

import pbsc
from pbsc.evaluation._protocol._methods import CLASSIFIERS
from pbsc.similarity import get

TRAIN, TEST = np.arange(24), np.arange(24, 30)


def labels_of(result):
    return [row["label"] for row in result.rows]


def chances_of(result):
    return np.array([[float(v) for k, v in row.items() if k[:2] == "p_"] for row in result.rows])


def test_the_command_gives_the_librarys_model(run, words):
    run("fit words.csv -s spectrum:n=2 -o model")
    result = run("predict model new.csv")
    assert result.out.startswith("id,label,p_now,p_past\nz,past,")
    _, texts, tenses = zip(*sorted(words), strict=True)
    model = pbsc.PBSCA(get("spectrum", n=2)).fit(list(texts), list(tenses))
    np.testing.assert_allclose(chances_of(result), model.predict_proba(["kicked", "kicking"]))
    assert run("predict model new.csv -o out.csv").out == ""
    assert Path("out.csv").read_text() == result.out
    assert "0 of 20" in run("predict model words.csv").err


@pytest.mark.parametrize("method", CLASSIFIERS)
def test_every_method(method, run, words):
    run(f"fit words.csv -s lcs -m {method} --folds 2 -o model")
    assert labels_of(run("predict model new.csv")) == ["past", "now"]
    assert json.loads(run("inspect model --json").out)["classes"] == ["now", "past"]


@pytest.mark.parametrize("flags", ["", "-m sparse-pbsc", "-m knn", "--prototypes 9 --holdout 0.2"])
def test_no_order_of_rows_columns_or_labels_changes_a_bit(flags, run, write, write_matrix, points):
    scores, outputs = np.exp(-points[2]) + np.triu(points[2]) / 50, []
    for seed in range(2):
        shuffled = np.random.RandomState(seed).permutation
        write_matrix("train.csv", scores, shuffled(TRAIN), shuffled(TRAIN))
        write_matrix("test.csv", scores, shuffled(TEST), shuffled(TRAIN))
        write("labels.csv", [["id", "label"], *shuffled(np.transpose(points[:2]))])
        run(f"fit train.csv --labels labels.csv -o model {flags}")
        outputs.append(sorted(run("predict model test.csv").out.splitlines()))
    assert outputs[0] == outputs[1]
    assert [line.split(",")[1] for line in outputs[0][1:]] == [*"abcabc"]


def test_no_order_of_items_changes_a_bit(run, write, words):
    outputs = []
    for rows in words, words[::-1]:
        write("words.csv", [["id", "text", "label"], *rows])
        run("fit words.csv -o model")
        outputs.append(sorted(run("predict model words.csv").out.splitlines()))
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("flags", ["", "--holdout 0.25", "-m sparse-pbsc"])
def test_columns_without_ids_go_in_the_training_files_order(flags, run, write_matrix, points):
    scores, order = np.exp(-points[2]), np.random.RandomState(1).permutation(TRAIN)
    write_matrix("train.csv", scores, order, order)
    write_matrix("test.csv", scores, TEST, TRAIN)
    np.save("test.npy", bare := scores[np.ix_(TEST, order)])
    run(f"fit train.csv --labels labels.csv -o model {flags}")
    named = chances_of(run("predict model test.csv"))
    np.testing.assert_array_equal(chances_of(run("predict model test.npy")), named)
    np.testing.assert_array_equal(pbsc.load("model").predict_proba(bare), named)


def test_the_conversion_of_distances_is_kept(run, write_matrix, points):
    write_matrix("train.csv", points[2], TRAIN, TRAIN)
    write_matrix("test.csv", points[2], TEST, TRAIN)
    assert "pass --similarity distance" in run("fit train.csv --labels labels.csv -o model").err
    for flags in "-s distance", "--kind distance":
        run(f"fit train.csv --labels labels.csv -o model {flags}")
        assert pbsc.load("model").scale_ == points[2][:24, :24].max()
        assert labels_of(run("predict model test.csv")) == [*"abcabc"]


def test_reference_items_as_columns(run, write_matrix, points):
    write_matrix("train.csv", np.exp(-points[2]), TRAIN[6:], TRAIN[:6])
    write_matrix("test.csv", np.exp(-points[2]), TEST, TRAIN[5::-1])
    assert "--similarity features" in run("fit train.csv --labels labels.csv -o model").err
    assert labels_of(run("predict model test.csv")) == [*"abcabc"]


def test_blast_hits(run, write, write_matrix, points):
    ids, _, distances = points
    for name, queries in ("train.tsv", TRAIN), ("test.tsv", TEST):
        pairs = [(i, j) for i in queries for j in TRAIN if distances[i, j] < 2]
        middle = [90.5, 80, 7, 0, 1, 80, 1, 80, "1e-30"]
        write(name, [[ids[i], ids[j], *middle, 200 - 60 * distances[i, j]] for i, j in pairs], "\t")
    write("known.csv", [["id", "label"], *np.transpose(points[:2])[TRAIN]])
    run("fit train.tsv --labels known.csv -o model")
    assert labels_of(run("predict model test.tsv")) == [*"abcabc"]
    write_matrix("raw.csv", distances, TEST, TRAIN)
    assert "Warning: The model was fitted on blast" in run("predict model raw.csv").err


def test_the_model_keeps_its_conversion_of_bit_scores(run, write):
    middle = [90.5, 80, 7, 0, 1, 80, 1, 80, "1e-30"]
    pairs = [(i, j) for i in range(8) for j in range(8) if i % 2 == j % 2]
    write("train.tsv", [[f"p{i}", f"p{j}", *middle, 300] for i, j in pairs], "\t")
    write("known.csv", [["id", "label"], *([f"p{i}", "ab"[i % 2]] for i in range(8))])
    write("new.tsv", [["x", "p1", *middle, 100]], "\t")
    for flag, halfway in ("", 100), ("--halfway-bits 700", 700):
        run(f"fit train.tsv --labels known.csv -o model {flag}")
        model = pbsc.load("model")
        assert model._notes_["reading"] == {"halfway_bits": halfway}
        wanted = model.predict_proba(np.eye(8)[[1]] * 100 / (100 + halfway))[0, 1]
        assert float(run("predict model new.tsv").rows[0]["p_b"]) == pytest.approx(wanted)
    assert "--halfway-bits 700" in run("predict model new.tsv --halfway-bits 50", 2).err


def test_the_notes_of_format_1_keep_their_meaning(run, write):
    model = pbsc.load(Path(__file__).parents[1] / "saved/v1/pbscn.pbsc")
    model._notes_ = {
        "kind": "matrix",
        "format": "blast",
        "reading": {"format": "blast", "score_column": "3", "halfway_bits": 60.0},
        "n_items": 24,
        "delta": 0.1,
        "holdout": [0, 10],
    }
    pbsc.save(model, "model")
    write("new.tsv", [["x", "id1", 20]], "\t")
    wanted = model.predict_proba(np.eye(24)[[1]] / 4)[0, 1]
    assert float(run("predict model new.tsv").rows[0]["p_b"]) == pytest.approx(wanted)
    facts = json.loads(run("inspect model --json").out)
    assert facts["fitted_on"] == 24
    assert facts["certificates"]["holdout"]["bound"] == pytest.approx(1 - 0.1 ** (1 / 10))


def test_guessed_columns_carry_over(run, write, words):
    write("train.csv", [["Code", "Verb", "Tense"], *words])
    run("fit train.csv --id-column Code -s lcs -o model")
    for rows in (
        [["Verb"], ["kicked"], ["kicking"]],
        [["Verb", "Tense"], ["kicked", ""], ["kicking", ""]],
        [["text", "Tense", "Verb"], ["ing", "past", "kicked"], ["ed", "now", "kicking"]],
    ):
        write("test.csv", rows)
        found = run("predict model test.csv")
        assert labels_of(found) == ["past", "now"]
        assert "Warning" not in found.err


def test_whole_numbers_that_may_be_measurements_are_named(run, write, words):
    write("ages.csv", [["text", "label"], *([row[1], 7 * i] for i, row in enumerate(words))])
    assert "read as 20 classes" in run("fit ages.csv -s lcs -o model").err
    assert "Warning" not in run("fit ages.csv -s lcs -m rvr -o model").err


def test_a_flag_without_effect_is_named(run, write, words):
    write("parts.csv", [[row[0], "test" if i < 4 else "train"] for i, row in enumerate(words)])
    for line, flag in [
        ("fit words.csv -s lcs -o model -m sparse-pbsc --folds 3", "--folds"),
        ("fit words.csv -s lcs -o model -m rvc --folds 3", "--folds"),
        ("fit words.csv -s lcs -s hamming -o model -m rvc --folds 3", None),
        ("fit words.csv -s lcs -o model -m knn --delta 0.1", "--delta"),
        ("fit words.csv -s lcs -o model -m knn --delta 0.1 --holdout 0.2 --folds 3", None),
        ("predict model new.csv --top 2", "--top"),
        ("evaluate words.csv -s lcs -m sparse-pbsc --partitions 2 --folds 3", "--folds"),
        ("evaluate words.csv -s lcs -m knn --partitions parts.csv --test-size 3", "--test-size"),
    ]:
        assert re.findall(r"(\S+) has no effect", run(line).err) == ([flag] if flag else [])


def test_vectors_are_matched_by_their_features_names(run, write, points):
    table = np.column_stack([points[2][:, :3], points[1]])
    write("train.csv", [["u", "v", "w", "label"], *table[TRAIN]])
    write("test.csv", [["w", "u", "v"], *table[np.ix_(TEST, [2, 0, 1])]])
    run("fit train.csv -s rbf:gamma=0.5 -o model")
    assert labels_of(run("predict model test.csv")) == [*"abcabc"]


def test_regression(run, write):
    x = np.linspace(0, 3, 40)
    write("train.csv", [["a", "b", "target"], *zip(x, x**2, np.sin(x), strict=True)])
    write("test.csv", [["a", "b"], [1.0, 1.0]])
    for flags, columns in ("", ["id", "label"]), ("-m rvr", ["id", "label", "std"]):
        run(f"fit train.csv -s rbf --folds 2 -o model {flags}")
        (row,) = run("predict model test.csv").rows
        assert list(row) == columns
        assert float(row["label"]) == pytest.approx(np.sin(1), abs=0.05)


def test_a_folder_of_graphs(run):
    Path("graphs").mkdir()
    for size in range(4, 14):
        graph = (nx.path_graph, nx.complete_graph)[size % 2](size)
        graph.graph["label"] = ("path", "clique")[size % 2]
        nx.set_node_attributes(graph, "CN"[size % 2], "atom")
        nx.write_graphml(graph, f"graphs/g{size}.graphml")
    run("fit graphs --node-label atom -s histogram -o model")
    result = run("predict model graphs")
    assert "--node-label atom" in result.err
    assert "0 of 10" in result.err


def test_the_text_column_carries_over(run, write, words):
    write("train.csv", [["text", "verb", "tense"], *(["note " + i, w, t] for i, w, t in words)])
    run("fit train.csv --text-column verb --label-column tense -s lcs -o model")
    write("same.csv", [["verb", "text"], ["kicked", "going"], ["kicking", "gone"]])
    result = run("predict model same.csv --with-text")
    assert [(row["text"], row["label"]) for row in result.rows] == [
        ("kicked", "past"),
        ("kicking", "now"),
    ]
    assert "Warning" not in result.err
    assert run("predict model same.csv --text-column text --with-text").rows[0]["text"] == "going"
    write("plain.txt", [["kicked"], ["kicking"]])
    result = run("predict model plain.txt")
    assert labels_of(result) == ["past", "now"]
    assert "Warning: --text-column verb" in result.err
    for rows in [["id", "tense"], ["a", "past"]], [["id", "verb", "tense"], ["a", "", "past"]]:
        write("without.csv", rows)
        assert "--text-column" in run("predict model without.csv", status=2).err


def test_a_guessed_set_separator_carries_over(run, write):
    rows = [[f"{tag};tag {i}", tag[:3]] for i in range(6) for tag in ("red wine", "green tea")]
    write("train.csv", [["tags", "label"], *rows])
    write("test.csv", [["tags"], ["green tea"], ["red wine"]])
    run("fit train.csv -s jaccard -o model")
    assert labels_of(run("predict model test.csv")) == ["gre", "red"]
    assert "No member" in run("predict model test.csv --set-separator ' '").err


def test_a_model_from_python(run, words):
    _, texts, tenses = zip(*words, strict=True)
    pbsc.save(pbsc.PBSCA("lcs").fit(list(texts), list(tenses)), "model")
    assert labels_of(run("predict model new.csv")) == ["past", "now"]
    assert "'walked' (past)" in run("inspect model --all").out


def test_explanations_add_up(run, words):
    run("fit words.csv -s lcs -o model")
    for row in run("predict model new.csv --explain --top 2").rows:
        parts = [part.split() for side in ("for", "against") for part in row[side].split("; ")]
        assert len(parts) == 4
        assert parts[0][2] == f"({row['label']})"
        total = (
            sum(float(part[-1]) for part in parts) + float(row["intercept"]) + float(row["rest"])
        )
        assert total == pytest.approx(float(row["decision"]), abs=3e-4)


def test_the_holdout_certificate_counts_errors_on_unseen_items(run, write, words):
    rows = [[i, word, tense if n % 5 else "past"] for n, (i, word, tense) in enumerate(words)]
    write("noisy.csv", [["id", "text", "label"], *rows])
    assert "With 90% confidence" in run("fit noisy.csv -s lcs --holdout 0.5 --delta 0.1 -o m").out
    model = pbsc.load("m")
    unseen = [row for row in rows if row[0] not in model.support_ids_]
    errors = sum(model.predict([word])[0] != tense for _, word, tense in unseen)
    assert (len(unseen), errors > 0) == (10, True)
    for flags, level in ("", 0.9), ("--delta 0.01", 0.99):
        found = json.loads(run(f"inspect m --json {flags}").out)["certificates"]["holdout"]
        assert found["bound"] == pytest.approx(beta.ppf(level, errors + 1, 10 - errors))


def test_formulas_stay_text(run, write, words):
    write("odd.csv", [["id", "text", "label"], *(["=" + i, w, "@" + t] for i, w, t in words)])
    run("fit odd.csv -s lcs -o model")
    row = run("predict model odd.csv --explain").rows[0]
    assert (row["id"], row["label"], row["for"][:2]) == ("'=w0", "'@past", "'=")


def test_settings_reach_the_estimator(run, words):
    run("fit words.csv -s lcs --set 'q=[0.1,0.2]' --set class_weight=balanced --prototypes 6 -o m")
    model = pbsc.load("m")
    assert (model.q, model.class_weight, len(model.support_)) == ([0.1, 0.2], "balanced", 6)


def test_a_dask_cluster_gives_the_local_results(run, words, dask_client):
    cluster = f"--scheduler {dask_client.scheduler.address}"
    distributed = pytest.importorskip("dask.distributed")
    found = []
    for flags in "", cluster:
        with distributed.get_task_stream(dask_client) as stream:
            run(f"fit words.csv -s lcs --prototypes 8 -o model {flags}")
        assert bool(stream.data) == bool(flags)
        table = json.loads(
            run(f"evaluate words.csv -s hamming -m knn --partitions 2 --json {flags}").out
        )
        found.append([*pbsc.load("model").coef_[0], *table["methods"]["knn"]["errors"]])
    np.testing.assert_allclose(*found, atol=1e-9)


def test_phylip_holds_old_and_new_items_together(run, write, points):
    ids, labels, distances = points
    for name, n in ("train.phy", 24), ("all.phy", 30):
        write(name, [[n], *([ids[i], *distances[i, :i].tolist()] for i in range(n))], " ")
    write("labels.csv", [["id", "label"], *zip(ids, labels, strict=True)])
    assert "1 - d / max(d)" in run("fit train.phy --labels labels.csv -o model").err
    assert labels_of(run("predict model all.phy")) == [*"abcabc"]


def test_libsvm_and_sparse_matrices(run, write, points):
    scores = np.exp(-points[2][:, :24]).round(3)
    cells = [[f"{j + 1}:{value}" for j, value in enumerate(row)] for row in scores]
    write("train.svm", [[i % 3, f"0:{i + 1}", *cells[i]] for i in TRAIN[::-1]], " ")
    write("test.svm", [[i % 3, "0:?", *cells[i]] for i in TEST], " ")
    run("fit train.svm -o model")
    assert labels_of(run("predict model test.svm")) == [*"012012"]
    sparse.save_npz("train.npz", sparse.csr_matrix(scores[TRAIN]))
    sparse.save_npz("test.npz", sparse.csr_matrix(scores[TEST]))
    write("labels.txt", points[1][TRAIN, None])
    run("fit train.npz --labels labels.txt --holdout 0.2 -o model")
    assert labels_of(run("predict model test.npz")) == [*"abcabc"]
    assert "asymmetry" in run("inspect train.npz").out


def test_a_column_of_scores_is_not_carried_to_other_columns(run, write):
    pairs = [(i, j) for i in range(12) for j in range(i % 2, 12, 2)]
    write("hits.tsv", [[f"p{i}", f"p{j}", 200 + i, 1e-30] for i, j in pairs], "\t")
    write("labels.csv", [["id", "label"], *([f"p{i}", "ab"[i % 2]] for i in range(12))])
    run("fit hits.tsv --labels labels.csv --format blast --score-column 3 -m pbsc-n -o model")
    write("same.tsv", [["q", "p1", 300, 1e-30]], "\t")
    write("standard.tsv", [["q", "p1", 45.5, 80, 9, 0, 1, 80, 1, 80, 1e-30, 300]], "\t")
    write("short.tsv", [["q", "p1", 300]], "\t")
    wanted = run("predict model same.tsv").rows
    assert run("predict model standard.tsv").rows == wanted
    assert "has 3 columns" in run("predict model short.tsv", 2).err
    assert run("predict model short.tsv --score-column 3").rows == wanted


@pytest.mark.parametrize("column", [1, -1])
def test_a_numbered_column_of_labels_may_be_absent_at_predict(run, write, column):
    rows = [[i % 2, i % 2 * 3 + i / 20, 0.5, i % 2] for i in range(12)]
    write("train.csv", [row[:3] if column == 1 else row[1:] for row in rows])
    run(f"fit train.csv --label-column {column} -s rbf -m pbsc-n -o model")
    write("new.csv", [[3.25, 0.5], [0.25, 0.5], [3.5, 0.5]])
    assert [row["label"] for row in run("predict model new.csv").rows] == ["1", "0", "1"]
    assert "0 of 12" in run("predict model train.csv").err


def test_labels_unlike_the_models_are_not_passed_over_in_silence(run, write, words):
    run("fit words.csv -s lcs -m pbsc-n -o model")
    write("labels.csv", [["id", "label"], ["z", 0], ["a", 1]])
    assert "no error is measured" in run("predict model new.csv --labels labels.csv").err
