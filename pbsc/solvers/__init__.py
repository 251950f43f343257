"""Solvers: arrays in, a `Solution` out. They are internal; the estimators are the interface."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.solvers._cholesky import ShiftedGram
    from pbsc.solvers._dense import DenseDesign, Matrix
    from pbsc.solvers._design import Design
    from pbsc.solvers._entropy import divergence
    from pbsc.solvers._gram import design_from_sums
    from pbsc.solvers._relevance import (
        Bases,
        Bernoulli,
        Gaussian,
        RelevanceSolution,
        solve_relevance,
    )
    from pbsc.solvers._ridge import LeftOutRidge, RidgeSpectrum
    from pbsc.solvers._solution import Solution
    from pbsc.solvers._solve import (
        solve_pbsc_a_many,
        solve_pbsc_n_many,
        warn_if_short,
    )
    from pbsc.solvers._sparse import SparseDesign, SparseRidge
    from pbsc.solvers._sums import NEGLIGIBLE_ROUNDING, rounding_gap

__getattr__ = import_on_use(__name__)
