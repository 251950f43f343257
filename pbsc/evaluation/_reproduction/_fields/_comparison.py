"""The fields' table, as text, Markdown and JSON."""

from dataclasses import dataclass
from typing import Any

from pbsc.evaluation import _text
from pbsc.evaluation._reproduction._cells import Cell

_TITLE = "One untuned line beside each field's everyday tool. Higher is better."
_ROLES = ("ours", "rival", "peer")
_TIE = 0.02  # most rows are one split


@dataclass(frozen=True, eq=False, repr=False)
class FieldComparison:
    """What `reproduce("fields")` returns. It prints as a table with its notes.

    Attributes
    ----------
    cells : dict
        `cells[row]` has "metric", and an entry for "ours", "rival" and perhaps "peer". Each has
        "method", and either "missing", which says why it did not run, or "score", "scores" (one a
        split), "fit_seconds", "predict_seconds" and "similarities".
    seed : int
    versions : dict
        What the figures came from.
    """

    cells: dict[str, dict[str, Any]]
    seed: int
    versions: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """Return everything as plain data."""
        run = {"notes": self._notes(), "seed": self.seed, "versions": self.versions}
        return dict(_text.strict({"table": "fields", "rows": self.cells} | run))

    def to_json(self) -> str:
        """Return `to_dict()` as strictly valid JSON."""
        return _text.to_json(self.to_dict())

    def to_markdown(self) -> str:
        """Return the table and its notes as Markdown."""
        notes = _text.paragraphs([f"- {note}" for note in self._notes()])
        return "\n\n".join([_TITLE, _text.markdown_table(self._rows()), notes])

    def __repr__(self) -> str:
        notes = _text.paragraphs(self._notes())
        return "\n\n".join([_TITLE, _text.plain_table(self._rows()), notes])

    def _rows(self) -> _text.Rows:
        lines = [["task", "metric", "PBSC-N", "everyday tool", "its score", "peer", "its score"]]
        for name, row in self.cells.items():
            ours, rival, peer = (row.get(role, {}) for role in _ROLES)
            others = rival["method"], _figure(rival), peer.get("method", ""), _figure(peer)
            lines.append([name, row["metric"], _figure(ours), *others])
        return lines

    def _notes(self) -> list[str]:
        missing: dict[str, dict[str, None]] = {}
        for name, row in self.cells.items():
            for role in _ROLES:
                if reason := row.get(role, {}).get("missing"):
                    missing.setdefault(reason, {})[name] = None
        software = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        return [
            *self._tally("rival", "the everyday tool"),
            *self._tally("peer", "the strongest peer"),
            *(f"Not run in {', '.join(names)}: {reason}" for reason, names in missing.items()),
            "In brackets are the CPU seconds to tune, fit and predict one split on one thread, "
            f"without BLAST's search and the sentence encoder. Seed {self.seed}; {software}.",
        ]

    def _tally(self, role: str, who: str) -> list[str]:
        gaps = {
            name: row["ours"]["score"] - row[role]["score"]
            for name, row in self.cells.items()
            if "score" in row["ours"] and "score" in row.get(role, {})
        }
        wins = sum(gap >= _TIE for gap in gaps.values())
        losses = [name for name, gap in gaps.items() if gap <= -_TIE]
        text = (
            f"Against {who}: wins {wins}, ties (within {_TIE}) {len(gaps) - wins - len(losses)}, "
            f"losses {len(losses)}{': ' if losses else ''}{', '.join(losses)}."
        )
        return [text] if gaps else []


def _figure(cell: Cell) -> str:
    if "score" not in cell:
        return "not run" if cell else ""
    seconds = cell["fit_seconds"] + cell["predict_seconds"]
    return f"{cell['score']:.3f} ({seconds:.{0 if seconds >= 10 else 1}f} s)".removeprefix("0")
