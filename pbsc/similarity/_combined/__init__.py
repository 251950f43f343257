"""Measures made of other measures."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.similarity._combined._arithmetic import signed_power, weighted_mean
    from pbsc.similarity._combined._parts import Parts, inner_measure, require_matrices

__getattr__ = import_on_use(__name__)
