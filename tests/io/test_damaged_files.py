"""Limits, and files that were cut short or altered."""

import contextlib
import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from pbsc.io import _limits


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


K = np.array([[1, 0.5, 0.25], [0.5, 1, 0.1], [0.25, 0.1, 1]])
NAMES = np.array(["a", "b", "c"], dtype=object)
HIT = "\t90.0\t80\t8\t0\t1\t80\t1\t80\t1e-9\t55.5\n"
SAMPLES = {
    "matrix": b'id,a,b,c\na,1,0.5,0.25\n"b",0.5,1,0.1\nc,0.25,0.1,1\n',
    "triangle": b"a 1\nb 0.5 1\nc 0.25 0.1 1\n",
    "vectors": b"1;0,5;2\n0;1,5;3\n1;2;4\n0;3;3\n1;1;1\n",
    "items": b'id,name,label\n1,"A, b",x\n2,c,y\n3,d,x\n',
    "lines": b"x\tab\ny\tcd\nx\tef\n",
    "pairs": b"query,target,score\na,a,1\na,b,0.5\nb,a,0.2\nb,b,1\n",
    "blast": f"# BLASTP 2\na\tb{HIT}b\ta{HIT}".encode(),
    "libsvm": b"1 0:1 1:1 2:0.5\n0 0:2 1:0.5 2:1\n",
    "phylip": b"3\na\nb 0.5\nc 0.25 0.1\n",
    "fasta": b">a label=x\nAC\nGT\n>b label=y\nAA\n",
    "jsonl": b'{"id":1,"set":["a"],"y":1}\n{"id":2,"set":[],"y":0}\n',
    "graphml": b'<graphml><graph><node id="a"/><edge source="a" target="a"/></graph></graphml>',
    "npy": written(lambda file: np.save(file, K)),
    "npz": written(lambda file: np.savez(file, K=K, y=[0, 1, 0])),
    "mat": written(lambda file: savemat(file, {"K": K, "ids": NAMES})),
    "xlsx": written(pd.DataFrame(K, NAMES, NAMES).to_excel),
    "ts": b"@problemName x\n@classLabel true a b\n@data\n1,2:3,4:a\n5,?,6:7,8,9:b\n",
    "smiles": b"CC(=O)O acid\nc1ccccc1 benzene\n",
    "records": b"id,age,town,code,label\nu,1.5,Rome,B7,x\nv,NA,Oslo,A1,y\nw,30,,A3,x\n",
    "mash": b"a\ta\t0\t0\t9/9\nb\ta\t0.1\t0\t4/9\n",
    "fastani": b"a\ta\t100\t9\t9\nb\ta\t90.5\t4\t9\n",
    "clustal": b"#\n 1: a 100.00 60.00\n 2: b 60.00 100.00\n",
    "gzip": gzip.compress(b"1,0.5\n0.5,1\n", mtime=0),
}
OPTIONS = [{}, {}, {"kind": "distance"}, {"training": ["a", "b"]}, {"header": True}]
OPTIONS += [{"kind": "record"}, {"kind": "series"}, {"kind": "molecule"}, {"mirror": True}]


def altered(content, rng):
    content, alphabet = bytearray(content), b'\n\t ,;:"#>0-.ea[{\0\xff'
    for _ in range(rng.integers(1, 4)):
        at, new = rng.integers(len(content) + 1), bytes([rng.choice(list(alphabet))])
        span = rng.choice([0, 1, 1, 1, 5, len(content)])
        content[at : at + span] = new if rng.random() < 0.7 else b""
    return bytes(content)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_altered_file_gives_a_sound_result_or_our_own_error(parse, name):
    rng = np.random.default_rng(0)
    assert len(parse(SAMPLES[name]).data) > 0
    for turn in range(18 if name == "xlsx" else 120):
        content, found, message = altered(SAMPLES[name], rng), None, "."
        try:
            found = parse(content, **OPTIONS[turn % len(OPTIONS)])
        except ValueError as error:
            message = str(error)
        assert message.endswith("."), (content, message)  # numpy's and Python's have no full stop
        if found is not None:
            assert all(x is None or len(x) == len(found.data) for x in (found.ids, found.target))
            if found.kind in ("matrix", "distance", "vector") and name not in ("npy", "mat"):
                assert np.isfinite(np.asarray(found.data)).all(), content


@pytest.mark.parametrize("name", ["npy", "npz", "mat", "xlsx", "gzip"])
def test_truncated_binary_file_never_gives_other_numbers(parse, name):
    content = SAMPLES[name]
    whole = np.array(parse(content).data)
    for size in range(8, len(content), 1 + len(content) // 100):
        with contextlib.suppress(ValueError):
            np.testing.assert_array_equal(parse(content[:size]).data, whole)


@pytest.mark.parametrize(
    "write",
    [
        lambda file: file.write(gzip.compress(b"0," * 2**20)),
        lambda file: np.savez_compressed(file, K=np.zeros((512, 512))),
        lambda file: savemat(file, {"K": np.zeros((512, 512))}, do_compression=True),
    ],
)
def test_decompression_is_bounded(parse, monkeypatch, write):
    monkeypatch.setattr(_limits, "ALWAYS_UNPACKED", 2**20)
    with pytest.raises(ValueError, match="unpacks to over"):
        parse(written(write))


def test_sheet_size_is_bounded(parse, monkeypatch):
    monkeypatch.setattr(_limits, "MAX_SHEET_CELLS", 10)
    with pytest.raises(ValueError, match="the limit"):
        parse(SAMPLES["xlsx"])


def test_entities_are_refused(parse):
    doctype = b'<!DOCTYPE graphml [<!ENTITY a "aa">]>'
    with pytest.raises(ValueError, match="entities"):
        parse(doctype + SAMPLES["graphml"])
    book = io.BytesIO(SAMPLES["xlsx"])
    with zipfile.ZipFile(book, "a") as archive:
        archive.writestr("xl/extra.xml", doctype + b"<a>&a;</a>")
    with pytest.raises(ValueError, match="entities"):
        parse(book.getvalue())


def test_nesting_is_bounded(parse):
    for content in '{"text": ' + "[" * 10**5, "<graphml>" + "<a>" * 10**5:
        with pytest.raises(ValueError, match="nested"):
            parse(content)
    assert parse('{"text": "' + "[" * 100 + '"}').data == ["[" * 100]


def test_pickled_arrays_are_refused(parse):
    for save in np.save, np.savez:
        with pytest.raises(ValueError, match="pickle"):
            parse(written(lambda file, save=save: save(file, NAMES)))


def test_import_is_light():
    heavy = "{'scipy', 'sklearn', 'networkx', 'openpyxl', 'pandas'}"
    code = f"import sys, pbsc.io; sys.exit(len({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
