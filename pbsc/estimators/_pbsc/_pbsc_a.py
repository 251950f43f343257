"""PBSC-A: the vote of least squared loss among the posteriors aligned with the prior."""

from typing import Any

from pbsc.estimators._pbsc._classifier import PBSCClassifier
from pbsc.estimators._pbsc._grids import Setting
from pbsc.estimators._pbsc._training import Batch
from pbsc.solvers import Solution, solve_pbsc_a_many


class PBSCA(PBSCClassifier):
    """A majority vote learnt from any bounded similarity, symmetric and definite or not.

    The vote is f(x) = w_0 + sum_i w_i similarity(x, x_i). Its weights minimise the mean of
    (1 - y f / q)^2 over the training items, with each |w_i| at most 1 / (voters + 1).

    Parameters
    ----------
    similarity : str, Similarity, callable or list, default="precomputed"
        "precomputed" takes a square matrix at `fit`, "distance" a square matrix of distances, and
        "features" a rectangular matrix of similarities to reference items. Anything else takes
        items: a measure or its name, a function `f(item, training_item)`, or a list of those or
        "auto" to choose on held-out items.
    q : float, list or "auto", default="auto"
        The margin to aim for. Smaller values regularise less.
    solver : {"auto", "descent"}, default="auto"
        The fastest solver, or the paper's.
    tol : float, default=1e-6
        The duality gap to stop at, relative to the objective at w = 0.
    max_iter : int, optional
        A cap on the solver's iterations for one problem.
    cv : int, splitter or list of (train, test), optional
        The folds for tuning and calibration. By default `PBSCA` uses 5 stratified, shuffled ones,
        and `PBSCN` leaves out one item at a time, in closed form.
    class_weight : dict or "balanced", optional
    multiclass : {"ovr", "ovo"}, default="ovr"
        One-vs-rest or one-vs-one. All the two-class problems share one `q_`.
    prototypes : int or "auto", optional
        How many training items vote. All are still fitted, in blocks, in bounded memory. "auto"
        lets all vote if their matrix fits in memory.
    prototype_selection : {"random", "greedy"}, default="random"
        At random within each class, or by forward selection on a subsample.
    n_jobs : int, optional
        Threads for similarities and folds. None means 1, and -1 all cores.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the prototypes.
    verbose : int, default=0
        1 shows the progress of a long fit; 2 also prints each setting's score.
    power : float, list or "auto", default=1
        Similarities s become sign(s) |s|^power, after any scaling.
    scoring : {"balanced_accuracy", "f1_macro"}, optional
        Also tunes the decision between classes for this score, on held-out votes.

    Attributes
    ----------
    classes_ : array
    coef_, intercept_ : arrays of shape (problems, voters) and (problems,)
        Two classes make one problem, in which `classes_[1]` is +1.
    support_ : array
        The index in the training set of each voter.
    q_, similarity_, power_
        What was chosen.
    cv_results_, similarity_scores_ : dict
        The held-out loss of each setting tried, and of each similarity.
    objective_, gap_ : float, or an array with a value a problem
        The objective reached, and a proven bound on its distance from the optimum.
    n_iter_ : int
    scale_ : float
        What a matrix was divided by to bring it within [-1, 1].

    Examples
    --------
    >>> from pbsc import PBSCA
    >>> words = ["walked", "jumped", "talked", "walking", "jumping", "talking"]
    >>> tenses = 3 * ["past"] + 3 * ["present"]
    >>> PBSCA(similarity="levenshtein").fit(words, tenses).predict(["played"]).tolist()
    ['past']
    """

    _SETTINGS = ("q",)
    _FOLD_SLACK = 1000  # this gap overstates the distance to the optimum about a hundredfold

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        q: Any = "auto",
        solver: str = "auto",
        tol: float = 1e-6,
        max_iter: int | None = None,
        cv: Any = None,
        class_weight: Any = None,
        multiclass: str = "ovr",
        prototypes: int | str | None = None,
        prototype_selection: str = "random",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
        scoring: Any = None,
    ) -> None:
        self.similarity = similarity
        self.q = q
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.cv = cv
        self.class_weight = class_weight
        self.multiclass = multiclass
        self.prototypes = prototypes
        self.prototype_selection = prototype_selection
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power
        self.scoring = scoring

    def _solve(
        self, batch: Batch, setting: Setting, tol: float, start: list[Solution] | None = None
    ) -> list[Solution]:
        return solve_pbsc_a_many(
            batch.design,
            batch.targets,
            setting.q,
            solver=self.solver,
            tol=tol,
            max_iter=self.max_iter,
            start=start,
            n_jobs=self.n_jobs,
        )
