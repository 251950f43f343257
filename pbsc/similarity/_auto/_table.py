"""The candidates for each kind of item, the most promising first. A new one is one more line.

`when` names a trait that the items must have (see `_profile.py`).
"""

import math
from typing import Any

AUTO_KINDS = ("text", "dna", "protein", "molecule", "series", "record")  # for "auto:KIND"
BUDGET, MAIN_BUDGET = 10.0, 300.0  # seconds, on one core


class Candidate:
    """A measure by name and options. A costly one is left out if it would exceed its `budget`.

    With `strands`, its twin under `both_strands=True` is a candidate too. `scaled` names an option
    that is set from the items, to a power of two.
    """

    def __init__(
        self,
        name: str,
        *,
        when: str = "",
        budget: float = BUDGET,
        strands: bool = False,
        scaled: str = "",
        **options: Any,
    ) -> None:
        self.name, self.options, self.when = name, options, when
        self.budget, self.strands, self.scaled = budget, strands, scaled


_BY_POSITION = Candidate("weighted_degree", degree=12, when="aligned")
_MANHATTAN: dict[str, Any] = {"distance": "cityblock", "conversion": "exponential"}
TABLE: dict[str, list[Candidate]] = {
    "text": [
        Candidate("weighted_jaccard", n=(1, 3), when="short"),
        Candidate("spectrum", n=(2, 4), weighting="binary", lowercase=True, pad=True, when="short"),
        Candidate("spectrum", n=(1, 4), weighting="log", when="short"),
        # A long text has nearly every short n-gram, so those would say little.
        Candidate("weighted_jaccard", n=4, when="long"),
        Candidate("spectrum", n=5, weighting="log", when="long"),
        Candidate("spectrum", n=1, unit="word", weighting="log", lowercase=True),
        Candidate(
            "spectrum", n=(1, 2), unit="word", weighting="binary", lowercase=True, when="long"
        ),
    ],
    "string": [
        _BY_POSITION,
        Candidate("spectrum", n=(1, 4), weighting="log", pad=True),
        Candidate("weighted_jaccard", n=(1, 3)),
        Candidate("levenshtein"),
        Candidate("spectrum", n=5, when="long"),
        Candidate("hamming", when="aligned"),
        Candidate("jaro_winkler", when="names"),
    ],
    "dna": [
        _BY_POSITION,
        Candidate("weighted_degree", degree=3, when="aligned"),
        Candidate("spectrum", n=5, lowercase=True, strands=True),
        Candidate("spectrum", n=8, lowercase=True, strands=True),
        Candidate("containment", n=8, lowercase=True, strands=True, when="unequal sizes"),
        Candidate("containment", n=16, lowercase=True, strands=True, when="long"),
        Candidate("mismatch", strands=True),
        Candidate("smith_waterman", matrix="dna", strands=True),
    ],
    "protein": [
        _BY_POSITION,
        Candidate("smith_waterman", budget=MAIN_BUDGET),
        Candidate("needleman_wunsch", budget=MAIN_BUDGET),
        Candidate("weighted_jaccard", n=(1, 2), lowercase=True),
        Candidate("spectrum", n=1, lowercase=True),
        Candidate("spectrum", n=(1, 3), weighting="log", lowercase=True),
        Candidate("spectrum", n=4, lowercase=True),
    ],
    "molecule": [
        Candidate("morgan", bits=None, counts=True),
        Candidate("morgan", radius=1, bits=None, counts=True),
        Candidate("shortest_path"),
    ],
    "graph": [
        Candidate("wasserstein", when="attributes"),
        Candidate("wl_oa", rounds=6),
        Candidate("wl_oa", rounds=2),
        Candidate("wl", rounds=4),
        Candidate("shortest_path"),
        Candidate("wl", rounds=1),
        Candidate("graph_edit"),
    ],
    "set": [
        Candidate("jaccard"),
        Candidate("weighted_jaccard", when="weights"),
        Candidate("dice"),
        Candidate("tversky", when="unequal sizes"),
        Candidate("overlap", when="unequal sizes"),
    ],
    "vector": [
        Candidate("rbf", scaled="gamma"),
        Candidate("cosine"),
        Candidate("from_distance", **_MANHATTAN, scaled="scale", when="dense"),
        Candidate("jaccard", when="indicators"),
        Candidate("weighted_jaccard", when="perhaps IDs"),
    ],
    "series": [
        Candidate("dtw", window=window, differences=differences, scaled="scale", budget=budget)
        for window, budget in ((0.1, MAIN_BUDGET), (0.0, math.inf), (1.0, BUDGET))
        for differences in (False, True)
    ],
    "record": [Candidate("record")],
}
