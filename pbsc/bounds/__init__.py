"""Upper bounds on a classifier's risk, as plain functions of numbers.

Each holds with probability 1 - delta over the draw of the items. An estimator's `certificate`
checks the assumptions, shares out delta, and calls these.
"""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.bounds._certificate import Certificate
    from pbsc.bounds._checks import check_count, check_delta, check_size
    from pbsc.bounds._compression import compression
    from pbsc.bounds._holdout import holdout
    from pbsc.bounds._pac_bayes import LEAST_ITEMS, theorem1, theorem5

__all__ = ["Certificate", "compression", "holdout", "theorem1", "theorem5"]
__getattr__ = import_on_use(__name__)
__dir__ = __all__.copy
