"""One self-contained HTML page. Every piece of the user's text passes through `escape`."""

import base64
import io
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from typing import Any

from pbsc._advice import printable
from pbsc.evaluation import _text
from pbsc.evaluation._protocol import Comparison, diagnose, versions
from pbsc.evaluation._reports import _classes, _curves, _matrix_plots, _plots
from pbsc.evaluation._reports._drawing import MOST_NAMED_CLASSES, require_matplotlib

Panel = tuple[str, str, Callable[..., Any]]  # title, caption, and what draws it on `ax=`

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2530; background: #fff;
       max-width: 1080px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.7rem; margin: 0 }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .8rem; border-bottom: 1px solid #d9dee5 }
p { margin: .4rem 0 }
.quiet, figcaption, footer { color: #566170; font-size: .9rem }
.scroll { overflow-x: auto; margin: 1.4rem 0 .6rem }
.tall { max-height: 32rem; overflow-y: auto; margin-top: .6rem }
.tall th { position: sticky; top: 0; background: #fff }
.tall td { padding-block: .2rem; max-width: 18rem; overflow: hidden; text-overflow: ellipsis }
@media print { .tall { max-height: none } }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .4rem .7rem; text-align: right; border-bottom: 1px solid #e6e9ee;
         white-space: nowrap }
th { border-bottom: 2px solid #1d2530 }
tr > :first-child, .tall tr > :last-child { text-align: left }
ul { margin: .2rem 0 }
tr.best { background: #eaf3fb; font-weight: 600 }
.panels { display: grid; gap: 1.6rem 2rem;
          grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }
figure { margin: 0; break-inside: avoid }
figcaption strong { display: block; color: #1d2530; font-size: 1rem }
img { width: 100%; height: auto }
footer { margin-top: 2.5rem }
"""


def page(evaluation: Comparison) -> str:
    require_matplotlib()
    title = _safe(evaluation.title or "Comparison of methods")
    software = ", ".join(f"{name} {version}" for name, version in versions().items())
    notes = [*evaluation._notes(), "kept: training items needed to predict. seconds: all fits."]
    table = _text.html_table(evaluation._rows(), evaluation.best)
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body>",
        f"<h1>{title}</h1><p>{escape(evaluation._heading())}</p>",
        f'<div class="scroll">{table}</div>',
        *(f'<p class="quiet">{_safe(note)}</p>' for note in notes),
        _choices(evaluation),
        *(f"<p><strong>Warning.</strong> {_safe(text)}</p>" for text in evaluation.warnings),
        _section("The methods", list(_method_panels(evaluation))),
        _class_section(evaluation),
        _section("The similarity", list(_matrix_panels(evaluation))),
        f"<footer>{escape(software)}</footer></body></html>\n",
    ]
    return "\n".join(parts)


def _choices(evaluation: Comparison) -> str:
    items = "".join(f"<li>{_safe(line)}</li>" for line in evaluation._choices())
    return f'<div class="quiet">Chosen most often:<ul>{items}</ul></div>' if items else ""


def _class_section(evaluation: Comparison) -> str:
    if evaluation.classes is None:
        return ""
    caption = (
        f"For {evaluation.best}, over the test items of all partitions, with its worst class "
        "first. An item counts each time that it is tested."
    )
    table = _text.html_table(_classes.class_table(evaluation))
    return (
        f'<h2>The {len(evaluation.classes)} classes</h2><p class="quiet">{_safe(caption)}</p>'
        f'<div class="scroll tall" tabindex="0">{table}</div>'
    )


def _safe(text: str) -> str:
    return escape(printable(text))


def _method_panels(evaluation: Comparison) -> Iterator[Panel]:
    results = evaluation.methods.values()
    caption = "All methods had the same partitions and folds."
    yield "Error by partition", caption, partial(_plots.plot_errors, evaluation)
    if evaluation.classes is None:
        caption = "The best method, on the test items of all partitions."
        yield "Predictions", caption, partial(_plots.plot_predictions, evaluation)
        return
    n_classes = len(evaluation.classes)
    if n_classes <= MOST_NAMED_CLASSES:
        caption = "The best method, summed over partitions. Shades are shares of a row."
        yield "Confusion matrix", caption, partial(_plots.plot_confusion, evaluation)
    else:
        caption = "True and predicted class for the best method, summed over partitions."
        yield "Commonest mistakes", caption, partial(_classes.plot_commonest_confusions, evaluation)
    if _curves.has_curves(evaluation):
        averaged = "partitions" if n_classes == 2 else "classes, each against the rest"
        caption = f"The mean over the {averaged}."
        yield "ROC curves", caption, partial(_curves.plot_roc, evaluation)
        yield "Precision and recall", caption, partial(_curves.plot_precision_recall, evaluation)
    if any(result.probabilities is not None for result in results):
        caption = "In ten bins. Points below the diagonal are overconfident."
        yield "Calibration", caption, partial(_plots.plot_calibration, evaluation)
    if any(result._paths for result in results):
        caption = "Each partition (faint) and the mean; PBSC-N at its chosen C."
        yield "Error along q", caption, partial(_plots.plot_path, evaluation)


def _matrix_panels(evaluation: Comparison) -> Iterator[Panel]:
    if evaluation._sample is None:
        return
    label, K, y = evaluation._sample
    found = diagnose(K)
    order = "target" if evaluation.classes is None else "class"
    measure = "" if label == "precomputed" else f", under {label}"
    caption = f"{len(K)} of the {len(evaluation.target)} items{measure}."
    yield f"The matrix, ordered by {order}", caption, partial(_matrix_plots.plot_matrix, K, y)
    caption = f"Negative eigenvalue mass {found.negative_mass:.3g}. A kernel has none."
    yield "Spectrum", caption, partial(_matrix_plots.plot_spectrum, K)
    caption = f"Asymmetry {found.asymmetry:.3g}, on a scale from 0 (symmetric) to 1."
    yield "Asymmetry", caption, partial(_matrix_plots.plot_asymmetry, K)


def _section(heading: str, panels: list[Panel]) -> str:
    figures = "\n".join(_figure(*panel) for panel in panels)
    return f'<h2>{heading}</h2><div class="panels">{figures}</div>' if panels else ""


def _figure(title: str, caption: str, draw: Callable[..., Any]) -> str:
    # A bare Figure needs no display, and leaves the user's pyplot alone.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.4, 3.7), layout="constrained")
    draw(ax=figure.subplots())
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=170)
    data = base64.b64encode(image.getvalue()).decode()
    return (
        f"<figure><figcaption><strong>{title}</strong>{_safe(caption)}</figcaption>"
        f'<img alt="{title}" src="data:image/png;base64,{data}"></figure>'
    )
