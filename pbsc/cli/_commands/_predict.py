"""pbsc predict"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pbsc.cli._console import note, show_table, warn_unused
from pbsc.cli._flags import DataArgument, Metrics, Reading, Running, flag, require_share
from pbsc.cli._outputs import check_output, file_or_none


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from pbsc fit or pbsc.save.")],
    data: DataArgument,
    *,
    output: Annotated[
        Path | None,
        flag("FILE", "Write .csv, .tsv or .gz here, and print nothing.", "--output", "-o"),
    ] = None,
    min_familiarity: Annotated[
        float | None,
        flag(
            "P",
            "Add each item's familiarity, and leave the label empty where it is under P. About a "
            "share P of the items like the training items are.",
        ),
    ] = None,
    sets: Annotated[
        float | None,
        flag("ALPHA", "Add a set of classes that holds the true one with probability 1 - ALPHA."),
    ] = None,
    metrics: Metrics = None,
    explain: Annotated[
        bool,
        Option("--explain", help="Add the training items that count most for and against."),
    ] = False,
    top: Annotated[
        int | None, flag("N", "How many items --explain lists on each side; 3 by default.", min=1)
    ] = None,
    with_text: Annotated[
        bool, Option("--with-text", help="Add each string or set as a column.")
    ] = False,
    running: Running,
    reading: Reading,
) -> None:
    """Predict with a saved model.

    Prints CSV: id, label, then a probability a class. The file is read as the training file was.
    If it has labels, the error rate goes to standard error.

    \b
    Example:
      pbsc predict families.pbsc new.fasta -o predictions.csv
      pbsc predict families.pbsc new.fasta --min-familiarity 0.05 --sets 0.1
      pbsc predict names.pbsc new.csv --explain
    """
    output = file_or_none(output)
    check_output(output, model, data, reading.labels)
    if output is not None and output.suffix.lower() in (".xlsx", ".xls", ".json", ".npy", ".npz"):
        raise ValueError(f"Predictions are written as text. Name {output} .csv or .tsv instead.")
    require_share("min-familiarity", min_familiarity or None)
    require_share("sets", sets)
    warn_unused("groups", reading.groups, "prediction splits nothing")
    warn_unused("top", None if explain else top, "it goes with --explain")

    from pbsc._progress import whole_fit
    from pbsc.cli._model_notes import read_for
    from pbsc.cli._ordering import naming_bad_items
    from pbsc.cli._predictions import Predictions, check_abilities
    from pbsc.cli._scores import (
        compared_with_labels,
        metric_lines,
        wanted_metrics,
        warn_if_incomparable,
    )
    from pbsc.io import load, write_table

    estimator = load(model).set_params(n_jobs=running.jobs)
    check_abilities(estimator, explain, sets, min_familiarity)
    found = read_for(estimator, data, reading.given(), running.quiet)
    names = wanted_metrics(metrics, estimator, found, data)
    warn_if_incomparable(estimator, found, reading.labels)
    with whole_fit(running.verbose, title="Predicting"):
        with naming_bad_items(found, estimator.similarity_):
            predictions = Predictions(estimator, found, sets, min_familiarity)
        if with_text:
            predictions.add_text()
        if explain:
            predictions.add_explanations(top or 3)
    try:
        if output is None:
            show_table(predictions.rows())
        else:
            write_table(output, predictions.rows())
    finally:  # last, where they are seen, and also when `head` has stopped reading
        predictions.warn_of_strangers(running.quiet)
    for line in compared_with_labels(predictions):
        note(line, running.quiet)
    for line in metric_lines(names, predictions):
        note(line)
