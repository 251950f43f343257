import io
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import savemat

IDS = list("abcdef")
LINES = "a,a,1\na,b,0.5\nb,a,0.25\nc,f,0.125\nd,d,0.75\ne,a,0.1\n"
DENSE = np.diag([1, 1, 1, 0.75, 1, 1])
DENSE[[0, 1, 2, 4], [1, 0, 5, 0]] = 0.5, 0.25, 0.125, 0.1


def test_memory_follows_the_hits(parse):
    size = 20_000  # 3.2 GB if dense
    tail = "\t90.0\t80\t8\t0\t1\t80\t1\t80\t1e-9\t100\n"
    content = "".join(f"p{i}\tp{(7 * i + 1) % size}{tail}" for i in range(size))
    labels = "id,label\n" + "".join(f"p{i},{i % 2}\n" for i in range(size))
    tracemalloc.start()
    found = parse(content, labels=labels)
    row, part = found.data[found.ids.index("p3")], found.data.take(np.arange(size)[::-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * 2**20
    assert {found.ids[j]: row[j] for j in np.flatnonzero(row)} == {"p3": 1, "p22": 0.5}
    assert (part.stored.nnz, part.index) == (2 * size, found.ids[::-1])


@pytest.mark.parametrize(
    "key",
    [2, -1, (0, 1), slice(1, 4), (slice(None), 0), [4, 0], ([4, 0], [0, 1]), (..., 1),
     np.ix_([4, 0], [0, 1]), DENSE > 0.4, DENSE[0] > 0, (1, [0, 1]), (None, 0)],
    ids=str,
)  # fmt: skip
def test_it_is_indexed_as_an_array_is(parse, key):
    matrix = parse(LINES).data
    assert sparse.issparse(matrix.stored)
    np.testing.assert_array_equal(matrix[key], DENSE[key], strict=True)


def test_an_edit_of_the_dense_values_reaches_the_estimators(parse):
    matrix = parse(LINES).data
    np.fill_diagonal(np.asarray(matrix), 0)
    matrix.values[5, 0] = 0.3
    expected = DENSE - np.diag(DENSE.diagonal()) + 0.3 * np.eye(6, k=-5)
    np.testing.assert_array_equal(matrix.stored.toarray(), expected)


def files(matrix, **arrays):
    npz, mat = io.BytesIO(), io.BytesIO()
    sparse.save_npz(npz, matrix)
    npz.seek(0)
    parts, npz = dict(np.load(npz)), io.BytesIO()
    np.savez(npz, **parts, **arrays)
    savemat(mat, {"K": matrix, **arrays})
    return npz.getvalue(), mat.getvalue()


def test_sparse_arrays_keep_their_ids(parse):
    backwards = sparse.csr_array(DENSE[:, ::-1])
    for content in files(backwards, ids=IDS, columns=IDS[::-1], labels=[0, 1] * 3):
        found = parse(content)
        assert (found.data.index, found.data.columns, found.target.sum()) == (IDS, IDS, 3)
        np.testing.assert_array_equal(found.data.stored.toarray(), DENSE)
        new = parse(content, training=["b", "a"]).data
        np.testing.assert_array_equal(new, DENSE[:, [1, 0]])


def test_an_absent_distance_is_far_and_a_listed_0_is_near(parse):
    found = parse("query,target,distance\na,b,0\nb,a,0\nb,c,3\nc,b,2\n")
    assert np.asarray(found.data).tolist() == [[0, 0, 6], [0, 0, 3], [6, 2, 0]]
    assert found.data.take([1, 0], [1, 0]).stored.nnz == 4
    assert found.notes == ["2 of 9 pairs have no distance, and are read as far apart."]
    for content in files(sparse.csr_array([[0, 2.0, 0], [2, 0, 0], [0, 0, 0]]), ids=IDS[:3]):
        values = np.asarray(parse(content, kind="distance").data)
        assert values.tolist() == [[0, 2, 4], [2, 0, 4], [4, 4, 0]]


@pytest.mark.filterwarnings("ignore")
@given(
    st.lists(st.tuples(*[st.sampled_from("abcde")] * 2, st.integers(1, 9)), min_size=1),
    st.sampled_from(["matrix", "distance"]),
    st.booleans(),
)
def test_pairs_agree_with_a_plain_dictionary(parse, triples, kind, mirror):
    triples = [("a", "a", 5), *triples]
    best = {}
    for query, target, score in sorted(triples, reverse=kind == "distance"):
        best[query, target] = score
    if mirror:
        best = {pair[::-1]: score for pair, score in best.items()} | best
    names = sorted({name for pair in best for name in pair})
    itself = 0 if kind == "distance" else max(score for *_, score in triples)
    absent = 2 * max(best.values()) if kind == "distance" else 0
    expected = [[best.get((q, t), itself if q == t else absent) for t in names] for q in names]
    content = "from,to,value\n" + "".join(f"{q},{t},{score}\n" for q, t, score in triples)
    assert np.asarray(parse(content, kind=kind, mirror=mirror).data).tolist() == expected


def test_a_list_of_near_pairs_is_mirrored_on_request(parse):
    content = "b a 0.5\nc a 0.25\nd c 0.125\n"
    with pytest.warns(UserWarning, match="mirror=True"):
        assert parse(content, kind="matrix").data[0].tolist() == [1, 0, 0, 0]
    found = parse(content, kind="matrix", mirror=True)
    assert (found.data[0].tolist(), found._settled) == ([1, 0.5, 0.25, 0], {"mirror": True})
    new = parse("a q 0.5\nr b 0.25\nb a 0.5\nr q 1\n", training=["a", "b"], mirror=True)
    assert dict(zip(new.ids, new.data[:].tolist(), strict=True)) == {"q": [0.5, 0], "r": [0, 0.25]}


def test_a_training_item_is_never_far_from_itself(parse):
    again = parse("b a 0.5\n", kind="distance", training=["a", "b"], mirror=True)
    assert (again.ids, again.data[:].tolist()) == (["b", "a"], [[0.5, 0], [0, 0.5]])


def test_a_triangle_of_zeros_is_mirrored_on_request(parse):
    upper = np.triu(np.arange(1.0, 17).reshape(4, 4))
    text = "\n".join(" ".join(map(str, row)) for row in upper)
    for content in text, *files(sparse.csr_array(upper), ids=IDS[:4]):
        with pytest.warns(UserWarning, match="mirror=True"):
            parse(content)
        np.testing.assert_array_equal(parse(content, mirror=True).data, np.maximum(upper, upper.T))
