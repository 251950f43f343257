"""What `pbsc inspect` and `pbsc fit` say of a model or of data, as text or as JSON."""

import contextlib
import textwrap
from collections import Counter
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from pbsc._advice import printable
from pbsc._inputs import UserMatrix, row_blocks, to_similarities
from pbsc.cli._inputs import MATRIX_KINDS, take, training_order
from pbsc.cli._model_notes import as_flags, kind_of, notes_of
from pbsc.estimators import holdout_certificate
from pbsc.evaluation import MAX_ITEMS, diagnose, is_continuous, some_of
from pbsc.io import Data, count_rows
from pbsc.similarity import pairwise

Facts = dict[str, Any]

_CHOSEN = ("q", "C", "alpha", "gamma", "epsilon", "n_neighbors")
_MOST_LISTED = 10
_LONGEST_TEXT = 40


def item_name(index: int, id: str | None, item: Any, label: Any) -> str:
    """Name a training item by its ID and a short text, or else by its number from 1."""
    words = [] if id is None else [id]
    if isinstance(item, str) and len(item) <= _LONGEST_TEXT:
        words.append(repr(item))
    elif isinstance(item, str) and id is None:
        words.append(f"item {index + 1} {item[:_LONGEST_TEXT]!r}...")
    return (" ".join(words) or f"item {index + 1}") + ("" if label is None else f" ({label})")


def model_facts(model: Any, delta: float | None, brief: bool = False) -> Facts:
    notes, scores = notes_of(model), model.similarity_scores_
    chosen = {name: getattr(model, f"{name}_", None) for name in _CHOSEN}
    facts = {
        "model": type(model).__name__,
        "kind": kind_of(model),
        "classes": model.classes_.tolist() if is_classifier(model) else None,
        "similarity": str(model.similarity_),
        "scale": model.scale_ if model.scale_ != 1 else None,
        "compared": dict(sorted(scores.items(), key=lambda x: x[1])) if len(scores) > 1 else None,
        "settings": {name: value for name, value in chosen.items() if value is not None} or None,
        "tuning_error": _tuning_error(model),
        "fitted_on": notes.get("n_items"),
        "items_kept": len(model.support_),
    }
    if not brief:
        parameters = model.get_params(deep=False)
        facts["parameters"] = {
            k: v for k, v in parameters.items() if k not in ("similarity", "verbose", "n_jobs")
        }
        facts["duality_gap"] = float(np.max(model.gap_)) if hasattr(model, "gap_") else None
        facts["read_with"] = as_flags(notes.get("reading", {})) or None
        facts["kept"] = _kept(model)
    facts["certificates"] = _certificates(model, delta or notes.get("delta", 0.05), brief)
    return {name: value for name, value in facts.items() if value is not None}


def _tuning_error(model: Any) -> float | None:
    """Return the folds' error at the chosen setting. Choosing on them makes it optimistic."""
    table = getattr(model, "cv_results_", {})
    errors = table.get("error", table.get("loss"))
    if not is_classifier(model) or not errors or hasattr(model, "kept_"):  # SparsePBSC has no folds
        return None
    names = [name for name in _CHOSEN if name in table]
    chosen = [getattr(model, f"{name}_", None) for name in names]
    rows = zip(errors, *(table[name] for name in names), strict=True)
    error = next((error for error, *setting in rows if setting == chosen), np.nan)
    return None if np.isnan(error) else error


def _kept(model: Any) -> list[str]:
    """Name the voters, the weightiest first."""
    count = len(model.support_)
    blank = [None] * count
    items, ids = getattr(model, "support_items_", blank), model.support_ids_ or blank
    codes = getattr(model, "_record_", {}).get("voter_classes")
    codes = getattr(model, "support_classes_", codes)
    labels = blank if codes is None else model.classes_[codes].tolist()
    weights = np.abs(np.atleast_2d(getattr(model, "coef_", np.ones(count)))).sum(axis=0)
    order = (
        range(count) if hasattr(model, "support_vectors_") else np.argsort(-weights, kind="stable")
    )
    return [item_name(model.support_[j], ids[j], items[j], labels[j]) for j in order]


def _certificates(model: Any, delta: float, useful_only: bool) -> dict[str, Any] | None:
    found = []
    if counts := notes_of(model).get("holdout"):
        found.append(holdout_certificate(model, None, counts[0], counts[1], delta))
    for kind in ("compression", "theorem5", "theorem1") if hasattr(model, "certificate") else ():
        with contextlib.suppress(ValueError):  # this bound does not hold for this model
            found.append(model.certificate(kind, delta))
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
    if data.kind in (*MATRIX_KINDS, "vector"):
        facts |= {"columns": data.data.shape[1], "range": _range(data.data)}
    else:
        size = {"string": "length", "set": "members", "graph": "nodes"}[data.kind]
        facts[size] = _spread(np.array([len(item) for item in data.data]))
    return facts | _matrix_facts(data, similarity, facts, jobs, verbose)


def _matrix_facts(data: Data, similarity: Any, known: Facts, jobs: int, verbose: int) -> Facts:
    is_matrix = data.kind in MATRIX_KINDS
    if similarity in (None, "features") or (is_matrix and known["items"] != known["columns"]):
        return {}
    rows = some_of(np.arange(known["items"]), MAX_ITEMS)
    rows = training_order(data, None)[0][rows]
    facts: Facts = {"similarity": str(similarity)}
    if is_matrix:
        block = UserMatrix(take(data.data, rows, rows)).read(slice(None))
        if similarity == "distance":
            block = to_similarities(block, similarity, known["range"]["max"] or 1)
        elif not block.diagonal().any() and known["range"]["min"] == 0 < known["range"]["max"]:
            facts["note"] = "It looks like distances. If so, pass --similarity distance."
    else:
        block = pairwise(take(data.data, rows), None, similarity, n_jobs=jobs, verbose=verbose)
        facts["similarity_range"] = _range(block)
    found = diagnose(block)
    facts |= {"asymmetry": found.asymmetry, "negative_eigenvalue_mass": found.negative_mass}
    return facts | ({"items_sampled": len(rows)} if len(rows) < known["items"] else {})


def _range(table: Any) -> dict[str, float]:
    matrix = UserMatrix(table)
    ends = [(b.min(), b.max()) for b in map(matrix.read, row_blocks(*matrix.shape))]
    return {"min": float(np.min(ends)), "max": float(np.max(ends))}


def _spread(values: Any) -> dict[str, float]:
    return {"min": values.min(), "median": np.median(values), "max": values.max()}


def as_text(facts: Facts, everything: bool = False) -> str:
    """Lay facts out as a name and a value a line."""
    lines = {name.replace("_", " "): _lines(name, v, everything) for name, v in facts.items()}
    width = max(map(len, lines)) + 2
    return "\n".join(
        f"{'' if i else name:{width}}{part}"
        for name, entries in lines.items()
        for i, part in enumerate(
            part
            for entry in entries
            for part in textwrap.wrap(printable(entry), 100 - width, break_on_hyphens=False)
        )
    )


def _lines(name: str, value: Any, everything: bool) -> list[str]:
    if name == "certificates":
        none = "none holds for this model. A classifier fitted with --holdout has one."
        return [f"{kind}: {one['statement']}" for kind, one in value.items()] or [none]
    if isinstance(value, dict):
        form = {"compared": "{}: {}", "classes": "{} ({})"}.get(name, "{}={}")
        value = [form.format(key, _short(entry)) for key, entry in value.items()]
    if not isinstance(value, list):
        return [_short(value)]
    most = len(value) if everything or name in ("parameters", "compared") else _MOST_LISTED
    rest = [f"and {len(value) - most:,} more"] if len(value) > most else []
    entries = [*map(str, value[:most]), *rest] or ["none"]
    return entries if name in ("kept", "compared") else [", ".join(entries)]


def _short(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}"
    return textwrap.shorten(str(value), 200) if isinstance(value, list | tuple) else str(value)
