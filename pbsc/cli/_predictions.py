"""The table that `pbsc predict` writes."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from pbsc._advice import warn
from pbsc.cli._console import note
from pbsc.cli._facts import item_name
from pbsc.cli._ordering import by_id, row_names, take
from pbsc.io import Data, listed

_USUAL_CAUSES = {
    "string": "fragments, the other strand of DNA, another language or classes that it never saw",
    "matrix": "scores from another tool or on another scale, or classes that it never saw",
}


def check_abilities(model: Any, explain: bool, alpha: float | None, least: float | None) -> None:
    if explain and "explain" not in model._ABILITIES:
        raise ValueError("--explain is for models of pbsc-a, pbsc-n and sparse-pbsc.")
    if not is_classifier(model) and (alpha, least) != (None, None):
        raise ValueError("--sets and --min-familiarity are for classifiers. Leave them out.")


class Predictions:
    """Columns with a value for each item, computed in ID order and written in the file's.

    BLAS rounds a row by its place in the block, so only then do all orders give the same bits.
    """

    def __init__(
        self, model: Any, data: Data, alpha: float | None, min_familiarity: float | None
    ) -> None:
        self.model, self.data, self.min_familiarity = model, data, min_familiarity
        self.names = row_names(data)
        self.order = by_id(data.ids, len(self.names))
        self.X = take(data.data, self.order)
        asked = {"alpha": alpha, "min_familiarity": min_familiarity}
        self.answers = model._answers(self.X, **{k: v for k, v in asked.items() if v is not None})
        refused = self.answers.is_refused
        self.is_answered = np.ones(len(self.names), bool) if refused is None else ~refused
        self.columns: list[tuple[str, Sequence[Any]]] = [("id", self.names)]
        self._add_answers()

    def _add_answers(self) -> None:
        answers = self.answers
        self._add("label", np.where(self.is_answered, answers.labels.astype(object), "").tolist())
        if answers.probabilities is not None:
            for label, column in zip(self.model.classes_, answers.probabilities.T, strict=True):
                self._add(f"p_{label}", column.tolist())
        if answers.std is not None:
            self._add("std", answers.std.tolist())
        if self.min_familiarity is not None:
            self._add("familiarity", answers.familiarity.tolist())
        if answers.sets is not None:
            self._add("set", [";".join(map(str, self.model.classes_[row])) for row in answers.sets])

    def _add(self, name: str, in_id_order: Sequence[Any]) -> None:
        self.columns.append((name, [in_id_order[i] for i in np.argsort(self.order)]))

    def add_text(self) -> None:
        if self.data.kind not in ("string", "molecule", "set"):
            raise ValueError(f"--with-text is for strings and sets, not kind {self.data.kind}.")
        texts = [x if isinstance(x, str) else ";".join(sorted(map(str, x))) for x in self.data.data]
        self.columns.append(("text", texts))

    def add_explanations(self, top: int) -> None:
        found = self.model.explain(self.X, top=top)
        self._add("decision", [one.decision for one in found])
        self._add("intercept", [one.intercept for one in found])
        self._add("for", [_listed(one.supporting) for one in found])
        self._add("against", [_listed(one.opposing) for one in found])
        self._add("rest", [one.rest for one in found])

    def rows(self) -> Iterator[Sequence[Any]]:
        names, columns = zip(*self.columns, strict=True)
        yield names
        yield from zip(*columns, strict=True)

    def warn_of_strangers(self, quiet: bool) -> None:
        of_all = f"of the {len(self.names):,} items"
        if len(blank := np.sort(self.order[self.answers.is_blank & self.is_answered])):
            hint = " --min-familiarity 0.05 leaves such labels empty." * is_classifier(self.model)
            warn(
                f"No training item that votes has any similarity to {len(blank):,} {of_all}: "
                f"{listed([self.names[i] for i in blank])}. Their label is a default, which says "
                f"nothing about them.{hint}"
            )
        if self.answers.strangers is not None:
            count, expected = self.answers.strangers
            causes = _USUAL_CAUSES.get(
                self.data.kind, "another source, or classes that it never saw"
            )
            hint = " --min-familiarity 0.05 leaves their labels empty." * (not self.min_familiarity)
            warn(
                f"The model finds {count:,} {of_all} unfamiliar, where chance explains about "
                f"{math.ceil(expected):,}. Look for {causes}.{hint}"
            )
        if self.min_familiarity:
            note(f"Left without a label: {np.sum(~self.is_answered):,} {of_all}.", quiet)


def _listed(contributions: Sequence[Any]) -> str:
    return "; ".join(
        f"{item_name(part.index, part.id, part.item, part.label)} {part.value:+.3g}"
        for part in contributions
    )
