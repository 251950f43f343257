"""The table: each task, the one line that we run on it, and its rivals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pbsc.evaluation._reproduction._fields import _programs as programs
from pbsc.evaluation._reproduction._fields import _rivals as rivals
from pbsc.evaluation._reproduction._fields import _tasks as tasks
from pbsc.evaluation._reproduction._fields._programs import Requirement


@dataclass(frozen=True)
class Contender:
    """A method. It sees the task's items as they are, or as "embeddings" or BLAST "hits"."""

    name: str
    build: Callable[[int], Any]  # from a seed
    sees: str = "items"
    needs: tuple[Requirement, ...] = ()


@dataclass(frozen=True)
class FieldRow:
    """`rival` is the field's everyday tool, and `peer` the strongest other that we can run."""

    name: str
    task: Callable[[int], tasks.FieldTask]  # from a seed
    ours: Contender
    rival: Contender
    peer: Contender | None = None
    metric: str = "accuracy"
    needs: tuple[Requirement, ...] = ()


def _pbscn(sees: str = "items", needs: tuple[Requirement, ...] = (), **options: str) -> Contender:
    def build(seed: int) -> Any:
        from pbsc.estimators import PBSCN

        return PBSCN(**options, random_state=seed)  # type: ignore[arg-type]

    written = ", ".join(f'{name}="{value}"' for name, value in options.items())
    return Contender(f"PBSCN({written})", build, sees, needs)


def _baseline(name: str, estimator: str, similarity: str) -> Contender:
    def build(seed: int) -> Any:
        from pbsc import baselines

        return getattr(baselines, estimator)(similarity=similarity, random_state=seed)

    return Contender(name, build)


_AUTO = _pbscn(similarity="auto")
_ON_HITS = _pbscn("hits", (programs.BLAST,), power="auto")
_TFIDF = Contender("TF-IDF + LinearSVC", rivals.tfidf_svm)
_MINILM = Contender(
    "MiniLM + logistic regression", rivals.logistic_on_vectors, "embeddings", (programs.MINILM,)
)
_BEST_HIT = Contender("best BLAST hit", rivals.best_hit, "hits", (programs.BLAST,))
_ALIGNING_SVM = _baseline("SVM on Smith-Waterman", "SimilaritySVC", "smith_waterman")
_BANKING = partial(tasks.published, "banking77")

_ROWS = [
    FieldRow("banking77-2000", partial(_BANKING, n_train=2000), _AUTO, _TFIDF, _MINILM),
    FieldRow("banking77", _BANKING, _AUTO, _TFIDF, _MINILM),
    FieldRow(
        "banking77-embeddings",
        _BANKING,
        _pbscn("embeddings", (programs.MINILM,), similarity="auto"),
        _MINILM,
    ),
    FieldRow(
        "surnames",
        tasks.surnames,
        _AUTO,
        Contender("TF-IDF + LinearSVC", partial(rivals.tfidf_svm, n=(1, 4))),
    ),
    FieldRow(
        "surnames-f1",
        tasks.surnames,
        _pbscn(similarity="auto", scoring="f1_macro"),
        Contender(
            "TF-IDF + balanced LinearSVC", partial(rivals.tfidf_svm, n=(1, 4), balanced=True)
        ),
        metric="macro-F1",
    ),
    FieldRow("scop40-12", tasks.large_superfamilies, _AUTO, _ALIGNING_SVM),
    FieldRow("scop40-12-hits", tasks.large_superfamilies, _ON_HITS, _BEST_HIT, _ALIGNING_SVM),
    FieldRow("scop40-200-hits", tasks.small_superfamilies, _ON_HITS, _BEST_HIT),
    FieldRow(
        "16s-other-strand",
        tasks.other_strand,
        _AUTO,
        Contender("nearest by Mash", rivals.nearest_by_mash, needs=(programs.MASH,)),
    ),
    FieldRow(
        "peptides",
        partial(tasks.published, "peptides"),
        _AUTO,
        Contender("random forest on k-mers", rivals.forest_on_kmers),
        metric="AUC",
    ),
    FieldRow(
        "bbbp",
        tasks.new_scaffolds,
        _pbscn(similarity="auto:molecule"),
        Contender("random forest on Morgan", rivals.forest_on_morgan),
        metric="AUC",
        needs=(programs.RDKIT,),
    ),
    *(
        FieldRow(
            name,
            partial(tasks.published, name),
            _pbscn(similarity="auto:series"),
            Contender("1-NN under DTW", rivals.nearest_by_dtw, needs=(programs.DTAIDISTANCE,)),
            Contender("MiniRocket", rivals.MiniRocketRidge, needs=(programs.SKTIME,)),
        )
        for name in ("gunpoint", "arrowhead", "italy-power-demand", "osuleaf")
    ),
    FieldRow(
        "enzymes",
        partial(tasks.by_protocol, "enzymes"),
        _AUTO,
        _baseline("our k-NN", "SimilarityKNN", "auto"),
    ),
    FieldRow(
        "enzymes-attributes",
        partial(tasks.folded, "enzymes-attributes"),
        _AUTO,
        Contender("random forest on mean attributes", rivals.forest_on_mean_attributes),
    ),
    FieldRow(
        "mutag",
        partial(tasks.by_protocol, "mutag"),
        _AUTO,
        _baseline("our SVM on features", "FeatureSVC", "auto"),
    ),
    FieldRow(
        "titanic",
        partial(tasks.folded, "titanic"),
        _pbscn(similarity="auto:record"),
        Contender("logistic regression", rivals.logistic_on_columns, needs=(programs.PANDAS,)),
        metric="AUC",
    ),
]
ROWS = {row.name: row for row in _ROWS}
