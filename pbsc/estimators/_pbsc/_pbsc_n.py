"""PBSC-N: the vote that trades squared loss against KL divergence from the prior."""

from typing import Any

from pbsc.estimators._pbsc._classifier import PBSCClassifier
from pbsc.estimators._pbsc._grids import Setting
from pbsc.estimators._pbsc._training import Batch
from pbsc.solvers import Solution, solve_pbsc_n_many


class PBSCN(PBSCClassifier):
    """A majority vote whose posterior is kept near the prior by a KL penalty.

    The weights minimise C * mean((1 - y f / q)^2) + KL over all posteriors on the voters and their
    opposites. At small C this is close to ridge regression, and at large C to the lasso.
    It is the learner to start with: it tunes in closed form, and does better on many classes.

    It has all the parameters and attributes of `PBSCA`, and these.

    Parameters
    ----------
    C : float, list or "auto", default="auto"
        The weight of the loss against the KL divergence.

    Attributes
    ----------
    C_ : float
        The C that was chosen.

    Examples
    --------
    >>> from pbsc import PBSCN
    >>> words = ["walked", "jumped", "talked", "walking", "jumping", "talking"]
    >>> tenses = 3 * ["past"] + 3 * ["present"]
    >>> PBSCN(similarity="levenshtein").fit(words, tenses).predict(["played"]).tolist()
    ['past']
    """

    _SAVED = ("C_",)
    _SETTINGS = ("q", "C")
    _FOLD_SLACK = 30

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        q: Any = "auto",
        C: Any = "auto",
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
        self.C = C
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
        return solve_pbsc_n_many(
            batch.design,
            batch.targets,
            *setting,
            solver=self.solver,
            tol=tol,
            max_iter=self.max_iter,
            start=start,
            n_jobs=self.n_jobs,
        )
