"""The measures, by name."""

import difflib
import importlib
import inspect
from typing import Any

from pbsc._advice import Message, Phrase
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
    "wasserstein": "_graphs._wasserstein.Wasserstein",
    "jaccard": "_sets._measures.Jaccard",
    "dice": "_sets._measures.Dice",
    "overlap": "_sets._measures.Overlap",
    "weighted_jaccard": "_sets._measures.WeightedJaccard",
    "tversky": "_sets._measures.Tversky",
    "rbf": "_vectors._measures.RBF",
    "sigmoid": "_vectors._measures.Sigmoid",
    "cosine": "_vectors._measures.Cosine",
    "polynomial": "_vectors._measures.Polynomial",
    "dtw": "_series._dtw.DynamicTimeWarping",
    "morgan": "_molecules._morgan.Morgan",
    "category": "_records._fields.Category",
    "number": "_records._fields.Number",
    "record": "_records._record.Record",
    "callable": "_adapters.FromCallable",
    "from_distance": "_adapters.FromDistance",
    "symmetrised": "_combined._symmetrised.Symmetrised",
    "power": "_combined._shaping.Power",
    "blend": "_combined._shaping.Blend",
}
# These wrap other measures or functions, or are the parts of a record.
ADAPTERS = (
    "callable",
    "from_distance",
    "symmetrised",
    "power",
    "blend",
    "record",
    "category",
    "number",
)


def names() -> list[str]:
    """Return the names of the measures that compare two items with no further options.

    Examples
    --------
    >>> names()[:2]
    ['levenshtein', 'damerau']
    """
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

    Parameters
    ----------
    name : str
        One of `names()`, or a measure that is built from others: "power", "blend", "symmetrised",
        "record" with its fields "category" and "number", "callable" or "from_distance".
    **options
        The measure's options. An unknown one raises an error that lists them.

    Returns
    -------
    Similarity

    Examples
    --------
    >>> get("spectrum", n=2)("night", "nacht")
    0.25
    >>> get("blend", measures=["hamming", "lcs"], weights=[3, 1])("abcd", "bcda")
    0.1875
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


def as_measure(similarity: Any) -> Similarity:
    """Return the one measure that a name, object or callable stands for."""
    if isinstance(similarity, type) and issubclass(similarity, Similarity):
        example = (
            f"get({similarity.name!r})"
            if similarity.name in MEASURES
            else f"{similarity.__name__}()"
        )
        raise TypeError(f"Pass a measure, such as {example}, and not its class.")
    if isinstance(similarity, Similarity):
        similarity._validate()
        return similarity._copy()  # so that a later `set_params` cannot change a fitted model
    is_auto = isinstance(similarity, str) and similarity.partition(":")[0] == "auto"
    if is_auto or isinstance(similarity, list | tuple):
        raise ValueError(
            Message(
                "Choosing among similarities needs labels, so only an estimator can do it. Name "
                "one measure here",
                Phrase(", or pass a fitted model's similarity_.", "."),
            )
        )
    if isinstance(similarity, str):
        return get(similarity)
    if callable(similarity):
        return get("callable", function=similarity)
    raise TypeError(
        "similarity must be a name, a measure from pbsc.similarity.get or a function of two "
        f"items, not {type(similarity).__name__}."
    )
