"""scikit-learn estimators that learn from any bounded similarity."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.estimators._pbsc import PBSCA, PBSCN
    from pbsc.estimators._rvm import RVC, RVR
    from pbsc.estimators._sparse import SparsePBSC
    from pbsc.estimators._vote import (
        Contribution,
        Explanation,
        Posterior,
        Voters,
        certificates_that_hold,
    )

__all__ = [
    "PBSCA",
    "PBSCN",
    "RVC",
    "RVR",
    "Contribution",
    "Explanation",
    "Posterior",
    "SparsePBSC",
    "Voters",
]
__getattr__ = import_on_use(__name__)
__dir__ = __all__.copy
