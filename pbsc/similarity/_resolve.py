"""From what the user passes as `similarity=` to measures."""

from typing import Any

from pbsc._advice import Argument, Message
from pbsc.similarity._base import Similarity
from pbsc.similarity._registry import as_measure


def is_auto(similarity: Any) -> bool:
    """Whether it is "auto" or "auto:KIND"."""
    return isinstance(similarity, str) and similarity.partition(":")[0] == "auto"


def searches(similarity: Any) -> bool:
    """Whether it is "auto" or "auto:KIND", or a list that holds one."""
    return any(map(is_auto, entries_of(similarity)))


def entries_of(similarity: Any) -> list[Any]:
    """Return the entries of a list, however nested, or else the one value."""
    if not isinstance(similarity, list | tuple):
        return [similarity]
    if not similarity:
        advice = ' is an empty list. Name at least one measure, or pass "auto".'
        raise ValueError(Message(Argument("similarity"), advice))
    return [entry for part in similarity for entry in entries_of(part)]


def resolve(similarity: Any, items: Any) -> list[Similarity]:
    """Return the distinct measures that `similarity=` stands for, before any power or blend."""
    measures = []
    for entry in entries_of(similarity):
        if is_auto(entry):
            from pbsc.similarity._auto import shortlist

            listed = shortlist(items, entry)
            measures += listed.measures + listed.one_strand
        else:
            measures.append(as_measure(entry))
    return list(dict.fromkeys(measures))
