"""Substitution matrices, and how characters are looked up in them."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# Lower triangles. BLOSUM62 is Henikoff and Henikoff's; the other is NCBI's NUC.4.4, by Todd Lowe.
_BLOSUM62 = """
    A   4
    R  -1  5
    N  -2  0  6
    D  -2 -2  1  6
    C   0 -3 -3 -3  9
    Q  -1  1  0  0 -3  5
    E  -1  0  0  2 -4  2  5
    G   0 -2  0 -1 -3 -2 -2  6
    H  -2  0  1 -1 -3  0  0 -2  8
    I  -1 -3 -3 -3 -1 -3 -3 -4 -3  4
    L  -1 -2 -3 -4 -1 -2 -3 -4 -3  2  4
    K  -1  2  0 -1 -3  1  1 -2 -1 -3 -2  5
    M  -1 -1 -2 -3 -1  0 -2 -3 -2  1  2 -1  5
    F  -2 -3 -3 -3 -2 -3 -3 -3 -1  0  0 -3  0  6
    P  -1 -2 -2 -1 -3 -1 -1 -2 -2 -3 -3 -1 -2 -4  7
    S   1 -1  1  0 -1  0  0  0 -1 -2 -2  0 -1 -2 -1  4
    T   0 -1  0 -1 -1 -1 -1 -2 -2 -1 -1 -1 -1 -2 -1  1  5
    W  -3 -3 -4 -4 -2 -2 -3 -2 -2 -3 -2 -3 -1  1 -4 -3 -2 11
    Y  -2 -2 -2 -3 -2 -1 -2 -3  2 -1 -1 -2 -1  3 -3 -2 -2  2  7
    V   0 -3 -3 -3 -1 -2 -2 -3 -3  3  1 -2  1 -1 -2 -2  0 -3 -1  4
    B  -2 -1  3  4 -3  0  1 -1  0 -3 -4  0 -3 -3 -2  0 -1 -4 -3 -3  4
    Z  -1  0  0  1 -3  3  4 -2  0 -3 -3  1 -1 -3 -1  0 -1 -3 -2 -2  1  4
    X   0 -1 -1 -1 -2 -1 -1 -1 -1 -1 -1 -1 -1 -1 -2  0  0 -2 -1 -1 -1 -1 -1
    *  -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4 -4  1
"""
_NUC44 = """
    A   5
    T  -4  5
    G  -4 -4  5
    C  -4 -4 -4  5
    S  -4 -4  1  1 -1
    W   1  1 -4 -4 -4 -1
    R   1 -4  1 -4 -2 -2 -1
    Y  -4  1 -4  1 -2 -2 -4 -1
    K  -4  1  1 -4 -2 -2 -2 -2 -1
    M   1 -4 -4  1 -2 -2 -2 -2 -4 -1
    B  -4 -1 -1 -1 -1 -3 -3 -1 -1 -3 -1
    V  -1 -4 -1 -1 -1 -3 -1 -3 -3 -1 -2 -1
    H  -1 -1 -4 -1 -3 -1 -3 -1 -3 -1 -2 -2 -1
    D  -1 -1 -1 -4 -3 -1 -1 -3 -1 -3 -2 -2 -2 -1
    N  -2 -2 -2 -2 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1
"""


@dataclass(frozen=True)
class Substitutions:
    """Scores between letters, row by row, with the gap costs that usually go with them."""

    letters: str
    scores: tuple[float, ...]
    gap_open: float | None = None
    gap_extend: float | None = None
    aliases: dict[str, str] = field(default_factory=dict, compare=False)

    def code(self, character: str) -> int:
        """Return the character's row, or a number of its own beyond the rows if it has none."""
        rows = {letter: row for row, letter in enumerate(self.letters)}
        upper = character.upper()
        for spelling in character, upper, self.aliases.get(upper):
            if spelling in rows:
                return rows[spelling]
        return len(rows) + ord(character)


def _from_triangle(text: str, gap_open: int, gap_extend: int, **aliases: str) -> Substitutions:
    rows = [line.split() for line in text.strip().splitlines()]
    size = len(rows)
    scores = tuple(int(rows[max(i, j)][1 + min(i, j)]) for i in range(size) for j in range(size))
    return Substitutions("".join(row[0] for row in rows), scores, gap_open, gap_extend, aliases)


NAMED = {
    "blosum62": _from_triangle(_BLOSUM62, 11, 1, U="C", O="K", J="X"),
    "dna": _from_triangle(_NUC44, 10, 1, U="T", X="N"),
    "identity": Substitutions("", (), 1, 1),
}


def substitutions(matrix: Any) -> Substitutions:
    """Return a named matrix, or check the user's own."""
    if isinstance(matrix, str) and matrix.lower() in NAMED:
        return NAMED[matrix.lower()]
    is_table = isinstance(matrix, dict) and matrix
    if not is_table or not all(isinstance(row, Mapping) for row in matrix.values()):
        given = repr(matrix) if isinstance(matrix, str) else f"this {type(matrix).__name__}"
        raise ValueError(
            f"matrix must be {', '.join(map(repr, NAMED))} or a dict of dicts such as "
            f"{{'A': {{'A': 2, 'B': -1}}, 'B': {{'A': -1, 'B': 2}}}}, not {given}. "
            "For a Biopython matrix m, pass {a: dict(m[a]) for a in m.alphabet}."
        )
    for letter, row in matrix.items():
        for key in letter, *row:
            if not isinstance(key, str) or len(key) != 1 or key not in matrix:
                raise ValueError(f"matrix: {key!r} must be one character, with a row of its own.")
        for other in matrix:
            score = row.get(other)
            if not isinstance(score, numbers.Real) or not math.isfinite(score):
                raise ValueError(
                    f"matrix[{letter!r}][{other!r}] must be a finite number, not {score!r}."
                )
    letters = "".join(matrix)
    return Substitutions(letters, tuple(matrix[a][b] for a in letters for b in letters))
