"""`pbsc fit` on sparse hits: its growth on made-up ones, and its accuracy on MMseqs2's."""

import contextlib
import io
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import pbsc
from pbsc import datasets
from pbsc.cli import main

from .harness import figure, isolated, peak_bytes, table

METHODS = "pbsc-a", "pbsc-n"


def run_fit(folder: Path, *flags: str) -> tuple[float, int]:
    """Return the command's CPU time, reading and saving included, and the process's peak."""
    files = folder / "train.m8", "--labels", folder / "labels.csv", "-o", folder / "model.pbsc"
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(["fit", *map(str, files), "--jobs", "1", "--quiet", *flags]) == 0
    return time.process_time() - start, peak_bytes()


def write_labels(folder: Path, labels: dict[str, str]) -> None:
    lines = (f"{name},{label}\n" for name, label in labels.items())
    (folder / "labels.csv").write_text("id,label\n" + "".join(lines))


def write_made_up_hits(folder: Path, n: int) -> None:
    """Each item hits itself and nine others, each drawn from its own class six times in ten."""
    random, y = np.random.default_rng(0), np.arange(n) % 4
    own = random.integers(0, n // 4, (n, 9)) * 4 + y[:, None]
    others = np.where(random.random((n, 9)) < 0.6, own, random.integers(0, n, (n, 9)))
    with (folder / "train.m8").open("w") as file:
        for i, scores in enumerate(random.integers(30, 160, (n, 9))):
            for j, bits in zip([i, *others[i]], [200, *scores], strict=True):
                file.write(f"p{i}\tp{j}\t40\t100\t60\t0\t1\t100\t1\t100\t1e-6\t{bits}\n")
    write_labels(folder, {f"p{i}": f"c{label}" for i, label in enumerate(y)})


def growth(folder: Path) -> str:
    rows, first = [], {}
    for n in 6000, 60_000:
        write_made_up_hits(folder, n)
        for method in METHODS:
            seconds, peak = isolated(run_fit, folder, "--method", method)
            model = pbsc.load(folder / "model.pbsc")
            ratio = seconds / first.setdefault(method, seconds)
            gap = f"{np.max(model.gap_) / getattr(model, 'C_', 1):.0e}"
            sizes = f"{n:,}", f"{10 * n:,}"
            rows.append([method, *sizes, figure(seconds), figure(ratio), peak >> 20, gap])
    header = "Method", "IDs", "Hits", "Seconds", "Ratio", "Whole process, MiB", "Largest gap"
    return table(header, sorted(rows, key=lambda row: row[0]))


def search(sequences: dict[str, str], folder: Path) -> list[list[str]]:
    """Return MMseqs2's hits of all against all. They take minutes, so they are cached."""
    hits = datasets.cache_folder() / "scop40-mmseqs2.m8"
    if not hits.exists():
        fasta, found = folder / "domains.fa", folder / "found.m8"
        fasta.write_text("".join(f">{name}\n{text.upper()}\n" for name, text in sequences.items()))
        command = "mmseqs", "easy-search", fasta, fasta, found, folder / "work"
        subprocess.run([*command, "-s", "7.5", "-e", "10"], check=True, capture_output=True)
        hits.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(found, hits)
    return [line.split("\t") for line in hits.read_text().splitlines()]


def proteins(folder: Path) -> str:
    scop = datasets.load("scop40")
    sizes = Counter(scop.target)
    kept = [i for i, label in enumerate(scop.target) if sizes[label] > 1]
    labels = {scop.ids[i]: scop.target[i] for i in kept}
    test = set(np.random.default_rng(0).permutation(list(labels))[: len(labels) // 5].tolist())
    hits = search({scop.ids[i]: scop.data[i] for i in kept}, folder)
    hits = [hit for hit in hits if hit[1] not in test]
    for name, is_test in ("train", False), ("test", True):
        lines = ("\t".join(hit) + "\n" for hit in hits if (hit[0] in test) == is_test)
        (folder / f"{name}.m8").write_text("".join(lines))
    write_labels(folder, {name: label for name, label in labels.items() if name not in test})

    def accuracy(answers: dict[str, str]) -> str:
        return f"{np.mean([answers.get(name) == labels[name] for name in test]):.3f}"

    best = {hit[0]: labels[hit[1]] for hit in sorted(hits, key=lambda hit: float(hit[11]))}
    rows = [["best hit", "", "", accuracy(best)]]
    for flags in "--method pbsc-a", "--method pbsc-n", "--method pbsc-n --power auto":
        seconds, peak = isolated(run_fit, folder, *flags.split())
        files = folder / "model.pbsc", folder / "test.m8", "-o", folder / "answers.csv"
        subprocess.run(["pbsc", "predict", *files], check=True, capture_output=True)
        lines = (folder / "answers.csv").read_text().splitlines()
        answers = dict(line.split(",")[:2] for line in lines)
        rows.append([f"`{flags}`", figure(seconds), peak >> 20, accuracy(answers)])
    n_hit = sum(name in best for name in test)
    return (
        f"SCOP40: {len(labels):,} domains of {len(set(labels.values())):,} superfamilies. Of the "
        f"{len(test):,} test domains, {n_hit:,} have a hit; the others count as errors.\n\n"
        + table(("Method", "Seconds", "Whole process, MiB", "Test accuracy"), rows)
    )


def section() -> str:
    with tempfile.TemporaryDirectory() as folder:
        return f"{growth(Path(folder))}\n\n{proteins(Path(folder))}"
