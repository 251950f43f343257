"""The measures, by name."""

import difflib
import importlib
import inspect
from typing import Any

from pbsc.similarity._base import Similarity

# Each is imported on first use, so that strings do not wait for networkx, nor graphs for rapidfuzz.
MEASURES = {
    "levenshtein": "_strings._edit.Levenshtein",
    "damerau": "_strings._edit.Damerau",
    "hamming": "_strings._edit.Hamming",
    "lcs": "_strings._edit.LCS",
    "jaro_winkler": "_strings._edit.JaroWinkler",
    "token_set": "_strings._edit.TokenSet",
    "spectrum": "_strings._ngrams.Spectrum",
    "mismatch": "_strings._mismatch.Mismatch",
    "weighted_degree": "_strings._weighted_degree.WeightedDegree",
    "subsequence": "_strings._subsequence.Subsequence",
    "smith_waterman": "_strings._alignment.SmithWaterman",
    "needleman_wunsch": "_strings._alignment.NeedlemanWunsch",
    "compression": "_strings._compression.Compression",
    "containment": "_strings._ngrams.Containment",
    "wl": "_graphs._counting.WeisfeilerLehman",
    "wl_oa": "_graphs._counting.OptimalAssignment",
    "shortest_path": "_graphs._counting.ShortestPath",
    "histogram": "_graphs._counting.Histogram",
    "graph_edit": "_graphs._edit.GraphEdit",
    "jaccard": "_sets._measures.Jaccard",
    "dice": "_sets._measures.Dice",
    "overlap": "_sets._measures.Overlap",
    "weighted_jaccard": "_sets._measures.WeightedJaccard",
    "tversky": "_sets._measures.Tversky",
    "rbf": "_vectors._measures.RBF",
    "sigmoid": "_vectors._measures.Sigmoid",
    "cosine": "_vectors._measures.Cosine",
    "polynomial": "_vectors._measures.Polynomial",
    "callable": "_adapters.FromCallable",
    "from_distance": "_adapters.FromDistance",
    "symmetrised": "_symmetrised.Symmetrised",
}
ADAPTERS = ("callable", "from_distance", "symmetrised")


def names() -> list[str]:
    """Return the names of the measures, each of which `get` builds with no options."""
    return [name for name in MEASURES if name not in ADAPTERS]


def measure_class(name: str) -> type[Similarity]:
    if not isinstance(name, str) or name not in MEASURES:
        close = difflib.get_close_matches(str(name).lower(), MEASURES, n=1)
        raise ValueError(
            f"There is no similarity named {name!r}. "
            + (f"Did you mean {close[0]!r}? " if close else "")
            + f"The names are {', '.join(names())}."
        )
    module, attribute = MEASURES[name].rsplit(".", 1)
    return getattr(importlib.import_module(f"pbsc.similarity.{module}"), attribute)


def get(name: str, **options: Any) -> Similarity:
    """Return the measure of this name, with these options.

    Besides those of `names()` there are three adapters: `get("callable", function=f)`,
    `get("from_distance", distance=d, conversion="exponential")` and
    `get("symmetrised", measure=m)`.

    >>> get("spectrum", n=2)("night", "nacht")
    0.25
    """
    kind = measure_class(name)
    signature = inspect.signature(kind)
    try:
        signature.bind(**options)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "none"
        raise TypeError(f"{name}: {error}. Its options are: {known}.") from None
    measure = kind(**options)
    measure._validate()
    return measure
