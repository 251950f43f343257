from scipy import sparse

from pbsc._types import Floats, Indices

WIDTHS: tuple[int, ...]

class SparseSweeps:
    def __init__(self, columns: sparse.csr_array) -> None: ...
    def run(
        self,
        order: Indices,
        bound: float,
        theta: float,
        accelerate: bool,
        point: Floats,
        rest: Floats,
    ) -> float: ...
