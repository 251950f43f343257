"""What a model relies on and its file cannot hold: functions, measures' formulas, compressors."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from pbsc._advice import warn
from pbsc._inputs import takes_matrix
from pbsc.io._limits import damaged
from pbsc.io._models._encoding import functions_in, is_built_in, place_of

_PROBED_ITEMS = 3
_PROBE_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Absent:
    """Stands for a function that lost the comparison at fit, and was not handed in at load."""

    name: str

    def __call__(self, *_: Any) -> float:
        raise ValueError(
            f"{self.name} was not saved with the model. Pass it as pbsc.load(path, similarity=...)."
        )


def describe_functions(functions: list[Any], measure: Any) -> list[dict[str, Any]]:
    needed = functions_in(measure)
    return [{"name": _name(f), "needed": place_of(f, needed) is not None} for f in functions]


def handed_in(saved: list[dict[str, Any]], similarity: Any) -> list[Any]:
    """Return a function for each saved one, from all of them or from just those needed."""
    given = [] if similarity is None else functions_in(similarity)
    needed = [str(entry["name"]) for entry in saved if entry["needed"]]
    if similarity is not None and not saved:
        raise ValueError("It holds its own similarity. Leave out similarity=.")
    if len(given) == len(saved):
        return given
    if len(given) != len(needed):
        wanted = needed or [str(entry["name"]) for entry in saved]
        raise ValueError(
            f"It was fitted with your own {' and '.join(wanted)}, and a model file holds no code. "
            f"Load it in Python, with pbsc.load(path, similarity={_as_argument(wanted)})."
        )
    return [given.pop(0) if entry["needed"] else Absent(str(entry["name"])) for entry in saved]


def probe(state: dict[str, Any]) -> list[float]:
    """Return a few values of the measure, by which to know it again."""
    measure = state["similarity_"]
    if takes_matrix(measure) or not len(items := state["support_items_"]):
        return []
    spread = items[:: -(-len(items) // _PROBED_ITEMS)]
    return list(measure._compare(measure._prepare(spread)).ravel().tolist())


def versions_of(measure: Any) -> dict[str, str]:
    parts = [] if takes_matrix(measure) else filter(is_built_in, measure._walk())
    return {library: version for part in parts for library, version in part._versions().items()}


def warn_of_changes(state: dict[str, Any], versions: dict[str, Any], values: Any) -> None:
    measure = state["similarity_"]
    changed = {k: v for k, v in versions_of(measure).items() if versions.get(k) != v}
    for library, version in changed.items():
        warn(
            f"This model was saved with {library} {versions.get(library)}, and here it is "
            f"{version}. Its similarities, and so its predictions, may differ."
        )
    is_users = bool(functions_in(measure))
    with contextlib.nullcontext() if is_users else damaged("a pbsc model"):
        found = probe(state)
    if len(found) == len(values) and np.allclose(found, values, 0, _PROBE_TOLERANCE):
        return
    if is_users:
        warn(
            "The similarity handed in gives other values on the model's own items than it did "
            "when the model was saved. Pass the same function, or fit again."
        )
    elif not changed:
        warn(
            f"{measure} gives other values on the model's own items than it did when the model "
            "was saved, so a library has changed, and predictions may differ. Fit it again."
        )


def _name(function: Any) -> str:
    if isinstance(function, Absent):
        return function.name
    return str(getattr(function, "__name__", f"{type(function).__name__}(...)"))


def _as_argument(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"[{', '.join(names)}]"
