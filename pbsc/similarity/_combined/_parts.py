"""What measures that hold other measures have in common."""

from dataclasses import dataclass
from typing import Any

from pbsc._resources import require_memory
from pbsc.similarity._base import Similarity
from pbsc.similarity._registry import as_measure


@dataclass(eq=False)
class Parts:
    """The same items, prepared for each of several measures."""

    parts: list[Any]

    def __len__(self) -> int:
        return len(self.parts[0])

    def __getitem__(self, indices: Any) -> "Parts":
        return Parts([part[indices] for part in self.parts])


def inner_measure(option: Any) -> Similarity:
    """Return the measure that an option holds, or that its name or function stands for."""
    return (option if isinstance(option, Similarity) else as_measure(option))._steady()


def require_matrices(count: int, rows: Any, columns: Any) -> None:
    require_memory(
        8.0 * count * len(rows) * len(columns),
        f"Combining {len(rows):,} x {len(columns):,} matrices of similarities",
        "Compare the items a part at a time, or with fewer reference items.",
    )
