import gzip
import io
import json
import warnings

import pandas as pd
import pytest
from Bio import SeqIO
from hypothesis import given
from hypothesis import strategies as st

from pbsc.io import read, read_again, read_labels

TEXTS = ["NA", "007", "1e5", 'Zoë "Z", Jr', "null", "x"]
FRAME = pd.DataFrame({"id": list("uvwxyz"), "text": TEXTS, "label": list("fmfmfm")})


def as_xlsx(frame):
    file = io.BytesIO()
    frame.to_excel(file, index=False)
    return file.getvalue()


def content_of(found):
    return found.data, found.ids, None if found.target is None else found.target.tolist()


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(index=False),
        FRAME.to_csv(),
        FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
        "Names 2024;;\n;;\n" + FRAME.rename(columns=str.upper).to_csv(index=False, sep=";"),
        FRAME[["label", "text", "id"]].assign(notes="ok").to_csv(index=False),
        FRAME.to_json(orient="records", lines=True),
        FRAME.to_json(orient="records", indent=2),
        as_xlsx(FRAME),
    ],
    ids=range(8),
)
def test_every_format_gives_the_same_items(parse, content):
    found = parse(content)
    assert content_of(found) == (TEXTS, list("uvwxyz"), list("fmfmfm"))
    assert (found.kind, found.data.index) == ("string", found.ids)


@given(st.lists(st.text("ab1 ,;|\"'é\n#>", min_size=1).map(str.strip).filter(bool), min_size=2))
def test_any_text_survives_a_table(parse, texts):
    frame = pd.DataFrame({"text": texts, "label": "x"})
    for separator in ",;\t":
        assert parse(frame.to_csv(index=False, sep=separator)).data == texts


def test_pasted_spaces_are_plain(parse):
    for content in "text\n A\xa0b \n", '{"text": " A\xa0b "}':
        assert parse(content).data == ["A b"]


def test_labels_that_differ_only_in_spelling_are_pointed_out(parse):
    with pytest.warns(UserWarning, match="'Spam', 'spam'"):
        assert parse("text,label\na,spam\nb,Spam\n").target.tolist() == ["spam", "Spam"]


def test_texts_that_resemble_other_formats(parse):
    assert parse("text,label\n12:30 14:00,a\n1:2 3:4,b\n").data == ["12:30 14:00", "1:2 3:4"]
    with pytest.raises(ValueError, match="number 3 has no label"):
        parse("name,label\nAda,f\nBob,m\nTotal: 2\n")


def test_rare_labels_are_still_labels(parse):
    assert parse("a\tone\nb\ttwo\nc\tsix\na\tten\n").target.tolist() == list("abca")


def test_texts_that_all_look_like_numbers(parse):
    assert parse("text,label\n007,1\n1e5,0\n").data == ["007", "1e5"]
    assert parse("name,label\n007,1\n1e5,0\n").data == ["007", "1e5"]


def test_label_tab_text_keeps_stray_quotes(parse):
    texts = ['"Hi, you', 'a 5 inch"', "text", "bye; now"]
    content = "".join(f"{y}\t{text}\n" for y, text in zip("ynyn", texts, strict=True))
    assert content_of(parse(content)) == (texts, None, list("ynyn"))
    assert parse("a\tx\ty\nb\tz\n", format="lines").data == ["x\ty", "z"]


@pytest.mark.filterwarnings("ignore:.*read as column names")
def test_unknown_column_names(parse):
    content = "Vorname;Geschlecht\nAda;w\nBob;m\nEva;w\nJan;m\n"
    with pytest.warns(UserWarning, match="read as column names"):
        assert content_of(parse(content)) == (["Ada", "Bob", "Eva", "Jan"], None, list("wmwm"))
    content = "first,last,sex\nAda,King,w\nBob,Ross,m\nEva,Braun,w\nJan,Hus,m\n"
    with pytest.raises(ValueError, match="text_column="):
        parse(content)
    assert parse(content, text_column="Last").data == parse(content, text_column=2).data
    assert parse(content, text_column="first", id_column=2).ids[0] == "King"


def test_items_to_predict(parse):
    options = {"kind": "string", "training": 10}
    assert content_of(parse("Route 66\nApollo 11\n", **options))[0] == ["Route 66", "Apollo 11"]
    assert content_of(parse("name\nAda\n", **options)) == (["Ada"], None, None)
    assert content_of(parse("id,name,label\n1,Ada,\n", **options)) == (["Ada"], ["1"], None)
    assert parse("name,label\nAda,f\nBob,\n", **options).target is None
    assert parse("King, Ada\nRoss, Bob\n", format="lines").data == ["King, Ada", "Ross, Bob"]
    for content in "King, Ada\nRoss, Bob\n", "Ok, see you at the station\nHi, how are you today\n":
        with pytest.raises(ValueError, match="lines"):
            parse(content, **options)


@pytest.mark.parametrize(
    "content",
    [
        "tags,label\na;b,1\n,0\nc;7,1\n",
        "set\tlabel\na b\t1\n\t0\nc 7\t1\n",
        "items,label\n\"['a', 'b']\",1\n[],0\n\"['c', 7]\",1\n",
        '{"x1": ["a", "b"], "y": 1}\n{"x1": [], "y": 0}\n{"x1": ["c", 7], "y": 1}\n',
    ],
)
def test_sets(parse, content):
    assert content_of(parse(content)) == ([{"a", "b"}, set(), {"c", "7"}], None, [1, 0, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nKing, Ada,f\nBob,m\n", "Line 2 has 3 cells"),
        ('text,label\n"Ada,f\nBob,m\n', "Line 2 opens a quotation"),
        ("text,label\nAda,f\nBob,\n", "number 2 has no label"),
        ("text,label\nAda,f\ntext,label\nBob,m\n", "repeats the header"),
        ("id,text\n1,Ada\n1,Bob\n", "Repeated ID"),
        ('{"text": "a"}\n{"text": null}\n', "Line 2 has no text"),
        ('{"text": "a"}\n{"text": \n', "Line 2.*not JSON"),
        (">a\nAC\n>a\nGT\n", "Repeated ID"),
        (">a\nAC>b\nGT\n", "Line 2 holds '>'"),
    ],
)
def test_refusals(parse, content, message):
    with pytest.raises(ValueError, match=message):
        parse(content)


@given(st.lists(st.text("ACGTacgtX*-", max_size=30), min_size=1), st.integers(1, 12))
def test_fasta_agrees_with_biopython(parse, sequences, width):
    content = "".join(
        f">sp|P{i}|X a, b\n" + "".join(s[j : j + width] + "\n" for j in range(0, len(s), width))
        for i, s in enumerate(sequences)
    )
    records = list(SeqIO.parse(io.StringIO(content), "fasta"))
    found = parse(gzip.compress(content.replace("\n", "\r\n").encode()))
    assert content_of(found) == ([str(r.seq) for r in records], [r.id for r in records], None)


def test_fasta_labels(parse):
    assert parse(">a label=x\nAC\n>b [label=y z]\nGT\n").target.tolist() == ["x", "y z"]
    assert parse(">a OX=9606\nAC\n", label_column="OX").target.tolist() == [9606]


@pytest.mark.parametrize(
    "labels",
    [
        "id,label\nc,x\nb,y\nunused,y\na,x\n",
        "Family;Accession\nx;c\ny;b\nx;a\n",
        "protein\tfold\nc\tx\nb\ty\na\tx\n",
        "b y\nc x\na x\n",
        "x\ny\nx\n",
        "label\nx\ny\nx\n",
        "".join(json.dumps({"id": i, "label": y}) + "\n" for i, y in ("by", "ax", "cx")),
        as_xlsx(pd.DataFrame({"name": list("bca"), "class": list("yxx")})),
    ],
    ids=range(8),
)
def test_label_files(parse, labels):
    assert parse(">a\nA\n>b\nC\n>c\nG\n", labels=labels).target.tolist() == ["x", "y", "x"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("+1 -1 1", [1, -1, 1]),
        ("1.000000000000000000e+00 0.000000000000000000e+00", [1, 0]),
        ("0.5 1.25 3", [0.5, 1.25, 3]),
        ("007 7 007", ["007", "7", "007"]),
        ("1.1 1.10 1.1 1.10", ["1.1", "1.10", "1.1", "1.10"]),
        ("y n y NA", ["y", "n", "y", "NA"]),
        ("1e5 2e5", ["1e5", "2e5"]),
    ],
)
def test_label_types(saved, cells, expected):
    labels, ids = read_labels(saved(cells.replace(" ", "\n")))
    assert (labels.tolist(), ids) == (expected, None)


def test_real_texts(data_dir):
    path = data_dir / "uci/SMSSpamCollection"
    lines = path.read_text("utf-8").rstrip("\n").split("\n")
    assert read(path).data == [line.partition("\t")[2].strip() for line in lines]
    splice = read(data_dir / "uci/splice.data")
    assert ({len(s) for s in splice.data}, set(splice.target)) == ({60}, {"EI", "IE", "N"})


@pytest.mark.parametrize(
    ("content", "unsure"),
    [
        ("Surname\nSmith\nMeurs\n", True),
        ("Peptide 1\nMKV\nGAT\n", True),
        ("Code\tSurname\nc1\tSmith\nc2\tMeurs\n", True),
        ("c0\tAdler\nc1\tSmith\nc2\tMeurs\n", False),
        ("Smith\nMeurs\nSmith\nAdler\nBerg\n", False),
        (f"{6 * 'ACGT'}\n{6 * 'TTGA'}\n{6 * 'CCGA'}\n", False),
    ],
)
def test_a_first_row_that_may_be_a_heading_is_named(content, unsure, parse):
    with warnings.catch_warnings(record=True, action="always") as caught:
        items = parse(content).data
    assert ["Line 1" in str(one.message) for one in caught] == [True] * unsure
    with warnings.catch_warnings(action="error"):
        assert parse(content, header=False).data == items
        assert parse(content, header=True, text_column=-1).data == items[1:]


@pytest.mark.parametrize(
    ("cells", "sets"),
    [
        (["['green tea']", "[]"], [{"green tea"}, set()]),
        (["['a, b', 'c']", "['d']"], [{"a, b", "c"}, {"d"}]),
        (["['a b' 'c']", "['d']"], [{"a b", "c"}, {"d"}]),
        (["[1 2]", "[3]"], [{"1", "2"}, {"3"}]),
    ],
)
def test_sets_as_python_and_numpy_print_them(cells, sets, parse):
    assert parse(pd.DataFrame({"id": ["u", "v"], "tags": cells}).to_csv(index=False)).data == sets


def test_texts_before_their_labels_are_found_again_in_a_small_batch(parse, saved):
    kept = parse("Smith\ten\nMeurs\tnl\nJones\ten\nBaas\tnl\n")._settled
    for batch in "Brown\ten\n", "Brown\n", "n1\tBrown\n", "id,text\nn,Brown\n":
        assert read_again(saved(batch), kept, kind="string", training=0).data == ["Brown"]
    with pytest.raises(ValueError, match="lines"):
        read_again(saved("King, Ada\nRoss, Bob\n"), kept, kind="string", training=0)
