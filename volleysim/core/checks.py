"""Checks on the numbers and names that users pass in."""

import math
import re
from numbers import Integral, Real

from volleysim.core.errors import InputError, VolleysimError


def whole(name: str, value: object, low: int, high: int, error: type[VolleysimError] = InputError) -> int:
    """`value` as an int from `low` to `high`. NumPy integers and `1e6` pass; booleans and fractions do not."""
    integral = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not integral:
        raise _refusal(error, name, f"must be a whole number, not {value!r}.")
    number: int = int(value)  # type: ignore[call-overload]
    if number < low:
        raise _refusal(error, name, f"must be at least {low:,}, not {number:,}.")
    if number > high:
        shown = f"{number:,}" if number < 10**30 else "more"
        raise _refusal(error, name, f"must be at most {high:,} (the limit), not {shown}.")
    return number


def real(name: str, value: object, low: float, high: float, error: type[VolleysimError] = InputError) -> float:
    """`value` as a finite float from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high or math.isinf(value):  # type: ignore[operator]
        raise _refusal(error, name, f"must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def flag(name: str, value: object) -> bool:
    """`value` as a bool. Text is refused, because "no" would count as true."""
    if not isinstance(value, Integral | bool) and type(value).__name__ not in ("bool", "bool_"):
        raise _refusal(InputError, name, f"must be True or False, not {value!r}.")
    return bool(value)


def _refusal(error: type[VolleysimError], name: str, problem: str) -> VolleysimError:
    """A `name` such as "the count of ouch" describes the value, and is no field."""
    return error(f"{name} {problem}") if " " in name else error(problem, field=name)


def plain_name(text: str) -> str:
    """A typed name in the package's spelling: "Power Spike" and "power-spike" are `power_spike`."""
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


class Spelt(str):
    """A card's name in the package's spelling, which remembers that its designer wrote "MVP"."""

    spelling: str


def card_name(text: str) -> str:
    """Equal to `plain_name(text)` in every way. Only `titled` tells the difference."""
    name, spelling = plain_name(text), " ".join(text.split())
    if isinstance(text, Spelt):
        return text
    if spelling in (name, titled(name)):
        return name
    spelt = Spelt(name)
    spelt.spelling = spelling
    return spelt


def titled(name: str) -> str:
    """A card's name as it is printed: `power_spike` is Power Spike."""
    if isinstance(name, Spelt):
        return name.spelling
    if name != plain_name(name):
        return name
    return re.sub(r"(?<=\w['’])\w\b", lambda letter: letter[0].lower(), name.replace("_", " ").title())


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]
