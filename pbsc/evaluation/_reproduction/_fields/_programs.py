"""The outside programs and the language model that some rows need."""

import hashlib
import importlib.util
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pbsc._types import Floats

_ENCODER = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers' model
_BATCH = 64


@dataclass(frozen=True)
class Requirement:
    """Something that pbsc does not install."""

    name: str
    how_to_install: str
    programs: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()

    @property
    def is_met(self) -> bool:
        found = [*map(shutil.which, self.programs), *map(importlib.util.find_spec, self.modules)]
        return all(found)

    def __str__(self) -> str:
        return f"{self.name} is not installed. To install it: {self.how_to_install}"


BLAST = Requirement("BLAST+", "apt install ncbi-blast+", programs=("blastp", "makeblastdb"))
MASH = Requirement("Mash", "apt install mash", programs=("mash",))
RDKIT = Requirement("RDKit", "pip install 'pbsc-learn[chem]'", modules=("rdkit",))
PANDAS = Requirement("pandas", "pip install pandas", modules=("pandas",))
DTAIDISTANCE = Requirement("dtaidistance", "pip install dtaidistance", modules=("dtaidistance",))
SKTIME = Requirement("MiniRocket", "pip install sktime numba", modules=("sktime", "numba"))
MINILM = Requirement(
    "The sentence encoder",
    "pip install onnxruntime tokenizers huggingface_hub",
    modules=("onnxruntime", "tokenizers", "huggingface_hub"),
)


def blast_hits(proteins: Sequence[str], cache: Path) -> Path:
    """Return the file of all-against-all hits, in which protein i is named s{i}."""
    kept = _place(cache, "blast", proteins, ".tsv")
    if not kept.exists():
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            _write_fasta(Path(folder, "all.fa"), proteins)
            _run(folder, "makeblastdb -in all.fa -dbtype prot")
            _run(folder, "blastp -query all.fa -db all.fa -outfmt 7 -max_target_seqs 100000 -out o")
            Path(folder, "o").replace(kept)
    return kept


def mash_distances(queries: Sequence[str], references: Sequence[str]) -> Floats:
    """Return Mash's distance from each query to each reference, at its default settings."""
    with tempfile.TemporaryDirectory() as folder:
        _write_fasta(Path(folder, "queries.fa"), queries)
        _write_fasta(Path(folder, "references.fa"), references)
        table = _run(folder, "mash dist -i -t references.fa queries.fa")
    return np.array([line.split("\t")[1:] for line in table.splitlines()[1:]], dtype=np.float64)


def sentence_embeddings(texts: Sequence[str], cache: Path) -> Floats:
    """Return all-MiniLM-L6-v2's token vectors, averaged and scaled to length 1."""
    kept = _place(cache, "minilm", texts, ".npy")
    if not kept.exists():
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            np.save(Path(folder, kept.name), _encode(texts))
            Path(folder, kept.name).replace(kept)
    return np.load(kept).astype(np.float64)


def _encode(texts: Sequence[str]) -> Floats:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(_ENCODER, "tokenizer.json"))
    encoder: Any = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from 1.0
    encodings = encoder.encode_batch(list(texts))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(_ENCODER, "onnx/model.onnx"), options)
    tokens = [np.array(one.ids)[np.flatnonzero(one.attention_mask)] for one in encodings]
    lengths = np.array([len(ids) for ids in tokens])
    vectors = np.empty((len(texts), 384), np.float32)
    for length in np.unique(lengths):  # a batch of one length needs no padding
        same = np.flatnonzero(lengths == length)
        for rows in np.array_split(same, -(-len(same) // _BATCH)):
            ids = np.array([tokens[row] for row in rows], np.int64)
            feed = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[rows] = model.run(None, {"input_ids": ids, **feed})[0].mean(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _place(cache: Path, maker: str, texts: Sequence[str], suffix: str) -> Path:
    cache.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
    return cache / f"{maker}-{digest}{suffix}"


def _write_fasta(path: Path, sequences: Sequence[str]) -> None:
    path.write_text("".join(f">s{i}\n{one}\n" for i, one in enumerate(sequences)))


def _run(folder: str, command: str) -> str:
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OSError(f"`{command}` failed: {done.stderr.strip()[-300:]}")
    return done.stdout
