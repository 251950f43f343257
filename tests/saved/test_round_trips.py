"""A loaded model is the saved one."""

import datetime
import decimal
import fractions
import itertools
import json
import subprocess
import sys
import uuid
import warnings
from collections import Counter, namedtuple
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from saved.samples import CASES, answers, fitted, kind_for, sample
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold

import pbsc
from pbsc import PBSCA, baselines
from pbsc.io._models._decoding import Decoder
from pbsc.io._models._encoding import Encoder
from pbsc.similarity import Similarity, get, names

WORDS, TENSES, NEW_WORDS = sample("strings")


@pytest.fixture
def again(tmp_path):
    def save_and_load(model, **options):
        pbsc.save(model, tmp_path / "model.pbsc")
        return pbsc.load(tmp_path / "model.pbsc", **options)

    return save_and_load


def quick(similarity, X=WORDS, y=TENSES, **parameters):
    return PBSCA(similarity, **{"q": 0.1, "cv": 2} | parameters).fit(X, y)


def bits(found):
    return {name: np.asarray(value).tobytes().hex() for name, value in found.items()}


@pytest.mark.parametrize("case", CASES)
def test_every_answer_keeps_its_bits(case, again):
    model, X = fitted(case), sample(CASES[case][1])[2]
    loaded = again(model)
    assert type(loaded) is type(model)
    assert loaded.get_params(deep=False) == model.get_params(deep=False)
    assert bits(answers(loaded, X)) == bits(answers(model, X))
    assert vars(loaded).keys() == vars(model).keys()


def test_a_new_process_gives_the_same_bits_and_saves_the_same_bytes(tmp_path):
    for case in CASES:
        pbsc.save(fitted(case), tmp_path / case)
    script = f"""
import json, sys, numpy as np, pbsc
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from saved.samples import CASES, answers, sample
found = {{}}
for case, (_, kind, _) in CASES.items():
    model = pbsc.load(case)
    pbsc.save(model, case + ".again")
    found[case] = {{k: np.asarray(v).tobytes().hex() for k, v in answers(model, sample(kind)[2]).items()}}
print(json.dumps(found))
"""  # noqa: E501
    found = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    for case, (_, kind, _) in CASES.items():
        assert found[case] == bits(answers(fitted(case), sample(kind)[2]))
        assert (tmp_path / f"{case}.again").read_bytes() == (tmp_path / case).read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_write_leaves_the_previous_file_whole(tmp_path):
    pbsc.save(fitted("pbsca"), tmp_path / "model")
    pbsc.save(fitted("knn"), tmp_path / "other")
    before = (tmp_path / "model").read_bytes()
    # The kernel ends the process in the middle of the write, as it passes 1000 bytes.
    script = """
import resource, signal, sys, pbsc
sys.dont_write_bytecode = True
model = pbsc.load("other")
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
pbsc.save(model, "model")
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode < 0
    assert [path.stat().st_size for path in tmp_path.glob(".*.partial")] == [1000]
    assert (tmp_path / "model").read_bytes() == before


@pytest.mark.parametrize("name", names())
def test_every_measure(name, again):
    X, y, new = sample(kind_for(name))
    model = baselines.LinearVote(similarity=name, probability=False).fit(X, y)
    assert bits(answers(again(model), new)) == bits(answers(model, new))


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["007", "NA"]),
        np.array(["x", "y\ud800"], dtype=object),
        np.array([False, True]),
        np.array([3, 200], dtype=np.uint8),
        np.array([-1, 2**62]),
        np.array([1, 2], dtype=">i4"),
        np.array([1.0, 2.0], dtype=np.float32),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_come_back_as_given(labels, again):
    model = quick("lcs", y=labels[np.arange(len(WORDS)) % 2])
    found, wanted = again(model).predict(WORDS), model.predict(WORDS)
    assert (found.dtype, found.tolist()) == (wanted.dtype, wanted.tolist())


hashables = st.recursive(
    st.one_of(
        st.none(),
        st.booleans(),
        st.integers(),
        st.floats(allow_nan=False),
        st.text(st.characters()),
        st.binary(),
        st.dates(),
        st.datetimes().map(lambda time: time.replace(fold=0)),
        st.fractions(),
        st.uuids(),
        st.decimals(allow_nan=False),
    ),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3),
    max_leaves=5,
)


def through_json(value):
    encoder = Encoder([], "precomputed")
    text = json.dumps(encoder.encode(value), ensure_ascii=False, allow_nan=False)
    return Decoder(bytes(encoder.arrays), []).decode(json.loads(text))


@given(st.lists(hashables | st.sets(hashables) | st.dictionaries(hashables, hashables), max_size=4))
def test_values_come_back_equal_and_of_their_type(values):
    found = through_json(values)
    assert found == values
    assert [*map(type, found)] == [*map(type, values)]


@given(hnp.arrays(hnp.scalar_dtypes(), hnp.array_shapes(min_dims=0, min_side=0)), st.booleans())
def test_arrays_keep_dtype_order_and_bits(array, transposed):
    array = array.T if transposed else array
    found = through_json(array)
    assert (found.dtype, found.shape, found.tobytes()) == (
        array.dtype,
        array.shape,
        array.tobytes(),
    )
    assert np.isfortran(found) == np.isfortran(array)
    assert found.flags.writeable


def test_members_of_any_common_type(again):
    members = [1, 2.5, b"x", ("a", 1), frozenset({3}), None, np.int64(7), np.float32(0.1), 1j]
    members += [datetime.date(2020, 1, 2), decimal.Decimal("1.10"), fractions.Fraction(1, 3)]
    members += [uuid.UUID(int=5), namedtuple("Pair", "a b")(1, 2), np.datetime64("2020-01-01")]
    for make in set, Counter, lambda chosen: dict.fromkeys(chosen, 0.5):
        X = [make(members[i : i + 3]) for i in range(len(members))]
        model = quick("weighted_jaccard", X, np.arange(len(X)) // 8)
        assert bits(answers(again(model), X)) == bits(answers(model, X))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_graphs_with_any_names_and_labels(kind, again):
    graphs = []
    for size in range(1, 9):
        nodes = [object() if size % 2 else frozenset({i}) for i in range(size)]
        graph = kind(source=object())
        graph.add_nodes_from(
            (n, {"label": (i % 2, "x"), "raw": object()}) for i, n in enumerate(nodes)
        )
        graph.add_edges_from(
            [*itertools.pairwise(nodes), (nodes[0], nodes[-1])] * 2, label=size % 3
        )
        graphs.append(graph)
    model = quick("wl", graphs, [0, 1] * 4)
    loaded = again(model)
    assert bits(answers(loaded, graphs)) == bits(answers(model, graphs))
    assert type(loaded.support_items_[1]) is kind
    assert list(loaded.support_items_[1].edges) == list(graphs[1].edges)


def test_a_model_that_kept_no_item(again):
    model = pbsc.RVR(similarity="lcs").fit(WORDS, np.full(len(WORDS), 2.5))
    assert len(model.support_) == 0
    assert again(model).predict(NEW_WORDS).tolist() == [2.5] * 3


def test_parameters(again):
    folds = list(KFold(2).split(WORDS))
    loaded = again(quick("lcs", cv=folds, class_weight={"ed": 2}, q=np.array([0.1, 0.2])))
    assert (loaded.class_weight, loaded.q.tolist()) == ({"ed": 2}, [0.1, 0.2])
    np.testing.assert_array_equal(loaded.cv, folds)
    loaded = again(quick("lcs", cv=KFold(2), random_state=np.random.RandomState(0)))
    assert (loaded.cv, loaded.random_state) == (None, None)
    assert clone(loaded).fit(WORDS, TENSES).score(WORDS, TENSES) > 0.9


def same_ending(a, b):
    return float(a[-1] == b[-1])


def same_start(a, b):
    return float(a[0] == b[0])


class Ending(Similarity):
    name, kind, symmetric, psd = "ending", "string", True, True

    def _prepare(self, items):
        return np.array([ord(item[-1]) for item in items])

    def _compare(self, rows, columns=None, n_jobs=None, verbose=0):
        return np.equal.outer(rows, rows if columns is None else columns).astype(float)


@pytest.mark.parametrize(
    ("similarity", "needed"),
    [
        (same_ending, same_ending),
        ([same_start, same_ending, "hamming"], same_ending),
        (
            get("symmetrised", measure=get("callable", function=same_ending, signed=True)),
            same_ending,
        ),
        (Ending(), Ending()),
    ],
    ids=["function", "list", "adapter", "measure"],
)
def test_own_code_is_handed_in_again(similarity, needed, again):
    model = quick(similarity)
    for handed in similarity, needed:
        with warnings.catch_warnings(action="error"):
            loaded = again(model, similarity=handed)
        assert bits(answers(loaded, NEW_WORDS)) == bits(answers(model, NEW_WORDS))
    with pytest.raises(ValueError, match=r"(?i)your own \w*ending.*similarity="):
        again(model)


def test_a_function_that_lost_is_not_needed(again):
    loaded = again(again(quick([same_start, "lcs"])))
    assert loaded.similarity_ == get("lcs")
    with pytest.raises(ValueError, match="same_start was not saved"):
        loaded.fit(WORDS, TENSES)


def test_another_function_is_noticed(again):
    with pytest.warns(UserWarning, match="other values"):
        again(quick(same_ending), similarity=lambda a, b: 0.5)
    with pytest.raises(ValueError, match="Leave out similarity="):
        again(quick("lcs"), similarity=same_ending)


def test_a_library_that_changed_a_measure_is_noticed(tmp_path, monkeypatch):
    pbsc.save(quick("lcs"), tmp_path / "model")
    monkeypatch.setattr(type(get("lcs")), "_compare", lambda *_: np.eye(3))
    with pytest.warns(UserWarning, match="lcs.* gives other values"):
        pbsc.load(tmp_path / "model")


@pytest.mark.parametrize("similarity", ["compression", get("symmetrised", measure="compression")])
def test_another_compressor_is_noticed(similarity, tmp_path, monkeypatch):
    pbsc.save(quick(similarity), tmp_path / "model")
    with warnings.catch_warnings(action="error"):
        pbsc.load(tmp_path / "model")
    monkeypatch.setattr("zlib.ZLIB_RUNTIME_VERSION", "0.9")
    with pytest.warns(UserWarning, match=r"saved with zlib .* here it is 0\.9"):
        pbsc.load(tmp_path / "model")


def test_what_cannot_be_saved_is_refused_before_writing(tmp_path):
    path, Word = tmp_path / "model", namedtuple("Word", "text")
    with pytest.raises(NotFittedError):
        pbsc.save(PBSCA(), path)
    with pytest.raises(TypeError, match="not KFold"):
        pbsc.save(KFold(), path)
    with pytest.raises(TypeError, match="model comes first"):
        pbsc.save(path, quick("lcs"))
    with pytest.raises(TypeError, match="of type Word"):  # the function would miss `.text`
        pbsc.save(quick(lambda a, b: same_ending(a.text, b.text), [*map(Word, WORDS)]), path)
    changed = quick("lcs")
    changed.coef_ = changed.coef_[:, 1:]
    with pytest.raises(ValueError, match=r"would not load.*coef_"):
        pbsc.save(changed, path)
    assert not list(tmp_path.iterdir())
