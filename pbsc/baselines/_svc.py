"""The kernel SVM, with the similarity as its kernel."""

from typing import Any

from pbsc._learning import Task, Tuned
from pbsc._settings import positive_values
from pbsc._types import Floats
from pbsc.baselines._base import RivalClassifier
from pbsc.baselines._machines import Machines
from pbsc.baselines._margin import (
    Limits,
    binary_machines,
    cost_unit,
    costs_of,
    repaired,
    repaired_folds,
    search_costs,
    warn_if_short,
)
from pbsc.baselines._search import best_of, untuned


class SimilaritySVC(RivalClassifier):
    """A support vector classifier (libsvm) whose kernel is the similarity.

    An asymmetric matrix is symmetrised, with a warning, unless `repair="square"`.

    Parameters
    ----------
    C : float, list of floats or "auto"
        The cost of a margin violation; `numpy.inf` asks for a hard margin. "auto" walks the
        powers of ten from 1e-3 to 1e5 until the model stops changing or the error has turned.
        If the similarities span 0.1 or less, the grid moves up to match.
    repair : {"none", "clip", "flip", "shift", "square", "krein"}
        What to do about negative eigenvalues. Test rows get the same treatment.
    multiclass : {"ovr", "ovo"}
        One class against the rest, or every pair.
    probability : bool
        Whether to calibrate `predict_proba`. Without it, fixed settings need no folds.
    tol, max_iter
        libsvm's tolerance and iteration cap. The default cap grows with the number of items.
    similarity, power, class_weight, cv, n_jobs, random_state, verbose
        As in `pbsc.PBSCA`.

    Attributes
    ----------
    C_ : the chosen C.
    coef_, intercept_ : a row for each two-class problem, a column for each item of `support_`.
    cv_results_ : the settings tried, and their cross-validated error under "loss".
    """

    _SAVED = ("C_", "n_iter_")

    def __init__(
        self,
        similarity: Any = "precomputed",
        *,
        C: Any = "auto",
        repair: str = "none",
        multiclass: str = "ovr",
        probability: bool = True,
        tol: float = 1e-3,
        max_iter: int | None = None,
        class_weight: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: int = 0,
        power: Any = 1,
    ) -> None:
        self.similarity = similarity
        self.C = C
        self.repair = repair
        self.multiclass = multiclass
        self.probability = probability
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.power = power

    def _tune(self, K: Floats, task: Task, comparing: bool) -> Tuned:
        grid = positive_values(self.C, "C", allow_infinity=True)
        if not self._needs_folds(comparing, grid) and grid:
            return untuned(C=grid[0])
        trials = search_costs(
            lambda fold, C: self._solve(fold.matrix, fold.y, costs_of(fold.weights, C), False),
            repaired_folds(K, task, self.repair, type(self).__name__),
            grid,
            task,
            multiclass=self.multiclass,
            n_jobs=self.n_jobs,
            unit=cost_unit(K, self.repair),
        )
        return best_of(trials)

    def _refit(self, K: Floats, task: Task, tuned: Tuned) -> None:
        self.C_ = tuned.settings["C"]
        kernel = repaired(K, task, self.repair, type(self).__name__)
        machines = self._solve(kernel.gram, task.y, costs_of(task.weights, self.C_), True)
        warn_if_short(machines, self.C_, type(self).__name__)
        self.n_iter_ = machines.n_iter
        self._keep(kernel.coef(machines.coef), machines.intercept)
        self._warn_if_flattened(K, task, "C")

    def _solve(self, gram: Floats, y: Any, costs: Floats, final: bool) -> Machines:
        limits = Limits(self.tol, self.max_iter, final)
        return binary_machines(
            lambda signs, own_costs: limits.libsvm(gram, signs, own_costs, None),
            y,
            len(self.classes_),
            self.multiclass,
            costs,
            self.n_jobs,
        )
