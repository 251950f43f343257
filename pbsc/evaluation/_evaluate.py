"""The partition protocol: every method on the same partitions and folds."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from pbsc._advice import warn
from pbsc.evaluation._protocol import Comparison, ProtocolData, make_plan, run_plan, sample_to_draw
from pbsc.evaluation._reports import page, require_matplotlib


class Evaluation(Comparison):
    """What `evaluate` returns. It prints as a table.

    Attributes
    ----------
    methods : a `MethodResult` for each method's name.
    partitions : the (train, test) positions, which all methods shared.
    target : each item's label, in the order of X's rows.
    classes : the sorted labels; None in regression.
    folds, seed : the number of folds asked for, and the seed that gives these results again.
    warnings : each distinct warning, with the methods that raised it.
    title : the name of the data, if one was given.
    groups : a number for each item's group, or None.
    notes : which methods were left out, or did not get the others' choices of similarity.
    """

    def to_html(self) -> str:
        """Return a self-contained page with the table and the plots. It needs matplotlib."""
        return page(self)

    def _write_report(self, path: str | os.PathLike[str]) -> None:
        content = self.to_html()
        try:
            Path(path).write_text(content, encoding="utf-8", errors="backslashreplace")
        except OSError as error:
            raise OSError(f"Cannot write the report to {path}: {error.strerror}.") from None


def evaluate(
    X: Any,
    y: Any,
    methods: Any = None,
    similarity: Any = None,
    partitions: Any = 20,
    random_state: Any = 0,
    *,
    test_size: float = 0.2,
    folds: int = 10,
    prototypes: int | str | None = None,
    n_jobs: int | None = -1,
    client: Any = None,
    verbose: int = 0,
    report: str | os.PathLike[str] | None = None,
    title: str = "",
    groups: Any = None,
    metrics: Any = None,
    power: Any = 1,
    scoring: str | None = None,
) -> Evaluation:
    """Compare methods on the same random partitions of the data.

    In each partition a method chooses its settings by cross-validation on the training part, is
    refitted on it, and is scored once on the test part.

    Parameters
    ----------
    X : list of items, or matrix
    y : array of labels, or of real targets
        Matched with X by ID where both have IDs.
    methods : list of names and estimators, or a dict from your own names to those
        See `method_names`. By default pbsc-a, pbsc-n, svm-features and knn; for real targets, svr
        and rvm. An estimator of this package that has its own `similarity` or `cv` keeps it. Any
        other gets rows of similarities to the training items, or the items if it vectorises them.
    similarity : as in `pbsc.PBSCA`
        By default "precomputed" for a square matrix and "auto" for anything else. Among several,
        each method chooses on each training part. Each pair of items is compared once.
    partitions : int, splitter or list of (train, test)
        How many to draw, or your own: positions, masks, or IDs as text.
    random_state : int, RandomState or None
        Seeds the partitions, the folds and the methods.
    test_size : float or int
        The share, or the number, of items that a drawn partition tests on.
    folds : int
        For tuning; fewer where a class is smaller.
    prototypes : int or "auto", optional
        Passed to pbsc-a and pbsc-n.
    n_jobs : int, optional
        All cores by default. It does not change the results.
    client : dask.distributed.Client, optional
        Its workers run the fits.
    verbose : int
        If not 0, progress goes to standard error.
    report : path, optional
        Where to write `Evaluation.to_html()`. The path and matplotlib are checked first. If
        writing fails all the same, there is a warning and the results are returned.
    title : str
        The data's name, for the table and the report.
    groups : array, optional
        A group for each item. No group is on both sides of a partition, or of a fold.
    metrics : list of names, or one string with commas, optional
        Names of scikit-learn's scorers, such as "roc_auc" or "f1_macro", to report as well.
    power : float, list of floats or "auto"
        As in `pbsc.PBSCA`, for every method that has no power of its own.
    scoring : {"balanced_accuracy", "f1_macro"}, optional
        Passed to pbsc-a and pbsc-n, which then tune their decision for it.

    Examples
    --------
    >>> words = [f"{stem}{end}" for stem in "abcdefghij" for end in ("ed", "ing")]
    >>> tenses = 10 * ["past", "present"]
    >>> evaluate(words, tenses, ["knn"], "levenshtein", n_jobs=1).methods["knn"].mean
    0.0
    """
    if report is not None:
        _check_report(Path(report))
    data = ProtocolData(X, similarity, n_jobs, verbose)
    plan = make_plan(
        data,
        y,
        methods,
        partitions,
        random_state,
        test_size,
        folds,
        prototypes=prototypes,
        groups=groups,
        metrics=metrics,
        power=power,
        scoring=scoring,
    )
    results, messages = run_plan(plan, n_jobs, client, verbose)
    splits = plan.splits
    evaluation = Evaluation(
        results,
        splits.partitions,
        splits.labels(np.arange(data.n_items)),
        splits.classes,
        folds,
        splits.seed,
        messages,
        title,
        sample_to_draw(plan, results),
        splits.groups,
        plan.notes,
    )
    if report is not None:
        try:
            evaluation._write_report(report)
        except OSError as error:
            warn(f"{error} The results are returned all the same; to_html() gives the page.")
    return evaluation


def _check_report(path: Path) -> None:
    require_matplotlib()
    if path.is_dir() or not path.parent.is_dir():
        raise OSError(f"Cannot write the report to {path}: name a file in a folder that exists.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(f"No permission to write the report to {path}. Choose another place.")
