"""PBSC-A and PBSC-N, and their tuning."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.estimators._pbsc._classifier import LEAST_FIXED_Q, one_or_all, posterior_of
    from pbsc.estimators._pbsc._pbsc_a import PBSCA
    from pbsc.estimators._pbsc._pbsc_n import PBSCN
    from pbsc.estimators._pbsc._training import Batch, MatrixTraining, stacked

__getattr__ = import_on_use(__name__)
