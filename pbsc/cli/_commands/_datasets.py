"""pbsc datasets"""

from typing import Annotated, Any

from typer import Argument

from pbsc.cli._console import show
from pbsc.cli._flags import Json


def datasets(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="Show this one's credit and notes.")
    ] = None,
    *,
    json: Json = False,
) -> None:
    """List the data sets that commands take by name.

    Nothing is downloaded until a set is used. Files are looked for in $PBSC_DATA, then in the
    user's cache.

    \b
    Example:
      pbsc datasets
      pbsc datasets splice
    """
    from pbsc.cli._fact_lines import as_text
    from pbsc.datasets import entries, entry_of
    from pbsc.evaluation import to_json

    rows: list[dict[str, Any]] = [
        {
            "name": entry.name,
            "kind": entry.kind,
            "items": entry.size,
            "data": entry.status,
            "credit": entry.credit,
            "note": entry.note,
        }
        for entry in (entries().values() if name is None else [entry_of(name)])
    ]
    if json:
        show(to_json(rows if name is None else rows[0]))
    elif name is not None:
        show(as_text(rows[0]))
    else:
        width = max(map(len, entries())) + 2
        for row in [{key: key for key in rows[0]}, *rows]:
            show(f"{row['name']:{width}}{row['kind']:10}{row['items']:>6}  {row['data']}")
