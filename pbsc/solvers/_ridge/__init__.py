"""Ridge regression on A = [1, K], and the exact votes of items that are left out of it."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.solvers._ridge._left_out import LeftOutRidge
    from pbsc.solvers._ridge._spectrum import RidgeSpectrum

__getattr__ = import_on_use(__name__)
