"""Flags that several commands share."""

import contextlib
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from pbsc._advice import warn

_CONNECT_SECONDS = 10


def flag(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, **settings)


DataArgument = Annotated[
    str,
    Argument(metavar="DATA", help="A file, a folder of graphs, or a name from `pbsc datasets`."),
]
Similarities = Annotated[
    list[str] | None,
    flag(
        "NAME",
        "A measure, with options as in spectrum:n=4; repeat it to choose among several. auto "
        "searches measures, powers and blends, and auto:KIND is told the kind: text, dna, "
        "protein, molecule, series or record. For a matrix: precomputed, distance (converts by "
        "1 - d / max d) or features. By default the data decides, and items get auto.",
        "--similarity",
        "-s",
    ),
]
Power = Annotated[
    str | None,
    flag("P", "Raise similarities to this power; 0.5,1,2 or auto choose one. By default 1."),
]
Scoring = Annotated[
    str | None,
    flag("NAME", "Tune the decision between classes for balanced_accuracy or f1_macro."),
]
Settings = Annotated[
    list[str] | None,
    flag("NAME=VALUE", "Fix a parameter, such as q=0.01 or class_weight=balanced.", "--set"),
]
Prototypes = Annotated[
    str | None,
    flag(
        "N|auto|all",
        "Let only N items vote, to save time and memory. With auto, the default, all vote unless "
        "their matrix would not fit in memory.",
    ),
]
Metrics = Annotated[
    list[str] | None,
    flag("NAMES", "scikit-learn's scorers to report too, such as roc_auc,f1_macro."),
]
Seed = Annotated[int, flag("N", "Seeds every random choice.", min=0, max=2**32 - 1)]
Scheduler = Annotated[str | None, flag("ADDRESS", "Compute on this Dask scheduler's workers.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


@dataclass(frozen=True)
class Running:
    """How a command works."""

    jobs: Annotated[int, flag("N", "Cores to use; -1 is all.", "--jobs", "-j")] = -1
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress or notes.")] = False

    def __post_init__(self) -> None:
        if self.jobs == 0:
            raise ValueError("--jobs 0 leaves no core to work on. Use 1 or more, or -1 for all.")

    @property
    def verbose(self) -> int:
        return int(not self.quiet)


@dataclass(frozen=True)
class Linking:
    """Groups that are made from a similarity."""

    link: Annotated[
        float | None,
        flag("S", "Group the items whose similarity is at least S, or distance at most S."),
    ] = None
    link_by: Annotated[
        str | None, flag("NAME", "The measure for --link, if it is not that of --similarity.")
    ] = None


@dataclass(frozen=True)
class Reading:
    """The keywords of `pbsc.io.read`."""

    labels: Annotated[Path | None, flag("FILE", "Labels, matched by ID or else by position.")] = (
        None
    )
    groups: Annotated[
        Path | None,
        flag("FILE", "A group for each item. A group stays on one side of every split."),
    ] = None
    group_column: Annotated[
        str | None, flag("COLUMN", "The groups: in --groups, else in --labels, else in the data.")
    ] = None
    format: Annotated[
        str | None,
        flag(
            "NAME",
            "csv, tsv, whitespace, xlsx, npy, npz, mat, libsvm, phylip, clustal, blast, mash, "
            "fastani, pairs, lines, jsonl, fasta, ts, smiles, sdf, tu or graphml. This and the "
            "flags below override a guess.",
        ),
    ] = None
    kind: Annotated[
        str | None,
        flag("NAME", "matrix, distance, string, set, graph, vector, series, molecule or record."),
    ] = None
    columns: Annotated[
        str | None, flag("NAMES", "The fields of a record, as in Age,Sex,Class:text.")
    ] = None
    id_column: Annotated[str | None, flag("COLUMN", "The IDs, by name or number from 1.")] = None
    label_column: Annotated[str | None, flag("COLUMN", "The labels, in --labels if given.")] = None
    text_column: Annotated[str | None, flag("COLUMN", "The texts.")] = None
    set_column: Annotated[str | None, flag("COLUMN", "The sets.")] = None
    score_column: Annotated[str | None, flag("COLUMN", "The scores of hits or pairs.")] = None
    set_separator: Annotated[str | None, flag("TEXT", "What parts the members of a set.")] = None
    node_label: Annotated[str | None, flag("NAME", "The GraphML attribute of node labels.")] = None
    edge_label: Annotated[str | None, flag("NAME", "The GraphML attribute of edge labels.")] = None
    node_attributes: Annotated[
        str | None, flag("NAMES", "The GraphML attributes that hold each node's numbers.")
    ] = None
    mirror: Annotated[
        bool | None, Option(help="Whether a pair that is listed one way holds both ways.")
    ] = None
    first_index: Annotated[int | None, flag("0|1", "Where LIBSVM's indices start.")] = None
    halfway_bits: Annotated[
        float | None, flag("BITS", "The BLAST bit score whose similarity is 1/2; 100 by default.")
    ] = None
    separator: Annotated[str | None, flag("MARK", "One of , ; | : tab space.")] = None
    decimal: Annotated[str | None, flag("MARK", "A point or a comma.")] = None
    encoding: Annotated[str | None, flag("NAME", "Such as utf-8 or cp1251.")] = None
    header: Annotated[bool | None, Option(help="Whether the first row holds names.")] = None
    skip_rows: Annotated[int | None, flag("N", "Lines to pass over first.")] = None
    sheet: Annotated[str | None, flag("NAME", "A workbook's sheet, by name or number.")] = None
    variable: Annotated[str | None, flag("NAME", "The matrix in a .npz or .mat file.")] = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


def require_share(name: str, value: float | None) -> None:
    if value is not None and not 0 < value < 1:
        raise ValueError(f"--{name} {value:g} is not valid. Use a number between 0 and 1.")


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter that is a dataclass into one flag a field, as Typer wants them."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        n: p.annotation for n, p in own.items() if dataclasses.is_dataclass(p.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in members.get(name, {name: own[name]}).values()
    ]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in members[name]})
        command(**values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


@contextlib.contextmanager
def cluster(address: str | None) -> Iterator[Any]:
    """Yield a Dask client, or None without an address."""
    if address is None:
        yield None
        return
    try:
        from dask.distributed import Client
    except ImportError:
        raise ImportError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and pass the address that it prints."
        ) from None
    with client:
        if not client.nthreads():
            warn(
                f"The scheduler has no workers yet, so this waits. Start some with `dask worker "
                f"{address}`.",
            )
        yield client
