"""pbsc fit"""

from pathlib import Path
from typing import Annotated

from pbsc.cli._console import note, show
from pbsc.cli._flags import (
    DataArgument,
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


def fit(
    data: DataArgument,
    *,
    output: Annotated[Path, flag("MODEL", "The file to save the model in.", "--output", "-o")],
    similarity: Similarities = None,
    method: Annotated[
        str | None,
        flag(
            "NAME",
            "pbsc-a (the default), pbsc-n, sparse-pbsc, or any other that evaluate takes. For "
            "real targets: svr (the default) or rvr.",
            "--method",
            "-m",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        flag("NAME=VALUE", "Fix a parameter, such as q=0.01 or class_weight=balanced.", "--set"),
    ] = None,
    prototypes: Prototypes = None,
    holdout: Annotated[
        float | None,
        flag(
            "SHARE", "Keep this share of the items out of the fit, and certify the error on them."
        ),
    ] = None,
    delta: Annotated[
        float | None, flag("P", "The chance that a certificate is wrong; 0.05 by default.")
    ] = None,
    folds: Annotated[int | None, flag("N", "Folds for tuning; 5 by default.", min=2)] = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    running: Running,
    reading: Reading,
) -> None:
    """Tune and fit a model, and save it.

    \b
    Example:
      pbsc fit known.fasta --labels families.csv -o families.pbsc
      pbsc fit names.xlsx --similarity spectrum:n=2 --holdout 0.2 -o names.pbsc
    """
    check_output(output, data, reading.labels)
    if str(output) == "-":
        raise ValueError("A model is saved to a file. Name one with -o.")
    for name, share in ("holdout", holdout), ("delta", delta):
        if share is not None and not 0 < share < 1:
            raise ValueError(f"--{name} {share:g} is not valid. Use a number between 0 and 1.")

    from pbsc.cli import _inputs, _training
    from pbsc.cli._facts import as_text, model_facts
    from pbsc.cli._model_notes import reading_to_keep
    from pbsc.cli._specs import parse_settings, parse_similarity
    from pbsc.io import save

    wanted, parameters = parse_similarity(similarity), parse_settings(settings or [], "--set")
    if prototypes is not None:
        parameters["prototypes"] = prototypes
    found = _inputs.load_data(data, reading.given(), wanted, running.quiet)
    model = _training.build(method, _inputs.require_labels(found, data), parameters)
    model.set_params(
        similarity=_inputs.similarity_for(found, wanted, running.quiet),
        cv=folds or 5,
        n_jobs=running.jobs,
        random_state=seed,
        verbose=running.verbose,
    )
    notes = reading_to_keep(found, reading.given())
    _training.check_abilities(model, scheduler is not None, holdout is not None)
    _training.warn_of_unused(model, folds, None if holdout else delta)
    delta = delta or 0.05
    with cluster(scheduler) as client, _inputs.naming_bad_items(found, model.similarity):
        notes |= _training.train(model, found, holdout, delta, client, running.quiet)
    model._notes_ = notes
    save(model.set_params(n_jobs=None, verbose=0), output)
    note(f"Saved {output}.", running.quiet)
    show(as_text(model_facts(model, delta, brief=True)))
