"""One support vector problem, solved by scikit-learn's `SVC`, `SVR` or `LinearSVC`."""

import contextlib
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, SVR, LinearSVC

from pbsc._types import Floats
from pbsc.baselines._interrupt import interruptible

_CRAMMER_SINGER_CAP = 100_000
_CACHE_MEGABYTES = 500.0
_ONE_LIBLINEAR = threading.Lock()  # it shuffles with one global random generator


@dataclass
class Machines:
    """Linear functions, one a row, and how their solver ended."""

    coef: Floats
    intercept: Floats
    n_iter: int = 0
    capped: bool = False
    settled: bool = True  # a larger C would change nothing

    def votes(self, rows: Floats) -> Floats:
        return rows @ self.coef.T + self.intercept


def stack(parts: list[Machines]) -> Machines:
    return Machines(
        np.concatenate([part.coef for part in parts]),
        np.concatenate([part.intercept for part in parts]),
        max(part.n_iter for part in parts),
        any(part.capped for part in parts),
        all(part.settled for part in parts),
    )


def libsvm(
    gram: Floats, y: Floats, costs: Floats, tol: float, max_iter: int, epsilon: float | None = None
) -> Machines:
    """Fit signs, or with `epsilon` real targets. `costs` holds each row's C; 0 leaves it out."""
    rows = np.flatnonzero(costs)
    if epsilon is None and (constant := _constant_machine(y[rows], len(y))):
        return constant
    options = {"tol": tol, "max_iter": max_iter, "cache_size": _CACHE_MEGABYTES}
    kind = SVC if epsilon is None else SVR
    model = kind(
        kernel="precomputed", **options, **({} if epsilon is None else {"epsilon": epsilon})
    )
    model.random_state = _SEED_ZERO  # no option of SVR, which would draw from numpy's generator
    # The positive class goes first: on an indefinite kernel, libsvm's answer depends on the order.
    targets, sign = ((y < 0).astype(np.intp), -1) if epsilon is None else (y, 1)
    block = gram if len(rows) == len(y) else gram[np.ix_(rows, rows)]
    interruptible(lambda: _fit(model, block, targets[rows], costs[rows]), block.size)
    coef = np.zeros((1, len(y)))
    coef[:, rows[model.support_]] = sign * model.dual_coef_
    capped, inside = bool(model.fit_status_), bool((np.abs(coef[0, rows]) < costs[rows]).all())
    n_iter = int(np.max(model.n_iter_))
    return Machines(coef, sign * model.intercept_, n_iter, capped, inside and not capped)


def l1_machine(X: Floats, signs: Floats, costs: Floats, tol: float, max_iter: int) -> Machines:
    """Fit signs with the squared hinge loss and an L1 penalty."""
    rows = np.flatnonzero(costs)
    model = LinearSVC(penalty="l1", dual=False, tol=tol, max_iter=max_iter)
    constant = _constant_machine(signs[rows], X.shape[1])
    return constant or _liblinear(model, X[rows], signs[rows] > 0, costs[rows])


def crammer_singer(
    X: Floats, y: Any, n_classes: int, costs: Floats, tol: float, max_iter: int
) -> Machines:
    """Fit one function a class, jointly.

    liblinear has its own cap here, of 100,000 passes: `max_iter` only marks the result as capped.
    """
    rows = np.flatnonzero(costs)
    present, codes = np.unique(y[rows], return_inverse=True)
    # The functions sum to zero, so one that is always -1 never wins.
    coef, intercept = np.zeros((n_classes, X.shape[1])), np.full(n_classes, -1.0)
    if len(present) == 1:
        intercept[present] = 0
        return Machines(coef, intercept)
    model = LinearSVC(multi_class="crammer_singer", tol=tol, max_iter=max_iter)
    result = _liblinear(model, X[rows], codes, costs[rows])
    # Of two classes, LinearSVC keeps only the difference of their functions.
    halves = np.array([-0.5, 0.5]) if len(present) == 2 else np.ones(len(present))
    coef[present], intercept[present] = halves[:, None] * result.coef, halves * result.intercept
    votes = X[rows] @ coef[present].T + intercept[present]
    rivals = np.where(codes[:, None] == np.arange(len(present)), -np.inf, votes).max(axis=1)
    separated = bool((votes[np.arange(len(rows)), codes] - rivals > 1 - tol).all())
    if not 0 <= result.n_iter <= _CRAMMER_SINGER_CAP:  # scikit-learn 1.6 leaves the count unset
        return Machines(coef, intercept, 0, False, separated)
    return Machines(coef, intercept, result.n_iter, result.capped, separated)


def _constant_machine(signs: Floats, width: int) -> Machines | None:
    """Return the answer for a fold that lacks one of the two classes."""
    if (signs > 0).any() and (signs < 0).any():
        return None
    return Machines(np.zeros((1, width)), np.array([np.sign(signs.sum())]))


def _liblinear(model: LinearSVC, X: Floats, codes: Any, costs: Floats) -> Machines:
    def fit() -> None:
        with _ONE_LIBLINEAR:
            _fit(model, X, codes, costs)

    model.random_state = _SEED_ZERO
    interruptible(fit, np.inf)
    n_iter = int(model.n_iter_)
    return Machines(model.coef_, model.intercept_, n_iter, n_iter >= model.max_iter, settled=False)


class _SeedZero(np.random.RandomState):
    """Hands each solver the seed 0. Making a generator a fit costs as much as a small fit."""

    def randint(self, *_: Any, **__: Any) -> Any:
        return 0


_SEED_ZERO = _SeedZero(0)


def _fit(model: Any, X: Floats, y: Any, costs: Floats) -> None:
    """The input is already checked, and the callers report a cap, for the final fit alone."""
    with config_context(assume_finite=True, skip_parameter_validation=True), _caps_unreported():
        model.fit(X, y, sample_weight=costs)


class _Muted:
    """Warning filters are global, so the first solve adds ours and the last one removes it."""

    lock = threading.Lock()
    solves = 0
    entry: Any = None


@contextlib.contextmanager
def _caps_unreported() -> Iterator[None]:
    with _Muted.lock:
        warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.svm\.")
        _Muted.entry = warnings.filters[0]
        _Muted.solves += 1
    try:
        yield
    finally:
        with _Muted.lock:
            _Muted.solves -= 1
            if not _Muted.solves and _Muted.entry in warnings.filters:
                warnings.filters.remove(_Muted.entry)  # type: ignore[attr-defined]
