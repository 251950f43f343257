import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from naive.problems import KINDS, random_problem, zeta
from sklearn.exceptions import ConvergenceWarning

from pbsc._parallel import checkpoint, thread_map
from pbsc.solvers import (
    DenseDesign,
    Matrix,
    design_from_sums,
    solve_pbsc_a_many,
    solve_pbsc_n_many,
    warn_if_short,
)
from pbsc.solvers._box._sketch import first_sketch


def solve(learner, design, y, q, C=10.0, start=None, **options):
    if learner == "a":
        return solve_pbsc_a_many(design, y[None], q, start=start and [start], **options)[0]
    return solve_pbsc_n_many(design, y[None], q, C, start=start and [start], **options)[0]


every_solver = pytest.mark.parametrize(
    ("learner", "solver"), [("a", "auto"), ("a", "descent"), ("n", "auto"), ("n", "descent")]
)


@every_solver
def test_a_warm_start_saves_iterations_and_is_left_unchanged(learner, solver):
    K, y, weights = random_problem("smooth", seed=0, m=60)
    design = DenseDesign(K, weights)
    rough = solve(learner, design, y, 0.05, solver=solver, tol=1e-5)
    before = rough.weights.copy()
    cold = solve(learner, design, y, 0.05, solver=solver)
    warm = solve(learner, design, y, 0.05, solver=solver, start=rough)
    assert warm.n_iter < cold.n_iter
    assert warm.objective == pytest.approx(cold.objective, abs=warm.gap + cold.gap)
    np.testing.assert_array_equal(rough.weights, before)


@every_solver
def test_stopping_short_warns(learner, solver):
    K, y, _ = random_problem("smooth", seed=0)
    solution = solve(learner, DenseDesign(K), y, 0.003, solver=solver, max_iter=1)
    with pytest.warns(ConvergenceWarning, match="after 1 iterations.*max_iter"):
        warn_if_short(solution, "It")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [0.3, 0.02, 1e-4])
def test_pbsc_n_converges_from_a_cold_start_for_every_c(kind, q):
    K, y, weights = random_problem(kind, seed=4, m=120)
    for C in 10.0 ** np.arange(-2, 6):
        assert solve("n", DenseDesign(K, weights), y, q, C).gap <= 1.01e-6 * C


@pytest.mark.parametrize("kind", KINDS)
def test_pbsc_a_converges_from_a_cold_start_for_every_q(kind):
    K, y, weights = random_problem(kind, seed=5, m=150)
    for q in 10.0 ** -np.arange(-2, 6):
        assert solve("a", DenseDesign(K, weights), y, q).gap <= 1e-6


@every_solver
@pytest.mark.parametrize("value", [0, 1, -0.3])
def test_a_constant_matrix_learns_the_mean_label(learner, solver, value):
    y = np.array([1.0, 1, 1, -1])
    solution = solve(learner, DenseDesign(np.full((4, 4), value)), y, 0.01, solver=solver)
    w = solution.weights
    assert (w[0] + value * w[1:].sum()) / 0.01 == pytest.approx(0.5, abs=2e-3)


def test_a_design_from_sums_has_the_loss_of_the_rows():
    K, y, _ = random_problem("tall", seed=0)
    A = np.column_stack([np.ones(len(K)), K, K[:, 0]])  # a repeated column: the Gram is singular
    design, targets = design_from_sums(np.triu(A.T @ A) / len(A), (y @ A / len(A))[None])
    u = np.random.default_rng(0).normal(size=A.shape[1])
    residual, _ = design.products.residual(u, design.target(targets[0]))
    assert residual @ residual == pytest.approx(zeta(A[:, 1:], y, None, u, 1), rel=1e-12)


def test_a_failing_thread_stops_the_others():
    running, stopped = threading.Event(), threading.Event()

    def work(task):
        if task == 1:
            running.wait(30)
            raise ValueError("the cause")
        running.set()
        try:
            while not stopped.wait(0.001):
                checkpoint()
        finally:
            stopped.set()

    with pytest.raises(ValueError, match="the cause"):
        thread_map(work, [0, 1], n_jobs=2)
    assert stopped.is_set()


ENDLESS_FIT = """
import signal, threading, numpy as np, pbsc
signal.signal(signal.SIGINT, signal.default_int_handler)
random = np.random.default_rng(0)
K, y = random.random((600, 600)), random.integers(0, 2, 600)
for learner in pbsc.PBSCA, pbsc.PBSCN:
    for n_jobs in 1, 2:
        model = learner(q=1e-4, tol=1e-30, max_iter=10**9, solver="descent", n_jobs=n_jobs)
        arguments = threading.main_thread().ident, signal.SIGINT
        threading.Timer(0.3, signal.pthread_kill, arguments).start()
        try:
            model.fit(K, y)
        except KeyboardInterrupt:
            print("stopped", hasattr(model, "classes_"))
"""


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_ends_a_fit_that_would_never_end():
    result = subprocess.run(
        [sys.executable, "-c", ENDLESS_FIT], capture_output=True, text=True, timeout=120
    )
    assert result.stdout.splitlines() == 4 * ["stopped False"], result.stderr


def test_a_fold_cuts_a_true_sketch_from_the_whole():
    random = np.random.default_rng(0)
    K, weights = random.random((1400, 1400)), random.uniform(0, 2, 1400).round()
    trains = np.arange(1400) % 10 > 0
    matrix = Matrix(K, weights=weights)
    fold = DenseDesign(matrix, weights * trains, np.flatnonzero(trains))
    sketch = first_sketch(fold)
    assert "sketch" in matrix.cache
    np.testing.assert_allclose(sketch.Q.T @ sketch.Q, np.eye(sketch.rank), atol=1e-5)
    np.testing.assert_allclose(sketch.Bt, fold.transposed() @ sketch.Q, atol=1e-5)
