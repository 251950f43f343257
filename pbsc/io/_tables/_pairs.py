"""Long tables of (query, target, score), perhaps with other columns."""

import dataclasses

import numpy as np

from pbsc._advice import Argument, Message, warn
from pbsc._types import Floats
from pbsc.io._columns import ID, LABEL, QUERY, TARGET, chosen, find, key, repeats
from pbsc.io._data import Data
from pbsc.io._kinds import Pairs
from pbsc.io._messages import Way, listed, refusal, suggestion
from pbsc.io._options import Options
from pbsc.io._tables._grid import Grid
from pbsc.io._tables._headers import HeadedGrid
from pbsc.io._tables._triangles import self_score

_DISTANCE = ("distance", "dist", "dissimilarity")
_SCORE = ("score", "similarity", "sim", *_DISTANCE, "value", "weight", "bitscore", "bits")
_MOST_COLUMNS = 50
_SAMPLE_ROWS = 1000
_AS_DISTANCES: Way = ("For distances", {"kind": "distance"})


def read_if_pairs(table: HeadedGrid, options: Options) -> Data | None:
    header, body = table.header, _without_comments(table.body)
    if (columns := _columns(header, body, options)) is None:
        return None
    query, target, score = columns
    if options.kind is None and header and key(header[score]) in _DISTANCE:
        options = dataclasses.replace(options, kind="distance")
    width = len(header) if header else int(np.bincount(body.widths).argmax())
    queries, targets = pair_columns(body, query, target, width)
    scores = body.numbers([score], options.decimal)[:, 0]
    data = unconverted(Pairs(queries, targets, options), scores, options)
    data._width = width
    return data


def unconverted(pairs: Pairs, scores: Floats, options: Options) -> Data:
    """Return the matrix of the scores as they are listed."""
    if options.kind != "distance" and len(scores):
        _warn_if_no_similarities(pairs, scores, options)
    return pairs.completed(scores, self_score(scores, options.matrix_kind), "pairs")


def _without_comments(body: Grid) -> Grid:
    """An ID may start with # too, but a space does not follow it."""
    if b"\n# " not in body.text:
        return body
    is_pair = np.array([cell.partition(" ")[0] != "#" for cell in body.column(0)])
    return body[is_pair] if is_pair.any() else body


def _columns(header: list[str] | None, body: Grid, options: Options) -> tuple[int, int, int] | None:
    """Return the columns of the query, the target and the score, or None if these are no pairs."""
    forced = options.format == "pairs" or options.score_column is not None
    if forced and body.width < 3:
        raise ValueError("A list of pairs has three columns at least: query, target and score.")
    query, target = find(header, QUERY), find(header, TARGET)
    score = chosen(options.score_column, "score_column", header, body.width)
    if query is None or target is None:
        first = _count_row_numbers(header, body)
        query, target = [j for j in range(first, first + 3) if j != score][:2]
    elif score is None:
        score = find(header, _SCORE)
    if not (forced or score is not None or _look_like_pairs(header, body, query, target, options)):
        return None
    if score is None:
        score = find(header, _SCORE, (query, target))
    return query, target, _only_score(header, body, query, target) if score is None else score


def _count_row_numbers(header: list[str] | None, body: Grid) -> int:
    """Return 1 if the first column is the nameless one in which pandas and R number the rows."""
    if not header or key(header[0]) not in ("", "unnamed0") or body.width < 4:
        return 0
    numbers = body[:_SAMPLE_ROWS].column(0)
    return int(all(map(str.isdigit, numbers)) and len(set(numbers)) == len(numbers))


def _only_score(header: list[str] | None, body: Grid, *taken: int) -> int:
    others = [j for j in range(_count_row_numbers(header, body), body.width) if j not in taken]
    numeric = body.numeric_columns(body.width)
    others = [j for j in others if numeric[j]] or others[:1]
    if len(others) == 1:
        return others[0]
    values = body[:_SAMPLE_ROWS].scan()[0]
    as_hits = Message(", and if they are bit scores add ", Argument("format", "blast"))
    raise refusal(
        "It lists pairs with several columns of numbers: "
        f"{listed([header[j] if header else j + 1 for j in others], 12)}. Name the scores with ",
        Argument("score_column"),
        as_hits if any(looks_like_e_values(values[:, j]) for j in others) else "",
        ".",
    )


def _look_like_pairs(
    header: list[str] | None, body: Grid, query: int, target: int, options: Options
) -> bool:
    """Whether two columns name the same items, and another holds numbers."""
    labelled = options.label_column is not None or find(header, ("label", "class")) is not None
    if labelled or not max(2, query, target) < body.width <= _MOST_COLUMNS:
        return False
    values = body[:_SAMPLE_ROWS].scan(0, body.width)[0]
    others = np.delete(values, [*range(_count_row_numbers(header, body)), query, target], axis=1)
    numeric = 2 * np.isfinite(others).sum(axis=0) > len(values)
    numbered = np.isfinite(values[:, target]).all()
    if not numeric.any() or (body.width > 3 and np.isfinite(values[:, target]).mean() > 0.5):
        return False
    queries, targets = body.column(query), body.column(target)
    rows, columns = set(queries), set(targets)
    if "" in rows:
        return False
    if numbered:  # numbers as IDs: the evidence must be stronger
        whole = all(name.isdigit() for name in columns)
        distinct = len(set(zip(queries, targets, strict=True))) == len(body)
        known = set(options.training_ids or rows)
        same = len(known ^ columns) <= 2 and len(known & columns) >= 2
        return whole and distinct and same and len(body) > max(3, len(rows), len(columns) - 1)
    if not (columns | rows if options.mirror else columns).isdisjoint(options.training_ids or ()):
        return True
    overlap = 2 * len(rows & columns) >= min(len(rows), len(columns))
    if body.width > 3:  # two columns of a record may share their few categories
        distinct_pairs = len(set(zip(queries, targets, strict=True)))
        of_items = options.id_column or find(header, ID + LABEL, (target,)) is not None
        return overlap and 4 * distinct_pairs > len(body) and not of_items
    crossed = len(rows) * len(columns) == len(body) and repeats(queries) and repeats(targets)
    return crossed or overlap or bool(options.mirror)


def pair_columns(body: Grid, query: int, target: int, width: int) -> tuple[list[str], list[str]]:
    """Return the queries and the targets, once each line is known to have both."""
    queries, targets = body.column(query), body.column(target)
    for names in queries, targets:
        if "" in names:
            raise ValueError(f"Line {body.line(names.index(''))} lacks a query or a target.")
    if body.width > width:
        row = int((body.widths > width).argmax())
        raise ValueError(f"Line {body.line(row)} has {body.widths[row]} cells, not {width}.")
    return queries, targets


def looks_like_e_values(values: Floats) -> bool:
    """No score of an alignment is as small as the e-value of a good one."""
    known = values[np.isfinite(values)]
    return bool(len(known) and known.min() >= 0 and ((known > 0) & (known < 1e-4)).any())


def _warn_if_no_similarities(pairs: Pairs, scores: Floats, options: Options) -> None:
    is_self = np.fromiter(map(str.__eq__, pairs.queries, pairs.targets), bool, len(scores))
    telling = scores[is_self] if is_self.any() else scores
    if looks_like_e_values(scores) and np.median(telling) < 1e-5:
        warn(
            "The scores look like e-values, which are smallest for the closest pairs, and are read "
            "as similarities. Write the hits with their bit scores instead."
        )
    elif pairs.square and options.kind is None and not is_self.any():
        cause = "No item is paired with itself, and the scores are read as similarities. "
        warn(Message(cause, suggestion(_AS_DISTANCES)))
    elif pairs.square and options.kind is None and _hides_zeros(pairs, is_self, scores):
        cause = "Items score 0 against themselves, and the scores are read as similarities. "
        warn(Message(cause, suggestion(_AS_DISTANCES)))


def _hides_zeros(pairs: Pairs, is_self: np.ndarray, scores: Floats) -> bool:
    """Estimators know distances by a diagonal of zeros, but not once its gaps are filled."""
    return bool(is_self.sum() < len(pairs.rows) and not scores[is_self].any() and scores.any())
