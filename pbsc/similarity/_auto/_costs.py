"""What the costly measures take on one core, as measured on real data.

These are counted and never timed, so that the same items get the same candidates on any machine.
The measures that are not listed take time in proportion to an item's size, and are always tried.
"""

from typing import NamedTuple

import numpy as np

from pbsc._types import Floats
from pbsc.similarity._base import Similarity

# Fitting takes about this long for each pair anyway, so a measure that takes less is never dropped.
FREE_SECONDS_A_PAIR = 300e-9


class Cost(NamedTuple):
    """Nanoseconds times size^degree, to compare a pair and to prepare an item."""

    pair: float
    pair_degree: float
    item: float = 0.0
    item_degree: float = 1.0


_COSTS = {
    "smith_waterman": Cost(0.16, 2),
    "needleman_wunsch": Cost(0.16, 2),
    "levenshtein": Cost(0.03, 2),
    "mismatch": Cost(400, 0, item=400),
    "graph_edit": Cost(0.5, 2.5, item=7000),
    "shortest_path": Cost(50, 0, item=130, item_degree=2),
    "from_distance": Cost(0.4, 1),
    "dtw": Cost(0.6, 2),
}


def seconds(measure: Similarity, sizes: Floats, n_items: int, n_pairs: float) -> float:
    """Return about how long these pairs take. `sizes` are those of a sample of the items."""
    if (cost := _COSTS.get(measure.name)) is None:
        return 0.0
    pair = cost.pair * np.mean(sizes ** (cost.pair_degree / 2)) ** 2
    pair *= min(1, 2 * getattr(measure, "window", 1) + 0.05)
    item = cost.item * np.mean(sizes**cost.item_degree)
    strands = 2 if getattr(measure, "both_strands", False) else 1
    return float(strands * (n_pairs * pair + n_items * item) * 1e-9)
