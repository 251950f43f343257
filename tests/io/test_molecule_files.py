import io

import pytest

from pbsc.io import read

SMILES = ["CCO", "c1ccccc1", "CC(=O)O", "C[C@H](N)C(=O)O"]
NAMES = ["ethanol", "benzene", "acetic acid", "alanine"]

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def lines(template):
    rows = zip(SMILES, NAMES, "0101", strict=True)
    return "".join(template.format(s, n, y, short=n[:3]) + "\n" for s, n, y in rows)


@pytest.mark.parametrize("template", ["{} {}", "{}\t{}", "{} |^1:0| {}"])
def test_smiles_with_names(parse, template):
    found = parse("# made up\n" + lines(template))
    assert (found.data, found.ids, found.kind) == (SMILES, NAMES, "molecule")


@pytest.mark.parametrize("header", ["", "SMILES Name active\n"])
def test_smiles_with_more_columns(parse, header):
    found = parse(header + lines("{0} {short} {2}"))
    assert (found.data, found.ids) == (SMILES, [name[:3] for name in NAMES])
    assert found.target.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    "content", [lines("{}"), lines("{0}\t{2}"), "smiles,y\n" + lines("{0},{2}")]
)
def test_a_file_of_texts_stays_one_and_points_to_molecules(parse, content):
    found = parse(content)
    assert (found.data, found.kind, 'kind="molecule"' in found.notes[0]) == (SMILES, "string", True)
    assert (parse(content, kind="molecule").data, parse(content, kind="molecule").notes) == (
        SMILES,
        [],
    )


def test_the_column_of_molecules_is_told_by_its_values(parse):
    assert parse("name,mol,label\n" + lines("{1},{0},{2}"), kind="molecule").data == SMILES


def test_measurements_after_the_molecules_are_no_ids(parse):
    found = parse("CC(=O)O 0.5\nc1ccccc1 -1.25\n")
    assert (found.ids, found.target.tolist()) == (None, [0.5, -1.25])


def test_words_are_no_molecules(parse):
    found = parse("I am\nNo way\nSo what\nOn time\n", header=False)
    assert (found.kind, found.notes) == ("string", [])


def test_bbbp(data_dir):
    found = read(data_dir / "molecules/BBBP.csv", kind="molecule")
    assert (len(found.data), found.target.sum()) == (2050, 1567)


def sd_file(titles=NAMES, v3000=False):
    chem = pytest.importorskip("rdkit.Chem")
    text = io.StringIO()
    with chem.SDWriter(text) as writer:
        writer.SetForceV3000(v3000)
        for i, (smiles, title) in enumerate(zip(SMILES, titles, strict=True)):
            molecule = chem.MolFromSmiles(smiles)
            for field, value in {"_Name": title, "Class": "xy"[i % 2], "batch": i // 2}.items():
                molecule.SetProp(field, str(value))
            writer.write(molecule)
    return text.getvalue()


@pytest.mark.parametrize("v3000", [False, True])
@pytest.mark.parametrize("titles", [NAMES, [""] * 4])
def test_sdf(parse, titles, v3000):
    found = parse(sd_file(titles, v3000), group_column="batch")
    assert (found.data, found.ids, found.kind) == (SMILES, NAMES if titles[0] else None, "molecule")
    assert (found.target.tolist(), found.groups.tolist()) == (list("xyxy"), [0, 0, 1, 1])


def test_a_damaged_molecule_is_named(parse):
    first, second, rest = sd_file().split("$$$$\n", 2)
    with pytest.raises(ValueError, match=r"molecule 2 \('benzene'\)"):
        parse("$$$$\n".join([first, second.replace(" C ", " F ", 1), rest]))
    with pytest.raises(ValueError, match="Molecule 1 must end"):
        parse(first + second)
