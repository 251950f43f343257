"""Which classes each two-class problem sets against each other."""

import numpy as np

from pbsc._learning._multiclass import problem_groups
from pbsc._types import Floats


def problem_signs(n_classes: int, multiclass: str) -> Floats:
    """Return each class's label in each problem: +1, -1, or 0 where it takes no part."""
    every = np.arange(n_classes)
    groups = problem_groups(every, n_classes, multiclass)
    return np.vstack([np.where(np.isin(every, group.rows), group.signs, 0.0) for group in groups])
