import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.problems import KINDS, kl, pbsc_a_optimum, pbsc_n_optimum, random_problem, zeta
from scipy.spatial.distance import cdist

from pbsc import PBSCA, PBSCN
from pbsc.solvers import DenseDesign, solve_pbsc_a_many, solve_pbsc_n_many

both_solvers = pytest.mark.parametrize("solver", ["auto", "descent"])


@both_solvers
@pytest.mark.parametrize(
    ("model", "objective", "errors"),
    [(PBSCA(), 0.0956707334, (4, 13)), (PBSCN(C=10), 0.973159066, (3, 11))],
)
def test_values_of_the_authors_program(data_dir, model, objective, errors, solver):
    train, test = (np.loadtxt(data_dir / f"graal/USvotes_{p}.dat") for p in ("train", "test"))
    K, K_test = (np.exp(-0.1 * cdist(d[:, 1:], train[:, 1:], "sqeuclidean")) for d in (train, test))
    model.set_params(q=0.02, tol=1e-10, solver=solver, cv=2).fit(K, train[:, 0])
    assert model.objective_ == pytest.approx(objective, abs=2e-9)
    wrong = (model.predict(K) != train[:, 0]).sum(), (model.predict(K_test) != test[:, 0]).sum()
    assert wrong == errors


@both_solvers
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [1, 0.03, 0.003])
def test_pbsc_a_matches_a_general_solver(kind, q, solver):
    if (kind, solver) == ("smooth", "descent"):
        q *= 10  # on nearly parallel columns the descent needs millions of passes at small q
    K, y, weights = random_problem(kind, seed=1)
    (solution,) = solve_pbsc_a_many(DenseDesign(K, weights), y[None], q, solver=solver, tol=1e-8)
    assert np.abs(solution.weights).max() <= 1 / (K.shape[1] + 1)
    assert solution.objective == pytest.approx(zeta(K, y, weights, solution.weights, q), abs=1e-12)
    assert solution.objective == pytest.approx(pbsc_a_optimum(K, y, weights, q), abs=1e-8)


@functools.cache
def optimum_of_pbsc_n(kind, q, C):
    return pbsc_n_optimum(*random_problem(kind, seed=2, m=16), q, C)


@both_solvers
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("q", "C"), [(0.5, 10), (0.05, 0.3)])
def test_pbsc_n_matches_a_general_solver(kind, q, C, solver):
    K, y, weights = random_problem(kind, seed=2, m=16)
    (solution,) = solve_pbsc_n_many(DenseDesign(K, weights), y[None], q, C, solver=solver, tol=1e-9)
    v = solution.posterior
    assert v.min() >= 0
    assert v.sum() == pytest.approx(1)
    w = v[: len(v) // 2] - v[len(v) // 2 :]
    np.testing.assert_allclose(solution.weights, w, atol=1e-15)
    assert solution.objective == pytest.approx(C * zeta(K, y, weights, w, q) + kl(v), abs=1e-11)
    assert solution.objective == pytest.approx(optimum_of_pbsc_n(kind, q, C), abs=1e-7)


early_stops = {
    "kind": st.sampled_from(KINDS),
    "seed": st.integers(0, 1000),
    "solver": st.sampled_from(["auto", "descent"]),
    "max_iter": st.sampled_from([1, 2, 5, 30]),
    "tol": st.sampled_from([1e-2, 1e-5, 1e-10]),
}


@settings(max_examples=150)
@given(q=st.sampled_from([1, 0.1, 0.01, 1e-3, 1e-5]), **early_stops)
def test_pbsc_a_gap_is_never_below_the_distance_to_the_optimum(
    kind, seed, q, solver, max_iter, tol
):
    K, y, weights = random_problem(kind, seed)
    options = {"solver": solver, "tol": tol, "max_iter": max_iter}
    (solution,) = solve_pbsc_a_many(DenseDesign(K, weights), y[None], q, **options)
    distance = zeta(K, y, weights, solution.weights, q) - pbsc_a_optimum(K, y, weights, q)
    assert distance <= solution.gap + 1e-12
    assert solution.converged == (solution.gap <= tol)
    assert solution.n_iter <= max_iter


@settings(max_examples=35)
@given(q=st.sampled_from([1, 0.1]), C=st.sampled_from([0.1, 10]), **early_stops)
def test_pbsc_n_gap_is_never_below_the_distance_to_the_optimum(
    kind, seed, q, C, solver, max_iter, tol
):
    K, y, weights = random_problem(kind, seed, m=10)
    options = {"solver": solver, "tol": tol, "max_iter": max_iter}
    (solution,) = solve_pbsc_n_many(DenseDesign(K, weights), y[None], q, C, **options)
    reached = C * zeta(K, y, weights, solution.weights, q) + kl(solution.posterior)
    assert reached - pbsc_n_optimum(K, y, weights, q, C) <= solution.gap + 1e-12
    assert solution.n_iter <= max_iter


@pytest.mark.parametrize("kind", ["smooth", "asymmetric", "duplicates"])
@pytest.mark.parametrize("q", [1e-2, 1e-4])
def test_larger_problems_match_piqp(kind, q):
    """At this size the sketch grows, and the Cholesky factor has several panels."""
    piqp = pytest.importorskip("piqp")
    K, y, weights = random_problem(kind, seed=3, m=450)
    A = np.column_stack([np.ones(len(K)), K])
    weighted, bound = A.T * (2 * weights / weights.sum()), np.full(451, 1 / (451 * q))
    peer = piqp.DenseSolver()
    peer.setup(np.asfortranarray(weighted @ A), -weighted @ y, x_l=-bound, x_u=bound)
    peer.solve()
    optimum = zeta(K, y, weights, q * np.clip(peer.result.x, -bound, bound), q)
    (solution,) = solve_pbsc_a_many(DenseDesign(K, weights), y[None], q)
    assert -1e-6 <= solution.objective - optimum <= solution.gap + 1e-12
