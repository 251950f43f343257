"""Fits that never hold a dense matrix of all pairs: prototypes, and sparse similarities."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.estimators._pbsc._large._choice import FitPlan
    from pbsc.estimators._pbsc._large._prototypes import SELECTIONS

__getattr__ = import_on_use(__name__)
