"""How the parsed model.json of each format version becomes that of the next."""

from collections.abc import Callable
from typing import Any


def _from_version_1(document: dict[str, Any]) -> None:
    """Version 1 knew no powers, groups or measures that learn, and made sparse distances dense."""
    state = document["state"]
    state |= {"power_": 1.0, "left_out_": {"dict": []}}
    if state["similarity_"] == "distance":
        state["_absent_is_near_"] = True
    if "_record_" in state:
        facts = dict.fromkeys(("loss", "n_picked", "n_kept"))
        flags = dict.fromkeys(("prototypes", "auto_similarity", "grouped", "fitted_measure"), False)
        record = facts | flags | dict(state["_record_"]["dict"])
        state["_record_"] = {"dict": [list(pair) for pair in record.items()]}


MIGRATIONS: dict[int, Callable[[dict[str, Any]], None]] = {1: _from_version_1}
