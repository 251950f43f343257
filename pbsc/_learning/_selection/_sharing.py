"""Named measures that are powers, blends or other scales of one another share their pairs."""

from collections import Counter
from functools import cache

import numpy as np

from pbsc._inputs import Source, TrainingData
from pbsc._resources import fits_in_memory
from pbsc._types import Floats, Indices
from pbsc.similarity import Similarity


def sharing_pairs(data: TrainingData, measures: list[Similarity]) -> dict[Similarity, Source]:
    """Return sources that hold their matrices, for those measures that have a part in common."""
    uses = Counter(leaf for measure in measures for leaf in measure._leaves())
    related = [one for one in measures if any(uses[leaf] > 1 for leaf in one._leaves())]
    if not related or not fits_in_memory(data.whole_bytes + 8.0 * data.n_entries * uses.total()):
        return {}

    @cache
    def matrix_of(leaf: Similarity) -> Floats:
        return data.source(leaf).whole()

    def known(leaf: Similarity, positions: Indices) -> Floats:
        return matrix_of(leaf)[np.ix_(positions, positions)]

    sources = {}
    for measure in related:
        source = data.source(measure, known)
        assert isinstance(source.similarity, Similarity)
        sources[measure] = source.holding(
            source.similarity._from_leaves(lambda leaf: matrix_of(leaf).copy())
        )
    return sources
