"""PBSC-A: least squares in a box."""

from typing import TYPE_CHECKING

from pbsc._lazy import import_on_use

if TYPE_CHECKING:
    from pbsc.solvers._box._coordinate_descent import solve_by_coordinate_descent
    from pbsc.solvers._box._proximal import solve_by_proximal_steps

__getattr__ = import_on_use(__name__)
