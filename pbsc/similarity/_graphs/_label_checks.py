"""Warnings about node labels that a measure cannot use as the user would expect."""

import itertools
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from pbsc._advice import Argument, Message, Phrase, warn

_LABELS_JUDGED = 2000
_FEWEST_JUDGED = 10
_FOR_NUMBERS = "wasserstein"


def ignoring_labels(part: str) -> Phrase:
    return Phrase(f"pass {part}_label=None", f"add :{part}_label=none to --similarity")


def warn_of_unsuited_labels(graphs: Sequence[Any], key: str) -> None:
    """Judge graphs, none of them empty, whose labels should be under this key."""
    first_nodes = (next(iter(graph.nodes(data=True)))[1] for graph in graphs)
    real, elsewhere = [], None
    for graph, node in zip(graphs, first_nodes, strict=True):
        if is_real(node.get(key)):
            real.append(graph)
        elif key not in node and elsewhere is None and (node or graph is graphs[0]):
            elsewhere = graph
    if elsewhere is not None:
        _warn_if_elsewhere(elsewhere, key)
    _warn_if_measurements(real, key)


def _comparing_numbers(key: Any) -> Argument | Phrase:
    if key == "attributes":
        return Argument("similarity", _FOR_NUMBERS)
    python = f'get("{_FOR_NUMBERS}", attributes={key!r})'
    return Phrase(python, f"--similarity {_FOR_NUMBERS}:attributes={key}")


def _warn_if_elsewhere(graph: Any, key: str) -> None:
    found = list(dict.fromkeys(itertools.chain.from_iterable(graph.nodes.values())))
    if not found or key in found:
        return
    if all(is_real(node.get(found[0])) for node in graph.nodes.values()):
        advice = Message("compare these numbers with ", _comparing_numbers(found[0]))
    else:
        python, shell = f'get("wl_oa", node_label={found[0]!r})', f"wl_oa:node_label={found[0]}"
        advice = Message("name one, as in ", Phrase(python, f"--similarity {shell}"))
    fact = f"The nodes have no {key!r}, so the graphs are compared as unlabelled. They do have "
    warn(Message(fact, f"{reprlib.repr(found)}: ", advice, ", or ", ignoring_labels("node"), "."))


def _warn_if_measurements(graphs: Sequence[Any], key: str) -> None:
    nodes = itertools.chain.from_iterable(graph.nodes.values() for graph in graphs)
    labels = [repr(node.get(key)) for node in itertools.islice(nodes, _LABELS_JUDGED)]
    if len(labels) >= _FEWEST_JUDGED and 2 * len(set(labels)) > len(labels):
        warn(
            Message(
                f"The nodes' {key!r} holds real numbers, nearly all distinct, but labels match "
                "only when they are equal. To compare them as numbers, use ",
                _comparing_numbers(key),
                ".",
            )
        )


def is_real(label: Any) -> bool:
    """Whether it is a float, or a row that holds one."""
    if isinstance(label, list | tuple) or (isinstance(label, np.ndarray) and label.ndim):
        return any(isinstance(entry, float | np.floating) for entry in label)
    return isinstance(label, float | np.floating)
