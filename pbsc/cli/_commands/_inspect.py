"""pbsc inspect"""

from typing import Annotated

from typer import Argument, Option

from pbsc.cli._console import show
from pbsc.cli._flags import Json, Reading, Running, flag, require_share


def inspect(
    source: Annotated[
        str, Argument(metavar="MODEL-OR-DATA", help="A saved model, a file or a data set's name.")
    ],
    *,
    similarity: Annotated[
        str | None,
        flag("NAME", "For items: a measure whose matrix to examine.", "--similarity", "-s"),
    ] = None,
    delta: Annotated[
        float | None, flag("P", "The chance that a certificate is wrong; by default as at fit.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="List every kept item, class and measure.")
    ] = False,
    json: Json = False,
    running: Running,
    reading: Reading,
) -> None:
    """Describe data or a saved model.

    Data: size, classes, range, asymmetry and negative eigenvalue mass. A model: its settings, the
    items it kept and its certificates.

    \b
    Example:
      pbsc inspect hits.tsv --labels families.csv
      pbsc inspect splice --similarity levenshtein
      pbsc inspect families.pbsc
    """
    from pbsc.cli import _facts, _inputs
    from pbsc.cli._fact_lines import as_text
    from pbsc.cli._specs import parse_similarity
    from pbsc.evaluation import to_json
    from pbsc.io import is_model, load
    from pbsc.similarity import is_auto

    require_share("delta", delta)
    if is_model(source):
        if similarity or reading.given():
            raise ValueError(f"{source} is a model. Leave out the flags that say how to read data.")
        facts = _facts.model_facts(load(source), delta)
    else:
        wanted = parse_similarity(None if similarity is None else [similarity])
        if is_auto(wanted) or isinstance(wanted, list):
            raise ValueError(
                "Name one measure with --similarity. `pbsc fit` chooses among several."
            )
        data = _inputs.load_data(source, reading.given(), wanted, running.quiet)
        chosen = _inputs.similarity_for(data, wanted, running.quiet)
        chosen = chosen if data.kind in _inputs.MATRIX_KINDS else wanted
        facts = _facts.data_facts(data, chosen, running.jobs, running.verbose)
    show(to_json(facts) if json else as_text(facts, everything))
