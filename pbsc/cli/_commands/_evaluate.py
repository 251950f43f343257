"""pbsc evaluate and pbsc reproduce"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from pbsc.cli._console import note, show, warn_unused
from pbsc.cli._flags import (
    DataArgument,
    Json,
    Linking,
    Metrics,
    Power,
    Prototypes,
    Reading,
    Running,
    Scheduler,
    Scoring,
    Seed,
    Settings,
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
    metrics: Metrics = None,
    power: Power = None,
    scoring: Scoring = None,
    settings: Settings = None,
    prototypes: Prototypes = None,
    seed: Seed = 0,
    json: Json = False,
    report: Annotated[Path | None, flag("FILE.html", "Write a page with the plots too.")] = None,
    scheduler: Scheduler = None,
    linking: Linking,
    running: Running,
    reading: Reading,
) -> None:
    """Compare methods on the same partitions of the data.

    Each method is tuned on a partition's training part alone, and scored once on its test part.

    \b
    Example:
      pbsc evaluate hits.tsv --labels families.csv --report report.html
      pbsc evaluate mutag --similarity wl:rounds=3 --methods pbsc-a,svm --metrics roc_auc --json
    """
    check_output(report, data, reading.labels, reading.groups, partitions)

    from pbsc import evaluation
    from pbsc.cli import _inputs, _ordering, _specs, _training
    from pbsc.cli._partitions import read_partitions

    if report is not None:
        evaluation.require_matplotlib()
    wanted = _specs.parse_similarity(similarity)
    found = _inputs.load_data(data, reading.given(), wanted, running.quiet)
    target = _inputs.require_labels(found, data)
    chosen = _inputs.similarity_for(found, wanted, running.quiet)
    rows, columns = _ordering.training_order(found, chosen)
    splits = read_partitions(partitions, _ordering.row_names(found), rows)
    compared = _methods(methods, settings, target, chosen, folds)
    if not isinstance(splits, int):
        warn_unused("test-size", test_size, f"{partitions} gives the partitions")
    size = 0.2 if test_size is None else test_size
    _training.link(found, chosen, linking, running.jobs, running.quiet)
    with cluster(scheduler) as client, _ordering.naming_bad_items(found, chosen):
        result = evaluation.evaluate(
            _ordering.take(found.data, rows, columns),
            target[rows],
            compared,
            chosen,
            splits,
            seed,
            test_size=int(size) if size.is_integer() else size,
            folds=folds or 10,
            prototypes=_specs.parse_prototypes(prototypes),
            n_jobs=running.jobs,
            client=client,
            verbose=running.verbose,
            title=Path(data).name,
            groups=None if found.groups is None else found.groups[rows],
            metrics=metrics and ",".join(metrics),
            power=_specs.parse_power(power),
            scoring=scoring,
        )
    try:
        show(result.to_json() if json else result)
    finally:  # neither is lost if the other cannot be written
        if report is not None:
            result._write_report(report)
            note(f"Saved {report}.", running.quiet)


def _methods(
    given: list[str] | None, settings: list[str] | None, target: Any, chosen: Any, folds: int | None
) -> Any:
    """Return what `evaluate` takes as `methods`."""
    from pbsc.cli._inputs import warn_if_measurements
    from pbsc.cli._specs import parse_settings
    from pbsc.cli._training import configured
    from pbsc.evaluation import build_methods, is_continuous

    names = None if given is None else ",".join(given)
    if names is None:
        warn_if_measurements(target)
    models = build_methods(names, is_continuous(target), chosen != "features")[0]
    if not any(model._ABILITIES & {"folds", "folds to compare"} for model in models.values()):
        warn_unused("folds", folds, f"{' and '.join(models)} uses no folds")
    return configured(models, parse_settings(settings, "--set")) if settings else names


def reproduce(
    table: Annotated[str, Argument(metavar="TABLE", help="The table to run.")],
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
    """Run a table, and print our figures beside the published ones, or beside each field's tool.

    TABLE is table1, table2, graphs, strings or fields. Each finished cell is kept, so that an
    interrupted run goes on where it stopped.

    \b
    Example:
      pbsc reproduce table2
      pbsc reproduce table1 --rows tic-tac-toe --json
    """
    if json and markdown:
        raise ValueError("Pass --json or --markdown, not both.")

    from pbsc import evaluation
    from pbsc.evaluation import TABLE_NAMES

    if table not in TABLE_NAMES:
        raise ValueError(f"There is no table {table!r}. Use one of {', '.join(TABLE_NAMES)}.")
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
