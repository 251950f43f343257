"""Long tables of (query, target, score)."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from pbsc._advice import warn
from pbsc._types import Floats
from pbsc.io._columns import chosen, find, key, repeats
from pbsc.io._data import Data, NamedMatrix
from pbsc.io._limits import require_table
from pbsc.io._options import Options, listed, option
from pbsc.io._tables._grid import EMPTY, NUMBER, Grid
from pbsc.io._tables._triangles import mirrored, self_score

QUERY = ("query", "qseqid", "queryid", "source", "from", "row", "id1", "item1", "name1", "var1")
TARGET = ("target", "subject", "sseqid", "targetid", "subjectid", "to", "column", "col", "id2",
          "item2", "name2", "var2")  # fmt: skip
_DISTANCE = ("distance", "dist", "dissimilarity")
_SCORE = ("score", "similarity", "sim", *_DISTANCE, "value", "weight", "bitscore")


def read_if_pairs(grid: Grid, options: Options) -> Data | None:
    forced = options.format == "pairs" or options.score_column is not None
    header, body = _split_header(grid, options)
    query, target = find(header, QUERY), find(header, TARGET)
    score = None
    if forced or (query is not None and target is not None):
        score = chosen(options.score_column, "score_column", header, grid.width)
        score = find(header, _SCORE) if score is None else score
    if query is None or target is None or (score is None and not forced):
        query, target = [j for j in range(3) if j != score][:2]
        if not forced and not _look_like_pairs(header, body, options):
            return None
    if score is None:
        if body.width != 3:
            raise ValueError(f"Say which column holds the scores with {option('score_column')}.")
        score = 3 - query - target
    if len(body) == 0:
        raise ValueError("It has a header but no rows.")
    if options.kind is None and header and key(header[score]) in _DISTANCE:
        options = dataclasses.replace(options, kind="distance")
    queries, targets = body.column(query), body.column(target)
    require_pairs(
        body, queries, targets, len(header) if header else int(np.bincount(body.widths).argmax())
    )
    pairs = Pairs(queries, targets, options)
    scores = body.numbers([score], options.decimal)[:, 0]
    return pairs.data(_completed(pairs, scores, options), "pairs")


def _split_header(grid: Grid, options: Options) -> tuple[list[str] | None, Grid]:
    if options.header is not False:
        for row in range(min(len(grid), 30) if grid.width < 100 else 0):
            keys = set(map(key, grid.row(row)))
            if keys.intersection(QUERY) and keys.intersection(TARGET):
                return grid.row(row), grid[row + 1 :]
    grid = grid[int((grid.widths >= 3).argmax()) if grid[:1].width < 2 else 0 :]
    first = grid.row(0)
    named = not any(map(NUMBER.fullmatch, first[2:])) if options.header is None else options.header
    return (first, grid[1:]) if named and len(first) >= 3 else (None, grid)


def _look_like_pairs(header: list[str] | None, body: Grid, options: Options) -> bool:
    """Three columns, of which the first two name the same items and the third is a number."""
    if (
        body.width != 3
        or options.label_column is not None
        or find(header, ("label", "class")) is not None
    ):
        return False
    values = body[:1000].scan()[0]
    if 2 * np.isfinite(values[:, 2]).sum() <= len(values):
        return False
    queries, targets = body.column(0), body.column(1)
    rows, columns = set(queries), set(targets)
    if "" in rows:
        return False
    if np.isfinite(values[:, 1]).all():  # numbers as IDs: the evidence must be stronger
        whole = all(name.isdigit() for name in columns)
        distinct = len(set(zip(queries, targets, strict=True))) == len(body)
        known = set(options.training_ids or rows)
        same = len(known ^ columns) <= 2 and len(known & columns) >= 2
        return whole and distinct and same and len(body) > max(3, len(rows), len(columns) - 1)
    if columns & set(options.training_ids or ()):
        return True
    crossed = len(rows) * len(columns) == len(body) and repeats(queries) and repeats(targets)
    return crossed or 2 * len(rows & columns) >= min(len(rows), len(columns))


def require_pairs(body: Grid, queries: list[str], targets: list[str], width: int) -> None:
    for names in queries, targets:
        if "" in names:
            raise ValueError(f"Line {body.line(names.index(''))} lacks a query or a target.")
    if body.width > width:
        row = int((body.widths > width).argmax())
        raise ValueError(f"Line {body.line(row)} has {body.widths[row]} cells, not {width}.")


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
            self.rows = list(asked | dict.fromkeys(name for name in labelled if name not in known))
        elif found and found.isdisjoint([*asked, *labelled]):  # the targets are other items
            self.rows, self.columns = sorted({*asked, *labelled}), sorted(found)
        else:
            self.rows = self.columns = sorted({*asked, *found, *labelled})
            self.square = True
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
        if found and found.isdisjoint(columns):
            raise ValueError(
                f"None of its targets ({listed(sorted(found))}) is a training item "
                f"({listed(columns)}). The new items go first on each line, as the queries."
            )
        return columns

    def best(self, scores: Floats) -> Floats:
        """Return each pair's highest score or lowest distance, and EMPTY where it has none."""
        require_table(len(self.rows), len(self.columns))
        i, j = _positions(self.queries, self.rows), _positions(self.targets, self.columns)
        kept, sign = j >= 0, 1 if self.options.kind == "distance" else -1
        values = np.full((len(self.rows), len(self.columns)), EMPTY)
        cells, flat = (i * len(self.columns) + j)[kept], values.reshape(-1)
        np.minimum.at(flat, cells, sign * scores[kept])
        flat[cells] *= sign
        return values

    def data(self, values: Floats, format: str) -> Data:
        matrix = NamedMatrix(values, self.rows, self.columns)
        return Data(matrix, self.options.matrix_kind, self.rows, format=format)


def _positions(names: list[str], among: list[str]) -> np.ndarray:
    position = {name: i for i, name in enumerate(among)}
    return np.fromiter((position.get(name, -1) for name in names), np.intp, len(names))


def _completed(pairs: Pairs, scores: Floats, options: Options) -> Floats:
    values, kind = pairs.best(scores), options.matrix_kind
    if pairs.square:
        no_self = np.flatnonzero(values.diagonal() == EMPTY)
        if len(no_self) == len(values) and options.kind is None:
            warn(
                f"No item is paired with itself. The scores are read as similarities: for "
                f"distances, pass {option('kind', 'distance')}."
            )
        values[no_self, no_self] = self_score(scores, kind)
        filled = values != EMPTY
        if not filled.all() and (filled & filled.T).sum() == len(values):
            whole = mirrored(values, options)
            if whole is not None:
                return whole
            warn(
                "No pair is listed both ways, and a missing direction is read as no score. If "
                "the scores are symmetric, list both directions."
            )
    missing = values == EMPTY
    if kind == "distance" and missing.any():
        i, j = np.argwhere(missing)[0]
        raise ValueError(
            f"It has no distance from {pairs.rows[i]!r} to {pairs.columns[j]!r}. List every pair: "
            "unlike a similarity, a missing distance cannot be taken as 0."
        )
    values[missing] = 0
    return values
