"""The list of commands."""

from typing import Annotated

import typer

import pbsc
from pbsc.cli._commands import datasets, evaluate, fit, inspect, predict, reproduce, similarity
from pbsc.cli._console import guarded
from pbsc.cli._flags import with_flag_groups
from pbsc.cli._spelling import FLAGS

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help takes half the time
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"pbsc {pbsc.__version__}")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Classify strings, graphs, sets or pairwise scores, from any bounded similarity.

    \b
    Example:
      pbsc fit known.fasta --labels families.csv -o families.pbsc
      pbsc predict families.pbsc new.fasta
    """


for command in fit, predict, evaluate, inspect, similarity, datasets, reproduce:
    spread = with_flag_groups(command)
    FLAGS.update(spread.__annotations__)
    app.command()(guarded(spread))
