import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pbsc.evaluation import diagnose, sign_test
from pbsc.evaluation._protocol._statistics import wilcoxon


@pytest.mark.parametrize(("wins", "losses", "p"), [(11, 6, 0.166), (12, 4, 0.038), (0, 0, 1)])
def test_sign_test_gives_the_papers_values(wins, losses, p):
    ties = 22 - wins - losses
    found = sign_test([0.2] * wins + [0.4] * losses + [0.1 + 0.2] * ties, [0.3] * 22)
    assert found == (wins, losses, ties, pytest.approx(p, abs=5e-4))


def test_sign_test_refuses_unpaired_errors():
    with pytest.raises(ValueError, match="same length"):
        sign_test([0.1, 0.2], [0.1])


def test_wilcoxon_agrees_with_scipy():
    random = np.random.RandomState(0)
    a, b = random.uniform(size=(2, 20))
    assert wilcoxon(a, b) == pytest.approx(stats.wilcoxon(a, b, method="exact").pvalue)
    counts = np.array([3, 5, 4, 4, 6, 2, 7, 5]), np.array([2, 3, 5, 4, 4, 1, 4, 4])
    expected = stats.wilcoxon(*counts, method=stats.PermutationMethod()).pvalue
    assert wilcoxon(counts[0] / 43, counts[1] / 43) == pytest.approx(expected)
    assert (wilcoxon(a, a), wilcoxon([0.1], [0.2])) == (1, None)


@pytest.mark.parametrize(
    ("K", "asymmetry", "mass"),
    [
        ([[1, 2], [2, 1]], 0, 0.25),
        ([[0, 1], [-1, 0]], 1, 0),
        ([[0, 1], [0, 0]], 0.5**0.5, 0.5),
        (np.ones((30, 30)), 0, 0),
        (np.zeros((3, 3)), 0, 0),
        (pd.DataFrame([[0, 1], [1, 0]], ["a", "b"], ["b", "a"]), 0, 0),
    ],
)
def test_diagnostics_of_known_matrices(K, asymmetry, mass):
    found = diagnose(K)
    assert (found.asymmetry, found.negative_mass) == pytest.approx(
        (asymmetry, mass), rel=1e-9, abs=0
    )


def test_a_large_matrix_is_sampled_and_says_so(problem):
    found = diagnose(problem[0], max_items=30)
    assert found.asymmetry == pytest.approx(diagnose(problem[0]).asymmetry, rel=0.2)
    assert "30 of 50" in str(found)
