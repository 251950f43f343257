import numpy as np
import pytest
from naive.problems import kl, pbsc_a_optimum, pbsc_n_optimum, zeta
from scipy import sparse

from pbsc.solvers import SparseDesign, SparseRidge, solve_pbsc_a_many, solve_pbsc_n_many

KINDS = "hits", "families", "signed", "tall", "wide", "blank"


def problem(kind, n_problems=1, m=30):
    """Return a dense matrix with few entries, labels and weights."""
    random = np.random.default_rng(KINDS.index(kind))
    shape = m, {"tall": m // 3, "wide": m + 5}.get(kind, m)
    K = random.uniform(-1 if kind == "signed" else 0, 1, shape) * (random.random(shape) < 0.15)
    if kind == "hits":  # rows of very different sizes, as bit scores have
        K = (K + np.eye(m)) * random.uniform(0.02, 0.5, (m, 1))
    elif kind == "families":  # near-copies, and two exact ones
        K = np.kron(np.eye(m // 10), np.ones((10, 10))) * random.uniform(0.9, 1, shape) + K / 50
        K[1] = K[0]
    elif kind == "blank":
        K[::3], K[:, ::4] = 0, 0
    weights = random.uniform(0, 2, m) * (np.arange(m) != 5)
    return K, random.choice([-1.0, 1.0], (n_problems, m)), weights


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [0.3, 0.01, 0.001])
def test_pbsc_a_reaches_a_general_solvers_optimum_within_its_gap(kind, q):
    K, Y, weights = problem(kind, 11)  # eight lanes, then four with one idle
    solutions = solve_pbsc_a_many(SparseDesign(sparse.csr_array(K), weights), Y, q)
    for y, found in zip(Y, solutions, strict=True):
        assert found.converged
        assert np.abs(found.weights).max() <= 1 / len(found.weights)
        assert found.objective == pytest.approx(zeta(K, y, weights, found.weights, q), abs=1e-12)
        assert found.objective - pbsc_a_optimum(K, y, weights, q) <= found.gap + 1e-12 <= 1.1e-6


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("q", "C"), [(0.002, 0.01), (0.05, 100.0)])
def test_pbsc_n_reaches_a_general_solvers_optimum_within_its_gap(kind, q, C):
    K, Y, weights = problem(kind, 18, m=20)
    solutions = solve_pbsc_n_many(SparseDesign(sparse.csr_array(K), weights), Y, q, C)
    assert all(found.converged and found.gap <= 1.1e-6 * C for found in solutions)
    y, found = Y[-1], solutions[-1]
    reached = C * zeta(K, y, weights, found.weights, q) + kl(found.posterior)
    assert found.objective == pytest.approx(reached, rel=1e-9)
    assert reached - pbsc_n_optimum(K, y, weights, q, C) <= found.gap + 1e-12


@pytest.mark.parametrize("max_iter", [1, 3, 7])
def test_the_gap_holds_for_a_solver_that_is_cut_short(max_iter):
    K, Y, weights = problem("families")
    design = SparseDesign(sparse.csr_array(K), weights)
    (box,) = solve_pbsc_a_many(design, Y, 0.003, max_iter=max_iter)
    assert (box.n_iter, box.converged) == (max_iter, False)
    assert 0 < box.objective - pbsc_a_optimum(K, Y[0], weights, 0.003) <= box.gap
    (free,) = solve_pbsc_n_many(design, Y, 0.05, 1000.0, max_iter=max_iter)
    assert not free.converged
    assert free.objective - pbsc_n_optimum(K, Y[0], weights, 0.05, 1000.0) <= free.gap


@pytest.mark.parametrize("kind", KINDS)
def test_ridge_equals_a_direct_solve_on_the_chosen_voters(kind):
    K, Y, weights = problem(kind, 3)
    voters = np.arange(1, K.shape[1], 2)
    ridge = SparseRidge(SparseDesign(sparse.csr_array(K), weights, voters), Y, None)
    A, shares = np.column_stack([np.ones(len(K)), K[:, voters]]), weights / weights.sum()
    for strength in 1e-1, 1e-3:
        exact = np.linalg.solve(
            A.T * shares @ A + strength * np.eye(A.shape[1]), A.T * shares @ Y.T
        )
        np.testing.assert_allclose(A @ ridge.weights(strength).T, A @ exact, atol=0.03)


def test_families_of_near_copies_are_inverted_exactly():
    K, Y, _ = problem("families")
    K[K < 0.5] = 0
    design = SparseDesign(sparse.csr_array(K))
    A = np.column_stack([np.ones(len(K)), K]) / np.sqrt(len(K))
    system = A @ A.T + 1e-4 * np.eye(len(K))
    np.testing.assert_allclose(design.clusters.inverse(1.0, 1e-4).at()(Y) @ system, Y, atol=1e-5)


@pytest.mark.parametrize(("solve", "C"), [(solve_pbsc_a_many, ()), (solve_pbsc_n_many, (1.0,))])
def test_threads_change_no_bit_and_a_warm_start_saves_work(solve, C):
    K, Y, weights = problem("hits", 40)
    design = SparseDesign(sparse.csr_array(K), weights)
    alone, shared = (solve(design, Y, 0.01, *C, n_jobs=n_jobs) for n_jobs in (1, 2))
    np.testing.assert_array_equal([s.weights for s in alone], [s.weights for s in shared])
    again = solve(design, Y, 0.01, *C, tol=1e-2, start=alone)
    assert max(s.n_iter for s in again) == 0 < min(s.n_iter for s in alone)
