"""The Weisfeiler-Lehman matrix of NCI1 against GraKeL, and `morgan` against RDKit, on one thread.

    python benchmarks/performance.py similarity_wl

Our time starts from networkx graphs. GraKeL gets its own input format, made before the clock runs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from performance_parts.harness import figure, table, timed

from pbsc import datasets
from pbsc.similarity import get, pairwise


def row(task: str, ours: Callable[[], Any], peer_name: str, peer: Callable[[], Any]) -> list[str]:
    (mine, K), (theirs, reference) = timed(ours, budget=1), timed(peer, budget=1)
    np.testing.assert_allclose(K, reference, atol=1e-12)
    return [task, figure(mine), peer_name, figure(theirs), f"{mine / theirs:.2f}"]


def against_grakel() -> list[str]:
    from grakel import Graph, WeisfeilerLehman

    def converted(graph: Any) -> Any:
        edges = {u: dict.fromkeys(around, 1.0) for u, around in graph.adjacency()}
        labels = dict(graph.nodes(data="label", default=0))
        return Graph(edges, node_labels=labels, graph_format="dictionary")

    graphs = list(datasets.load("nci1").data)
    theirs = [converted(graph) for graph in graphs]
    measure = get("wl", rounds=3, edge_label=None)  # GraKeL's WL ignores edge labels
    return row(
        f"`wl`, {len(graphs):,} graphs of NCI1, 3 rounds",
        lambda: pairwise(graphs, similarity=measure),
        "GraKeL",
        lambda: WeisfeilerLehman(n_iter=3, normalize=True).fit_transform(theirs),
    )


def against_rdkit() -> list[str]:
    from rdkit import Chem, DataStructs, rdBase
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    smiles = list(datasets.load("bbbp").data)

    def bulk() -> Any:
        generator = GetMorganGenerator(radius=2)
        with rdBase.BlockLogs():
            prints = [generator.GetFingerprint(Chem.MolFromSmiles(text)) for text in smiles]
        return np.array([DataStructs.BulkTanimotoSimilarity(one, prints) for one in prints])

    task = f"`morgan`, {len(smiles):,} SMILES of BBBP"
    return row(task, lambda: pairwise(smiles, similarity="morgan"), "RDKit, in bulk", bulk)


def section() -> str:
    header = ["Task", "pbsc (s)", "Peer", "Its time (s)", "Ratio"]
    return table(header, [against_grakel(), against_rdkit()])
