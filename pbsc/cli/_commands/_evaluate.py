"""pbsc evaluate and pbsc reproduce"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pbsc.cli._console import note, show, warn_unused
from pbsc.cli._flags import (
    DataArgument,
    Json,
    Prototypes,
    Reading,
    Running,
    Scheduler,
    Seed,
    Similarities,
    cluster,
    flag,
)
from pbsc.cli._outputs import check_output


def evaluate(
    data: DataArgument,
    *,
    similarity: Similarities = None,
    methods: Annotated[
        list[str] | None,
        flag(
            "NAMES",
            "With commas between. By default pbsc-a,pbsc-n,svm-features,knn, and for real targets "
            "svr,rvm. Also: sparse-pbsc, svm, svm-ovo, svm-hard, svm-clip, svm-flip, svm-shift, "
            "svm-square, svm-krein, svm-features-l1, svm-features-rbf, svm-features-cs, "
            "knn-weighted, rlsc, linear, rvc, rvr.",
            "--methods",
            "-m",
        ),
    ] = None,
    partitions: Annotated[
        str,
        flag(
            "N|FILE",
            "How many to draw, or a table of your own: IDs, then a column a partition that says "
            "train or test.",
        ),
    ] = "20",
    test_size: Annotated[
        float | None,
        flag("SIZE", "The share or number of test items in a drawn partition; 0.2 by default."),
    ] = None,
    folds: Annotated[int | None, flag("N", "Folds for tuning; 10 by default.", min=2)] = None,
    prototypes: Prototypes = None,
    seed: Seed = 0,
    json: Json = False,
    report: Annotated[Path | None, flag("FILE.html", "Write a page with the plots too.")] = None,
    scheduler: Scheduler = None,
    running: Running,
    reading: Reading,
) -> None:
    """Compare methods on the same partitions of the data.

    Each method is tuned on a partition's training part alone, and scored once on its test part.

    \b
    Example:
      pbsc evaluate hits.tsv --labels families.csv --report report.html
      pbsc evaluate mutag --similarity wl:rounds=3 --methods pbsc-a,svm --json
    """
    check_output(report, data, reading.labels, partitions)

    from pbsc import evaluation
    from pbsc.cli import _inputs
    from pbsc.cli._partitions import read_partitions
    from pbsc.cli._specs import parse_similarity

    wanted = parse_similarity(similarity)
    found = _inputs.load_data(data, reading.given(), wanted, running.quiet)
    target = _inputs.require_labels(found, data)
    chosen = _inputs.similarity_for(found, wanted, running.quiet)
    rows, columns = _inputs.training_order(found, chosen)
    splits = read_partitions(partitions, _inputs.row_names(found), rows)
    names = None if methods is None else ",".join(methods)
    if names is None:
        _inputs.warn_if_measurements(target)
    elif names.strip(", ") == "sparse-pbsc":
        warn_unused("folds", folds, "sparse-pbsc uses no folds")
    if not isinstance(splits, int):
        warn_unused("test-size", test_size, f"{partitions} gives the partitions")
    size = 0.2 if test_size is None else test_size
    with cluster(scheduler) as client, _inputs.naming_bad_items(found, chosen):
        result = evaluation.evaluate(
            _inputs.take(found.data, rows, columns),
            target[rows],
            names,
            chosen,
            splits,
            seed,
            test_size=int(size) if size.is_integer() else size,
            folds=folds or 10,
            prototypes=prototypes,
            n_jobs=running.jobs,
            client=client,
            verbose=running.verbose,
            report=report,
            title=Path(data).name,
        )
    if report is not None:
        note(f"Saved {report}.", running.quiet)
    show(result.to_json() if json else result)


def reproduce(
    table: Annotated[str, Argument(metavar="TABLE", help="table1, table2, graphs or strings.")],
    *,
    rows: Annotated[str | None, flag("NAMES", "Only these rows, with commas between.")] = None,
    seed: Seed = 0,
    cache: Annotated[Path | None, flag("FOLDER", "Where finished cells are kept.")] = None,
    resume: Annotated[bool, Option(help="Reuse the cells of an earlier run.")] = True,
    json: Json = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown.")] = False,
    scheduler: Scheduler = None,
    running: Running,
) -> None:
    """Run a table, and print our figures beside the published ones.

    Each finished cell is kept, so that an interrupted run goes on where it stopped.

    \b
    Example:
      pbsc reproduce table2
      pbsc reproduce table1 --rows tic-tac-toe --json
    """
    if json and markdown:
        raise ValueError("Pass --json or --markdown, not both.")

    from pbsc import evaluation
    from pbsc.evaluation import TABLES

    if table not in TABLES:
        raise ValueError(f"There is no table {table!r}. Use one of {', '.join(TABLES)}.")
    with cluster(scheduler) as client:
        result = evaluation.reproduce(
            table,
            rows=rows,
            random_state=seed,
            cache=cache,
            resume=resume,
            n_jobs=running.jobs,
            client=client,
            verbose=running.verbose,
        )
    show(result.to_json() if json else result.to_markdown() if markdown else result)
