import gzip
import io
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from pbsc.io import read, read_again

K = np.array([[1, 0.5, -0.25], [0.75, 1, 0.125], [0.2, 0.1, 1]])
S = np.array([[1, 0.5, 0.25], [0.5, 1, 0.1], [0.25, 0.1, 1]])
D = S - np.eye(3)
IDS = ["a", "é", "c"]
CSV = "id,a,é,c\na,1,0.5,-0.25\né,0.75,1,0.125\nc,0.2,0.1,1\n"
EUROPEAN = CSV.replace(",", ";").replace(".", ",")
BARE = "1,0.5,-0.25\n0.75,1,0.125\n0.2,0.1,1\n"


def check(found, values, ids, kind="matrix"):
    np.testing.assert_array_equal(np.asarray(found.data), values)
    assert (found.ids, found.kind) == (ids, kind)


AS_PEOPLE_SAVE_IT = {
    "clean": CSV,
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "utf-16 without bom": CSV.encode("utf-16-be"),
    "windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CSV.replace("\n", "\r"),
    "gzip": gzip.compress(CSV.encode()),
    "decomposed": CSV.replace("é", "e\u0301", 1),
    "title": "Scores, final\n\n" + EUROPEAN,
    "notes": "Exported,2024-01-01\nRows,3\n" + CSV,
    "comment": "# made by a script\n" + CSV,
    "sep line": "sep=;\n" + EUROPEAN,
    "empty rows": CSV.replace("\n", ",\n\n,,,,\n"),
    "spaces": CSV.replace(",", ", "),
    "whitespace": CSV.replace(",", "   "),
    "r": CSV[3:],
    "r table": '"a" "é" "c"\n"a" 1 0.5 -0.25\n"é" 0.75 1 0.125\n"c" 0.2 0.1 1\n',
    "empty corner": CSV[2:],
    "upper case": CSV.replace("id,a,é,c", "ID,A,É,C"),
    "columns shuffled": "c,id,a,é\n-0.25,a,1,0.5\n0.125,é,0.75,1\n1,c,0.2,0.1\n",
    "header only": "a,é,c\n" + BARE,
    "savetxt header": "# a é c\n" + BARE.replace(",", " "),
    "row ids only": CSV.partition("\n")[2],
    "quoted commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
}


@pytest.mark.parametrize("content", AS_PEOPLE_SAVE_IT.values(), ids=AS_PEOPLE_SAVE_IT)
def test_as_people_save_it(parse, content):
    check(parse(content), K, IDS)


@pytest.mark.parametrize(
    "content",
    [BARE, BARE.replace(",", " "), BARE.replace(",", "\t"), "0,1,2\n" + BARE, "My scores\n" + BARE]
    + [BARE.replace(",", mark).replace(".", ",") for mark in "; \t"],
)
def test_without_ids(parse, content):
    check(parse(content), K, None)


@pytest.mark.parametrize("corner", ["", "id", "gene", None])
def test_numbers_as_ids(parse, corner):
    text = CSV.replace("a", "007").replace("é", "20").replace("c", "3")[3:]
    check(parse(text if corner is None else f"{corner},{text}"), K, ["007", "20", "3"])


def test_items_named_like_columns(parse):
    found = parse(",class,y\nclass,1,0.5\ny,0.2,1\n")
    check(found, [[1, 0.5], [0.2, 1]], ["class", "y"])


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("1\n0.5,1\n0.25,0.1,1\n", None),
        ("1\n0.5 1\n0.25 0.1 1\n", None),
        ("1,0\n0,5;1,0\n0,25;0,1;1,0\n", None),
        ("1 0.5 0.25\n1 0.1\n1\n", None),
        ("1,0.5,0.25\n,1,0.1\n,,1\n", None),
        ("Title\na,1\né,0.5,1\nc,0.25,0.1,1\n", IDS),
        (",a,é,c\na,1,,\né,0.5,1,\nc,0.25,0.1,1\n", IDS),
        ("a\té\tc\na\t1\né\t0.5\t1\nc\t0.25\t0.1\t1\n", IDS),
        (",a,é,c\na,1,0.5,0.25\né,,1,0.1\nc,,,1\n", IDS),
    ],
)
def test_triangle(parse, content, ids):
    check(parse(content), S, ids)


@pytest.mark.parametrize(
    "content",
    [
        "a\né,0.5\nc,0.25,0.1\n",
        ",a,é,c\na,,,\né,0.5,,\nc,0.25,0.1,\n",
        "a,é,c\na\né,0.5\nc,0.25,0.1\n",
        "     a    é\né 0.50\nc 0.25 0.10\n",
    ],
)
def test_triangle_without_diagonal(parse, content):
    check(parse(content, kind="distance"), D, IDS, "distance")
    check(parse(content, kind="matrix"), S, IDS)
    with pytest.raises(ValueError, match="no diagonal"):
        parse(content)


def test_triangle_of_zeros_is_not_mirrored_silently(parse):
    with pytest.warns(UserWarning, match="triangle"):
        check(parse("1 0 0 0\n1 1 0 0\n1 1 1 0\n1 1 1 1"), np.tri(4), None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV.replace("0.125", "n/a"), "Line 3, column 4 holds 'n/a'"),
        (BARE.replace("0.5", "NaN"), "Line 1, column 2 holds 'NaN'"),
        (BARE.replace("0.75", "x"), "Line 2, column 1 holds 'x'"),
        (CSV.replace("0.125", "1e999"), "Line 3, column 4"),
        (CSV.replace("0.75", ""), "Line 3, column 2 is empty"),
        (CSV.replace("c,0.2", "a,0.2"), "Repeated ID.*'a'"),
        (CSV.replace("c,0.2", "d,0.2"), "no column for 'd'"),
        (CSV + "Total,1.95,1.6,0.875\n", "totals"),
        (EUROPEAN.replace("0,75", "0.75"), "decimal mark"),
        ("1;1,234\n2,500;1\n", "decimals or thousands"),
        (CSV.replace("é", "Иванов").encode("cp1251"), "encoding="),
        (b"\x80\x04K\x01.", "pickle"),
        (" \n", "empty"),
    ],
)
def test_refusal_names_the_cause(parse, content, message):
    with pytest.raises(ValueError, match=message):
        parse(content)


def test_overrides(parse):
    check(parse("1;1,234\n2,500;1\n", decimal=","), [[1, 1.234], [2.5, 1]], None)
    cyrillic = CSV.replace("é", "Иванов").encode("cp1251")
    check(parse(cyrillic, encoding="cp1251"), K, ["a", "Иванов", "c"])
    check(parse("9,9,9\n" + BARE, skip_rows=1), K, None)
    check(parse("9,8,7\n" + BARE, header=True), K, ["9", "8", "7"])
    check(parse(BARE.replace(",", ":"), separator=":"), K, None)


def test_labels_in_a_column(parse):
    found = parse("id,a,b,Class\na,1,0.5,x\nb,0.25,1,y\n")
    check(found, [[1, 0.5], [0.25, 1]], ["a", "b"])
    assert found.target.tolist() == ["x", "y"]
    found = parse("1,1,0.5,-0.25\n-1,0.75,1,0.125\n1,0.2,0.1,1\n")
    check(found, K, None)
    assert found.target.tolist() == [1, -1, 1]


def test_y_beside_x_is_a_coordinate(parse):
    found = parse("x,y,label\n1,2,a\n2,1,b\n1,1,a\n")
    check(found, [[1, 2], [2, 1], [1, 1]], None, "vector")


def test_rows_to_predict(parse):
    check(parse("id,c,x,a\nq,3,9,1\n", training=["a", "c"]), [[1, 3]], ["q"])
    check(parse("gene,20,10\nq,3,1\n", training=["10", "20"]), [[1, 3]], ["q"])
    check(parse("0.5,0.25,1\n", training=3, kind="matrix"), [[0.5, 0.25, 1]], None)
    check(parse("1 1 0\n1 0 0\n", training=3), [[1, 1, 0], [1, 0, 0]], None)
    check(parse("-1,0.5,0.25\n", training=2, kind="vector"), [[0.5, 0.25]], None, "vector")
    with pytest.raises(ValueError, match="no column for 'c'"):
        parse("id,a,b\nq,3,1\n", training=["a", "c"])


def workbook(rows, **more_sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, content in {"first": rows, **more_sheets}.items():
        sheet = book.create_sheet(title)
        for row in content:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def written(write, *arguments, **keywords):
    file = io.BytesIO()
    write(file, *arguments, **keywords)
    return file.getvalue()


@given(arrays(float, (4, 4), elements=st.integers(-(10**6), 10**6).map(lambda x: x / 1024 + 1e-4)))
def test_every_format_gives_the_same_matrix(parse, values):
    values, ids = values.round(9), ["a", "b", "c", "d"]
    frame, rows = pd.DataFrame(values, ids, ids), list(zip(ids, values.tolist(), strict=True))
    pairs = [f"{q}\t{t}\t{x}" for q, row in rows for t, x in zip(ids, row, strict=True)]
    for content in (
        frame.to_csv(),
        frame.to_csv(sep=";", decimal=","),
        workbook([[None, None, *ids], *([None, name, *row] for name, row in rows)]),
        written(np.savez_compressed, K=values, ids=ids),
        written(savemat, {"K": values, "names": np.array(ids, object)}, do_compression=True),
        "\n".join(reversed(pairs)),
    ):
        check(parse(content), values, ids)
    for content in written(np.savetxt, values), written(np.save, np.asfortranarray(values)):
        check(parse(content), values, None)
    phylip = "4\n" + "\n".join(f"{name} {' '.join(map(str, row))}" for name, row in rows)
    with warnings.catch_warnings(action="ignore"):  # of its diagonal
        check(parse(phylip, kind="distance"), values, ids, "distance")
    kernel = np.column_stack([np.arange(1, 5), values])
    libsvm = written(lambda file: dump_svmlight_file(kernel, [1, 0, 1, 0], file))
    check(parse(libsvm), values, ["1", "2", "3", "4"])


def test_sheets(parse):
    content = workbook([["Notes"]], scores=K.tolist())
    with pytest.raises(ValueError, match=r"sheet=.*'scores'"):
        parse(content)
    check(parse(content, sheet="Scores"), K, None)
    check(parse(content, sheet=3), K, None)


def test_npy_is_a_memory_map(parse):
    assert isinstance(parse(written(np.save, K)).data, np.memmap)
    check(parse(gzip.compress(written(np.save, K))), K, None)


def test_named_arrays(parse):
    for content in (
        written(np.savez, A=K, B=S, y=[1.0, 2, 1]),
        written(savemat, {"A": K, "B": S, "C": [1.0, 2, 1], "notes": {"by": "me"}}),
    ):
        with pytest.raises(ValueError, match="variable="):
            parse(content)
        found = parse(content, variable="B")
        check(found, S, None)
        assert found.target.tolist() == [1, 2, 1]


def test_sparse_arrays(parse):
    matrix = sparse.csr_array(D)
    for content in written(sparse.save_npz, matrix), written(savemat, {"D": matrix}):
        np.testing.assert_array_equal(parse(content).data.toarray(), D)


def test_real_files(data_dir):
    protein = read(data_dir / "chen/Protein.mat")
    assert (protein.data.shape, len(set(protein.target))) == ((213, 213), 4)
    path = data_dir / "graal/USvotes_train.dat"
    votes, table = read(path), np.loadtxt(path)
    check(votes, table[:, 1:], None, "vector")
    np.testing.assert_array_equal(votes.target, table[:, 0])
    letters = read(data_dir / "uci/letter-recognition.data")
    assert (letters.data.shape, len(set(letters.target))) == ((20000, 16), 26)
    waves = read(data_dir / "uci/waveform.data", label_column=-1)
    assert (waves.data.shape, set(waves.target)) == ((5000, 21), {0, 1, 2})


@pytest.mark.parametrize(
    "body",
    [
        "a 0 0.5 0.25\nb 0.5 0 0.1\nc 0.25 0.1 0",
        "a\nb 0.5\nc 0.25 0.1",
        "a 0\nb 0.5 0\nc 0.25 0.1 0",
        "a 0.5 0.25\nb 0.1\nc",
        "a 0 0.5\n 0.25\nb 0.5 0\n 0.1\n\nc\n0.25 0.1\n0",
    ],
)
def test_phylip_layouts(parse, body):
    check(parse(f"    3\n{body}\n"), D, ["a", "b", "c"], "distance")


def test_phylip_names(parse):
    strict = "3\nE. coli 1 \nSalmonella0.5\nMus m     0.25 0.1\n"
    check(parse(strict), D, ["E. coli 1", "Salmonella", "Mus m"], "distance")
    relaxed = "3\nEscherichia_coli\n2 0.5\n3 0.25 0.1\n"
    check(parse(relaxed), D, ["Escherichia_coli", "2", "3"], "distance")
    with pytest.raises(ValueError, match="line 4"):
        parse("3\na\nb 0.5\nc 0.25 x\n")


def test_phylip_with_old_and_new_items(parse):
    found = parse("3\na\nnew 0.5\nc 0.25 0.1\n", training=["c", "a"], kind="distance")
    check(found, [[0.1, 0.5]], ["new"], "distance")


def test_libsvm_serials_choose_the_columns(parse):
    found = parse("+1 0:3 1:0.2 2:0.1 3:1\n-1 0:1 1:1 2:0.5 3:-0.25\n")
    check(found, [[1, 0.2], [-0.25, 1]], ["3", "1"])
    assert found.target.tolist() == [1, -1]
    for start in "0 0:?", "0:?", "1 0:77":
        check(parse(f"{start} 1:4 2:5 3:6\n", training=found.data.columns), [[6, 4]], None)
    check(parse("0 0:? 1:4 2:5 3:6\n"), [[4, 5, 6]], None)


def test_libsvm_vectors(parse):
    check(parse("1 1:2 3:4\n0 2:1 3:1 # note\n"), [[2, 0, 4], [0, 1, 1]], None, "vector")
    for bad in "1 3:1 2:1", "1 1:1 2", "1 1:x 2:1", "1 1.5:1 2:1":
        with pytest.raises(ValueError, match="Line 3"):
            parse(f"1 1:1 2:1\n0 1:1 2:1\n{bad}\n")


def test_libsvm_first_index_is_kept_from_the_fit(parse, saved):
    X = np.array([[0.5, 1, 0], [0, 2, 3]])
    found = parse(written(lambda file: dump_svmlight_file(X, [1, 0], file, query_id=[7, 7])))
    check(found, X, None, "vector")
    batch, needs = saved("0 1:2 2:3\n"), {"kind": "vector", "training": 3}
    check(read_again(batch, found._settled, **needs), X[1:], None, "vector")
    with pytest.warns(UserWarning, match="first_index=0"):
        read(batch, **needs)
    with pytest.raises(ValueError, match="fit again with first_index=0"):
        read_again(saved("0 0:2 2:3\n"), {"first_index": 1}, **needs)
    with pytest.warns(UserWarning, match="past the 3"):
        check(parse("0 1:2 9:3\n", **needs), [[2, 0, 0]], None, "vector")


def test_libsvm_with_several_labels_a_line(parse):
    with pytest.raises(ValueError, match="Line 2 has several labels"):
        parse("1 1:1 2:1\n1,2 1:1 2:3\n")


def test_clustal_identity_matrix(parse):
    content = (
        "#\n#  Percent Identity  Matrix\n#\n\n     1: x  100.00  -nan\n     2: y  40.50 100.00\n"
    )
    check(parse(content), [[100, 0], [40.5, 100]], ["x", "y"])
    check(parse(content, training=["x"]), [[40.5]], ["y"])
    with pytest.raises(ValueError, match="Line 5"):
        parse(content.rpartition("     2:")[0])


def test_ids_in_the_last_column_without_a_heading(parse):
    check(parse("a,é,c,\n1,0.5,-0.25,a\n0.75,1,0.125,é\n0.2,0.1,1,c\n"), K, IDS)


def edited(content, *changes):
    """Replace bytes in every part of a workbook."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b" />", b"/>").replace(b"<v></v>", b"<v/>")
            for change in changes:
                part = part.replace(*change)
            new.writestr(name, part)
    return file.getvalue()


def test_formulas_count_only_once_computed(parse):
    content = workbook([[1, 0.5], ["=B1/2", 1]])
    for lacking in content, edited(content, (b"<v/>", b"<v>0</v>")):
        with pytest.raises(ValueError, match="Cell A2 holds a formula that was never computed"):
            parse(lacking)
    check(parse(edited(content, (b"<v/>", b"<v>0.25</v>"))), [[1, 0.5], [0.25, 1]], None)


def test_strict_open_xml(parse):
    changes = [
        (b"schemas.openxmlformats.org/%s/2006/" % part, b"purl.oclc.org/ooxml/%s/" % part)
        for part in (b"spreadsheetml", b"officeDocument")
    ]
    check(parse(edited(workbook(K.tolist()), *changes)), K, None)


def test_matlab_7_3_is_told_by_its_version_field(parse):
    with pytest.raises(ValueError, match=r"version 7\.3"):
        parse(b"MATLAB 7.0 MAT-file".ljust(124) + b"\0\2IM" + bytes(384) + b"\x89HDF")
