"""pbsc similarity"""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

from pbsc.cli._console import guarded, note, show, show_table
from pbsc.cli._flags import DataArgument, Reading, Running, flag
from pbsc.cli._outputs import check_output, file_or_none

_ENDINGS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".npy", ".npz")
_OF_THE_ROWS = ("labels", "label_column", "groups")


@guarded
def _print_measures() -> None:
    from pbsc.similarity import get, names

    for measure in map(get, names()):
        defaults = inspect.signature(type(measure)).parameters.values()
        options = ",".join(f"{one.name}={one.default}" for one in defaults)
        show(f"{measure.name:18}{measure.kind:10}{options}".rstrip())


def _list_measures(wanted: bool) -> None:
    if wanted:
        _print_measures()
        raise typer.Exit


def similarity(
    data: DataArgument,
    *,
    measure: Annotated[
        str | None,
        flag("NAME", "A measure, with options as in spectrum:n=4.", "--similarity", "-s"),
    ] = None,
    against: Annotated[
        str | None, flag("DATA", "The columns' items, such as a training set. By default DATA's.")
    ] = None,
    output: Annotated[
        Path | None, flag("FILE", f"Ends in {', '.join(_ENDINGS)}.", "--output", "-o")
    ] = None,
    labels_output: Annotated[Path | None, flag("FILE", "Write the rows' labels here too.")] = None,
    list_measures: Annotated[
        bool,
        typer.Option(
            "--list",
            help="List the measures and their options.",
            callback=_list_measures,
            is_eager=True,
        ),
    ] = False,
    running: Running,
    reading: Reading,
) -> None:
    """Write the matrix of similarities between items.

    A row is the item being classified, and a column a training item. Hits, pairs or a matrix are
    written as they are read, with no --similarity.

    \b
    Example:
      pbsc similarity known.fasta --similarity smith_waterman -o train.csv
      pbsc similarity new.fasta --against known.fasta -s smith_waterman -o test.csv
    """
    output = file_or_none(output)
    check_output(output, data, against, reading.labels)
    check_output(labels_output, data, against, reading.labels)
    if output is not None and not output.name.lower().endswith(_ENDINGS):
        raise ValueError(f"{output} must end in one of {', '.join(_ENDINGS)}.")
    if output and labels_output and output.resolve() == labels_output.resolve():
        raise ValueError("--output and --labels-output name the same file.")

    from pbsc.cli import _inputs
    from pbsc.cli._specs import parse_similarity
    from pbsc.io import matrix_rows, write_matrix, write_table

    wanted = parse_similarity(None if measure is None else [measure])
    found = _inputs.load_data(data, reading.given(), wanted, running.quiet)
    labels = _inputs.require_labels(found, data).tolist() if labels_output else []
    values, ids, columns = _matrix(found, against, wanted, running, reading)
    if output is None:
        show_table(matrix_rows(values, ids, columns))
    else:
        write_matrix(output, values, ids=ids, columns=columns)
        note(f"Saved {output}: {values.shape[0]:,} x {values.shape[1]:,}.", running.quiet)
    if labels_output:
        rows = zip(ids, labels, strict=True) if ids else zip(labels)
        write_table(labels_output, [["id", "label"] if ids else ["label"], *rows])


def _matrix(
    found: Any, against: str | None, wanted: Any, running: Running, reading: Reading
) -> Any:
    """Return the values, and the IDs of their rows and of their columns."""
    import numpy as np

    from pbsc._inputs import UserMatrix
    from pbsc.cli import _inputs
    from pbsc.cli._ordering import row_names
    from pbsc.io import with_absent
    from pbsc.similarity import Similarity, pairwise

    if found.kind in _inputs.MATRIX_KINDS:
        if wanted is not None or against is not None:
            raise ValueError(
                "The data is a matrix already. Leave out --similarity and --against to write it as "
                "it is, or pass --kind vector if its rows are feature vectors."
            )
        matrix = UserMatrix(found.data)
        matrix.largest_magnitude()  # names an entry that is not finite
        return (
            np.asarray(with_absent(found.data, found.kind), np.float64),
            matrix.row_ids,
            matrix.column_ids,
        )
    if not isinstance(wanted, Similarity):
        raise ValueError("Name one measure with --similarity. `pbsc similarity --list` shows them.")
    other = found
    if against is not None:
        flags = {k: v for k, v in reading.given().items() if k not in _OF_THE_ROWS}
        flags = {} if _inputs.is_data_set(against) else flags
        other = _inputs.load_data(against, flags, wanted, running.quiet)
    for side in found, other:
        _inputs.similarity_for(side, wanted, running.quiet)
    values = pairwise(found.data, other.data, wanted, n_jobs=running.jobs, verbose=running.verbose)
    columns = other.ids
    if found.ids and not columns and len(values) == values.shape[1]:
        columns = row_names(other)  # or they would be taken for the rows' own items
    return values, found.ids, columns
