"""PBSC-A: the vote of least squared loss among the posteriors aligned with the prior."""

from typing import Any

from pbsc._types import Floats
from pbsc.estimators._pbsc._classifier import PBSCClassifier
from pbsc.estimators._pbsc._folds import Setting
from pbsc.solvers import Design, Solution, solve_pbsc_a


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
        "auto" to choose by cross-validation.
    q : float, list or "auto", default="auto"
        The margin to aim for. Smaller values regularise less.
    solver : {"auto", "descent"}, default="auto"
        The fastest solver, or the paper's.
    tol : float, default=1e-6
        The duality gap to stop at, relative to the objective at w = 0.
    max_iter : int, optional
        A cap on the solver's iterations for one problem.
    cv : int, splitter or list of (train, test), optional
        The folds for tuning and calibration: 5 stratified, shuffled ones by default.
    class_weight : dict or "balanced", optional
    multiclass : {"ovr", "ovo"}, default="ovr"
        One-vs-rest or one-vs-one. All the two-class problems share one `q_`.
    prototypes : int, optional
        How many training items vote. All are still fitted, in blocks, in bounded memory.
    prototype_selection : {"random", "greedy"}, default="random"
        At random within each class, or by forward selection on a subsample.
    n_jobs : int, optional
        Threads for similarities and folds. None means 1, and -1 all cores.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the prototypes.
    verbose : int, default=0
        1 shows the progress of long similarity computations; 2 also prints each setting's score.

    Attributes
    ----------
    classes_ : array
    coef_, intercept_ : arrays of shape (problems, voters) and (problems,)
        Two classes make one problem, in which `classes_[1]` is +1.
    support_ : array
        The index in the training set of each voter.
    q_, similarity_
        What was chosen.
    cv_results_, similarity_scores_ : dict
        The cross-validated loss of each setting tried, and of each similarity.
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
        prototypes: int | None = None,
        prototype_selection: str = "random",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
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

    def _solve(
        self, design: Design, y: Floats, setting: Setting, tol: float, start: Solution | None
    ) -> Solution:
        return solve_pbsc_a(
            design,
            y,
            setting["q"],
            solver=self.solver,
            tol=tol,
            max_iter=self.max_iter,
            start=start,
            warn=False,
        )
