"""Running a table, one cell after another."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pbsc import datasets
from pbsc._settings import require_choice
from pbsc._types import Floats
from pbsc.datasets import cache_folder
from pbsc.evaluation._protocol import (
    MethodResult,
    ProtocolData,
    make_plan,
    run_plan,
    seed_of,
    versions,
)
from pbsc.evaluation._reproduction import _fields
from pbsc.evaluation._reproduction._cells import Cell, CellCache
from pbsc.evaluation._reproduction._results import Reproduction
from pbsc.evaluation._reproduction._tables import TABLES, Group, Row, Table
from pbsc.evaluation._text import strict

if TYPE_CHECKING:
    from pbsc.evaluation._reproduction._fields import FieldComparison

_FOLDS = 10
TABLE_NAMES = (*TABLES, "fields")


def reproduce(
    table: str,
    *,
    rows: str | Sequence[str] | None = None,
    random_state: Any = 0,
    cache: str | os.PathLike[str] | None = None,
    resume: bool = True,
    n_jobs: int | None = -1,
    client: Any = None,
    verbose: int = 0,
) -> "Reproduction | FieldComparison":
    """Run a table, and set our figures beside the published ones.

    Parameters
    ----------
    table : {"table1", "table2", "graphs", "strings", "fields"}
        "fields" sets PBSC beside each field's everyday tool, on one thread so that times compare.
        Its result also prints, and has `to_dict`, `to_json` and `to_markdown`.
    rows : list of names, or one string with commas, optional
        Run only these rows. A row whose data cannot be had is noted, and is no error.
    cache : path, optional
        Where each finished cell is kept. By default `reproduce/` in the data sets' cache.
    resume : bool
        Whether to reuse cells from the same seed, grids and versions.
    random_state, n_jobs, client, verbose
        As in `evaluate`.
    """
    require_choice(table, "table", [*TABLES, "fields"])
    if table == "fields":
        return _fields.reproduce_fields(
            rows=rows, random_state=random_state, cache=cache, resume=resume, verbose=verbose
        )
    spec, seed = _only(TABLES[table](), rows), seed_of(random_state)
    store = CellCache(cache_folder() / "reproduce" if cache is None else Path(cache))
    runner = _Runner(seed, store, resume, n_jobs, client, verbose)
    cells, missing = {}, {}
    for number, row in enumerate(spec.rows, 1):
        if verbose:
            print(f"{row.name} (row {number} of {len(spec.rows)})", file=sys.stderr)
        try:
            dataset = datasets.load(row.dataset or row.name)
        except OSError as error:
            missing[row.name] = str(error)
            continue
        X, y, partitions = _problem(row, dataset, seed)
        cells[row.name] = {
            column: cell
            for group in spec.groups
            for column, cell in runner.cells(row, group, X, y, partitions).items()
        }
    return Reproduction(table, cells, missing, seed, _FOLDS, versions(), spec)


@dataclass(frozen=True)
class _Runner:
    seed: int
    store: CellCache
    resume: bool
    n_jobs: int | None
    client: Any
    verbose: int

    def cells(self, row: Row, group: Group, X: Any, y: Any, partitions: Any) -> dict[str, Cell]:
        similarity = row.similarity or group.similarity
        keys = {column: self._key(row, similarity, name) for column, name in group.methods.items()}
        cells = {column: self.store.get(key) for column, key in keys.items() if self.resume}
        done = {column: cell for column, cell in cells.items() if cell is not None}

        def keep(column: str, result: MethodResult) -> None:
            done[column] = strict(result._summary())
            self.store.put(keys[column], done[column])

        if methods := {c: name for c, name in group.methods.items() if c not in done}:
            data = ProtocolData(X, similarity, self.n_jobs, self.verbose)
            plan = make_plan(data, y, methods, partitions, self.seed, folds=_FOLDS)
            run_plan(plan, self.n_jobs, self.client, self.verbose, keep)
        return {column: done[column] for column in group.methods}

    def _key(self, row: Row, similarity: Any, method: str) -> dict[str, Any]:
        return {
            "data": row.dataset or row.name,
            "split": [row.partitions, row.sizes, row.same_unit],
            "similarity": similarity,
            "method": method,
            "seed": self.seed,
            "folds": _FOLDS,
            "versions": versions(),
        }


def _only(table: Table, rows: str | Sequence[str] | None) -> Table:
    if rows is None:
        return table
    wanted = [name.strip().lower() for name in (rows.split(",") if isinstance(rows, str) else rows)]
    known = [row.name for row in table.rows]
    if unknown := [name for name in wanted or [""] if name not in known]:
        raise ValueError(f"This table has no row {unknown[0]!r}. Its rows: {', '.join(known)}.")
    return replace(table, rows=[row for row in table.rows if row.name in wanted])


def _problem(row: Row, dataset: datasets.Dataset, seed: int) -> tuple[Any, Any, Any]:
    """Return X, y and the partitions. With given sizes, X is standardised on its training rows."""
    if row.sizes is None:
        return dataset.data, dataset.target, row.partitions
    n_train, n_test = row.sizes
    used = np.random.RandomState(seed).permutation(len(dataset.target))[: n_train + n_test]
    X = standardised(dataset.data[used], n_train, row.same_unit)
    return X, dataset.target[used], [(np.arange(n_train), np.arange(n_train, len(used)))]


def standardised(X: Floats, n_train: int, same_unit: bool) -> Floats:
    """Centre and scale by the first `n_train` rows, which get a mean squared norm of 1.

    Unit variance would blow up a rare category or a nearly blank pixel, so those keep their scale.
    """
    train = X[:n_train]
    spread = train.std(axis=0)
    as_it_is = same_unit | np.isin(train, (0, 1)).all(axis=0) | (spread == 0)
    scaled = (X - train.mean(axis=0)) / np.where(as_it_is, 1, spread)
    return scaled / np.sqrt(scaled[:n_train].var(axis=0).sum())
