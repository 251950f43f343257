"""The tables that `reproduce` runs: their rows, their columns, and the published figures."""

from dataclasses import dataclass, field
from typing import Any

from pbsc.similarity import Similarity, get

_PAPER = "Germain, Lacoste, Laviolette, Marchand and Shanian, ICML 2011"
# For features whose mean squared norm is 1, so that a typical pair is sqrt(2) apart.
_GAMMAS = (0.1, 0.3, 1.0, 3.0, 10.0)
_SLOPES, _OFFSETS = (0.2, 0.6, 2.0), (0.0, -1.0)


@dataclass(frozen=True)
class Row:
    name: str
    published: tuple[float, ...] = ()  # a figure for each of the table's `published_columns`
    partitions: int = 20
    sizes: tuple[int, int] | None = None  # of one split, where it is not 80/20
    dataset: str | None = None  # if not `name`
    similarity: Any = None  # if not the columns'
    same_unit: bool = False  # the features share a unit, and so one scale
    comparable: bool = True
    counted: bool = True  # in the sign tests, which need independent data sets
    note: str = ""


@dataclass(frozen=True)
class Group:
    """Columns that share their similarities."""

    similarity: Any
    methods: dict[str, str]  # from a column's name to its method's; the first is tested against all


@dataclass(frozen=True)
class Table:
    title: str
    groups: list[Group]
    rows: list[Row]
    notes: list[str]
    published_columns: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return [column for group in self.groups for column in group.methods]


def _three_methods(similarity: str) -> list[Group]:
    return [Group(similarity, {name: name for name in ("pbsc-a", "svm-features", "knn")})]


def _listed(values: tuple[float, ...]) -> str:
    return ", ".join(f"{value:g}" for value in values)


def _table1() -> Table:
    def row(name: str, train: int, test: int, thousandths: str, **options: Any) -> Row:
        published = tuple(int(figure) / 1000 for figure in thousandths.split())
        return Row(name, published, 1, (train, test), **options)

    rbf = [get("rbf", gamma=gamma) for gamma in _GAMMAS]
    sigmoid = [get("sigmoid", gamma=s, coef0=d) for d in _OFFSETS for s in _SLOPES]
    waveform = "generated, class 0 against the rest; how the paper made it binary is unknown."
    return Table(
        "Table 1: test error on one random split",
        [
            Group(rbf, {name: name for name in ("pbsc-a", "pbsc-n", "svm", "rlsc", "linear")}),
            Group(sigmoid, {f"sigmoid {name}": name for name in ("pbsc-a", "svm")}),
        ],
        [
            row("adult", 1809, 10000, "158 157 156 160 193 163 157"),
            row("breast-cancer", 343, 340, "38 38 44 38 144 38 38"),
            row("letter-ab", 500, 1055, "1 2 1 1 38 9 5"),
            row("letter-do", 500, 1058, "14 15 11 12 69 22 28"),
            row("letter-oq", 500, 1036, "16 11 16 14 123 18 39"),
            row("mnist-08", 500, 1454, "3 9 4 4 31 7 3", same_unit=True),
            row("mnist-17", 500, 1663, "14 8 8 7 161 12 7", same_unit=True),
            row("mnist-18", 500, 1609, "11 10 10 11 292 14 15", same_unit=True),
            row("mnist-23", 500, 1542, "20 22 19 20 114 25 31", same_unit=True),
            row("mushroom", 4062, 4062, "0 0 0 0 22 0 10", dataset="mushroom-vectors"),
            row("ringnorm", 3700, 3700, "15 17 13 13 103 20 35"),
            row("tic-tac-toe", 479, 479, "15 19 19 52 365 23 159"),
            row("waveform", 4000, 4000, "68 67 68 66 143 67 67", comparable=False, note=waveform),
        ],
        [
            f"In brackets: Table 1 of {_PAPER}. The splits and grids are ours.",
            f"RBF, exp(-gamma |x - x'|^2), unless marked: gamma in {_listed(_GAMMAS)}. Sigmoid, "
            f"tanh(s x.x' + d): s in {_listed(_SLOPES)} and d in {_listed(_OFFSETS)}.",
            "On the training part alone, features are centred, each is given unit variance "
            "(pixels and 0/1 columns aside), and all are scaled to a mean squared norm of 1.",
            "The MNIST copy is smaller than the paper's: 500 images train, and the rest test.",
        ],
        ["svm", "rlsc", "pbsc-a", "pbsc-n", "linear", "sigmoid svm", "sigmoid pbsc-a"],
    )


def _table2() -> Table:
    names = ("pbsc-a", "pbsc-n", "svm-features", "knn")
    return Table(
        "Table 2: mean test error on similarity matrices",
        [Group("precomputed", {name: name for name in names})],
        [
            Row("aural-sonar", (0.1425, 0.1825, 0.1500)),
            Row("voting", (0.0534, 0.0546, 0.0529), note="its similarity used all the labels."),
            Row("yeast-5-7", (0.2688, 0.3063, 0.2975)),
            Row("yeast-5-12", (0.1075, 0.1275, 0.1088), note="which Yeast this is, is inferred."),
            Row("protein", note="not in the paper."),
        ],
        [
            f"In brackets: Table 2 of {_PAPER}. Its partitions were not found, so ours are "
            "seeded draws, and means differ by sampling."
        ],
        ["svm-features", "knn", "pbsc-a"],
    )


def _graphs() -> Table:
    capped = "svm-features can reach its iteration cap on the folds, which may raise its error."
    return Table(
        'Graphs: test error with similarity="auto"',
        _three_methods("auto"),
        [
            *(Row(name) for name in ("mutag", "ptc-mr", "proteins", "enzymes", "imdb-binary")),
            Row("nci1", partitions=1, note=capped),
        ],
        ["No published figures are shown: none could be checked against their sources."],
    )


def _strings() -> Table:
    def sms(name: str, measure: Similarity) -> Row:
        return Row(name, partitions=1, dataset="sms-spam", similarity=measure, counted=False)

    rows = [Row("promoters", (4 / 106, 8 / 106))]
    rows += [Row("splice", partitions=1), Row("sms-spam", partitions=1)]
    for name in ("containment", "tversky"):
        rows.append(sms(f"sms-{name}", get(name)))
        rows.append(sms(f"sms-{name}-symmetrised", get("symmetrised", measure=name)))
    return Table(
        'Strings: test error with similarity="auto"',
        _three_methods("auto"),
        rows,
        [
            "In brackets: Towell, Shavlik and Noordewier, AAAI 1990, from the donors' notes to the "
            "UCI data set (promoters.names). They are leave-one-out errors, and KBANN also had a "
            "domain theory, so they are only a guide.",
            "The containment and tversky rows are sms-spam on the same split, under that measure "
            "with its default options. The sign tests leave them out.",
            "Splice and SMS spam hold duplicates, which can fall on both sides of a split.",
        ],
        ["KBANN", "backprop"],
    )


TABLES = {"table1": _table1, "table2": _table2, "graphs": _graphs, "strings": _strings}
