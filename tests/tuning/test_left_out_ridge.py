"""The closed form against ridge regressions that are refitted without the items."""

import numpy as np
import pytest

from pbsc.solvers._ridge import LeftOutRidge, RidgeSpectrum

M = 24


def ridge(K, targets, weights, strength):
    A = np.column_stack([np.ones(len(K)), K])
    stacked = np.vstack([A * np.sqrt(weights)[:, None], np.sqrt(strength) * np.eye(A.shape[1])])
    right = np.vstack([targets * np.sqrt(weights)[:, None], np.zeros((A.shape[1], 3))])
    return np.linalg.lstsq(stacked, right, rcond=None)[0]


def refitted_votes(K, targets, weights, bundles, columns, strength):
    votes = np.empty_like(targets)
    for bundle in np.unique(bundles):
        out = bundles == bundle
        voters = np.setdiff1d(np.arange(K.shape[1]), columns[out])
        u = ridge(K[np.ix_(~out, voters)], targets[~out], weights[~out], strength)
        votes[out] = u[0] + K[np.ix_(out, voters)] @ u[1:]
    return votes


def matrix(kind, random):
    K, thin = random.uniform(-1, 1, (M, M)), random.uniform(-1, 1, (M, 3))
    twice = np.arange(M) // 2
    return {
        "asymmetric": K,
        "symmetric": (K + K.T) / 2,
        "low rank": thin @ K[:3] / 3,
        "symmetric low rank": thin @ thin.T / 3,
        "copies": K[np.ix_(twice, twice)],
        "symmetric copies": (K + K.T)[np.ix_(twice, twice)] / 2,
        "constant": np.ones((M, M)),
        "zero": np.zeros((M, M)),
        "tall": K[:, :7],
        "wide": np.hstack([K, K**2, thin]),
    }[kind]


BUNDLES = {
    "alone": np.arange(M),
    "pairs": np.arange(M) // 2,
    "mixed": np.array([5, 9] * 5 + [3, 3, 20, 1, 1, 1, 0, 7, 7, 2, 4, 6, 8, 5]),
}
KINDS = ["asymmetric", "symmetric", "low rank", "symmetric low rank", "copies"]
KINDS += ["symmetric copies", "constant", "zero", "tall", "wide"]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("bundles", BUNDLES)
@pytest.mark.parametrize("kind", KINDS)
def test_votes_equal_refits(kind, bundles, weighted):
    random = np.random.default_rng(0)
    K, targets = matrix(kind, random), random.choice([-1.0, 1.0], (M, 3))
    weights = random.exponential(size=M) * (np.arange(M) % 7 > 0) if weighted else np.ones(M)
    square = K.shape[1] == M
    columns = np.arange(M) if square else np.full(M, -1)
    spectrum = RidgeSpectrum.of_matrix(K, targets, weights, square)
    left_out = LeftOutRidge(spectrum, targets, weights, BUNDLES[bundles], columns)
    for strength in (1e-3, 1.0, 100.0):
        expected = refitted_votes(K, targets, weights, BUNDLES[bundles], columns, strength)
        np.testing.assert_allclose(left_out.votes(strength), expected, atol=1e-7)
        if kind != "wide":
            expected = ridge(K, targets, weights, strength).T
            np.testing.assert_allclose(spectrum.weights(strength), expected, atol=1e-7)


def test_faint_similarities_are_not_lost_beside_the_intercept():
    random = np.random.default_rng(1)
    K, targets = 1e-9 * matrix("asymmetric", random), random.choice([-1.0, 1.0], (M, 3))
    ones, alone = np.ones(M), np.arange(M)
    spectrum = RidgeSpectrum.of_matrix(K, targets, ones, True)
    votes = LeftOutRidge(spectrum, targets, ones, alone, alone).votes(1e-18)
    expected = refitted_votes(K, targets, ones, alone, alone, 1e-18)
    np.testing.assert_allclose(votes, expected, atol=1e-5)


def test_sums_serve_a_sample_of_rows_of_which_only_some_have_a_column():
    random = np.random.default_rng(2)
    K, targets = matrix("tall", random), random.choice([-1.0, 1.0], (M, 3))
    weights, bundles = random.exponential(size=M), BUNDLES["pairs"]
    columns = np.full(M, -1)
    columns[[0, 1, 2, 7, 15, 20, 21]] = np.arange(7)
    weighted = np.column_stack([targets, np.ones(M)]) * weights[:, None]
    gram = np.triu(K.T @ (K * weights[:, None]))
    spectrum = RidgeSpectrum.of_sums(gram, K.T @ weighted, weighted.sum(axis=0), K[:10])
    left_out = LeftOutRidge(spectrum, targets[:10], weights[:10], bundles[:10], columns[:10])
    expected = refitted_votes(K, targets, weights, bundles, columns, 0.1)
    np.testing.assert_allclose(left_out.votes(0.1), expected[:10], atol=1e-9)


@pytest.mark.parametrize("bundles", BUNDLES)
def test_float32_is_good_to_three_digits_where_it_says_so(bundles):
    random = np.random.default_rng(3)
    points, targets = random.normal(size=(M, 2)), random.choice([-1.0, 1.0], (M, 3))
    K = np.exp(-0.2 * np.square(points[:, None] - points).sum(axis=2))
    ones, alone = np.ones(M), np.arange(M)
    spectrum = RidgeSpectrum.of_matrix(K, targets, ones, True, rough=True)
    strength = min(s for s in 10.0 ** -np.arange(12) if spectrum.resolves(s))
    votes = LeftOutRidge(spectrum, targets, ones, BUNDLES[bundles], alone).votes(strength)
    expected = refitted_votes(K, targets, ones, BUNDLES[bundles], alone, strength)
    assert np.abs(votes - expected).max() < 2e-3 * np.abs(expected).max()
