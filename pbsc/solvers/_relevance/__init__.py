"""The relevance vector machine: sparse Bayesian learning."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.solvers._relevance._likelihoods import Bernoulli, Gaussian
    from pbsc.solvers._relevance._sequential import Bases, RelevanceSolution, solve_relevance

__getattr__ = import_on_use(__name__)
