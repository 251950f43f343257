"""The readers against numpy.loadtxt on a matrix, and against pandas on BLAST hits.

python benchmarks/performance.py readers
"""

import tempfile
import zlib
from pathlib import Path

import numpy as np
from performance_parts.harness import figure, isolated, peak_bytes, table, timed

from pbsc.io import HALFWAY_BITS, read

SIZE = 3000
HITS = (60_000, 600_000)


def matrix_row(path, style, name):
    # Writing is slower than reading, so a block of random rows is repeated.
    block = np.random.default_rng(0).uniform(-1, 1, (100, SIZE)).tolist()
    lines = [",".join(style % value for value in row) + "\n" for row in block]
    with path.open("w") as file:
        file.writelines(lines[i % len(lines)] for i in range(SIZE))
    ours, found = timed(lambda: read(path))
    theirs, expected = timed(lambda: np.loadtxt(path, delimiter=","))
    if not np.array_equal(found.data, expected):
        raise SystemExit("The two readers of the matrix disagree.")
    title = f"{SIZE:,} x {SIZE:,}, {name} ({path.stat().st_size / 1e6:.0f} MB)"
    return [title, figure(ours), figure(theirs), figure(ours / theirs)]


def write_hits(path, n_hits):
    rng, n_ids = np.random.default_rng(0), n_hits // 10
    targets = rng.integers(n_ids, size=(n_ids, 10))
    targets[:, 0] = np.arange(n_ids)  # each query finds itself
    bits = rng.uniform(20, 900, n_hits).tolist()
    with path.open("w") as file:
        for hit, (target, score) in enumerate(zip(targets.ravel().tolist(), bits, strict=True)):
            middle = "61.2\t80\t31\t0\t1\t80\t3\t82\t2e-30"
            file.write(f"P{hit // 10}\tP{target}\t{middle}\t{score:.1f}\n")


def with_pbsc(path):
    return read(path).data.stored


def with_pandas(path):
    import pandas as pd
    from scipy import sparse

    hits = pd.read_csv(path, sep="\t", header=None, usecols=[0, 1, 11])
    codes, ids = pd.factorize(pd.concat([hits[0], hits[1]]), sort=True)
    best = hits[11].groupby(list(codes.reshape(2, -1))).max()
    cells = [best.index.get_level_values(axis) for axis in (0, 1)]
    return sparse.csr_array((best / (best + HALFWAY_BITS), cells), shape=(len(ids), len(ids)))


def measured(reader, path):
    seconds, matrix = timed(lambda: reader(path))
    content = matrix.data.tobytes() + matrix.indices.astype(np.int64).tobytes()
    return seconds, peak_bytes() / 2**20, zlib.crc32(content)


def hits_row(path, n_hits):
    write_hits(path, n_hits)
    ours, theirs = (isolated(measured, reader, path) for reader in (with_pbsc, with_pandas))
    if ours[2] != theirs[2]:
        raise SystemExit("The two readers of the hits disagree.")
    figures = ours[0], theirs[0], ours[0] / theirs[0], ours[1], theirs[1]
    return [f"{n_hits:,} among {n_hits // 10:,} IDs", *map(figure, figures)]


def section() -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data"
        matrices = [matrix_row(path, "%.4f", "4 decimals"), matrix_row(path, "%.17g", "17 digits")]
        hits = [hits_row(path, n_hits) for n_hits in HITS]
    first = table(["CSV matrix", "`pbsc.io.read`, s", "`numpy.loadtxt`, s", "Ratio"], matrices)
    columns = ["Hits", "`pbsc.io.read`, s", "pandas, s", "Ratio", "`pbsc`, MiB", "pandas, MiB"]
    return f"{first}\n\n{table(columns, hits)}"
