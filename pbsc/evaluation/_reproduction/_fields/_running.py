"""Running the rows, one method at a time."""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from threadpoolctl import threadpool_limits

from pbsc._types import Floats
from pbsc.datasets import cache_folder
from pbsc.evaluation._evaluate import evaluate
from pbsc.evaluation._protocol import seed_of, versions
from pbsc.evaluation._reproduction._cells import Cell, CellCache
from pbsc.evaluation._reproduction._fields._comparison import FieldComparison
from pbsc.evaluation._reproduction._fields._programs import blast_hits, sentence_embeddings
from pbsc.evaluation._reproduction._fields._rows import ROWS, Contender, FieldRow
from pbsc.evaluation._reproduction._fields._tasks import FieldTask


def reproduce_fields(
    *,
    rows: str | Sequence[str] | None = None,
    random_state: Any = 0,
    cache: str | os.PathLike[str] | None = None,
    resume: bool = True,
    verbose: int = 0,
) -> FieldComparison:
    """Run each task with PBSC-N and its rivals, on one thread so that times compare."""
    chosen, seed = _named(rows), seed_of(random_state)
    store = CellCache(cache_folder() / "reproduce" if cache is None else Path(cache))
    results = {}
    for number, row in enumerate(chosen, 1):
        if verbose:
            print(f"{row.name} (row {number} of {len(chosen)})", file=sys.stderr)
        contenders = {"ours": row.ours, "rival": row.rival, "peer": row.peer}
        results[row.name] = {"metric": row.metric} | {
            role: {"method": one.name} | _cell(row, one, seed, store, resume)
            for role, one in contenders.items()
            if one is not None
        }
    return FieldComparison(results, seed, versions())


def _named(rows: str | Sequence[str] | None) -> list[FieldRow]:
    if rows is None:
        return list(ROWS.values())
    wanted = [name.strip().lower() for name in (rows.split(",") if isinstance(rows, str) else rows)]
    if unknown := [name for name in wanted or [""] if name not in ROWS]:
        raise ValueError(f"This table has no row {unknown[0]!r}. Its rows: {', '.join(ROWS)}.")
    return [row for name, row in ROWS.items() if name in wanted]


def _cell(row: FieldRow, contender: Contender, seed: int, store: CellCache, resume: bool) -> Cell:
    key = {"field": row.name, "method": contender.name, "seed": seed, "versions": versions()}
    if resume and (cell := store.get(key)) is not None:
        return cell
    if unmet := [str(need) for need in (*row.needs, *contender.needs) if not need.is_met]:
        return {"missing": unmet[0]}
    try:
        task = _as_seen(row.task(seed), contender.sees, store.folder)
    except OSError as error:  # the data or the encoder could not be downloaded
        return {"missing": str(error)}
    with threadpool_limits(1):
        run = _run_protocol if task.splits is None else _run_splits
        cell = run(task, contender, row.metric, seed)
    store.put(key, cell)
    return cell


def _as_seen(task: FieldTask, sees: str, cache: Path) -> FieldTask:
    if sees == "embeddings":
        return FieldTask(sentence_embeddings(task.items, cache), task.y, task.splits)
    if sees == "hits":
        return FieldTask(_hit_matrix(task.items, cache), task.y, task.splits, pairwise=True)
    return task


def _hit_matrix(proteins: Sequence[str], cache: Path) -> Floats:
    from pbsc.io import read

    found = read(blast_hits(proteins, cache))
    order = np.argsort([int(name[1:]) for name in found.ids or ()])
    return np.asarray(found.data)[np.ix_(order, order)]


def _run_splits(task: FieldTask, contender: Contender, metric: str, seed: int) -> Cell:
    scores, seconds, chosen = [], [], []
    for train, test in task.splits or ():
        model, (known, new) = contender.build(seed), task.inputs(train, test)
        start = _cpu_seconds()
        model.fit(known, task.y[train])
        fitted = _cpu_seconds()
        scores.append(_score(model, new, task.y[test], metric))
        seconds.append((fitted - start, _cpu_seconds() - fitted))
        if hasattr(model, "similarity_"):
            chosen.append(_choice(model))
    fit, predict = np.mean(seconds, axis=0).tolist()
    times = {"fit_seconds": fit, "predict_seconds": predict}
    return {"score": float(np.mean(scores)), "scores": scores, **times, "similarities": chosen}


def _run_protocol(task: FieldTask, contender: Contender, metric: str, seed: int) -> Cell:
    """Partitions share their similarities, so the time is the whole run's, a partition."""
    model, start = contender.build(seed), _cpu_seconds()
    found = evaluate(task.items, task.y, {"it": model}, "auto", random_state=seed, n_jobs=1)
    result = found.methods["it"]
    return {
        "score": 1 - result.mean,
        "scores": (1 - result.errors).tolist(),
        "fit_seconds": (_cpu_seconds() - start) / len(result.errors),
        "predict_seconds": 0.0,
        "similarities": [str(settings.get("similarity")) for settings in result.settings],
    }


def _score(model: Any, X: Any, y: Any, metric: str) -> float:
    if metric == "AUC":
        return float(roc_auc_score(y, model.predict_proba(X)[:, 1]))
    if metric == "macro-F1":
        return float(f1_score(y, model.predict(X), average="macro"))
    return float(accuracy_score(y, model.predict(X)))


def _choice(model: Any) -> str:
    if isinstance(model.similarity_, str):
        return f"{model.similarity_}, to the power {model.power_:g}"
    return str(model.similarity_)


def _cpu_seconds() -> float:
    """Count the programs that this process has run, too."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
