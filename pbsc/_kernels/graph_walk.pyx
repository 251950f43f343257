"""One pass over networkx graphs. It is compiled because it would cost more than the kernels."""

from pbsc._parallel import checkpoint

cdef enum:
    ARCS_BETWEEN_CHECKS = 1 << 18  # for Ctrl-C


cdef inline object label_of(data, key):
    if key is None:
        return None
    return (<dict>data).get(key) if type(data) is dict else data.get(key)


def walk(graphs, node_label, edge_label):
    """List the nodes, their labels and out-degrees, then the arcs' targets and labels.

    Nodes are numbered through all the graphs. A missing label is None.
    """
    cdef list nodes = [], labels = [], degrees = [], targets = [], arc_labels = []
    cdef dict adjacency, attributes, number
    cdef Py_ssize_t before, checked = 0
    cdef bint parallel
    for graph in graphs:
        adjacency, attributes = dict(graph.adjacency()), dict(graph.nodes(data=True))
        parallel, number = graph.is_multigraph(), {}
        for u in adjacency:
            number[u] = len(nodes)
            nodes.append(u)
            labels.append(label_of(attributes[u], node_label))
        for around in adjacency.values():
            before = len(targets)
            for v, data in around.items():
                if parallel:
                    for one in data.values():
                        targets.append(number[v])
                        arc_labels.append(label_of(one, edge_label))
                else:
                    targets.append(number[v])
                    arc_labels.append(label_of(data, edge_label))
            degrees.append(len(targets) - before)
            if before > checked + ARCS_BETWEEN_CHECKS:
                checked = before
                checkpoint()
    return nodes, labels, degrees, targets, arc_labels
