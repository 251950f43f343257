"""PBSC-N: the vote that trades squared loss against KL divergence from the prior."""

from typing import Any

from pbsc._types import Floats
from pbsc.estimators._pbsc._classifier import PBSCClassifier
from pbsc.estimators._pbsc._folds import Setting
from pbsc.solvers import Design, Solution, solve_pbsc_n


class PBSCN(PBSCClassifier):
    """A majority vote whose posterior is kept near the prior by a KL penalty.

    The weights minimise C * mean((1 - y f / q)^2) + KL over all posteriors on the voters and their
    opposites. At small C this is close to ridge regression, and at large C to the lasso.

    Parameters
    ----------
    C : float, list or "auto", default="auto"
        The weight of the loss against the KL divergence.

    The other parameters are those of `PBSCA`.

    Attributes
    ----------
    C_ : float
        The C that was chosen.

    The other attributes are those of `PBSCA`.
    """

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
        prototypes: int | None = None,
        prototype_selection: str = "random",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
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

    def _solve(
        self, design: Design, y: Floats, setting: Setting, tol: float, start: Solution | None
    ) -> Solution:
        return solve_pbsc_n(
            design,
            y,
            setting["q"],
            setting["C"],
            solver=self.solver,
            tol=tol,
            max_iter=self.max_iter,
            start=start,
            warn=False,
        )
