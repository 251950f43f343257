"""Problems that share a factorisation: splitting on its own, and the choice to use it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive.problems import (
    KINDS,
    kl,
    more_labels,
    pbsc_a_optimum,
    pbsc_n_optimum,
    random_problem,
    zeta,
)

from pbsc._kernels.entropy_prox import nearest_weights
from pbsc.solvers import DenseDesign, Matrix, design_from_sums, solve_pbsc_a_many, solve_pbsc_n_many
from pbsc.solvers._shared import Box, Entropy, _lockstep, solve_by_splitting
from pbsc.solvers._shared._inverse import RidgeInverse


def split(design, Y, q, C=None, tol=1e-8, max_iter=3000, starts=None):
    penalty = Box(design.p, q, tol) if C is None else Entropy(design.p, q, C, tol)
    most, starts = np.full(len(Y), max_iter), starts or [None] * len(Y)
    return solve_by_splitting(design, Y, penalty, tol, most, starts, None)


def solve(design, Y, q, C=None, **options):
    if C is None:
        return solve_pbsc_a_many(design, Y, q, **options)
    return solve_pbsc_n_many(design, Y, q, C, **options)


def problems(kind, seed, m, n):
    K, y, weights = random_problem(kind, seed, m)
    return K, more_labels(K, y, n), weights


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("q", [1, 0.03, 0.001])
def test_splitting_finds_the_optimum_of_pbsc_a(kind, q):
    K, Y, weights = problems(kind, 1, m=40, n=6)
    for y, found in zip(Y, split(DenseDesign(K, weights), Y, q), strict=True):
        assert found.converged
        assert np.abs(found.weights).max() <= 1 / len(found.weights)
        assert found.objective == pytest.approx(zeta(K, y, weights, found.weights, q), abs=1e-12)
        assert found.objective == pytest.approx(pbsc_a_optimum(K, y, weights, q), abs=1e-8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("q", "C"), [(0.5, 10), (0.01, 0.01)])
def test_splitting_finds_the_optimum_of_pbsc_n(kind, q, C):
    K, Y, weights = problems(kind, 2, m=12, n=5)
    solutions = split(DenseDesign(K, weights), Y, q, C)
    assert all(found.converged for found in solutions)
    y, found = Y[-1], solutions[-1]
    plus, minus = found.posterior.reshape(2, -1)
    np.testing.assert_array_equal(found.weights, plus - minus)
    assert found.posterior.sum() == pytest.approx(1)
    reached = C * zeta(K, y, weights, found.weights, q) + kl(found.posterior)
    assert found.objective == pytest.approx(reached, abs=1e-11)
    assert reached <= pbsc_n_optimum(K, y, weights, q, C) + 1e-8 * C


@settings(max_examples=80)
@given(
    kind=st.sampled_from(KINDS),
    seed=st.integers(0, 1000),
    setting=st.sampled_from([(1, None), (0.01, None), (1e-5, None), (0.1, 0.1), (0.3, 30)]),
    max_iter=st.sampled_from([1, 3, 20, 300]),
    tol=st.sampled_from([1e-2, 1e-5, 1e-10]),
)
def test_the_gap_is_never_below_the_distance_to_the_optimum(kind, seed, setting, max_iter, tol):
    q, C = setting
    K, Y, weights = problems(kind, seed, m=30 if C is None else 8, n=5)
    found = split(DenseDesign(K, weights), Y, q, C, tol, max_iter)[2]
    loss = zeta(K, Y[2], weights, found.weights, q)
    if C is None:
        distance = loss - pbsc_a_optimum(K, Y[2], weights, q)
    else:
        distance = C * loss + kl(found.posterior) - pbsc_n_optimum(K, Y[2], weights, q, C)
    assert distance <= found.gap + 1e-12
    assert found.converged == (found.gap <= tol * found.C)
    assert found.n_iter <= max_iter


def test_the_ridge_limit_takes_few_steps_and_gives_the_ridge_weights():
    K, Y, _ = problems("smooth", 0, m=200, n=8)
    A, q, C = np.column_stack([np.ones(200), K]), 1e-5, 1e-4
    ridge = np.linalg.solve(A.T @ A + 200 * 201 * q**2 / (2 * C) * np.eye(201), A.T @ Y.T).T
    found = split(DenseDesign(K), Y, q, C, tol=1e-6)
    assert max(one.n_iter for one in found) <= 4
    np.testing.assert_allclose([one.weights / q for one in found], ridge, atol=1e-3 * ridge.max())


@pytest.mark.parametrize("stiffness", [1e-9, 1e-4, 1, 1e4])
@pytest.mark.parametrize("size", [0, 1e-6, 0.01, 1, 1e3])
@pytest.mark.parametrize("guess", [0, 1e6])
def test_the_proximal_map_of_the_divergence_meets_its_equations(stiffness, size, guess):
    wish = size * np.random.default_rng(0).standard_cauchy((1, 50))
    w = nearest_weights(wish, stiffness, np.full_like(wish, guess))[0]
    scores = (wish[0] - w) / stiffness
    v = np.exp(np.array([scores, -scores]) - np.abs(scores).max())
    rounding = 1e-15 * np.abs(wish).max() / stiffness
    np.testing.assert_allclose(w, (v[0] - v[1]) / v.sum(), atol=1e-8 + rounding)


@pytest.mark.parametrize(("shift", "dtype"), [(1e-4, np.float32), (1e-10, np.float64)])
@pytest.mark.parametrize("scale", [1, 1e-25])
def test_the_inverse_is_right_across_tiles_and_takes_float64_when_it_must(shift, dtype, scale):
    K, Y, weights = problems("smooth", 0, m=900, n=5)
    design = DenseDesign(K, weights, np.arange(3, 900))
    design.scales = scale * design.scales
    inverse, A, shift = RidgeInverse(design), design.block(slice(None)), shift * scale**2
    inverse.factor(design, shift, n_jobs=2)
    V = design.target(Y) @ A
    expected = np.linalg.solve(A.T @ A + shift * np.eye(design.p), V.T).T
    assert (inverse.dtype, inverse.shift) == (dtype, shift)
    assert np.linalg.norm(inverse.solve(V) - expected) < 1e-3 * np.linalg.norm(expected)


@pytest.mark.parametrize("kind", ["smooth", "tall", "duplicates"])
def test_folds_derive_their_inverse_from_the_whole_and_leave_it_unchanged(kind):
    K, Y, weights = problems(kind, 0, m=200, n=5)
    matrix, inverses = Matrix(K, weights=weights), []
    for held in np.arange(200) % 5 == 0, np.arange(200) < 30, np.zeros(200, bool):
        voters = np.flatnonzero(~held[: K.shape[1]]) if kind != "tall" else None
        design = DenseDesign(matrix, weights * ~held, voters)
        assert (design.follows_whole, design.is_whole) == (True, not held.any())
        inverses.append(inverse := RidgeInverse(design))
        inverse.factor(design, 1e-4, None)
        A = design.block(slice(None))
        V = design.target(Y) @ A
        expected = np.linalg.solve(A.T @ A + 1e-4 * np.eye(design.p), V.T).T
        assert np.linalg.norm(inverse.solve(V) - expected) < 1e-3 * np.linalg.norm(expected)
    fresh = RidgeInverse(design := DenseDesign(Matrix(K, weights=weights), weights))
    fresh.factor(design, 1e-4, None)
    np.testing.assert_array_equal(fresh.solve(V), inverses[-1].solve(V))
    assert not DenseDesign(matrix, weights**2).follows_whole


@pytest.mark.parametrize(("q", "C"), [(1e-3, None), (1e-3, 0.01)])
@pytest.mark.parametrize("n", [3, 90])
def test_threads_change_no_bit(q, C, n):
    K, Y, weights = problems("smooth", 3, m=100, n=n)
    one, two = (solve(DenseDesign(K, weights), Y, q, C, n_jobs=jobs) for jobs in (1, 2))
    np.testing.assert_array_equal([s.weights for s in one], [s.weights for s in two])


@pytest.mark.parametrize("C", [None, 0.1])
def test_only_many_or_hard_problems_pay_for_a_factorisation(C):
    K, Y, _ = problems("smooth", 4, m=1000, n=30)
    alone, together = DenseDesign(K), DenseDesign(K)
    (first,), many = solve(alone, Y[:1], 0.03, C), solve(together, Y, 0.003, C)
    assert "inverse" not in alone.cache
    assert "inverse" in together.cache
    assert all(found.converged for found in [first, *many])


@pytest.mark.parametrize("C", [None, 1.0])
def test_problems_that_stall_are_finished_one_at_a_time(C, monkeypatch):
    monkeypatch.setattr(_lockstep.Lockstep, "_gaps", lambda self, Z, *_: np.ones(len(Z)))
    monkeypatch.setattr(Box, "nearest", lambda self, S, *_: 0 * S)
    monkeypatch.setattr(Entropy, "nearest", lambda self, S, *_: 0 * S)
    K, Y, weights = problems("smooth", 5, m=40, n=12)
    design = DenseDesign(K, weights)
    assert all(found.converged for found in solve(design, Y, 0.01, C))
    assert "inverse" in design.cache


@pytest.mark.parametrize("C", [None, 1.0])
def test_starts_may_be_solutions_or_weights_from_any_setting(C):
    K, Y, weights = problems("smooth", 6, m=80, n=12)
    cold = solve(DenseDesign(K, weights), Y, 0.003, C)
    for q in 0.03, 0.0003:
        other = solve(design := DenseDesign(K, weights), Y, q, C)
        for start in other, np.array([found.weights for found in other]):
            warm = solve(design, Y, 0.003, C, start=start)
            expected = [found.objective for found in cold]
            assert [found.objective for found in warm] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("C", [None, 0.1])
def test_a_design_from_sums_gives_the_objectives_of_its_rows(C):
    K, Y, _ = problems("tall", 7, m=300, n=12)
    A = np.column_stack([np.ones(len(K)), K])
    design, targets = design_from_sums(np.triu(A.T @ A) / len(A), Y @ A / len(A))
    for summed, whole in zip(
        split(design, targets, 0.1, C),
        (solve(DenseDesign(K), y[None], 0.1, C)[0] for y in Y),
        strict=True,
    ):
        assert summed.objective == pytest.approx(whole.objective, abs=summed.gap + whole.gap)


@pytest.mark.parametrize("n", [1, 8])
def test_an_exact_fit_ends_near_the_least_weights(n):
    """Every weight vector that fits the labels is optimal, and large ones predict badly."""
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 6))
    K = np.exp(-0.1 * ((X[:100, None] - X) ** 2).sum(axis=2))
    Y = more_labels(K, np.sign(X[:100, 0]), 8)[:n]
    least = np.linalg.lstsq(np.column_stack([np.ones(100), K]), Y.T, rcond=None)[0].T
    q = 0.5 / (201 * np.abs(least).max())
    for found, u in zip(solve(DenseDesign(K), Y, q), least, strict=True):
        assert np.linalg.norm(found.weights / q - u) < 0.1 * np.linalg.norm(u)


@pytest.mark.parametrize("contradiction", [False, True])
def test_rounding_does_not_carry_the_weights_along_the_null_space(contradiction):
    """Like alignment scores: near the identity, so that the intercept is almost free."""
    random, y = np.random.default_rng(0), np.arange(300) % 12
    K = random.uniform(0.02, 0.04, (300, 300)) + 0.05 * (y[:, None] == y)
    K = np.maximum(np.maximum(K, K.T), np.eye(300))
    if contradiction:
        K[1], K[:, 1] = K[0], K[:, 0]
        K[1, 1] = 1
    Y = np.where(y == np.arange(12)[:, None], 1.0, -1.0)
    least = np.linalg.lstsq(np.column_stack([np.ones(300), K]), Y.T, rcond=1e-9)[0].T
    for q in 10 ** -np.arange(3.25, 5.5, 0.125):
        found = np.array([one.weights for one in split(DenseDesign(K), Y, q, tol=1e-6)]) / q
        assert np.abs(found - least).max() < 0.03, q
