"""pbsc predict"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pbsc.cli._console import note, show_table, warn_unused
from pbsc.cli._flags import DataArgument, Reading, Running, flag
from pbsc.cli._outputs import check_output, file_or_none


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file from pbsc fit or pbsc.save.")],
    data: DataArgument,
    *,
    output: Annotated[
        Path | None,
        flag("FILE", "Write .csv, .tsv or .gz here, and print nothing.", "--output", "-o"),
    ] = None,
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
      pbsc predict names.pbsc new.csv --explain
    """
    output = file_or_none(output)
    check_output(output, model, data, reading.labels)
    if output is not None and output.suffix.lower() in (".xlsx", ".xls", ".json", ".npy", ".npz"):
        raise ValueError(f"Predictions are written as text. Name {output} .csv or .tsv instead.")

    from pbsc.cli._inputs import naming_bad_items
    from pbsc.cli._model_notes import read_for
    from pbsc.cli._predictions import Predictions
    from pbsc.io import load, write_table

    estimator = load(model).set_params(n_jobs=running.jobs)
    if explain and not hasattr(estimator, "explain"):
        raise ValueError("--explain is for models of pbsc-a, pbsc-n and sparse-pbsc.")
    found = read_for(estimator, data, reading.given(), running.quiet)
    with naming_bad_items(found, estimator.similarity_):
        predictions = Predictions(estimator, found)
    if with_text:
        predictions.add_text()
    if explain:
        predictions.add_explanations(top or 3)
    else:
        warn_unused("top", top, "it goes with --explain")
    if output is None:
        show_table(predictions.rows())
    else:
        write_table(output, predictions.rows())
    if score := predictions.score():
        note(score, running.quiet)
