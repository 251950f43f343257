"""Which of a graph's named attributes the measures see, as "label" and as "attributes"."""

import math
import re
from typing import Any

from pbsc._advice import Argument, Message, warn
from pbsc.io._columns import as_one_line, key, names_in
from pbsc.io._messages import listed, refusal, shown
from pbsc.io._options import Options
from pbsc.io._tables import NUMBER

_GEPHI_COLOUR = {"r", "g", "b"}
_GEPHI_DRAWING = {"x", "y", "z", "size"}


def _attributes_of(graphs: list[Any], part: str) -> list[dict[str, Any]]:
    views = (
        graph.nodes(data=True) if part == "node" else graph.edges(data=True) for graph in graphs
    )
    return [element[-1] for view in views for element in view]


def choose_label(graphs: list[Any], part: str, wanted: str | None) -> None:
    """Make the attribute that is wanted the "label" of each node or edge."""
    elements, option = _attributes_of(graphs, part), f"{part}_label"
    names = sorted({name for attributes in elements for name in attributes})
    if wanted is None:
        # Real numbers are no labels, and networkx keeps an edge's XML id among its attributes.
        usable = {n for one in elements for n, value in one.items() if not isinstance(value, float)}
        usable -= {"attributes"} if part == "node" else {"id", "weight"}
        if usable and "label" not in names:
            choices = sorted(usable, key=lambda name: ("label" not in key(name), name))
            cause = f"The {part}s have no 'label'. To use one of {listed(choices)}, pass "
            warn(Message(cause, Argument(option, choices[0]), " or the like."))
    elif wanted not in names and elements:
        raise refusal(Argument(option, wanted), f" is not among {listed(names) or 'none'}.")
    elif wanted != "label":
        for attributes in elements:
            attributes.pop("label", None)
            if wanted in attributes:
                attributes["label"] = attributes[wanted]


def gather_attributes(graphs: list[Any], options: Options) -> dict[str, str]:
    """Give each node its real values as one tuple. Return the choice, as an option."""
    nodes = _attributes_of(graphs, "node")
    if options.node_attributes is None:
        names = _real_valued(nodes, options.node_label or "label")
    else:
        names = names_in(options.node_attributes)
    if not names:
        return {}
    rows = [[_numbers(node.get(name)) for name in names] for node in nodes]
    for position, name in enumerate(names):
        sizes = [len(row[position]) for row in rows]
        if 0 in sizes or len(set(sizes)) > 1:
            odd = sizes.index(0 if 0 in sizes else min(sizes))
            number, node = [(i, n) for i, graph in enumerate(graphs, 1) for n in graph][odd]
            raise refusal(
                f"Node {shown(node)} of graph {number} lacks numbers under {shown(name)}, which ",
                Argument("node_attributes"),
                " asks of every node.",
            )
    for node, row in zip(nodes, rows, strict=True):
        node["attributes"] = sum(row, ())
    return {"node_attributes": as_one_line(names)}


def _real_valued(nodes: list[dict[str, Any]], label: str) -> list[str]:
    """Return the names under which every node has a real number, but for how it is drawn."""
    names = {name for node in nodes for name in node} - {label}
    if "attributes" in names:  # a vector in one text, since GraphML has no type for lists
        sizes = {len(_numbers(node.get("attributes"))) for node in nodes}
        return ["attributes"] if len(sizes) == 1 and 0 not in sizes else []
    if names >= _GEPHI_COLOUR:
        names -= _GEPHI_DRAWING
    real = [
        name
        for name in names
        if all(isinstance(node.get(name), float) and math.isfinite(node[name]) for node in nodes)
    ]
    return sorted(real)


def _numbers(value: Any) -> tuple[float, ...]:
    """Return a number, or those that a text lists. Anything else gives none."""
    words = re.split(r"[\s,;]+", str(value).strip("[]() \n"))
    numbers = tuple(float(word) for word in words if NUMBER.fullmatch(word))
    return numbers if len(numbers) == len(words) and all(map(math.isfinite, numbers)) else ()
