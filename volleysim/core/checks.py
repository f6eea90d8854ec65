"""Checks on the numbers and names that users pass in."""

import math
import re
from numbers import Integral, Real

from volleysim.core.errors import InputError, VolleysimError


def whole(name: str, value: object, low: int, high: int, error: type[VolleysimError] = InputError) -> int:
    """`value` as an int from `low` to `high`. NumPy integers and `1e6` pass; booleans and fractions do not."""
    integral = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not integral:
        raise error(f"{name} must be a whole number, not {value!r}.".lstrip())
    number: int = int(value)  # type: ignore[call-overload]
    if number < low:
        raise error(f"{name} must be at least {low:,}, not {number:,}.".lstrip())
    if number > high:
        shown = f"{number:,}" if number < 10**30 else "more"
        raise error(f"{name} must be at most {high:,} (the limit), not {shown}.".lstrip())
    return number


def real(name: str, value: object, low: float, high: float, error: type[VolleysimError] = InputError) -> float:
    """`value` as a finite float from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high or math.isinf(value):  # type: ignore[operator]
        raise error(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def flag(name: str, value: object) -> bool:
    """`value` as a bool. Text is refused, because "no" would count as true."""
    if not isinstance(value, Integral | bool) and type(value).__name__ not in ("bool", "bool_"):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def plain_name(text: str) -> str:
    """A typed name in the package's spelling: "Power Spike" and "power-spike" are `power_spike`."""
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())
