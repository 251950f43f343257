"""Fractional costs for routines that take only whole numbers."""

import math
from collections.abc import Sequence
from fractions import Fraction

_LARGEST = 10**6


def whole_numbers(costs: Sequence[float], what: str) -> list[int]:
    """Return the smallest whole numbers in the ratios of `costs`, or refuse: never round.

    The measures that use this are ratios of scores, so the common factor changes nothing.
    """
    exact = {cost: Fraction(float(cost)).limit_denominator(10**4) for cost in set(costs)}
    scale = math.lcm(*(fraction.denominator for fraction in exact.values()))
    divisor = math.gcd(*(int(fraction * scale) for fraction in exact.values())) or 1
    whole = {cost: int(fraction * scale) // divisor for cost, fraction in exact.items()}
    for cost, fraction in exact.items():
        if not math.isclose(cost, fraction, rel_tol=1e-12) or abs(whole[cost]) > _LARGEST:
            raise ValueError(
                f"{what} must be in the ratios of whole numbers up to {_LARGEST:,}, and with "
                f"{cost!r} among them they are not. Round them to four decimals or fewer, and "
                "keep them below 100."
            )
    return [whole[cost] for cost in costs]
