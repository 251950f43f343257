"""Which training items a prediction rests on."""

import reprlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from pbsc._advice import printable
from pbsc._learning import problem_signs, winners
from pbsc._types import Floats


@dataclass(frozen=True, kw_only=True)
class Contribution:
    """One training item's part in a decision value: `value` is `weight` times `similarity`.

    `index` is its place in the training set (under "features", its column). `id`, `item` and
    `label` are None where the model does not know them.
    """

    index: int
    id: str | None
    item: Any
    label: Any
    similarity: float
    weight: float
    value: float

    def __str__(self) -> str:
        name = f"item {self.index}" if self.id is None else self.id
        label = "" if self.label is None else f" ({self.label})"
        text = f" {reprlib.repr(self.item)}" if isinstance(self.item, str) else ""
        return printable(
            f"{self.value:+.3g}  {name}{label}{text}, similarity {self.similarity:.3g}"
        )


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """One prediction, taken apart. `intercept`, the listed values and `rest` add up to `decision`.

    Attributes
    ----------
    label
        The predicted class.
    decision : float
        `decision_function`'s value, and with more than two classes the predicted class's. Under
        one-vs-one, whose scores count wins, it is the vote for `label` against `rival`.
    rival
        The class that came second.
    intercept : float
    supporting, opposing : tuple of Contribution
        The items that count most for `label` and against it, the strongest first. With two
        classes, a negative value counts for `classes_[0]`.
    rest : float
        The sum over the items that are not listed.
    """

    label: Any
    decision: float
    rival: Any
    intercept: float
    supporting: tuple[Contribution, ...]
    opposing: tuple[Contribution, ...]
    rest: float

    def __str__(self) -> str:
        return "\n".join(
            [
                f"{printable(self.label)}, with the decision value {self.decision:+.3g}",
                *(f"  for        {part}" for part in self.supporting),
                *(f"  against    {part}" for part in self.opposing),
                f"  the rest   {self.rest:+.3g}",
                f"  intercept  {self.intercept:+.3g}",
            ]
        )


def explain_block(model: Any, K: Floats, top: int | None) -> list[Explanation]:
    """Explain each row of similarities to the items in `support_`."""
    classes, scores = model.classes_.tolist(), model._decide(K)
    signs = problem_signs(len(classes), model.multiclass_)
    explanations = []
    for row, score, best in zip(K, scores, winners(scores), strict=True):
        if len(classes) == 2:
            second, problem, sign, direction = 1 - best, 0, 1.0, signs[0, best]
        else:
            second = np.where(np.arange(len(classes)) == best, -np.inf, score).argmax()
            pair = int(np.abs(signs[:, best] * signs[:, second]).argmax())
            problem = pair if model.multiclass_ == "ovo" else best
            sign, direction = signs[problem, best], 1.0
        weights, intercept = sign * model.coef_[problem], float(sign * model.intercept_[problem])
        if hasattr(model, "class_scale_") and (len(classes) == 2 or model.multiclass_ == "ovr"):
            weights = weights * model.class_scale_[problem]
            intercept = float(intercept * model.class_scale_[problem] + model.class_shift_[problem])
        values = weights * row
        sides = [_strongest(side * direction * values, top) for side in (1, -1)]
        supporting, opposing = (
            tuple(_contribution(model, j, row[j], weights[j]) for j in side) for side in sides
        )
        explanations.append(
            Explanation(
                label=classes[best],
                decision=intercept + float(values.sum()),
                rival=classes[second],
                intercept=intercept,
                supporting=supporting,
                opposing=opposing,
                rest=float(np.delete(values, sides[0] + sides[1]).sum()),
            )
        )
    return explanations


def _strongest(values: Floats, top: int | None) -> list[int]:
    positive = np.flatnonzero(values > 0)
    return positive[np.argsort(-values[positive], kind="stable")[:top]].tolist()


def _contribution(model: Any, column: int, similarity: float, weight: float) -> Contribution:
    ids, items = model.support_ids_, getattr(model, "support_items_", None)
    codes = model._record_.voter_classes
    # SciPy 1.13 has no single rows of sparse arrays.
    place = [column] if sparse.issparse(items) else column
    return Contribution(
        index=int(model.support_[column]),
        id=None if ids is None else ids[column],
        item=None if items is None else items[place],
        label=None if codes is None else model.classes_.item(codes[column]),
        similarity=float(similarity),
        weight=float(weight),
        value=float(weight * similarity),
    )
