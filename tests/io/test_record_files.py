import io

import pandas as pd
import pytest

from pbsc.io import read, read_again

CSV = "id,age,town,code,label\nu,1.5,NA,007,x\nv,NA,Oslo,12,y\nw,30,,A3,x\n"
RECORDS = [
    {"age": 1.5, "town": "NA", "code": "007"},
    {"age": None, "town": "Oslo", "code": "12"},
    {"age": 30, "town": None, "code": "A3"},
]
FRAME = pd.DataFrame(RECORDS).assign(id=list("uvw"), label=list("xyx"))

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def as_xlsx(frame):
    file = io.BytesIO()
    frame.to_excel(file, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "Survey\n\n" + CSV.replace(",", ";").replace(".", ","),
        as_xlsx(FRAME),
        FRAME.to_json(orient="records", lines=True),
    ],
    ids=range(4),
)
def test_every_format_gives_the_same_records(parse, content):
    found = parse(content, kind="record")
    assert (found.data, found.ids, found.target.tolist()) == (RECORDS, list("uvw"), list("xyx"))


def test_titanic_agrees_with_pandas(data_dir):
    path = data_dir / "records/titanic.csv"
    found, frame = read(path, label_column="Survived"), pd.read_csv(path, index_col=0)
    assert (found.kind, found.target.tolist()) == ("record", frame.pop("Survived").tolist())
    assert found.ids == [str(number) for number in frame.index]
    frame["Name"] = frame["Name"].str.strip()
    assert found.data == frame.astype(object).where(frame.notna(), None).to_dict("records")


def test_types_are_kept_for_a_batch_that_would_suggest_others(parse, saved):
    kept = parse(CSV)._settled
    assert kept == {"columns": "age:number,town:text,code:text"}
    batch = saved("code,extra,town,age\n12,1,,\n")
    assert read_again(batch, kept, training=0).data == [{"age": None, "town": None, "code": "12"}]
    with pytest.raises(ValueError, match="Line 2, column 1 holds 'old'"):
        read_again(saved("age,town,code\nold,Oslo,1\n"), kept, training=0)
    with pytest.raises(ValueError, match='columns="code" matches no column'):
        read_again(saved("age,town\n1,Oslo\n"), kept, training=0)


def test_columns_choose_the_fields(parse):
    assert parse(CSV, columns="code, Age:text").data[0] == {"code": "007", "age": "1.5"}
    odd = '"a, b",class,y\n1,2,u\n'
    found = parse(odd, columns=["a, b", "class"])
    assert (found.data, found.target.tolist()) == ([{"a, b": 1, "class": 2}], ["u"])
    assert parse(odd, **found._settled).data == found.data
    with pytest.raises(ValueError, match="holds the labels"):
        parse(CSV, columns="age,town", label_column="town")


def test_without_a_header_the_fields_are_numbered(parse):
    found = parse("1,red,x\n?,blue,y\n3,red,x\n", kind="record", label_column=-1)
    assert found.data[1] == {"1": None, "2": "blue"}


def test_a_file_that_reads_as_something_else_keeps_its_kind(parse):
    with pytest.warns(UserWarning, match="'town' holds text.*kind=\"record\""):
        found = parse("a,b,town,label\n1,2,Oslo,x\n3,4,Oslo,y\n5,6,Rome,x\n")
    assert found.kind == "vector"
    found = parse("name,age,label\nAda,30,x\nBob,40,y\n")
    assert (found.kind, 'kind="record"' in found.notes[0]) == ("string", True)


def test_a_slip_among_numbers_is_not_taken_for_a_field_of_text(parse):
    with pytest.raises(ValueError, match="Line 3, column 1 holds 'NA'"):
        parse("a,b,species\n1,2,x\nNA,4,y\n5,6,x\n7,8,y\n")
    for cells in ["1", "2", "3", "4 kg"], ["1%", "2%"], ["1", "#DIV/0!"]:
        with pytest.warns(UserWarning, match="'weight' is read as text"):
            parse("\n".join(["weight,label", *(f"{cell},x" for cell in cells)]), kind="record")
    with pytest.raises(ValueError, match="Line 5 holds totals"):
        parse(CSV + "Total,31.5,,,x\n")
