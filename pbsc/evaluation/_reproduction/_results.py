"""A reproduced table, as text, Markdown and JSON."""

from dataclasses import dataclass
from typing import Any

from pbsc.evaluation import _text
from pbsc.evaluation._protocol import SignTest, describe_settings, sign_test, usual_settings
from pbsc.evaluation._reproduction._cells import Cell
from pbsc.evaluation._reproduction._tables import Row, Table

_CLOSE = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction:
    """What `reproduce` returns. It prints as a table with its notes.

    Attributes
    ----------
    name : the table's name.
    cells : `cells[row][column]` is like a method's entry in `Evaluation.to_dict()`.
    missing : for each row that has no data, why.
    seed, folds, versions : what the figures came from.
    """

    name: str
    cells: dict[str, dict[str, Cell]]
    missing: dict[str, str]
    seed: int
    folds: int
    versions: dict[str, str]
    _table: Table

    def sign_tests(self) -> dict[tuple[str, str], SignTest]:
        """Return PBSC-A's one-sided sign test over the data sets against each other column."""
        rows = [self.cells[row.name] for row in self._run_rows() if row.counted]
        tests = {}
        for group in self._table.groups if len(rows) > 1 else []:
            first, *rivals = group.methods
            for rival in rivals:
                ours, theirs = ([row[column]["mean"] for row in rows] for column in (first, rival))
                tests[first, rival] = sign_test(ours, theirs)
        return tests

    def to_dict(self) -> dict[str, Any]:
        """Return everything as plain data."""
        rows = {
            row.name: {
                "methods": self.cells.get(row.name, {}),
                "published": self._published(row),
                "comparable": row.comparable,
                "missing": self.missing.get(row.name),
            }
            for row in self._table.rows
        }
        tests = [
            {"method": method, "rival": rival, **test._asdict()}
            for (method, rival), test in self.sign_tests().items()
        ]
        run = {"seed": self.seed, "folds": self.folds, "versions": self.versions}
        content = {"table": self.name, "rows": rows, "sign_tests": tests, "notes": self._notes()}
        return dict(_text.strict(content | run))

    def to_json(self) -> str:
        """Return `to_dict()` as strictly valid JSON."""
        return _text.to_json(self.to_dict())

    def to_markdown(self) -> str:
        """Return the table and its notes as Markdown."""
        notes = _text.paragraphs([f"- {note}" for note in self._notes()])
        return "\n\n".join([self._table.title, _text.markdown_table(self._rows()), notes])

    def __repr__(self) -> str:
        notes = _text.paragraphs(self._notes())
        return "\n\n".join([self._table.title, _text.plain_table(self._rows()), notes])

    def _repr_html_(self) -> str:
        return _text.notebook_view(self._table.title, self._rows(), self._notes())

    def _run_rows(self) -> list[Row]:
        return [row for row in self._table.rows if row.name in self.cells]

    def _published(self, row: Row) -> dict[str, float]:
        return dict(zip(self._table.published_columns, row.published, strict=False))

    def _rows(self) -> _text.Rows:
        columns = list(dict.fromkeys([*self._table.columns, *self._table.published_columns]))
        spec = ".3f" if any(row.sizes for row in self._table.rows) else ".4f"
        lines = [["data", "split", *columns]]
        for row in self._table.rows:
            cells, published = self.cells.get(row.name, {}), self._published(row)
            figures = []
            for column in columns:
                ours = [f"{cells[column]['mean']:{spec}}"] if column in cells else []
                theirs = [f"({published[column]:{spec}})"] if column in published else []
                figures.append(" ".join(ours + theirs).replace("0.", ".") or _text.MISSING)
            split = "/".join(map(str, row.sizes)) if row.sizes else f"{row.partitions} x 80/20"
            lines.append([row.name, split if cells else "no data", *figures])
        return lines

    def _notes(self) -> list[str]:
        software = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        seconds = sum(cell["seconds"] for row in self.cells.values() for cell in row.values())
        return [
            *self._table.notes,
            *(
                f"{row.name}{'' if row.comparable else ' is not comparable'}: {row.note}"
                for row in self._run_rows()
                if row.note
            ),
            *(f"{name} has no data: {reason}" for name, reason in self.missing.items()),
            *self._agreement(),
            *(
                f"{method} against {rival}: wins {test.wins}, losses {test.losses}, ties "
                f"{test.ties}; one-sided sign test p = {test.p_value:.3f}."
                for (method, rival), test in self.sign_tests().items()
            ),
            *self._choices(),
            f"Every setting by {self.folds}-fold cross-validation on the training part. Seed "
            f"{self.seed}; {software}. The fits took {seconds:.0f} s in all.",
        ]

    def _agreement(self) -> list[str]:
        gaps = [
            self.cells[row.name]["pbsc-a"]["mean"] - self._published(row)["pbsc-a"]
            for row in self._run_rows()
            if row.comparable and "pbsc-a" in self._published(row)
        ]
        close = sum(round(gap, 12) <= _CLOSE for gap in gaps)
        text = f"pbsc-a is within {_CLOSE} of the paper, or better, on {close} of {len(gaps)}"
        return [f"{text} comparable rows."] if gaps else []

    def _choices(self) -> list[str]:
        usual = {
            name: describe_settings(usual_settings(cells["pbsc-a"]["settings"]))
            for name, cells in self.cells.items()
        }
        listed = "; ".join(f"{name}: {settings}" for name, settings in usual.items())
        return [f"pbsc-a chose, most often: {listed}."] if usual else []
