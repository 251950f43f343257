"""PBSC-N: squared loss plus a KL divergence."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.solvers._entropy._dual_newton import solve_by_dual_newton
    from pbsc.solvers._entropy._pair_descent import solve_by_pair_descent
    from pbsc.solvers._entropy._problem import (
        ROUNDING,
        divergence,
        log_mean_cosh,
        posterior_of,
        weights_of,
    )

__getattr__ = import_on_use(__name__)
