import errno
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import (
    average_precision_score,
    confusion_matrix,
    precision_recall_fscore_support,
    roc_auc_score,
)

from pbsc import evaluation
from pbsc.evaluation import evaluate
from pbsc.evaluation._reports._classes import class_table

Figure = pytest.importorskip("matplotlib.figure").Figure


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text.append(data)


@pytest.fixture
def quick_images(monkeypatch):
    """Every label is still drawn, but small, and without the passes that place the axes."""
    save = Figure.savefig

    def quickly(figure, *arguments, **options):
        figure.set_layout_engine(None)
        save(figure, *arguments, **options | {"dpi": 20})

    monkeypatch.setattr(Figure, "savefig", quickly)


def test_the_page_is_self_contained_and_keeps_text_as_text(problem, tmp_path, quick_images):
    K, y = problem
    labels = np.where(y == "yes", "<b>", r"$\no{$")
    path, methods = tmp_path / "report.html", {"<b>a</b>": "pbsc-a", "_$^$": "knn"}
    evaluate(K, labels, methods, partitions=2, folds=3, n_jobs=1, report=path, title="<script>é")
    page = Page(path.read_text(encoding="utf-8"))
    assert not {"b", "script", "link"} & {tag for tag, _ in page.tags}
    assert {"<b>a</b>", "<script>é"} <= set(page.text)
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert [source[:15] for source in sources] == 9 * ["data:image/png;"]


def test_the_page_for_regression_on_features(problem, quick_images):
    K = problem[0]
    page = Page(evaluate(K[:, :5], K[:, 7], Ridge(), "features", 1, n_jobs=1).to_html())
    images = [attributes["alt"] for tag, attributes in page.tags if tag == "img"]
    assert images == ["Error by partition", "Predictions"]


def test_many_classes_get_a_row_each_and_no_confusion_matrix(quick_images):
    y = np.arange(90) % 30
    K = (y[:, None] // 2 == y // 2)[:, :30]
    html = evaluate(K, y, [RidgeClassifier()], "features", 1, n_jobs=1).to_html()
    assert html.count("<tr") == 2 + 31
    assert "Commonest mistakes" in html
    assert "Confusion matrix" not in html


def test_plots_draw_the_results_on_the_given_axes(problem):
    K, y = problem
    found = evaluate(K, y, "knn", partitions=3, n_jobs=1)
    result, axes = found.methods["knn"], Figure().subplots(3)
    assert evaluation.plot_errors(found, ax=axes[0]) is axes[0]
    assert axes[0].lines[0].get_xdata().tolist() == result.errors.tolist()

    evaluation.plot_confusion(found, ax=axes[1])
    true = np.concatenate([y[test] for _, test in found.partitions])
    expected = confusion_matrix(true, np.concatenate(result.predictions))
    assert [int(text.get_text()) for text in axes[1].texts] == expected.ravel().tolist()

    evaluation.plot_matrix(K, y, ax=axes[2])
    np.testing.assert_array_equal(axes[2].images[0].get_array()[:25, 25:], K[::2, 1::2])
    with pytest.raises(ValueError, match="tunes q"):
        evaluation.plot_path(found)


def test_missing_matplotlib_is_named_before_any_work(words, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        evaluate(*words, similarity=lambda a, b: pytest.fail("compared"), report=tmp_path / "r")


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_areas_under_the_curves_are_scikit_learns(problem, n_classes):
    K, y = problem[0], np.arange(50) % n_classes
    split = np.arange(30), np.arange(30, 50)
    found = evaluate(K, y, [RidgeClassifier()], partitions=[split], n_jobs=1)
    scores = found.methods["RidgeClassifier"].scores[0]
    true = y[30:] if n_classes == 2 else np.eye(3)[y[30:]]
    plots = {
        evaluation.plot_roc: roc_auc_score,
        evaluation.plot_precision_recall: average_precision_score,
    }
    for plot, area in plots.items():
        heights = plot(found, ax=Figure().subplots()).lines[0].get_ydata()
        assert heights.mean() == pytest.approx(area(true, scores), abs=2e-3)


def test_the_table_of_classes_is_scikit_learns_with_the_worst_first(problem):
    K, y = problem[0], np.array(list("abcd"))[np.arange(50) % 4]
    found = evaluate(K, y, "knn", partitions=4, n_jobs=1)
    true = np.concatenate([y[test] for _, test in found.partitions])
    predicted = np.concatenate(found.methods["knn"].predictions)
    rows = class_table(found)[1:]
    *shares, counts = precision_recall_fscore_support(true, predicted, labels=[r[0] for r in rows])
    assert [int(row[2]) for row in rows] == counts.tolist()
    np.testing.assert_allclose(np.array([row[3:6] for row in rows], float).T, shares, atol=5e-4)
    assert list(shares[2]) == sorted(shares[2])


def test_a_notebook_gets_a_table_and_a_terminal_no_escape_codes(problem):
    K, y = problem
    code = "\x1b[2J<b>"
    labels = np.where(y == "yes", code, "no")
    found = evaluate(K, labels, {code: "knn"}, partitions=1, n_jobs=1, title=code, metrics="f1")
    assert "\x1b" not in str(found)
    assert str(found).count(r"\x1b[2J<b>") == 3
    page = Page(found._repr_html_())
    assert [tag for tag, _ in page.tags if tag in ("table", "tr", "b")] == ["table", "tr", "tr"]
    assert f"{found.methods[code].mean:.4f}" in page.text


def test_a_report_that_cannot_be_written_loses_nothing(problem, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    monkeypatch.setattr(evaluation.Evaluation, "to_html", lambda _: "")
    with pytest.warns(UserWarning, match=r"page\.html: No space left"):
        found = evaluate(*problem, "knn", partitions=1, n_jobs=1, report=tmp_path / "page.html")
    assert found.methods["knn"].mean < 0.5
