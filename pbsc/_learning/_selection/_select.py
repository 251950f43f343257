"""The candidates that a learner compares by its own loss."""

from dataclasses import dataclass, field
from typing import Any

from pbsc._inputs import Source, TrainingData
from pbsc._learning._task import Task
from pbsc._settings import positive_values

POWERS = tuple(2.0**step for step in range(-2, 6))


@dataclass
class Selection:
    """Sources to compare, and the scores of those that were compared on the way."""

    sources: list[Source]
    scores: dict[str, float] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # measures that were not tried, and why


def select(data: TrainingData, task: Task, similarity: Any, power: Any) -> Selection:
    powers = positive_values(power, "power") or POWERS
    return Selection([source.powered(p) for source in data.sources(similarity) for p in powers])
