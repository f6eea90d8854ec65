"""A value of the rules as the text in its box, and back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from volleysim.core.errors import InputError
from volleysim.edits import typed
from volleysim.edits.leaves import Leaf
from volleysim.edits.words import listed, spelt

_LONGEST_TEXT = 5000
_SWEEP_STEPS = 5


def text_of(leaf: Leaf, value: Any) -> str:
    if value is None:
        return ""
    return ", ".join(map(_item, value)) if isinstance(value, tuple | list) and leaf.kind == "list" else _word(value)


def _word(value: Any) -> str:
    return value if type(value) is str else spelt(value)


def _item(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_item, value))}]"
    if isinstance(value, str) and not re.fullmatch(r"[^\W\d][\w ']*", value):
        return f"'{value}'" if '"' in value else f'"{value}"'
    return str(value).lower() if isinstance(value, bool) else _word(value)


def value_of(leaf: Leaf, text: str) -> Any:
    """What was meant. Whether the rules take it is for them to say."""
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"That is more than {_LONGEST_TEXT:,} characters (the limit).")
    if not (text := text.strip()):
        if leaf.optional or leaf.kind in ("list", "text"):
            return None if leaf.optional else () if leaf.kind == "list" else ""
        raise InputError("This needs a value.")
    if leaf.kind == "text":
        return text
    if leaf.kind == "list":
        found = typed.value(text if leaf.low is None else re.sub(r"(?<=[0-9])\s+(?=[-+0-9])", ",", text))
        return found if isinstance(found, list) else [found]
    number = typed.number(text)
    return next((choice for choice in leaf.choices if _word(choice) == text), text if number is None else number)


def limits_of(leaf: Leaf) -> str:
    """Such as "1 to 1,000", or nothing."""
    words = listed([*map(_word, leaf.choices)], "or") if leaf.choices and leaf.kind not in ("choice", "flag") else ""
    if leaf.low is None or leaf.high is None:
        span = f"{leaf.low:,} or more" if leaf.low is not None else "" if leaf.high is None else f"up to {leaf.high:,}"
    else:
        span = f"{leaf.low:,} to {leaf.high:,}"
    limits = ", or ".join(filter(None, [span, words]))
    return f"A list{f', each {limits}' * bool(limits)}" if leaf.kind == "list" else limits


def sweep_text(leaf: Leaf) -> str:
    """Values worth trying, around the present one."""
    if leaf.kind in ("choice", "flag"):
        return ", ".join(map(_word, leaf.choices))
    if leaf.kind == "number":
        near = (round((leaf.value or 1) * scale, 6) for scale in (0.5, 0.75, 1, 1.25, 1.5))
        return ", ".join(f"{value:g}" for value in near if _within(leaf, value))
    now = leaf.value if isinstance(leaf.value, int) else 0
    step, reach = leaf.step * max(abs(now) // 10, 1), _SWEEP_STEPS if abs(now) >= 10 else 2
    values = [value for value in range(now - reach * step, now + reach * step + 1, step) if _within(leaf, value)]
    return f"{values[0]}..{values[-1]}" + f"..{step}" * (step > 1) if values else ""


def _within(leaf: Leaf, value: float) -> bool:
    return (leaf.low is None or leaf.low <= value) and (leaf.high is None or value <= leaf.high)


def sweep_values(leaf: Leaf, text: str) -> Sequence[Any]:
    if not text.strip():
        raise InputError("List the values to try.")
    if leaf.kind in ("choice", "flag"):
        return [value_of(leaf, word) for word in text.split(",")]
    return typed.choices(text)
