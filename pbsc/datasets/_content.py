"""What a reader finds in a data set's files."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Content(NamedTuple):
    """The fields of `Dataset` that come from files. A reader may return the first two alone."""

    data: Any
    target: NDArray[Any]
    ids: list[str] | None = None
    groups: NDArray[Any] | None = None
    is_test: NDArray[np.bool_] | None = None
