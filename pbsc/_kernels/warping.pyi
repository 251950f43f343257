from typing import Any

from pbsc._types import Floats

def warp_distances(out: Floats, queries: Any, targets: Any, window: float) -> None: ...
