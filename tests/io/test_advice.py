"""Files that fit no format or nearly fit one, and options that do not fit the file."""

import errno
import os
import warnings

import numpy as np
import pytest

import pbsc
from pbsc._advice import Argument, message_of
from pbsc.io import FORMATS, read, read_again, write_matrix, write_table

MATRIX = "id,a,b\na,1,0.5\nb,0.25,1\n"
FASTA = ">a\nMKV\n>b\nMKL\n"
PHYLIP = "3\na\nb 0.5\nc 0.25 0.1\n"
NOT_READ = {
    "FASTQ": "@r1\nACGT\n+\nIIII\n",
    "GenBank": "LOCUS       X1     4 bp    DNA\nORIGIN\n        1 acgt\n//\n",
    "alignment": "CLUSTAL O(1.2.4) multiple sequence alignment\n\na  MK-V\nb  MKLV\n",
    "PHYLIP alignment": f" 2 20\na         {'AC' * 10}\nb         {'AG' * 10}\n",
    "outfmt 7": "BLASTP 2.12.0+\n\nQuery= a\n",
    "ARFF": "% made up\n@RELATION toy\n@attribute a real\n@data\n1\n",
    "Matrix Market": "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 0.5\n",
    "GML": "graph [\n  node [\n    id 0\n  ]\n]\n",
    "networkx": "a b {'weight': 0.5}\nb c {'weight': 0.25}\n",
    "fastText": "__label__good a fine film\n__label__bad a dull film\n",
    "Newick": "((a:0.1,b:0.2):0.3,c:0.4);\n",
    "web page": "<!DOCTYPE html>\n<html>Sign in</html>\n",
    "json.dumps": "{'text': 'a'}\n{'text': 'b'}\n",
    "mostly numbers": "run a: 0.5 0.25 ok\nrun b: 0.1 0.75 ok\n",
    "fasta under a title": "My proteins\n>a\nMKV\n>b\nMK1\n>c\nMK\n",
}
REFUSED = [
    *NOT_READ.values(),
    "King, Ada\nRoss, Bob\n",
    'text,label\n"Ada,f\nBob,m\n',
    "text,label\nKing, Ada,f\nBob,m\n",
    "first,last,sex\nAda,King,w\nBob,Ross,m\nEva,Braun,w\nJan,Hus,m\n",
    "a\nb,0.5\nc,0.25,0.1\n",
    "1;1,234\n2,500;1\n",
    "a,b,c\n1,2,3\n4,NA,6\n",
    "39,Private,7,Adm,no\n50,Self,9,Exec,yes\n38,Private,2,Exec,no\n",
    "1 0:1 1:2\n0 1:3 2:1\n",
    "1 0:1 1:2\n0 0:1 1:3\n",
    '{"v": [0.5, 1]}\n{"v": [0.25, 2]}\n',
    '{"a": 1, "b": "x"}\n',
]


def suggested(problem):
    return [part for part in message_of(problem).parts if isinstance(part, Argument)]


@pytest.mark.parametrize(("name", "content"), NOT_READ.items(), ids=NOT_READ)
def test_a_near_miss_is_named_and_never_a_list_of_texts(parse, name, content):
    with pytest.raises(ValueError, match=name):
        parse(content)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("content", REFUSED, ids=range(len(REFUSED)))
def test_every_value_that_a_refusal_suggests_works(parse, content):
    with pytest.raises(ValueError, match="data: ") as refusal:
        parse(content)
    advice = [one for one in suggested(refusal.value) if one.value is not ...]
    assert advice
    for argument in advice:
        assert len(parse(content, **{argument.name: argument.value}).data) > 0


def test_advice_that_would_not_help_is_left_out(parse):
    matrix = "id,a,b,c\na,1,n/a,0\nb,0,1,0\nc,0,0,1\n"
    for content in matrix, matrix.replace("n/a", ""), "id,text\n":
        with pytest.raises(ValueError, match=r"Line|header") as refusal:
            parse(content)
        assert suggested(refusal.value) == []


def test_advice_about_a_file_of_labels_names_no_option_of_the_data(parse):
    with pytest.warns(UserWarning, match="Start the file with a header") as caught:
        parse(FASTA, labels="Protein,Sort\na,x\nb,y\nc,x\nd,y\n")
    assert suggested(caught[0].message) == []


@pytest.mark.parametrize("content", [FASTA, PHYLIP, '{"text": "a"}\n{"text": "b"}\n'])
def test_a_format_is_found_under_a_title(parse, content):
    with pytest.warns(UserWarning, match="'My data' is skipped as a title"):
        found = parse("\nMy data\n\n" + content)
    np.testing.assert_array_equal(found.data, parse(content).data)


def test_texts_that_quote_are_no_fasta(parse):
    texts = ["see below", "> you said so", "did I not", "no, never"]
    assert parse("\n".join(texts), header=False).data == parse("\n".join(["text", *texts])).data


@pytest.mark.parametrize(
    ("content", "option"),
    [
        (FASTA, {"separator": ","}),
        (FASTA, {"header": False}),
        (PHYLIP, {"label_column": 1}),
        (MATRIX, {"halfway_bits": 50}),
        (MATRIX, {"sheet": 2}),
        (MATRIX, {"set_separator": ";"}),
        ("text\nAda\n", {"mirror": True}),
        ("a,a,1\na,b,0.5\nb,a,0.5\n", {"id_column": 1}),
    ],
)
def test_an_option_that_does_not_suit_the_format_warns(saved, content, option):
    with pytest.warns(UserWarning, match="has no effect") as caught:
        read(saved(content), **option)
    assert suggested(caught[0].message) == [Argument(*option)]
    with warnings.catch_warnings(action="error"):
        read_again(saved(content), option)


def test_a_model_given_as_data_is_recognised(tmp_path, saved):
    model = pbsc.PBSCA(q=0.5).fit(np.eye(4), [0, 1, 0, 1])
    pbsc.save(model, path := tmp_path / "model")
    for data, labels in (path, None), (saved(MATRIX), path):
        with pytest.raises(ValueError, match="model: It is a saved model"):
            read(data, labels=labels)


def test_a_full_disk_names_the_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for name, write in {"out.csv": write_table, "out.npy": write_matrix}.items():
        with pytest.raises(OSError, match="No space") as failure:
            write(tmp_path / name, [[1.0]])
        assert (failure.value.filename, failure.value.errno) == (str(tmp_path / name), errno.ENOSPC)
    assert list(tmp_path.iterdir()) == []


def test_a_format_is_one_module_and_one_line(parse, tmp_path, monkeypatch):
    (tmp_path / "starred.py").write_text(
        "from pbsc.io import Data\n"
        "OPTIONS = ()\n"
        "recognises = lambda source: source.sample[0].startswith('*')\n"
        "read = lambda source, options: Data([x[1:] for x in source.sample], 'string')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(FORMATS, "starred", "starred")
    found = parse("*a\r\n*b\r\n", labels="x\ny\n")
    assert (found.format, found.data, found.target.tolist()) == ("starred", ["a", "b"], ["x", "y"])
