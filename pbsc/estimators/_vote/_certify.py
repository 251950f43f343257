"""From a fitted vote to a certificate: checking assumptions, and sharing out delta."""

from typing import Any

import numpy as np

from pbsc import bounds
from pbsc._advice import Argument, Learner, Message, Phrase
from pbsc._inputs import Reference
from pbsc._learning import problem_signs
from pbsc._types import Floats
from pbsc.bounds import LEAST_ITEMS, Certificate, check_size

KINDS = ("theorem1", "theorem5", "holdout", "compression")
C1_GRID = tuple(2.0**power for power in range(-12, 4))  # the best C1 is near sqrt(20 / m)

_LEARNERS = {
    "theorem1": ("PBSC-A", "PBSC-N"),
    "theorem5": ("PBSC-A",),
    "compression": ("SparsePBSC",),
}
_MISFITS = {
    "theorem1": Message(
        "it is for ",
        Learner("PBSCA"),
        " and ",
        Learner("PBSCN"),
        ", whose voters were not picked by their labels",
    ),
    "theorem5": Message(
        "it is for ",
        Learner("PBSCA"),
        ", where each training item and its opposite share a fixed weight",
    ),
    "compression": Message(
        "it is for ", Learner("SparsePBSC"), ", which depends on a few of its training items alone"
    ),
}
_FIXED_SIMILARITY = "a similarity depends on its two items alone and never on labels"
_FIXED_SETTINGS = "the settings passed to the estimator were fixed before the data was seen"


def holdout_certificate(errors: int, n_items: int, delta: float, grouped: bool) -> Certificate:
    caveat = ", if those are unrelated to each other: its training items came in groups"
    return Certificate(
        kind="holdout",
        bound=bounds.holdout(errors, n_items, delta),
        delta=delta,
        n_items=n_items,
        n_choices=1,
        evidence=f"it errs on {errors:,} of {n_items:,} held-out items" + caveat * grouped,
        assumptions=(
            "held-out and new items are independent draws from one distribution",
            "the held-out items played no part in fitting, tuning or choosing this model",
            _FIXED_SIMILARITY,
        ),
    )


def certificates_that_hold(
    model: Any, delta: float, holdout: tuple[int, int] | None = None, grouped: bool = False
) -> list[Certificate]:
    """Return those of any estimator. `holdout` is its errors on held-out items, and how many."""
    found = [] if holdout is None else [holdout_certificate(*holdout, delta, grouped)]
    if "certificate" in model._ABILITIES:
        kinds = ("compression", "theorem5", "theorem1")
        found += [model.certificate(kind, delta) for kind in kinds if not _obstacle(model, kind)]
    return found


def compression_certificate(model: Any, delta: float) -> Certificate:
    _require_assumptions(model, "compression")
    record = model._record_
    n_items, n_choices = record.n_items, record.n_choices
    n_picked, n_kept = record.n_picked, record.n_kept
    evidence = f"{n_picked:,} of its {n_items:,} training items determine it"
    if n_kept > n_picked:
        evidence += f", and it errs on {n_kept - n_picked:,} of the others"
    return Certificate(
        kind="compression",
        bound=bounds.compression(n_kept, n_items, delta / n_choices),
        delta=delta,
        n_items=n_items,
        n_choices=n_choices,
        evidence=evidence,
        assumptions=_training_assumptions(model),
    )


def theorem_certificate(model: Any, kind: str, delta: float, C1: float | None) -> Certificate:
    grid = C1_GRID if C1 is None else (check_size(C1, "C1"),)
    _require_assumptions(model, kind)
    record, q = model._record_, model.q_
    signs, sizes = _problems(model)
    n_choices = record.n_choices * len(sizes) * (len(grid) if kind == "theorem1" else 1)

    def bound_of(loss: float, kl: float, m: int) -> float:
        if kind == "theorem5":
            return bounds.theorem5(loss, m, q=q, delta=delta / n_choices)
        return min(bounds.theorem1(loss, kl, m, q=q, C1=c, delta=delta / n_choices) for c in grid)

    losses = np.maximum(record.loss, 0)  # PBSC-N's is a difference, and may round below 0
    each = np.array(list(map(bound_of, losses, record.kl, sizes)))
    n_items = record.n_items
    return Certificate(
        kind=kind,
        # An item of class c is misclassified only if one of the problems that hold c errs on it.
        bound=float(max(each[takes_part].sum() for takes_part in (signs != 0).T)),
        delta=delta,
        n_items=n_items,
        n_choices=n_choices,
        evidence=f"Theorem {kind[-1]} on the expected loss at q={q:.3g}, from {n_items:,} items",
        assumptions=(
            *_training_assumptions(model),
            "similarities stay within [-1, 1]",
            "every class occurs in the training set",
        ),
    )


def _problems(model: Any) -> tuple[Floats, list[int]]:
    """Return each class's label in each two-class problem, and each problem's number of items."""
    signs = problem_signs(len(model.classes_), model.multiclass_)
    return signs, ((signs != 0) @ model._record_.class_counts).tolist()


def _training_assumptions(model: Any) -> tuple[str, ...]:
    features = Reference(model).mode == "features"
    return (
        "training and new items are independent draws from one distribution",
        _FIXED_SIMILARITY,
        *["the columns were chosen independently of the training items"] * features,
        _FIXED_SETTINGS,
    )


def _require_assumptions(model: Any, kind: str) -> None:
    if (reason := _obstacle(model, kind)) is None:
        return
    others = [f'certificate("{other}")' for other in _LEARNERS if not _obstacle(model, other)]
    others.append('certificate("holdout", X=..., y=...) on items that fitting never saw')
    raise ValueError(
        Message(
            *(f'The "{kind}" certificate does not hold for this model: ', reason, ". "),
            Phrase(
                f"Use {', or '.join(others)}.", "Fit with --holdout for a certificate that holds."
            ),
        )
    )


def _obstacle(model: Any, kind: str) -> str | None:
    """Return why a bound from the training items does not apply, or None if it does."""
    record = model._record_
    if record.learner not in _LEARNERS[kind]:
        return _MISFITS[kind]
    if record.grouped:
        return "its items came in groups, and so were not independent draws"
    if record.auto_similarity and kind != "compression":
        return Message(
            Argument("similarity", "auto"),
            " took its short list from the data (to avoid that, pass a list of measures fixed "
            "beforehand)",
        )
    if record.fitted_measure:
        return (
            "its measure took a scale or a weight from the data (to avoid that, give that option "
            "a value fixed beforehand)"
        )
    if record.weighted:
        return "its items had unequal weights (sample_weight or class_weight)"
    if Reference(model).mode == "distance" or model.scale_ != 1:
        return (
            f"its scale, {model.scale_:g}, was taken from the data (to avoid that, convert the "
            "matrix to similarities in [-1, 1] by a rule fixed beforehand)"
        )
    if kind == "compression":
        return None
    if hasattr(model, "class_scale_"):
        return (
            "it bounds the error of the plain vote, and scoring moved the decision between classes"
        )
    if record.prototypes:
        return "with prototypes, the choice of voters depends on the labels"
    if min(_problems(model)[1]) < LEAST_ITEMS[kind]:
        return f"it needs at least {LEAST_ITEMS[kind]} training items in each two-class problem"
    return None
