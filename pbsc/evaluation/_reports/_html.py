"""One self-contained HTML page. Every piece of the user's text passes through `escape`."""

import base64
import io
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from typing import Any

from pbsc.evaluation._protocol import Comparison, diagnose, versions
from pbsc.evaluation._reports import _plots

Panel = tuple[str, str, Callable[..., Any]]  # title, caption, and what draws it on `ax=`

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2530; background: #fff;
       max-width: 1080px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.7rem; margin: 0 }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .8rem; border-bottom: 1px solid #d9dee5 }
p { margin: .4rem 0 }
.quiet, figcaption, footer { color: #566170; font-size: .9rem }
.scroll { overflow-x: auto; margin: 1.4rem 0 .6rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .4rem .7rem; text-align: right; border-bottom: 1px solid #e6e9ee;
         white-space: nowrap }
th { border-bottom: 2px solid #1d2530 }
tr > :first-child, tr > :last-child { text-align: left }
tr.best { background: #eaf3fb; font-weight: 600 }
.panels { display: grid; gap: 1.6rem 2rem;
          grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)) }
figure { margin: 0; break-inside: avoid }
figcaption strong { display: block; color: #1d2530; font-size: 1rem }
img { width: 100%; height: auto }
footer { margin-top: 2.5rem }
"""


def page(evaluation: Comparison) -> str:
    _plots.require_matplotlib()
    title = escape(evaluation.title or "Comparison of methods")
    software = ", ".join(f"{name} {version}" for name, version in versions().items())
    notes = [*evaluation._notes(), "kept: training items needed to predict. seconds: all fits."]
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body>",
        f"<h1>{title}</h1><p>{escape(evaluation._heading())}</p>",
        _table(evaluation),
        *(f'<p class="quiet">{escape(note)}</p>' for note in notes),
        *(f"<p><strong>Warning.</strong> {escape(text)}</p>" for text in evaluation.warnings),
        _section("The methods", list(_method_panels(evaluation))),
        _section("The similarity", list(_matrix_panels(evaluation))),
        f"<footer>{escape(software)}</footer></body></html>\n",
    ]
    return "\n".join(parts)


def _table(evaluation: Comparison) -> str:
    def cells(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    header, *rows = evaluation._rows()
    lines = [f"<tr>{cells('th', [*header, 'chosen most often'])}</tr>"]
    for row in rows:
        mark = ' class="best"' if row[0] == evaluation.best else ""
        lines.append(f"<tr{mark}>{cells('td', [*row, evaluation._usual(row[0])])}</tr>")
    return f'<div class="scroll"><table>{"".join(lines)}</table></div>'


def _method_panels(evaluation: Comparison) -> Iterator[Panel]:
    results = evaluation.methods.values()
    caption = "All methods had the same partitions and folds."
    yield "Error by partition", caption, partial(_plots.plot_errors, evaluation)
    if evaluation.classes is None:
        caption = "The best method, on the test items of all partitions."
        yield "Predictions", caption, partial(_plots.plot_predictions, evaluation)
        return
    caption = "The best method, summed over partitions. Shades are shares of a row."
    yield "Confusion matrix", caption, partial(_plots.plot_confusion, evaluation)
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
    yield f"The matrix, ordered by {order}", caption, partial(_plots.plot_matrix, K, y)
    caption = f"Negative eigenvalue mass {found.negative_mass:.3g}. A kernel has none."
    yield "Spectrum", caption, partial(_plots.plot_spectrum, K)
    caption = f"Asymmetry {found.asymmetry:.3g}, on a scale from 0 (symmetric) to 1."
    yield "Asymmetry", caption, partial(_plots.plot_asymmetry, K)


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
        f"<figure><figcaption><strong>{title}</strong>{escape(caption)}</figcaption>"
        f'<img alt="{title}" src="data:image/png;base64,{data}"></figure>'
    )
