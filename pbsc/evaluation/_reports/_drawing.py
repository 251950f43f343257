"""What the plots share."""

from typing import Any

from pbsc._advice import printable
from pbsc.evaluation._protocol import Comparison

MOST_NAMED_CLASSES = 25
GUIDE = {"color": "0.6", "linewidth": 0.8, "zorder": 0}


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise ImportError("Plots and the report need matplotlib: pip install matplotlib.") from None


def axes(ax: Any) -> Any:
    if ax is None:
        require_matplotlib()
        from matplotlib import pyplot

        _, ax = pyplot.subplots(layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(label: Any) -> str:
    """Return a label that is short, and that matplotlib will not read as mathematics."""
    text = printable(" ".join(str(label).split()))
    return (text if len(text) <= 24 else f"{text[:21]}...").replace("$", r"\$")


def with_legend(ax: Any, lines: dict[str, Any]) -> Any:
    ax.legend(lines.values(), map(literal, lines), frameon=False, fontsize="small")
    return ax


def name_classes(ax: Any, places: Any, classes: Any) -> None:
    if len(classes) <= MOST_NAMED_CLASSES:
        names = [literal(label) for label in classes]
        crowded = max(map(len, names)) * len(names) > 30
        ax.set_xticks(places, names, **({"rotation": 45, "ha": "right"} if crowded else {}))
        ax.set_yticks(places, names)


def classes_of(evaluation: Comparison) -> Any:
    if evaluation.classes is None:
        raise ValueError("This plot needs classes. For regression, use plot_predictions.")
    return evaluation.classes
