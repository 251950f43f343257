"""The default solvers against general ones."""

from .one_problem import compare


def section() -> str:
    peers = {"PIQP": "piqp", "L-BFGS-B": "lbfgsb"}
    box = [(q, None, peers) for q in (0.03, 0.01, 0.001, 0.0001)]
    return compare(4000, [*box, *((0.02, 10.0**power, {}) for power in range(-2, 6))])
