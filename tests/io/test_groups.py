import io
import json

import numpy as np
import pytest

FASTA = ">a\nA\n>b\nC\n>c\nG\n"
LABELS = "id,label\nc,x\nb,y\na,x\n"
GROUPS = ["1.1", "1.10", "1.1"]
ROWS = list(zip("abc", GROUPS, "xyx", strict=True))

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("text,group,y\n" + "".join(f"{i},{g},{y}\n" for i, g, y in ROWS), None),
        ("u,v,group,label\n" + "".join(f"1,2,{g},{y}\n" for _, g, y in ROWS), None),
        ("u,v,group,label\n" + "".join(f"1,2,{g},{y}\n" for _, g, y in ROWS), "series"),
        ("u,v,group,label\n" + "".join(f"1,2,{g},{y}\n" for _, g, y in ROWS), "record"),
        ("".join(f">{i} group={g} label={y}\nAC\n" for i, g, y in ROWS), None),
        (json.dumps([{"text": i, "group": g, "label": y} for i, g, y in ROWS]), None),
        (npz(X=np.ones((3, 2)), group=GROUPS, y=list("xyx")), None),
    ],
    ids=range(7),
)
def test_a_column_of_groups_is_neither_data_nor_labels(parse, content, kind):
    found = parse(content, kind=kind, group_column="group")
    assert (found.groups.tolist(), found.target.tolist()) == (GROUPS, list("xyx"))
    assert len(found.data[0]) <= 2


@pytest.mark.parametrize(
    "groups",
    [
        "id,label,group\nc,x,1.1\nunused,x,2\nb,y,1.10\na,x,1.1\n",
        "protein\tclan\nb\t1.10\nc\t1.1\na\t1.1\n",
        "1.1\n1.10\n1.1\n",
        npz(ids=list("bac"), groups=["1.10", "1.1", "1.1"]),
    ],
    ids=range(4),
)
def test_a_file_of_groups_is_matched_by_id(parse, saved, groups):
    assert parse(FASTA, labels=LABELS, groups=saved(groups, "groups")).groups.tolist() == GROUPS


def test_clusters_listed_as_representative_and_member(parse, saved):
    assert parse(FASTA, groups=saved("b\tb\na\ta\na\tc\n", "g")).groups.tolist() == list("aba")


def test_the_column_may_be_in_the_labels_or_beside_them_in_the_data(parse):
    labels = "id,superfamily,family\nc,x,1.1\nb,y,1.10\na,x,1.1\n"
    found = parse(FASTA, labels=labels, group_column="family")
    assert (found.groups.tolist(), found.target.tolist()) == (GROUPS, list("xyx"))
    table = "id,site,text\na,1.1,one\nb,1.10,two\nc,1.1,six\n"
    for column in "site", 2:
        assert parse(table, labels=LABELS, group_column=column).groups.tolist() == GROUPS


def test_groups_that_are_asked_for_are_never_silently_absent(parse, saved):
    with pytest.raises(ValueError, match="groups: There is no group for 'c'"):
        parse(FASTA, groups=saved("id,group\na,1\nb,1\n", "groups"))
    with pytest.raises(ValueError, match="Item 'b' has no group"):
        parse("id,text,site\na,one,1\nb,two,\n", group_column="site")
    with pytest.raises(ValueError, match="finds no groups in it or its labels"):
        parse("a,a,1\na,b,0.5\nb,a,0.5\nc,c,1\n", labels=LABELS, group_column="family")
