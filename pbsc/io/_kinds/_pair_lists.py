"""From a list of (query, target, score) to a matrix, in time and memory that follow the list."""

from collections import Counter
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc._types import Floats, Indices
from pbsc.io._columns import warn_if_misspelt
from pbsc.io._data import Data
from pbsc.io._kinds._sparse import Entries, absent_notes, named
from pbsc.io._messages import UnreadableError, listed
from pbsc.io._options import Options


class Pairs:
    """The rows and columns that a list of pairs spans, at fit or at predict."""

    def __init__(
        self, queries: list[str], targets: list[str], options: Options, hitless: Sequence[str] = ()
    ) -> None:
        self.queries, self.targets, self.options = queries, targets, options
        if options.has_labels and options.labelled_ids is None:
            raise ValueError("Pairs come in no order, so each label needs its item's ID beside it.")
        asked, found = dict.fromkeys([*queries, *hitless]), set(targets)
        labelled = options.labelled_ids or []
        self.square = False
        if options.predicting:
            self.columns = self._training_columns(found)
            known = set(self.columns)
            if options.mirror:
                asked = self._new_items(asked, known)
            self.rows = list(asked | dict.fromkeys(name for name in labelled if name not in known))
        elif found and found.isdisjoint([*asked, *labelled]) and not options.mirror:
            self.rows, self.columns = sorted({*asked, *labelled}), sorted(found)  # other items
        else:
            self.rows = self.columns = sorted({*asked, *found, *labelled})
            self.square = True
        if self.square and not labelled:  # labels would show a slip, as an item without one
            warn_if_misspelt(self.rows, "IDs", "items")
        paired = found.union(queries)
        if absent := [name for name in self.rows if name not in paired]:
            warn(f"No hit or score for {listed(absent)}: kept, as similar to no other item.")

    def _training_columns(self, found: set[str]) -> list[str]:
        columns = self.options.training_ids
        if columns is None:
            raise ValueError(
                "Pairs name their targets, but the model was fitted on a matrix without IDs. Fit "
                "it on a file with IDs."
            )
        either = found.union(self.queries) if self.options.mirror else found
        if found and either.isdisjoint(columns):
            raise UnreadableError(
                f"None of its targets ({listed(sorted(found))}) is a training item "
                f"({listed(columns)}). The new items go first on each line, as the queries.",
                ("If a score is the same both ways", {"mirror": True}),
            )
        return columns

    def _new_items(self, asked: dict[str, None], known: set[str]) -> dict[str, None]:
        """On either side. A training item is a row only if it is the query of a whole row."""
        names = asked | dict.fromkeys(self.targets)
        if names.keys() <= known:
            return names
        pairs = {pair for pair in zip(self.queries, self.targets, strict=True) if pair[1] in known}
        counts = Counter(query for query, _ in pairs)
        return {name: None for name in names if name not in known or counts[name] == len(known)}

    def best(self, scores: Floats) -> Entries:
        """Return each pair's highest score or lowest distance. One that is not finite is absent."""
        order = np.argsort(scores if self.options.kind == "distance" else -scores)
        order = order[np.isfinite(scores[order])]

        def entries(first: list[str], second: list[str]) -> Entries:
            found = Entries(_positions(first, self.rows), _positions(second, self.columns), scores)
            return found.at(order[(found.rows[order] >= 0) & (found.columns[order] >= 0)])

        as_listed = entries(self.queries, self.targets)
        if self.options.mirror:
            return as_listed.completed(entries(self.targets, self.queries))
        return as_listed.distinct()

    def data(self, entries: Entries, self_score: float, format: str) -> Data:
        """`self_score` stands in where a square matrix lacks an item's score against itself."""
        if not self.rows:
            raise ValueError("It holds no hits.")
        if self.square:
            entries = entries.with_diagonal(len(self.rows), self_score)
        elif self.options.kind == "distance":  # a training item may be among those to predict
            own = _positions(self.rows, self.columns)
            rows = np.flatnonzero(own >= 0)
            entries = entries.completed(Entries(rows, own[rows], np.zeros(len(rows))))
        kind, shape = self.options.matrix_kind, (len(self.rows), len(self.columns))
        matrix = named(entries.array(shape), self.rows, self.columns, kind)
        data = Data(matrix, kind, self.rows, format=format, notes=absent_notes(matrix))
        if self.options.mirror:
            data._settled["mirror"] = True
        return data

    def completed(self, scores: Floats, self_score: float, format: str) -> Data:
        """As `data`, for scores that may be symmetric: a list of every pair once is mirrored."""
        entries = self.best(scores)
        whole = False
        if self.square and self.options.mirror is None:
            others = entries.at(entries.rows != entries.columns)
            count, size = len(others.values), len(self.rows)
            if count and len(others.completed(others.transposed).values) == 2 * count:
                whole = 2 * count == size * (size - 1)
                if whole:
                    entries = entries.completed(others.transposed)
                else:
                    _warn_of_one_direction()
        data = self.data(entries, self_score, format)
        if whole:
            data._settled["mirror"] = True
        return data


def _warn_of_one_direction() -> None:
    warn(
        Message(
            "No pair is listed both ways, and a missing direction is read as no score. If the "
            "scores are symmetric, pass ",
            Argument("mirror", True),
            "; if not, ",
            Argument("mirror", False),
            " ends this warning.",
        )
    )


def _positions(names: list[str], among: list[str]) -> Indices:
    position = {name: i for i, name in enumerate(among)}
    return np.fromiter(map(position.get, names, repeat(-1)), np.intp, len(names))
