"""The graph measures, written straight from their definitions: no hashes, no merged nodes."""

import math
from collections import Counter
from fractions import Fraction
from statistics import mean

import networkx as nx
import numpy as np
from naive.bags import cosine
from scipy.optimize import linear_sum_assignment


def _colours(graph, rounds):
    """Return each node's colours, as nested tuples that spell out its subtrees."""
    graph = graph.to_directed()
    history = {u: [label] for u, label in graph.nodes(data="label")}
    for done in range(rounds):
        for u in graph:
            out = Counter((history[v][done], e) for _, v, e in graph.out_edges(u, data="label"))
            into = Counter((history[v][done], e) for v, _, e in graph.in_edges(u, data="label"))
            history[u].append((history[u][done], frozenset(out.items()), frozenset(into.items())))
    return [list(enumerate(colours)) for colours in history.values()]


def wl(a, b, rounds=3):
    return cosine(*(Counter(c for node in _colours(g, rounds) for c in node) for g in (a, b)))


def wl_oa(a, b, rounds=3):
    def best_matching(g, h):
        theirs = _colours(h, rounds)
        scores = np.array([[len(set(u) & set(v)) for v in theirs] for u in _colours(g, rounds)])
        return scores[linear_sum_assignment(scores, maximize=True)].sum()

    if not a or not b:
        return float(not a and not b)
    return best_matching(a, b) / math.sqrt(best_matching(a, a) * best_matching(b, b))


def _arcs(graph, label):
    return Counter(
        (label[u], ("edge", e), label[v]) for u, v, e in graph.to_directed().edges(data="label")
    )


def histogram(a, b):
    def features(graph):
        degree = graph.to_directed().out_degree
        label = {u: ("degree", degree[u]) if x is None else x for u, x in graph.nodes(data="label")}
        return Counter(label.values()) + _arcs(graph, label)

    return cosine(features(a), features(b))


def shortest_path(a, b):
    def features(graph):
        label = dict(graph.nodes(data="label"))
        paths = Counter(
            (label[u], d, label[v])
            for u, distances in nx.all_pairs_shortest_path_length(graph)
            for v, d in distances.items()
            if d > 1
        )
        return paths + _arcs(graph, label) or Counter(label.values())

    return cosine(features(a), features(b))


def _stars(graph):
    ends = {u: {"out": Counter(), "in": Counter(), "both": Counter()} for u in graph}
    for u, v, label in graph.edges(data="label"):
        ends[u]["out" if graph.is_directed() else "both"][label] += 1
        ends[v]["in" if graph.is_directed() else "both"][label] += 1
    return [(label, list(ends[u].values())) for u, label in graph.nodes(data="label")]


def assignment_cost(a, b):
    """Solve Riesen and Bunke's square problem, with a dummy for each insertion and deletion."""
    ours, theirs = _stars(a), _stars(b)
    n, m = len(ours), len(theirs)
    cost = np.full((n + m, n + m), np.inf)
    cost[n:, m:] = 0
    for i, (label, ends) in enumerate(ours):
        cost[i, m + i] = 1 + sum(x.total() for x in ends) / 2
        for j, (other, other_ends) in enumerate(theirs):
            pairs = zip(ends, other_ends, strict=True)
            edits = sum(max((x - y).total(), (y - x).total()) for x, y in pairs)
            cost[i, j] = (label != other) + edits / 2
    for j, (_, ends) in enumerate(theirs):
        cost[n + j, j] = 1 + sum(x.total() for x in ends) / 2
    return cost[linear_sum_assignment(cost)].sum()


def graph_edit(a, b):
    size = len(a) + len(b) + a.number_of_edges() + b.number_of_edges()
    return 1 - assignment_cost(a, b) / size if size else 1.0


def wasserstein(a, b, rounds, scale=0.2):
    """Nodes hold rows of numbers under "attributes"."""
    if not len(a) or not len(b):
        return float(len(a) == len(b))

    def slices(graph, attribute):
        values = {u: Fraction(row[attribute]) for u, row in graph.nodes(data="attributes")}
        for _ in range(rounds + 1):
            repeated, n = sorted([*values.values()] * 8), len(graph)
            yield [mean(repeated[k * n : (k + 1) * n]) for k in range(8)]
            around = {u: [values[v] for _, v in graph.edges(u)] or [values[u]] for u in graph}
            values = {u: (values[u] + mean(around[u])) / 2 for u in graph}

    shares = []
    for attribute in range(len(a.nodes[next(iter(a))]["attributes"])):
        left, right = list(slices(a, attribute)), list(slices(b, attribute))
        spreads = sum(mean(abs(x - mean(first)) for x in first) for first in (left[0], right[0]))
        for x, y in zip(left, right, strict=True):
            moved = mean(abs(p - q) for p, q in zip(x, y, strict=True))
            shares.append(moved and moved / (moved + spreads))
    return math.exp(-mean(shares) / scale)
