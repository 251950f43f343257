"""Small synthetic models of every class. The fixtures rest on `sample`: never change it."""

import contextlib
import datetime
import decimal
import fractions
import functools
import uuid
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
from scipy import sparse

import pbsc
from pbsc import baselines
from pbsc.io._data import NamedMatrix
from pbsc.io._models._fields import COMMON_FIELDS, COMMON_PARAMETERS, LAYOUTS
from pbsc.similarity import get, names
from pbsc.similarity._registry import ADAPTERS, measure_class

N_TRAIN, N_TEST = 24, 3
FIELDS = {"word": "lcs", "kind": "category", "size": "number"}
BLEND = get("blend", measures=[get("power", measure="spectrum", power=0.5), "lcs"], weights=[1, 3])

# The class, the kind of data, and the parameters.
CASES = {
    "pbsca": (pbsc.PBSCA, "strings", {"similarity": ["spectrum", "levenshtein"], "q": [0.1, 0.03]}),
    "pbsca-graphs": (pbsc.PBSCA, "graphs", {"similarity": "wl", "q": 0.05, "prototypes": 6}),
    "pbsca-distance": (pbsc.PBSCA, "distances", {"similarity": "distance", "q": 0.1}),
    "pbscn": (pbsc.PBSCN, "matrix", {"q": 0.1, "C": 10, "multiclass": "ovo"}),
    "sparse": (pbsc.SparsePBSC, "sets", {"similarity": get("tversky", alpha=0.7)}),
    "sparse-matrix": (pbsc.SparsePBSC, "matrix", {}),
    "rvc": (pbsc.RVC, "vectors", {"similarity": get("rbf", gamma=0.5)}),
    "rvr": (pbsc.RVR, "targets", {"similarity": get("rbf", gamma=0.5)}),
    "svr": (baselines.SimilaritySVR, "targets", {"similarity": "rbf", "C": 1, "epsilon": 0.1}),
    "svc": (baselines.SimilaritySVC, "matrix", {"C": 1, "repair": "square", "multiclass": "ovo"}),
    "features": (baselines.FeatureSVC, "features", {"similarity": "features", "C": [1, 10]}),
    "features-rbf": (baselines.FeatureSVC, "matrix", {"kernel": "rbf", "C": 1, "gamma": 0.5}),
    "rlsc": (baselines.RLSC, "strings", {"similarity": "lcs", "probability": False, "alpha": 1}),
    "linear": (baselines.LinearVote, "sets", {"similarity": "jaccard", "class_weight": {0: 2.0}}),
    "knn": (baselines.SimilarityKNN, "matrix", {"weights": "similarity"}),
    "pbscn-shaped": (pbsc.PBSCN, "matrix", {"power": 2, "scoring": "f1_macro"}),
    "pbscn-sparse-items": (pbsc.PBSCN, "sparse", {"similarity": "weighted_jaccard"}),
    "pbscn-records": (pbsc.PBSCN, "records", {"similarity": get("record", columns=FIELDS)}),
    "pbscn-blend": (pbsc.PBSCN, "strings", {"similarity": BLEND}),
}


def kind_for(name):
    """Return the kind of `sample` that suits a measure."""
    on_dna = name in ("mismatch", "smith_waterman", "needleman_wunsch")
    return "dna" if on_dna else f"{get(name).kind.removesuffix('s')}s"


def _case_of(name, kind=None, **options):
    return baselines.RLSC, kind or kind_for(name), {"similarity": get(name, **options), "alpha": 1}


# A saved model names its measure, so each formula is part of the format, as is each type of value.
# `compression` and `morgan` are left out, since their values belong to another library.
_MANHATTAN = get("from_distance", distance="cityblock", conversion="exponential", scale="median")
FROZEN = (
    CASES
    | {
        f"measure-{name}": _case_of(name)
        for name in names()
        if name not in ("compression", "morgan")
    }
    | {
        "measure-symmetrised": _case_of("symmetrised", "strings", measure="containment"),
        "measure-both-strands": _case_of("spectrum", "dna", both_strands=True),
        "measure-dtw-differences": _case_of("dtw", window=0.2, differences=True),
        "values": _case_of("jaccard", "members"),
        "pbsca-median": (pbsc.PBSCA, "vectors", {"similarity": _MANHATTAN, "q": 0.1}),
        "pbscn-auto": (pbsc.PBSCN, "dna", {"similarity": "auto"}),
        "pbscn-conformalized": (pbsc.PBSCN, "graphs", {"similarity": "wl", "scoring": "f1_macro"}),
        "sparse-auto": (pbsc.SparsePBSC, "strings", {"similarity": "auto:text"}),
        "pbscn-near": (pbsc.PBSCN, "near", {"similarity": "distance"}),
        "from-version-1": (None, "distances", {}),
    }
)
_MEMBERS = [
    *(None, True, 2**70, 0.1, float("inf"), 1j, "é", b"\xff", (1, "a"), frozenset({2}), range(3)),
    *(decimal.Decimal("1.5"), fractions.Fraction(1, 3), uuid.UUID(int=7)),
    *(datetime.date(2020, 1, 2), datetime.datetime(2020, 1, 2, 3, 4)),
]


@functools.cache
def sample(kind):
    """Return X, y and a few items to predict."""
    random, n = np.random.RandomState(0), N_TRAIN + N_TEST
    codes = np.arange(n) % 3
    points = np.eye(3)[codes] * 2 + random.randn(n, 3) / 2
    distances = np.linalg.norm(points[:, None] - points[:N_TRAIN], axis=2)
    scores = np.exp(-distances) * random.uniform(0.9, 1, distances.shape)
    ids = [f"id{i}" for i in range(n)]
    if kind == "matrix":
        known = ids[:N_TRAIN]
        X = NamedMatrix(scores[:N_TRAIN], known, known)
        return X, np.array(["a", "b", "c"])[codes[:N_TRAIN]], scores[N_TRAIN:]
    if kind == "near":
        near = sparse.csr_array(distances * (distances < 2))
        return near[:N_TRAIN], codes[:N_TRAIN], distances[N_TRAIN:]
    if kind == "dna":
        words, y, new = sample("strings")
        X = ["".join("ACGT"[ord(c) % 4] for c in word) for word in words + new]
        return X[:N_TRAIN], y, X[N_TRAIN:]
    if kind == "sparse":
        counts = random.poisson(0.1 + (np.arange(90) % 3 == codes[:, None]))
        return (
            sparse.csr_array(counts[:N_TRAIN]),
            codes[:N_TRAIN],
            sparse.csr_array(counts[N_TRAIN:]),
        )
    if kind == "series":
        X = [
            np.sin(np.arange(9 + i % 4) * (1 + c)) + random.randn() / 9 for i, c in enumerate(codes)
        ]
        return X[:N_TRAIN], codes[:N_TRAIN], X[N_TRAIN:]
    if kind == "records":
        words, y, new = sample("strings")
        X = [
            {"word": word, "kind": "ab"[i % 2] if i % 5 else None, "size": float(points[i, 0])}
            for i, word in enumerate(words + new)
        ]
        return X[:N_TRAIN], y, X[N_TRAIN:]
    endings = ["ed", "ing", "és"]
    X, y = {
        "strings": (
            ["".join(random.choice([*"walkjump"], 4)) + endings[c] for c in codes],
            np.array(endings)[codes],
        ),
        "molecules": ([f"{'C' * (1 + i % 5)}{'NOS'[c]}" for i, c in enumerate(codes)], codes),
        "sets": ([{int(c), ("pair", int(c)), f"x{random.randint(4)}"} for c in codes], codes),
        "graphs": ([_graph(c, 4 + i % 4) for i, c in enumerate(codes)], codes == 0),
        "vectors": (points, codes),
        "targets": (points, points @ [1.0, 0.5, -1.0]),
        "distances": (distances, codes > 0),
        "members": ([{*_MEMBERS[c::3], _MEMBERS[i % 16]} for i, c in enumerate(codes)], codes),
        "features": (5 * scores[:, :5], codes),
    }[kind]
    return X[:N_TRAIN], y[:N_TRAIN], X[N_TRAIN:]


def _graph(code, size):
    graph = (nx.path_graph, nx.cycle_graph, nx.star_graph)[code](size)
    nx.set_node_attributes(graph, {node: "CN"[node % 2] for node in graph}, "label")
    return nx.relabel_nodes(graph, {node: ("atom", node) for node in graph})


@functools.cache
def fitted(case):
    kind, data, parameters = FROZEN[case]
    if case == "from-version-1":
        return pbsc.load(Path(__file__).parent / "v1/pbsca-distance.pbsc")
    X, y, _ = sample(data)
    with warnings.catch_warnings(action="ignore"):
        if case != "pbscn-conformalized":
            return kind(**parameters).fit(X, y)
        model = kind(**parameters).fit(X[:15], y[:15], groups=np.arange(15) // 3)
    model._notes_ = {"n_items": 15}
    return model.conformalize(X[15:], y[15:])


def answers(model, X):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* have no similarity to any")
        return _answers(model, X)


def _answers(model, X):
    """Return all that a model can say of X."""
    methods = ("predict", "decision_function", "predict_proba")
    found = {name: getattr(model, name)(X) for name in methods if hasattr(model, name)}
    if hasattr(model, "_known_"):
        found |= {"familiarity": model.familiarity(X), "sets": model.predict_set(X, 0.2)}
    if isinstance(model, pbsc.RVR):
        found["std"] = model.predict(X, return_std=True)[1]
    if hasattr(model, "certificate"):
        found["explain"] = [
            [part.value for part in one.supporting[:1]] or [0] for one in model.explain(X)
        ]
        found["kl"] = model.posterior().kl
        for kind in "compression", "theorem1", "theorem5":
            with contextlib.suppress(ValueError):
                found[kind] = model.certificate(kind).bound
    return found


def field_texts(fields):
    texts = {name: rule.text for name, rule in fields.items()}
    return texts | {
        f"{name}.{part}": inner.text
        for name, rule in fields.items()
        for part, inner in (rule.parts or {}).items()
    }


def schema():
    """Return the current format's fields, and the options of each measure."""
    classes = {
        name: {"parameters": " ".join(sorted(layout.parameters))} | field_texts(layout.fields)
        for name, layout in LAYOUTS.items()
    }
    common = {"parameters": " ".join(sorted(COMMON_PARAMETERS))} | field_texts(COMMON_FIELDS)
    measures = {
        name: " ".join(measure_class(name)._get_param_names()) for name in [*names(), *ADAPTERS]
    }
    return {"classes": {"all": common} | classes, "measures": measures}
