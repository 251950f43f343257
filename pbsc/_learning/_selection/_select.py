"""From `similarity=` and `power=` to the sources that a learner compares by its own loss."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pbsc._inputs import Source, TrainingData, raised
from pbsc._learning._closed_form import ClosedForm
from pbsc._learning._selection._records import shape_record
from pbsc._learning._selection._rows import SearchRows
from pbsc._learning._selection._search import (
    POWERS,
    Scored,
    Scorer,
    clearly_better,
    grow_blend,
    scorer,
    settle_power,
    shape_each,
    typical_power,
)
from pbsc._learning._selection._sharing import sharing_pairs
from pbsc._learning._sparse_ridge import fewer_classes, sparse_closed_form
from pbsc._learning._task import Task
from pbsc._progress import stage
from pbsc._settings import positive_values
from pbsc.similarity import Similarity, as_measure, entries_of, is_auto, shortlist

_SPARSE_SHARE = 0.1
_STRAND_ERRORS, _STRAND_GAIN = 2.0, 0.15  # what one strand must gain over both


@dataclass
class Selection:
    """Sources to compare, and what was learnt on the way to them."""

    sources: list[Source] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # measures that were not tried, and why
    # How many measures and powers, all fixed in advance, they could have been. None if a weight
    # or a scale came freely from the data, since no certificate can pay for that.
    n_choices: int | None = 0


def select(
    data: TrainingData,
    task: Task,
    similarity: Any,
    power: Any,
    *,
    voters: int | None = None,
    n_finalists: int | None = 1,
    certified: bool = False,
) -> Selection:
    """Return a source for each named measure, and `n_finalists` for each "auto" (None for all).

    `voters` is the number of prototypes, if not all items will vote. `certified` keeps to a table
    that is fixed in advance, and so leaves out blends.
    """
    rows = SearchRows(data, task, voters)
    selector = _Selector(rows, positive_values(power, "power"), n_finalists, certified)
    if data.items is None:
        selector.add_named(data.source(similarity))
        return selector.found
    entries = [one if is_auto(one) else as_measure(one) for one in entries_of(similarity)]
    named = [one for one in dict.fromkeys(entries) if isinstance(one, Similarity)]
    # Prototypes and picked items need only some columns, so there no whole matrix is shared.
    shared = {} if voters or certified else sharing_pairs(data, named)
    for entry in dict.fromkeys(entries):
        if isinstance(entry, str):
            selector.add_auto(entry)
        else:
            selector.add_named(shared.get(entry) or data.source(entry))
    if len(selector.found.sources) > 1:  # the learner's own losses follow, on another scale
        selector.found.scores.clear()
    return selector.found


@dataclass
class _Selector:
    rows: SearchRows
    powers: list[float] | None  # None for "auto"
    n_finalists: int | None
    certified: bool
    found: Selection = field(default_factory=Selection)

    def add_named(self, source: Source) -> None:
        """Add a matrix or a named measure, at the best of the powers."""
        self._count(len(self.powers or POWERS))
        if self.powers is not None and len(self.powers) == 1:
            self.found.sources.append(source.powered(self.powers[0]))
            return
        with stage("Choosing a power"):
            K = self.rows.matrix(source)
            is_sampled_matrix = not self.rows.is_whole and self.rows.data.items is None
            if is_sampled_matrix and np.mean(K != 0) < _SPARSE_SHARE:
                # A sample loses most of each row's few entries.
                power, _ = self._best_power(_sparse_scorer(source, self.rows.whole_task))
            else:
                power, _ = self._best_power(scorer(K, self.rows.task), typical_power(K))
        self.found.sources.append(self.rows.remembered(source.powered(power), raised(K, power)))

    def add_auto(self, auto: str) -> None:
        listed = shortlist(self.rows.data.items, auto, self.rows.voters)
        self.found.left_out |= listed.left_out
        with stage("Choosing a similarity"):
            ranked = self._ranked(listed.measures)
            if listed.one_strand:
                stranded = self._ranked(listed.one_strand)
                if clearly_better(stranded[0].score, ranked[0].score, _STRAND_ERRORS, _STRAND_GAIN):
                    self.found.left_out["both_strands"] = "the labels depend on the strand"
                    ranked = stranded
        if self._shapes_freely:
            self._count(listed.count(len(POWERS), folded=True) if self.certified else None)
        else:
            self._count(listed.count(len(self.powers or ()), folded=False))
        sources = [self.rows.data.source(one.measure).powered(one.power) for one in ranked]
        for source, one in zip(sources, ranked, strict=True):
            self.found.scores[str(source)] = one.loss
        if not self.certified:
            for source, one in zip(sources[: self.n_finalists], ranked, strict=False):
                self.found.sources.append(self.rows.remembered(source, one.K))
            return
        # These compute afresh, to have the very bits of a run under that measure alone. Each also
        # runs without its power, since a smoother similarity often keeps fewer items.
        for source, one in zip(sources[: self.n_finalists], ranked, strict=False):
            self.found.sources.append(source)
            if one.plain not in (None, one.measure):
                self.found.sources.append(self.rows.data.source(one.plain))

    @property
    def _shapes_freely(self) -> bool:
        """Whether "auto" chooses powers and blends, which it does unless given other powers."""
        return self.powers in (None, [1])

    def _ranked(self, measures: list[Similarity]) -> list[Scored]:
        """Return the winner, and then the other measures at their best powers."""
        task = self.rows.task
        if not self._shapes_freely:
            singles = []
            for measure, K in self.rows.matrices(measures):
                power, score = self._best_power(scorer(K, task))
                singles.append(Scored(measure, raised(K, power), score, power))
            return sorted(singles, key=lambda one: one.loss)
        if measures[0].name == "record":
            return shape_record(measures[0], self.rows)
        singles = shape_each(self.rows.matrices(measures), task)
        winner = (
            singles[0] if self.certified else grow_blend(singles, task, self.rows.pairs_are_few)
        )
        return [winner, *(one for one in singles if one is not winner)]

    def _best_power(self, score_at: Scorer, likely: float = 1.0) -> tuple[float, ClosedForm]:
        if self.powers is None:
            return settle_power(score_at, likely)
        scores = ((power, score_at(power, None)) for power in self.powers)
        return min(scores, key=lambda one: one[1].loss)

    def _count(self, n_choices: int | None) -> None:
        so_far = self.found.n_choices
        self.found.n_choices = None if so_far is None or n_choices is None else so_far + n_choices


def _sparse_scorer(source: Source, task: Task) -> Scorer:
    task = fewer_classes(task)
    return lambda power, near: sparse_closed_form(source.powered(power).sparse(), task)
