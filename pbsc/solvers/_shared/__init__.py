"""Many problems on one design, which share one factorisation."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.solvers._shared._penalties import Box, Entropy, Penalty
    from pbsc.solvers._shared._splitting import solve_by_splitting
    from pbsc.solvers._shared._work import splitting_flops

__getattr__ = import_on_use(__name__)
