"""The values of a command's options."""

from __future__ import annotations

import re

from volleysim.core.errors import InputError
from volleysim.edits.typed import choices, number, value

__all__ = ["choices", "count", "named", "number", "share", "value"]


def count(option: str, text: str | None) -> int | None:
    """The whole number given for `option`, if any. The library checks its range."""
    if text is None:
        return None
    if re.fullmatch(r"[1-9][0-9]{0,2}\.[0-9]{3}", text):
        raise InputError(f"{option} {text} is ambiguous. Write it with no dot.")
    typed = number(text.replace(",", "") if re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+", text) else text)
    if not isinstance(typed, int):
        raise InputError(f'{option} must be a whole number, such as 5000, 1e6 or 10M, not "{text}".')
    return typed


def share(option: str, text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"{option} must be a number such as 0.002 or 0.2%, not {text!r}.") from None


def named(text: str, example: str) -> tuple[str, str]:
    """The two sides of `name=value`."""
    name, _, typed = text.partition("=")
    if not name.strip() or not typed.strip():
        raise InputError(f'"{text}" must be a name and a value with no spaces between, as in {example}.')
    return name.strip(), typed.strip()
