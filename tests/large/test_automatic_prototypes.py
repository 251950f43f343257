import numpy as np
import pytest
from sklearn.datasets import make_blobs

from pbsc import PBSCA, PBSCN, _resources
from pbsc.estimators._pbsc._large import _choice


@pytest.fixture
def vectors():
    return make_blobs(3000, centers=3, random_state=0)


@pytest.mark.parametrize("learner", [PBSCA, PBSCN])
@pytest.mark.filterwarnings("error")
def test_auto_changes_nothing_that_fits(learner, vectors):
    X, y = (part[:100] for part in vectors)
    plain, auto = (learner("rbf", prototypes=n).fit(X, y) for n in (None, "auto"))
    np.testing.assert_array_equal(auto.coef_, plain.coef_)
    assert not auto._record_.prototypes


def test_auto_fits_what_is_refused_and_says_what_it_chose(monkeypatch, vectors):
    monkeypatch.setattr(_resources, "memory_limit", lambda: 100 * 2**20)
    with pytest.raises(MemoryError, match='prototypes="auto"'):
        PBSCN("rbf").fit(*vectors)
    with pytest.warns(UserWarning, match="prototypes vote") as said:
        model = PBSCN("rbf", prototypes="auto").fit(*vectors)
    n = len(model.support_)
    assert 100 <= n < 1000
    assert f"prototypes={n}" in str(said[0].message)
    np.testing.assert_array_equal(model.coef_, PBSCN("rbf", prototypes=n).fit(*vectors).coef_)


@pytest.mark.parametrize(
    ("prototypes", "way_out"), [(None, r"needs up to \d+ MiB.*prototypes=600"), (500, "Fewer")]
)
@pytest.mark.filterwarnings("error")
def test_a_long_fit_says_so_before_any_pair_is_computed(monkeypatch, prototypes, way_out):
    monkeypatch.setattr(_choice, "_FLOPS_A_SECOND", 1e6)

    def never_called(item, other):
        raise AssertionError

    with pytest.raises(UserWarning, match=f"This will take about.*{way_out}"):
        PBSCA(never_called, prototypes=prototypes).fit(list(range(3000)), np.arange(3000) % 2)
