"""SparsePBSC: a vote of a few items, whose number certifies its error rate."""

import sys
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from pbsc._advice import Argument, Learner, Message, warn
from pbsc._inputs import (
    Source,
    TrainingData,
    align_with_rows,
    checked_weights,
    encode_groups,
    encode_labels,
    weigh_classes,
)
from pbsc._learning import Selection, Task, Tuned, make_task, select
from pbsc._settings import positive_values, require_choice, require_positive
from pbsc._types import Indices
from pbsc.estimators._pbsc import LEAST_FIXED_Q, one_or_all, posterior_of, stacked
from pbsc.estimators._sparse._marks import mark_rows
from pbsc.estimators._sparse._picking import PickedSet, Rules, pick_to_learn
from pbsc.estimators._vote import FitRecord, VoteClassifier
from pbsc.similarity import searches
from pbsc.solvers import divergence, warn_if_short

# The picked items are the hardest ones, so they cannot calibrate, and no others may.
_SLOPE = 5.0  # log-odds of a clear vote
_SLOPE_OF_WINS = 3.0  # log-odds of one more pair won
_FINALISTS = 3


class SparsePBSC(VoteClassifier):
    """PBSC-A on a few items that it picks itself, with a certificate that needs no test set.

    It starts from one item of each class, adds those that it fits worst, refits on the picked
    items alone, and stops when all the others clear a margin (Pick-to-Learn). Only similarities
    to picked items are computed. The fewer it keeps, the lower `certificate("compression")` is.

    `predict_proba` agrees with `predict` but is not calibrated: on clean labels it is too
    doubtful.

    Parameters
    ----------
    similarity : str, Similarity, callable or list, default="precomputed"
        As for `PBSCA`. From a list, the measure that keeps the fewest items is chosen, and the
        certificate pays for the choice. "auto" lists its three best measures, with and without
        their powers but never in a blend, and the certificate pays for its whole table.
    power : float, list or "auto", default=1
        As for `PBSCA`. The certificate pays for every power that could have been chosen.
    q : float, list or "auto", default="auto"
        The margin to aim for. "auto" takes it from the picked items, and costs the certificate
        nothing. A list is chosen from, and paid for, like a list of similarities.
    margin : float, default=0.01
        The share of q that every item left out must clear. Larger values keep more items.
    max_items : int, default=1000
        A cap on the picked items. At the cap, each other item that is misclassified counts
        against the certificate, which stays valid.
    tol : float, default=1e-4
        The duality gap at which each refit stops.
    cv : ignored
        Nothing is cross-validated. It is accepted so that all estimators can be built alike.
    class_weight : dict or "balanced", optional
        Weighs the loss of each refit. "balanced" balances the picked items.
    multiclass : {"ovr", "ovo"}, default="ovr"
    n_jobs : int, optional
        Threads for similarities. None means 1, and -1 all cores.
    random_state : int, RandomState or None, default=0
        Seeds the marks that break ties. Keeping the best of several seeds voids the certificate.
    verbose : int, default=0
        1 shows the progress of long similarity computations; 2 also prints each candidate's size.

    Attributes
    ----------
    support_ : array
        The picked items' indices, in the order of picking: all that prediction needs. Under
        "features" every column votes, and this lists the columns.
    kept_ : array
        The rows that the certificate counts: the picked ones, then any errors left at the cap.
    marks_ : array
        The mark of each row in `kept_`.
    stopped_early_ : bool
        Whether the cap was reached with items still short of the margin.
    n_iter_ : int
        The number of refits.
    cv_results_, similarity_scores_ : dict
        The share of the items kept, as the loss of each q and of each similarity.

    The other attributes are those of `PBSCA`, for the last refit.

    Examples
    --------
    >>> from pbsc import SparsePBSC
    >>> words = [f"{number}{ending}" for number in range(500) for ending in ("ed", "ing")]
    >>> model = SparsePBSC(similarity="levenshtein").fit(words, 500 * ["past", "present"])
    >>> model.certificate("compression").bound < 0.05
    True
    """

    _ABILITIES: ClassVar[frozenset[str]] = frozenset({"explain", "certificate"})
    _SAVED: ClassVar[tuple[str, ...]] = ("kept_", "marks_", "stopped_early_")

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        q: Any = "auto",
        margin: float = 0.01,
        max_items: int = 1000,
        tol: float = 1e-4,
        cv: Any = None,
        class_weight: Any = None,
        multiclass: str = "ovr",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.q = q
        self.margin = margin
        self.max_items = max_items
        self.tol = tol
        self.cv = cv
        self.class_weight = class_weight
        self.multiclass = multiclass
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, marks: Any = None, groups: Any = None
    ) -> Self:
        """Pick items, and fit on them alone.

        Parameters
        ----------
        X : list of items, or matrix
            In a matrix, the rows are the items being classified and the columns the training items.
        y : array of labels
        sample_weight : array, optional
            An item of weight 0 is never picked. Unequal weights rule out the compression bound.
        marks : array, optional
            A random number for each row; the lowest wins a tie. By default it is a hash of the
            item or of its ID, or else is drawn. To repeat a fit on rows of a matrix without IDs,
            pass the marks that those rows had. Marks chosen by looking at the data void the
            compression bound.
        groups : array, optional
            A group for each item. The choice of a measure or a power holds groups out together.
            Items in groups are not independent draws, which rules out the compression bound.
        """
        require_positive(self.margin, "margin")
        require_positive(self.tol, "tol")
        require_positive(self.max_items, "max_items", whole=True)
        require_choice(self.multiclass, "multiclass", ("ovr", "ovo"))
        if (qs := positive_values(self.q, "q")) and qs[0] < LEAST_FIXED_Q:
            advice = f" is too small for float64. Use {LEAST_FIXED_Q} or more."
            raise ValueError(Message(Argument("q", qs[0]), advice))
        return self._fit_twin(X, y, sample_weight, groups, marks=marks)

    def _make_task(self, data: TrainingData, y: Any, sample_weight: Any) -> Task:
        """Leave out the class weights, which each refit takes from its own rows."""
        n_rows, ids = data.shape[0], data.row_ids
        self.classes_, codes = encode_labels(align_with_rows(y, ids, n_rows, "y"))
        if self.max_items < len(self.classes_):
            raise ValueError(
                Message(
                    Argument("max_items", self.max_items),
                    f" leaves no room for an item of each class. Use {len(self.classes_)} or more.",
                )
            )
        weights = weigh_classes(
            None, self.classes_, codes, checked_weights(sample_weight, ids, n_rows)
        )
        if searches(self.similarity) or len(positive_values(self.power, "power") or ()) != 1:
            return make_task(data, codes, len(self.classes_), weights)
        groups = encode_groups(data.groups, ids, n_rows)
        return Task(codes, len(self.classes_), weights, [], data.square, groups)

    def _select(self, data: TrainingData, task: Task) -> Selection:
        """The labels may pick the finalists freely, since the bound holds for the whole table."""
        choices = self.similarity, self.power
        return select(data, task, *choices, n_finalists=_FINALISTS, certified=True)

    def _loads_whole(self, source: Source) -> bool:
        return False

    def _way_out(self) -> str:
        return Message("Lower ", Argument("max_items"), " for a quicker fit.")

    def _load(self, source: Source, task: Task, marks: Any = None) -> Source:
        if not hasattr(self, "_marks"):  # they serve every similarity
            self._marks, self._ranks = mark_rows(source, task.y, marks, self.random_state)
        return source

    def _tune(self, K: Source, task: Task, comparing: bool) -> Tuned:
        """Run Pick-to-Learn to the end for each q. The loss is the share of the rows kept."""
        fixed = self.margin, self.max_items, self.tol, self.multiclass, self.class_weight
        runs = []
        for q in positive_values(self.q, "q") or (None,):
            runs.append(pick_to_learn(K, task, self._ranks, Rules(q, *fixed, self.classes_)))
            if (self.verbose or 0) > 1:
                print(f"{K}, q={q or 'auto'}: {len(runs[-1].kept)} kept", file=sys.stderr)
        losses = [len(run.kept) / len(task.y) for run in runs]
        results = {"q": [run.vote.q for run in runs], "loss": losses}
        return Tuned(min(losses), {"run": runs[np.argmin(losses)]}, results=results)

    def _refit(self, K: Source, task: Task, tuned: Tuned) -> None:
        """The chosen run's last refit is the model."""
        run = tuned.settings["run"]
        self.marks_ = self._marks[run.kept]
        del self._marks, self._ranks
        self._adopt(run, task, n_settings=len(tuned.results["q"]))
        self._warn(run)

    def _adopt(self, result: PickedSet, task: Task, n_settings: int) -> None:
        vote = result.vote
        n_voters = vote.weights.shape[1] - 1
        solutions = [solution for part in vote.solutions for solution in part]
        self.support_ = result.picked if task.square else np.arange(n_voters)
        self.kept_, self.stopped_early_ = result.kept, result.stopped_early
        self.coef_, self.intercept_ = vote.weights[:, 1:].copy(), vote.weights[:, 0].copy()
        self.q_, self.multiclass_, self.n_iter_ = vote.q, self.multiclass, result.n_fits
        self.objective_ = one_or_all([s.objective for s in solutions])
        self.gap_ = one_or_all([s.gap for s in solutions])
        counts_wins = self.multiclass == "ovo" and task.n_classes > 2
        self.platt_slope_ = _SLOPE_OF_WINS if counts_wins else _SLOPE / vote.size
        masses = [[np.full(len(s.weights), 1 / len(s.weights)) for s in p] for p in vote.solutions]
        self._record_ = FitRecord(
            learner="SparsePBSC",
            class_counts=np.bincount(task.y),
            weighted=bool(np.ptp(task.weights) > 0),
            n_settings=n_settings,
            n_picked=len(result.picked),
            n_kept=len(result.kept),
            kl=np.array([divergence(posterior_of(s)) for s in solutions]),
            mass=stacked(vote.batches, masses, n_voters),
        )

    def _renumber(self, rows: Indices, columns: Indices | None, X: Any) -> None:
        super()._renumber(rows, columns, X)
        self.kept_ = rows[self.kept_]

    def _warn(self, result: PickedSet) -> None:
        solutions = (solution for part in result.vote.solutions for solution in part)
        warn_if_short(max(solutions, key=lambda s: s.gap), "SparsePBSC's last refit")
        if result.stopped_early:
            warn(
                Message(
                    Learner("SparsePBSC"),
                    " reached ",
                    Argument("max_items", self.max_items),
                    f" and still misclassifies {len(result.kept) - len(result.picked):,} other "
                    "items, which count against its certificate. Raise that cap, or if the labels "
                    "are noisy, use ",
                    Learner("PBSCA"),
                    ".",
                ),
                ConvergenceWarning,
            )
