"""The default solvers against the paper's."""

from .one_problem import compare


def section() -> str:
    peers = {"descent": "certified descent", "descent, told the optimum": "descent"}
    settings = (0.03, None), (0.01, None), (0.001, None), (0.02, 1.0), (0.003, 1.0), (0.02, 100.0)
    return compare(1000, [(q, C, peers) for q, C in settings])
