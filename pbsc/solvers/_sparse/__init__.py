"""Both problems, and ridge regression, on a sparse matrix: time and memory follow its entries."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.solvers._sparse._box import solve_sparse_pbsc_a
    from pbsc.solvers._sparse._design import SparseDesign
    from pbsc.solvers._sparse._entropy import solve_sparse_pbsc_n
    from pbsc.solvers._sparse._ridge import SparseRidge

__getattr__ = import_on_use(__name__)
