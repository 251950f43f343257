import numpy as np
from numpy.typing import NDArray

from pbsc._types import Floats, Indices

def narrow_copy(lead: Floats, K: Floats) -> NDArray[np.float32]: ...

class Products:
    def __init__(
        self,
        lead: Floats,
        K: Floats,
        narrow: NDArray[np.float32] | None,
        rows: Indices,
        columns: Indices,
        scales: Floats,
    ) -> None: ...
    def times(self, x: Floats) -> Floats: ...
    def transposed_times(self, v: Floats) -> Floats: ...
    def residual(self, x: Floats, target: Floats) -> tuple[Floats, Floats]: ...
    def block(self, rows: Indices, columns: Indices) -> Floats: ...
