"""What `pbsc inspect` and `pbsc fit` say of a model or of data."""

import itertools
from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier

from pbsc._inputs import TrainingData, UserMatrix, to_similarities
from pbsc.cli._fact_lines import Facts
from pbsc.cli._inputs import MATRIX_KINDS
from pbsc.cli._model_notes import as_flags, kind_of, notes_of
from pbsc.cli._ordering import take, training_order
from pbsc.estimators import certificates_that_hold
from pbsc.evaluation import MAX_ITEMS, diagnose, is_continuous, some_of
from pbsc.io import Data, count_rows
from pbsc.similarity import pairwise

_LONGEST_TEXT = 40
_SIZES = {"string": "length", "set": "members", "graph": "nodes", "record": "fields"}


def item_name(index: int, id: str | None, item: Any, label: Any) -> str:
    """Name a training item by its ID and a short text, or else by its number from 1."""
    words = [] if id is None else [id]
    if isinstance(item, str) and len(item) <= _LONGEST_TEXT:
        words.append(repr(item))
    elif isinstance(item, str) and id is None:
        words.append(f"item {index + 1} {item[:_LONGEST_TEXT]!r}...")
    return (" ".join(words) or f"item {index + 1}") + ("" if label is None else f" ({label})")


def model_facts(model: Any, delta: float | None, brief: bool = False) -> Facts:
    notes, summary, scores = notes_of(model), model._summary(), model.similarity_scores_
    facts = {
        "model": type(model).__name__,
        "kind": kind_of(model),
        "classes": model.classes_.tolist() if is_classifier(model) else None,
        "similarity": str(model.similarity_),
        "scale": model.scale_ if model.scale_ != 1 else None,
        "compared": dict(sorted(scores.items(), key=lambda x: x[1])) if len(scores) > 1 else None,
        "left_out": model.left_out_ or None,
        "settings": summary.settings or None,
        "tuning_error": summary.tuning_error,
        "fitted_on": notes.get("n_items"),
        "groups": notes.get("n_groups"),
        "items_kept": len(model.support_),
    }
    if not brief:
        parameters = model.get_params(deep=False)
        facts["parameters"] = {
            k: v for k, v in parameters.items() if k not in ("similarity", "verbose", "n_jobs")
        }
        facts["duality_gap"] = summary.duality_gap
        facts["read_with"] = as_flags(notes.get("reading", {})) or None
        facts["kept"] = list(itertools.starmap(item_name, model._voters()))
    facts["certificates"] = _certificates(model, delta or notes.get("delta", 0.05), brief)
    return {name: value for name, value in facts.items() if value is not None}


def _certificates(model: Any, delta: float, useful_only: bool) -> dict[str, Any] | None:
    notes = notes_of(model)
    found = certificates_that_hold(model, delta, notes.get("holdout"), grouped="n_groups" in notes)
    shown = [c for c in found if not (useful_only and c.vacuous and c.kind.startswith("theorem"))]
    if useful_only and not shown:
        return None
    return {c.kind: {"bound": c.bound, "delta": c.delta, "statement": str(c)} for c in shown}


def data_facts(data: Data, similarity: Any, jobs: int, verbose: int) -> Facts:
    """`similarity` is a matrix's mode, or for items one measure or None."""
    facts: Facts = {
        "format": data.format,
        "kind": data.kind,
        "items": count_rows(data.data),
        "ids": data.ids is not None,
    }
    if data.target is None:
        facts["classes"] = {}
    elif is_continuous(data.target):
        facts["targets"] = _spread(data.target)
    else:
        facts["classes"] = dict(sorted(Counter(data.target.tolist()).items()))
    if data.groups is not None:
        facts["groups"] = len(set(data.groups.tolist()))
    facts |= _size_facts(data)
    is_matrix = data.kind in MATRIX_KINDS
    if similarity in (None, "features") or (is_matrix and facts["items"] != facts["columns"]):
        return facts
    return facts | _matrix_facts(data, similarity, facts, jobs, verbose)


def _size_facts(data: Data) -> Facts:
    if data.kind in (*MATRIX_KINDS, "vector"):
        matrix = UserMatrix(data.data)
        matrix.largest_magnitude()  # names an entry that is not finite
        facts = {"columns": matrix.shape[1], "range": _range(matrix.values)}
        return facts | ({"entries": matrix.values.nnz} if sparse.issparse(matrix.values) else {})
    if data.kind == "series":
        channels, lengths = np.transpose([np.atleast_2d(item).shape for item in data.data])
        return {"length": _spread(lengths), "channels": channels.max()}
    sizes = np.array([len(item) for item in data.data])
    return {_SIZES.get(data.kind, "length"): _spread(sizes)}


def _matrix_facts(data: Data, similarity: Any, known: Facts, jobs: int, verbose: int) -> Facts:
    facts: Facts = {"similarity": str(similarity)}
    every = training_order(data, None)[0]
    rows = every[some_of(np.arange(len(every)), MAX_ITEMS)]
    block: Any
    if data.kind not in MATRIX_KINDS:
        block = pairwise(take(data.data, rows), None, similarity, n_jobs=jobs, verbose=verbose)
        facts["similarity_range"] = _range(block)
    elif "entries" in known:  # a random sample would hold few of them
        block = TrainingData(take(data.data, every, every), similarity).source().sparse()
    else:
        block = UserMatrix(take(data.data, rows, rows)).read(slice(None))
        if similarity == "distance":
            block = to_similarities(block, similarity, known["range"]["max"] or 1)
    is_plain = data.kind == "matrix" and known["range"]["min"] == 0 < known["range"]["max"]
    if is_plain and not block.diagonal().any() and "entries" not in known:
        facts["note"] = "It looks like distances. If so, pass --similarity distance."
    found = diagnose(block)
    facts |= {"asymmetry": found.asymmetry, "negative_eigenvalue_mass": found.negative_mass}
    return facts | ({"items_sampled": found.n_used} if found.n_used < len(every) else {})


def _range(values: Any) -> dict[str, float]:
    return {"min": float(values.min()), "max": float(values.max())}


def _spread(values: Any) -> dict[str, float]:
    return {"min": values.min(), "median": np.median(values), "max": values.max()}
