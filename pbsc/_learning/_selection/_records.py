"""Weighing a record's columns. Dropping weak columns measures worse than keeping them all."""

import math
from typing import Any

import numpy as np

from pbsc._inputs import raised
from pbsc._learning._closed_form import closed_form
from pbsc._learning._selection._rows import SearchRows
from pbsc._learning._selection._search import (
    Scored,
    clearly_better,
    scorer,
    spread,
    walk_powers,
)
from pbsc._learning._task import Task
from pbsc._progress import stage
from pbsc._types import Floats
from pbsc.similarity import Similarity, get, with_power

_LEAST_RELEVANCE = 0.05  # a column that says nothing alone may still matter beside others
_LEAST_SPREAD = 0.02  # a column of IDs has none, and must not outweigh the rest


def shape_record(record: Any, rows: SearchRows) -> list[Scored]:
    """Return the record under equal weights and under weights by relevance, the better first."""
    task, size = rows.task, len(rows.task.y)
    equal, weighted, weights = np.zeros((size, size)), np.zeros((size, size)), []
    blind = closed_form(equal, task).loss
    with stage("Weighing columns", len(record.columns)) as advance:
        for name, measure in record.columns.items():
            K = rows.matrix(rows.data.source(get("record", columns={name: measure})))
            gain = max(1 - closed_form(K, task).loss / blind, 0) if blind else 0
            weight = (math.sqrt(gain) + _LEAST_RELEVANCE) / max(spread(K), _LEAST_SPREAD)
            weights.append(float(f"{weight:.2g}"))
            equal += K
            weighted += weights[-1] * K
            advance()
    by_relevance = get("record", columns=record.columns, weights=weights)
    plain = _shaped(record, equal / len(weights), task)
    other = _shaped(by_relevance, weighted / sum(weights), task)
    return [other, plain] if clearly_better(other.score, plain.score) else [plain, other]


def _shaped(record: Similarity, K: Floats, task: Task) -> Scored:
    """A power of the mean lets the columns interact."""
    power, tried = walk_powers(scorer(K, task), 1.0, closed_form(K, task))
    return Scored(with_power(record, power), raised(K, power), tried[power])
