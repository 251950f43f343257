import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st


def hits(*triples, separator="\t"):
    lines = [f"{q} {t} 87.500 80 10 0 1 80 3 82 2e-30 {bits}\n" for q, t, bits in triples]
    return "".join(lines).replace(" ", separator)


TRIPLES = [("a", "a", 300), ("a", "b", 25), ("a", "b", 100), ("b", "b", 400), ("c", "a", 60)]
EXPECTED = [[0.75, 0.5, 0], [0, 0.8, 0], [0.375, 0, 1]]
STANDARD = "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore\n"


def check(found, values, rows, columns=None):
    np.testing.assert_array_equal(np.asarray(found.data), values)
    assert (found.ids, found.data.index, found.data.columns) == (rows, rows, columns or rows)


@pytest.mark.parametrize(
    "content",
    [
        hits(*TRIPLES),
        hits(*TRIPLES, separator=","),
        hits(*TRIPLES, separator="  "),
        hits(*TRIPLES, separator=";").replace(".", ","),
        STANDARD.replace(" ", "\t") + hits(*TRIPLES),
        "# BLASTP 2.14.0+\n# Query: a\n" + hits(*TRIPLES) + "# BLAST processed 3 queries\n",
        "# Fields: bit score, subject id, query id\n"
        + "".join(f"{bits}\t{t}\t{q}\n" for q, t, bits in TRIPLES),
    ],
)
def test_blast_keeps_the_best_hit_and_its_direction(parse, content):
    found = parse(content)
    check(found, EXPECTED, ["a", "b", "c"])
    assert (found.format, found.kind) == ("blast", "matrix")


@given(st.permutations(TRIPLES), st.permutations(["a,x", "b,y", "c,x"]))
def test_order_of_hits_and_labels_changes_nothing(parse, triples, labels):
    found = parse(hits(*triples), labels="\n".join(labels))
    check(found, EXPECTED, ["a", "b", "c"])
    assert found.target.tolist() == ["x", "y", "x"]


def test_labelled_item_without_hits_stays(parse):
    with pytest.warns(UserWarning, match="No hit.*'d'"):
        found = parse(hits(*TRIPLES), labels="id,label\na,x\nb,y\nc,x\nd,y\n")
    assert np.asarray(found.data)[3].tolist() == [0, 0, 0, 1]
    assert found.target.tolist() == ["x", "y", "x", "y"]


def test_new_queries_are_scaled_as_at_fit_whatever_the_batch(parse):
    training = ["c", "a", "b"]
    check(parse(hits(("q", "b", 100)), training=training), [[0, 0, 0.5]], ["q"], training)
    batch = hits(("r", "a", 900), ("q", "q", 5000), ("q", "b", 100))
    check(parse(batch, training=training), [[0, 0.9, 0], [0, 0, 0.5]], ["r", "q"], training)


def test_query_with_no_hits_is_still_predicted(parse):
    content = "# BLASTP 2.14.0+\n# Query: q kinase\n# Database: train\n# 0 hits found\n"
    with pytest.warns(UserWarning, match="'q'"):
        check(parse(content, training=["a", "b"]), [[0, 0]], ["q"], ["a", "b"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (hits(*TRIPLES), {"labels": "x\ny\nx\n"}, "needs its item's ID"),
        (hits(*TRIPLES), {"labels": "a,x\nb,x\n"}, "no label for 'c'"),
        (hits(("a", "q", 50)), {"training": ["a"]}, "new items go first"),
        (hits(*TRIPLES) + "c\tb\t90.0\n", {}, "Line 6, column 12"),
        (hits(*TRIPLES), {"kind": "distance"}, "similarities"),
    ],
)
def test_refusals(parse, content, options, message):
    with pytest.raises(ValueError, match=message):
        parse(content, **options)


@pytest.mark.parametrize("header", ["", "query,target,score\n", "Title\nGene A,Gene B,r\n"])
@pytest.mark.parametrize("names", ["abc", "123"])
def test_long_table(parse, header, names):
    lines = "a,a,1\na,b,-0.5\nb,a,0.2\nb,a,0.25\nb,b,1\nc,c,1\n"
    if names == "123":
        lines = lines.replace("b,a,0.2\n", "").translate(str.maketrans("abc", names))
    found = parse(header + lines)
    check(found, [[1, -0.5, 0], [0.25, 1, 0], [0, 0, 1]], list(names))
    assert found.format == "pairs"


def test_long_table_of_distances_with_each_pair_once(parse):
    found = parse("Distance;Target;Query\n1,5;a;b\n2;a;c\n3;c;b\n")
    check(found, [[0, 1.5, 2], [1.5, 0, 3], [2, 3, 0]], ["a", "b", "c"])
    assert found.kind == "distance"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("a a 1\na b 0.5\nb a 0.25\nb b 1\n", {}),
        ("a,a,1,x\na,b,0.5,y\nb,a,0.25,y\nb,b,1,x\n", {}),
        ("a a 9 1\na b 9 0.5\nb a 9 0.25\nb b 9 1\n", {"score_column": 4}),
        ("u,v,n,sim\na,a,9,1\na,b,9,0.5\nb,a,9,0.25\nb,b,9,1\n", {}),
        ("n,to,from,r\n9,a,a,1\n9,b,a,0.5\n9,a,b,0.25\n9,b,b,1\n", {"score_column": "r"}),
    ],
)
def test_spaces_and_spare_columns(parse, content, options):
    check(parse(content, **options), [[1, 0.5], [0.25, 1]], ["a", "b"])
    if options:
        with pytest.raises(ValueError, match=r"several columns of numbers.*score_column="):
            parse(content)


def test_items_that_name_their_parents_are_no_pairs(parse):
    with pytest.warns(UserWarning, match="'parent' holds text"):
        assert parse("id,parent,u,v,y\na,b,1,2,0\nb,c,3,4,1\nc,a,5,6,0\n").kind == "vector"


def test_hits_under_a_spreadsheets_title(parse):
    with pytest.warns(UserWarning, match="skipped as a title"):
        check(parse("My hits" + "\t" * 11 + "\n" + hits(*TRIPLES)), EXPECTED, ["a", "b", "c"])


def test_one_pair_under_unknown_names(parse):
    check(parse("A,B,r\nq,b,0.5\n", training=["a", "b"]), [[0, 0.5]], ["q"], ["a", "b"])


def test_e_values_are_not_silently_similarities(parse):
    with pytest.warns(UserWarning, match="look like e-values"):
        parse("a\ta\t1e-90\na\tb\t2e-30\nb\ta\t2e-30\nb\tb\t0.0\n")
    with pytest.raises(ValueError, match="Column 3 looks like e-values"):
        parse("qseqid,sseqid,bitscore\na,a,1e-90\na,b,2e-30\n")
    coverage = "".join(hits(("a", "b", 98)).replace("2e-30", f"1e-{k}0") for k in (7, 8, 9))
    with pytest.warns(UserWarning, match="too low for the e-values"):
        parse(coverage)


def test_a_slip_in_the_first_hit_does_not_make_it_a_title(parse):
    check(parse(hits(*TRIPLES).replace("87.500", "n/a", 1)), EXPECTED, ["a", "b", "c"])


@pytest.mark.parametrize("separator", "\t, ")
def test_comments_among_pairs(parse, separator):
    lines = "a a 1\na #b 0.5\n%s#b a 0.25\n#b #b 1\n".replace(" ", separator)
    found = parse(lines % "# second run\n", format="pairs")
    check(found, [[1, 0.25], [0.5, 1]], ["#b", "a"])


@pytest.mark.parametrize("options", [{}, {"format": "pairs"}, {"score_column": "r"}])
def test_row_numbers_from_pandas_are_no_queries(parse, options):
    found = parse(",u,v,r\n0,a,a,1\n1,a,b,0.5\n2,b,a,0.25\n3,b,b,1\n", **options)
    check(found, [[1, 0.5], [0.25, 1]], ["a", "b"])


def test_some_zeros_against_themselves_point_to_distances(parse):
    with pytest.warns(UserWarning, match='score 0 against themselves.*kind="distance"'):
        parse("a,a,0\na,b,0.1\na,c,0.3\nb,c,0.4\n")


def test_hits_without_bit_scores_are_pointed_to_their_other_scores(parse):
    content = hits(("a", "a", 0), ("b", "a", 0), ("a", "b", 0), ("b", "b", 0))
    with pytest.raises(ValueError, match=r'only zeros.*score_column=.*format="pairs"'):
        parse(content)
    check(parse(content, format="pairs", score_column=3), [[87.5] * 2] * 2, ["a", "b"])
