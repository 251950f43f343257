"""pbsc fit"""

from pathlib import Path
from typing import Annotated, Any

from pbsc.cli._console import note, show, warn_unused
from pbsc.cli._flags import (
    DataArgument,
    Linking,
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
    require_share,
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
            "pbsc-a (the default), pbsc-n (quicker and often better with many classes), "
            "sparse-pbsc, or any other that evaluate takes. For real targets: svr (the default) "
            "or rvr.",
            "--method",
            "-m",
        ),
    ] = None,
    power: Power = None,
    scoring: Scoring = None,
    settings: Settings = None,
    prototypes: Prototypes = None,
    holdout: Annotated[
        float | None,
        flag(
            "SHARE",
            "Keep this share of the items out of the fit. They certify the error, and make "
            "--sets and --min-familiarity exact.",
        ),
    ] = None,
    delta: Annotated[
        float | None, flag("P", "The chance that a certificate is wrong; 0.05 by default.")
    ] = None,
    folds: Annotated[
        int | None, flag("N", "Tune on this many folds. By default the method decides.", min=2)
    ] = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    linking: Linking,
    running: Running,
    reading: Reading,
) -> None:
    """Tune and fit a model, and save it.

    \b
    Example:
      pbsc fit known.fasta --labels families.csv --method pbsc-n -o families.pbsc
      pbsc fit names.xlsx --similarity spectrum:n=2 --holdout 0.2 -o names.pbsc
    """
    check_output(output, data, reading.labels, reading.groups)
    if str(output) == "-":
        raise ValueError("A model is saved to a file. Name one with -o.")
    require_share("holdout", holdout)
    require_share("delta", delta)

    from pbsc.cli import _inputs, _training
    from pbsc.cli._fact_lines import as_text
    from pbsc.cli._facts import model_facts
    from pbsc.cli._model_notes import reading_to_keep
    from pbsc.cli._ordering import naming_bad_items
    from pbsc.cli._specs import parse_similarity
    from pbsc.io import save

    wanted = parse_similarity(similarity)
    parameters = _parameters(settings, power, scoring, prototypes)
    found = _inputs.load_data(data, reading.given(), wanted, running.quiet)
    model = _training.build(method, _inputs.require_labels(found, data), parameters)
    chosen = _inputs.similarity_for(found, wanted, running.quiet)
    model.set_params(similarity=chosen, cv=folds, random_state=seed)
    model.set_params(n_jobs=running.jobs, verbose=running.verbose)
    _training.check_abilities(model, scheduler is not None, holdout is not None)
    _training.warn_of_unused(model, folds, None if holdout else delta)
    _training.link(found, chosen, linking, running.jobs, running.quiet)
    with cluster(scheduler) as client, naming_bad_items(found, chosen):
        notes = _training.train(model, found, holdout, client, running.quiet)
    model._notes_ = reading_to_keep(found, reading.given()) | notes | {"delta": delta or 0.05}
    save(model.set_params(n_jobs=None, verbose=0), output)
    note(f"Saved {output}.", running.quiet)
    show(as_text(model_facts(model, delta, brief=True)))
    if lead := getattr(model, "_pbsc_n_lead_", None):
        errors = f"its held-out error is {lead[1]:.1%}, against {lead[0]:.1%}"
        note(f"--method pbsc-n would do better here: {errors}.", running.quiet)


def _parameters(
    settings: list[str] | None, power: str | None, scoring: str | None, prototypes: str | None
) -> dict[str, Any]:
    """Return the estimator's parameters. A flag of its own wins over --set."""
    from pbsc.cli._specs import parse_power, parse_prototypes, parse_settings

    parameters = parse_settings(settings or [], "--set")
    if power is not None:
        parameters["power"] = parse_power(power)
    if scoring is not None:
        parameters["scoring"] = scoring
    if prototypes is not None:
        parameters["prototypes"] = parse_prototypes(prototypes)
    if "prototypes" not in parameters:
        selection = parameters.get("prototype_selection")
        warn_unused("set prototype_selection", selection, "it goes with --prototypes")
    return {"prototypes": "auto"} | parameters
