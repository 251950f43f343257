"""How a method did on each class, in forms that stay readable with hundreds of them."""

from typing import Any

import numpy as np

from pbsc._types import Floats, Indices
from pbsc.evaluation import _text
from pbsc.evaluation._protocol import Comparison
from pbsc.evaluation._reports._drawing import axes, classes_of, literal

_CONFUSIONS_SHOWN = 14


def confusion_counts(evaluation: Comparison, method: str) -> Indices:
    """Return a row a true class and a column a predicted one, summed over the partitions."""
    classes = classes_of(evaluation)
    found = np.concatenate(evaluation._result(method).predictions)
    counts = np.zeros((len(classes), len(classes)), dtype=np.intp)
    np.add.at(counts, tuple(np.searchsorted(classes, [evaluation._tested(), found])), 1)
    return counts


def class_table(evaluation: Comparison) -> _text.Rows:
    """Return the best method's figures and the others' F1, with its worst class first."""
    classes, best = classes_of(evaluation), evaluation.best
    counts = confusion_counts(evaluation, best)
    right, tested = counts.diagonal(), counts.sum(axis=1)
    figures = {
        "precision": _share(right, counts.sum(axis=0)),
        "recall": _share(right, tested),
        "F1": _f1(counts),
    }
    for name in evaluation.methods:
        if name != best:
            figures[f"F1 of {name}"] = _f1(confusion_counts(evaluation, name))
    sizes = np.bincount(np.searchsorted(classes, evaluation.target), minlength=len(classes))
    wrong = counts - np.diag(right)
    rows = [["class", "items", "tested", *figures, "most often taken for"]]
    for c in np.lexsort((-tested, figures["F1"], tested == 0)):
        rival = wrong[c].argmax()
        taken_for = f"{classes[rival]} ({wrong[c, rival]})" if wrong[c].any() else ""
        shares = (_text.number(values[c], ".3f") for values in figures.values())
        rows.append([str(classes[c]), str(sizes[c]), str(tested[c]), *shares, taken_for])
    return rows


def plot_commonest_confusions(evaluation: Comparison, *, ax: Any = None) -> Any:
    """Draw the best method's most frequent mistakes, which a large matrix would hide."""
    classes, wrong = classes_of(evaluation), confusion_counts(evaluation, evaluation.best)
    np.fill_diagonal(wrong, 0)
    order = np.argsort(-wrong, axis=None, kind="stable")[:_CONFUSIONS_SHOWN]
    true, found = np.unravel_index(order[wrong.flat[order] > 0], wrong.shape)
    pairs = zip(classes[true], classes[found], strict=True)
    names = [f"{literal(a)} \N{RIGHTWARDS ARROW} {literal(b)}" for a, b in pairs]
    ax = axes(ax)
    ax.barh(range(len(names)), wrong[true, found], color="C0")
    ax.set_yticks(range(len(names)), names, size="x-small")
    ax.set(ylim=(_CONFUSIONS_SHOWN - 0.5, -0.5), xlabel=f"Mistakes, of {wrong.sum():,}")
    ax.locator_params(axis="x", integer=True)
    return ax


def _f1(counts: Indices) -> Floats:
    return _share(2 * counts.diagonal(), counts.sum(axis=0) + counts.sum(axis=1))


def _share(part: Any, whole: Any) -> Floats:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)
