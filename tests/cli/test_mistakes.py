"""A mistake gives one message in the shell's words, and status 2."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import pbsc
from pbsc._advice import THE_DATA, Argument, Learner, Message
from pbsc.cli._spelling import in_shell_words

PYTHON_WORDS = r'\w="|\w= |np\.|\bX\b|PBSC[AN]|Traceback'


@pytest.fixture
def files(run, write, write_matrix, words, points):
    write_matrix("k.csv", np.exp(-points[2]), range(24), range(24))
    write_matrix("wide.csv", np.exp(-points[2]), range(20), range(24))
    write_matrix("negative.csv", -points[2], range(24), range(24))
    write("one.csv", [["text", "label"], *([word, "same"] for _, word, _ in words)])
    write("split.csv", [["w0", "train"], ["w1", "test"], ["w2", "tset"]])
    write("alien.csv", [["w0", "train"], ["w99", "test"]])
    write("tenses.csv", [["id", "group"], *([name, tense] for name, _, tense in words)])
    write("real.csv", [["text", "label"], *([row[1], i / 7] for i, row in enumerate(words))])
    shutil.copy(Path(__file__).parents[1] / "saved/v1/measure-lcs.pbsc", "old.pbsc")
    np.save("narrow.npy", np.ones((2, 5)))
    texts, tenses = [row[1] for row in words], [row[2] for row in words]
    for name, similarity in ("text.pbsc", "lcs"), ("own.pbsc", lambda a, b: a[-1] == b[-1]):
        pbsc.save(pbsc.baselines.LinearVote(similarity=similarity).fit(texts, tenses), name)
    pbsc.save(pbsc.baselines.LinearVote().fit(np.tile(np.eye(2), (10, 10)), tenses), "matrix.pbsc")
    Path("cut.pbsc").write_bytes(Path("text.pbsc").read_bytes()[:500])
    Path("link.csv").symlink_to("words.csv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit nothing.csv -o m", "no file or data set named 'nothing.csv'"),
        ("fit splise -o m", "Did you mean splice"),
        ("fit splice --labels labels.csv -o m", "--labels is for files"),
        ("fit patrol -o m", "Run: pbsc evaluate FILE --labels FILE"),
        ("fit words.csv --labels nothing.csv -o m", "nothing.csv: No such file"),
        ("fit new.csv -o m", "holds no labels. Pass --labels"),
        ("fit one.csv -o m", "only one class"),
        ("fit words.csv -o words.csv", "is an input"),
        ("fit words.csv -o link.csv", "is an input"),
        ("fit k.csv --labels labels.csv -o labels.csv", "is an input"),
        ("fit words.csv -o no/m", "there is no folder"),
        ("fit words.csv -o .", "is a folder"),
        ("fit words.csv -o m -s levenstein", "Did you mean 'levenshtein'"),
        ("fit words.csv -o m -s spectrum:m=3", "Its options are: n,"),
        ("fit words.csv -o m -s spectrum:n=1,3", "in brackets"),
        ("fit words.csv -o m -s spectrum:n=four", "n must be"),
        ("fit words.csv -o m -s ''", "is not NAME"),
        ("fit words.csv -o m -s wl", "wl compares graphs"),
        ("fit words.csv -o m -s lcs -s distance", "Give it alone"),
        ("fit words.csv -o m -s precomputed", "takes data of kind matrix"),
        ("fit words.csv -o m --text-column verb", "--text-column verb matches no column"),
        ("fit words.csv -o m --format docx", "--format is one of"),
        ("fit words.csv -o m -m pbsca", "Did you mean 'pbsc-a'"),
        ("fit words.csv -o m -m svr", "needs a finite number"),
        ("fit words.csv -o m -m knn --prototypes 5", "--prototypes is for pbsc-a"),
        ("fit words.csv -o m -m knn --scheduler tcp://127.0.0.1:0", "--scheduler is for"),
        ("fit words.csv -o m --set k=3", "pbsc-a has no 'k'"),
        ("fit words.csv -o m --set cv=3", "Use --folds"),
        ("fit words.csv -o m --set q=-1", "q=-1 is not valid"),
        ("fit words.csv -o m --holdout 20", "between 0 and 1"),
        ("fit words.csv -o m --holdout 0.01", "holds out 0 of 20"),
        ("fit words.csv -o m --prototypes 0", "whole number, auto or all"),
        ("fit words.csv -o m --power 0", "--power 0 is not valid"),
        ("fit words.csv -o m --scoring f2", "--scoring f2 is not valid"),
        ("fit words.csv -o m -m knn --scoring f1_macro", "--scoring is for pbsc-a"),
        ("fit words.csv -o m -s auto:music", "protein"),
        ("fit words.csv -o m --link 0.5", "--link-by"),
        ("fit words.csv -o m --link 0.5 -s lcs --groups tenses.csv", "one or the other"),
        ("fit words.csv -o m --groups tenses.csv --holdout 0.5", "whole classes"),
        ("fit words.csv -o tenses.csv --groups tenses.csv", "is an input"),
        ("fit splice -o m --group-column groups", "splice has no groups"),
        ("fit real.csv -o m -m pbsc-n", "svr"),
        ("fit words.csv -o m --jobs 0", "--jobs 0"),
        ("fit k.csv --labels labels.csv -o m -s lcs", "matrix of scores already"),
        ("fit wide.csv --labels labels.csv -o m", "missing from the rows: 'p20'"),
        ("fit negative.csv --labels labels.csv -o m -s distance", "pass --similarity precomputed"),
        ("predict words.csv text.pbsc", "words.csv: It is not a pbsc model"),
        ("predict cut.pbsc new.csv", "cut short"),
        ("predict own.pbsc new.csv", "Load it in Python"),
        ("predict text.pbsc narrow.npy", "The model takes data of kind string"),
        ("predict text.pbsc tic-tac-toe", "The model takes data of kind string"),
        ("predict text.pbsc new.csv --explain", "--explain is for"),
        ("predict text.pbsc new.csv -o text.pbsc", "is an input"),
        ("predict text.pbsc new.csv -o out.xlsx", ".csv or .tsv"),
        ("predict text.pbsc new.csv --metrics f1", "holds no labels"),
        ("predict text.pbsc one.csv --metrics f1", "labels like the model's"),
        ("predict text.pbsc words.csv --metrics auc", "--metrics takes the names"),
        ("predict text.pbsc new.csv --sets 10", "between 0 and 1"),
        ("predict old.pbsc new.csv --min-familiarity 0.1", "Fit with --holdout"),
        ("predict old.pbsc new.csv --sets 0.1", "Fit with --holdout"),
        ("predict matrix.pbsc narrow.npy", "(n_test, 20)"),
        ("inspect cut.pbsc", "cut short"),
        ("inspect words.csv -s auto", "Name one measure"),
        ("similarity words.csv", "Name one measure"),
        ("similarity words.csv -s lcs -o k.txt", "must end in"),
        ("evaluate words.csv --partitions 0", "--partitions 0 is not valid"),
        ("evaluate words.csv --partitions many", "neither a whole number nor a file"),
        ("evaluate words.csv --partitions split.csv", "'tset'"),
        ("evaluate words.csv --partitions alien.csv", "no item 'w99'"),
        ("evaluate words.csv --test-size 1.5", "--test-size 1.5 is not valid"),
        ("evaluate words.csv --report words.csv", "is an input"),
        ("evaluate words.csv -m knn --set q=1", "knn has no 'q'"),
        ("datasets iris", "No data set is called"),
        ("reproduce table3", "Use one of table1"),
    ],
)
def test_one_message(line, message, run, files):
    result = run(line, status=2)
    *notes, error = result.err.splitlines()
    assert error.startswith("Error: ")
    assert message in error
    assert not re.search(PYTHON_WORDS, error)
    assert all(note.startswith(("Fitting", "Warning: ")) for note in notes)
    assert (result.out, Path("m").exists()) == ("", False)


def test_usage_errors(run):
    assert "Missing option" in run("fit splice", status=2).err
    assert "No such command" in run("train", status=2).err


def test_a_scheduler_that_does_not_answer(run, words, monkeypatch):
    pytest.importorskip("dask.distributed")
    monkeypatch.setattr("pbsc.cli._flags._CONNECT_SECONDS", 0.1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "No Dask scheduler" in run(f"fit words.csv -o m --scheduler {address}", status=2).err


def test_advice_about_memory_names_flags(run, words, monkeypatch):
    monkeypatch.setattr("pbsc._resources._ALWAYS_FITS", 5000)
    monkeypatch.setattr("pbsc._resources.memory_limit", lambda: 5000)
    assert (
        "with --prototypes auto, or use --method"
        in run("fit words.csv -s lcs --prototypes all -o m", status=2).err
    )


def test_a_warning_is_one_line_once(run, words):
    result = run("fit words.csv -s containment -m svm -o m --quiet")
    assert re.fullmatch(r"Warning: The matrix is asymmetric .*\n", result.err)


@pytest.mark.parametrize(
    ("part", "words"),
    [
        (Argument("header", False), "--no-header"),
        (Argument("separator", ";"), "--separator ';'"),
        (Argument("separator", "\t"), "--separator tab"),
        (Argument("sheet"), "--sheet"),
        (Argument("cv", 3), "--folds 3"),
        (Argument("multiclass", "ovr"), "--set multiclass=ovr"),
        (Argument("q", [0.1, 1]), "--set 'q=[0.1, 1]'"),
        (Learner("FeatureSVC"), "svm-features"),
        (Learner("SimilaritySVR"), "svr"),
        (THE_DATA, "the data"),
    ],
)
def test_advice_is_worded_for_the_shell(part, words, run):
    run("fit --help")
    assert in_shell_words(ValueError(Message("PBSCA: folds=", part))) == f"PBSCA: folds={words}"


@pytest.mark.parametrize("name", ["test_size.csv", "PBSCA.csv", "folds=3.csv"])
def test_the_users_own_text_is_not_reworded(name, run):
    Path(name).touch()
    assert run(f"fit {name} -o m", status=2).err.startswith(f"Error: {name}: ")


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "pbsc", "fit", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not re.search(r"\| +(numpy|scipy|sklearn)$", imports, re.MULTILINE)


posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def start(*arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "pbsc", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts background jobs with SIGINT ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@posix
def test_ctrl_c_is_quiet(tmp_path):
    with start("fit", "splice", "-s", "smith_waterman", "-o", tmp_path / "model") as process:
        next(line for line in process.stderr if line.startswith("Fitting"))
        process.send_signal(signal.SIGINT)
        rest = [line for line in process.stderr if line.strip() and " so far" not in line]
        assert (rest, process.wait()) == ([], 130)
    assert not list(tmp_path.iterdir())


@posix
def test_a_closed_pipe_is_quiet():
    with start("datasets") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@full_disk
@pytest.mark.parametrize("line", ["fit words.csv -s lcs", "predict text.pbsc new.csv"])
def test_a_full_disk_names_the_file(line, run, files):
    assert "Error: /dev/full: No space left" in run(f"{line} -o /dev/full", status=2).err


@full_disk
def test_a_full_standard_output_is_named():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "pbsc", "datasets"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        2,
        "Error: standard output: No space left on device.\n",
    )


@full_disk
def test_the_table_survives_a_report_that_cannot_be_written(run, words):
    pytest.importorskip("matplotlib")
    result = run("evaluate words.csv -s lcs -m knn --partitions 2 --report /dev/full", status=2)
    assert re.search(r"^knn +0", result.out, re.MULTILINE)
    assert "/dev/full: No space left" in result.err


def test_a_bad_item_is_named_by_its_id(run):
    Path("graphs").mkdir()
    for size in range(4, 14):
        graph = nx.path_graph(size)
        graph.graph["label"] = size % 2
        nx.set_node_attributes(graph, dict.fromkeys(range(size - (size == 7)), "C"), "label")
        nx.write_graphml(graph, f"graphs/g{size}.graphml")
    for line in "fit graphs -o m --holdout 0.3", "evaluate graphs -s wl":
        assert "The graph with ID g7, node '6'" in run(line, status=2).err
