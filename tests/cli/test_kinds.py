"""Records, series, molecules, sparse matrices and large data, from the shell."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import pbsc


def labels_of(result):
    return [row["label"] for row in result.rows]


@pytest.mark.parametrize("flags", ["", "-s auto:record", "--columns age,code:text"])
def test_records(flags, run, write):
    rows = [
        ["" if i % 7 == 0 else 20 + 30 * (i % 2) + i / 9, f"0{i % 2}", "uvw"[i % 3], "yo"[i % 2]]
        for i in range(40)
    ]
    write("people.csv", [["age", "code", "town", "label"], *rows])
    write("new.csv", [["town", "code", "age"], ["u", "01", 55], ["x", "00", ""]])
    run(f"fit people.csv -m pbsc-n -o model {flags}")
    assert labels_of(run("predict model new.csv")) == ["o", "y"]
    assert json.loads(run("inspect model --json").out)["kind"] == "record"


@pytest.mark.parametrize("flags", ["", "-s dtw"])
def test_series_of_any_length(flags, run):
    def write_series(name, lengths):
        lines = ["@problemName waves", "@classLabel true up down", "@data"]
        for length in lengths:
            values = np.linspace(-1, 1, length) * (-1) ** length
            lines.append(f"{','.join(map(str, values))}:{['up', 'down'][length % 2]}")
        Path(name).write_text("\n".join(lines))

    write_series("train.ts", range(10, 30))
    write_series("test.ts", [8, 41])
    assert json.loads(run("inspect train.ts --json").out)["length"]["max"] == 29
    run(f"fit train.ts -m pbsc-n -o model {flags}")
    assert labels_of(run("predict model test.ts")) == ["up", "down"]


@pytest.mark.parametrize("flags", ["-s auto:molecule", "-s morgan", "--kind molecule -s wl"])
def test_molecules(flags, run, write):
    pytest.importorskip("rdkit")
    ends = {"O": "alcohol", "N": "amine"}
    rows = [["C" * n + end, label] for n in range(2, 10) for end, label in ends.items()]
    write("train.csv", [["smiles", "label"], *rows])
    write("new.csv", [["smiles"], ["NCCC(C)C"], ["OCCC(C)C"]])
    run(f"fit train.csv -m pbsc-n -o model {flags}")
    assert labels_of(run("predict model new.csv")) == ["amine", "alcohol"]
    write("bad.csv", [["id", "smiles"], ["z", "C1CC"], ["a", "CCO"]])
    assert "with ID z" in run("predict model bad.csv", status=2).err
    write("bad.csv", [["id", "smiles"], ["z", "(at position 7"], ["a", "CCO"]])
    assert "with ID z, '(at position 7'" in run("predict model bad.csv", status=2).err


def test_where_indices_start_is_not_guessed_again(run):
    Path("train.svm").write_text(4 * "1 0:1 1:1\n-1 0:1 2:1\n")
    Path("test.svm").write_text("1 1:1\n-1 2:1\n")
    run("fit train.svm -s cosine -o model")
    assert labels_of(run("predict model test.svm")) == ["1", "-1"]


def test_hits_stay_sparse_in_every_command(run, write):
    n, random = 6000, np.random.RandomState(0)
    hits = {(i, j) for i in range(n) for j in [i, *2 * random.randint(n // 2, size=5) + i % 2]}
    write("hits.csv", [["query", "target", "score"], *([f"p{i}", f"p{j}", 1] for i, j in hits)])
    write("labels.csv", [["id", "label"], *([f"p{i}", "ab"[i % 2]] for i in range(n))])
    data = "hits.csv --labels labels.csv"
    tracemalloc.start()
    try:
        facts = json.loads(run(f"inspect {data} --json").out)
        run(f"fit {data} -m pbsc-n --holdout 0.1 -o model")
        predicted = run(f"predict model {data} --sets 0.1")
        table = json.loads(run(f"evaluate {data} -m knn --partitions 1 --folds 2 --json").out)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * n * n / 3
    one_way = sum((j, i) not in hits for i, j in hits)
    assert facts["asymmetry"] == pytest.approx(np.sqrt(one_way / (2 * len(hits))))
    assert facts["entries"] == len(hits)
    assert np.mean([row["label"] == "ab"[int(row["id"][1:]) % 2] for row in predicted.rows]) > 0.95
    assert table["methods"]["knn"]["mean"] < 0.05


def test_prototypes_come_only_where_the_fit_would_be_refused(run, write, monkeypatch):
    random = np.random.RandomState(0)
    write("wide.csv", [["a", "b", "label"], *([x, x * x, x > 0] for x in random.randn(4000))])
    monkeypatch.setattr("pbsc._resources.memory_limit", lambda: 2**28)
    assert "--prototypes" in run("fit wide.csv -s rbf --prototypes all -o model", status=2).err
    result = run("fit wide.csv -s rbf --set q=0.1 -o model")
    assert f"{len(pbsc.load('model').support_):,} prototypes" in result.err


def test_a_better_learner_is_named(run, words, monkeypatch):
    assert "pbsc-n" not in run("fit words.csv -s lcs -o model").err
    monkeypatch.setattr(pbsc.PBSCA, "_pbsc_n_lead_", (0.3, 0.2), raising=False)
    assert run("fit words.csv -s lcs -o model").err.endswith(
        "--method pbsc-n would do better here: its held-out error is 20.0%, against 30.0%.\n"
    )
