"""Names that `Selection.n_choices` and `pbsc.similarity.searches` replace."""

from typing import Any

from pbsc.similarity import entries_of, searches

mentions_auto = searches


def count_similarities(similarity: Any) -> int:
    return len(entries_of(similarity))
