"""A value of the rules as the text in its box, and back."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from volleysim.core.checks import capital
from volleysim.core.errors import InputError
from volleysim.edits import typed
from volleysim.edits.leaves import Leaf
from volleysim.edits.words import listed, spelt

_LONGEST_TEXT = 5000
_SWEEP_STEPS, _MOST_SWEPT = 5, 60
_THOUSANDS = r"[-+]?[1-9][0-9]{0,2}(?:[, ][0-9]{3})+"
_NUMBER = r"-?[0-9]+(?:[.,][0-9]+)*"
_RANGE = re.compile(rf"(?:from )?({_NUMBER}) *(?:to|-|–|\.\.\.?|…) *({_NUMBER})(?: *(?:by|step|\.\.) *({_NUMBER}))?")


def text_of(leaf: Leaf, value: object, titles: Mapping[str, str] | None = None) -> str:
    """`titles` has the printed names of the cards that a list may hold."""
    if isinstance(value, tuple | list) and leaf.kind == "list":
        return ", ".join(_item(item, titles or {}) for item in value)
    return "" if value is None else _word(value)


def _word(value: object) -> str:
    return value if type(value) is str else spelt(value)


def _item(value: object, titles: Mapping[str, str]) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(_item(item, titles) for item in value)}]"
    if isinstance(value, str):
        text = titles.get(value, value)
        return text if re.fullmatch(r"[^\W\d][\w ']*", text) else f"'{text}'" if '"' in text else f'"{text}"'
    return str(value).lower() if isinstance(value, bool) else _word(value)


def value_of(leaf: Leaf, text: str) -> object:
    """What was meant. Whether the rules take it is for them to say."""
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"must be at most {_LONGEST_TEXT:,} characters long (the limit).", field=leaf.path)
    text = text.strip()
    if leaf.optional and (not text or (leaf.kind != "text" and text.lower() in ("none", "not set"))):
        return None
    if leaf.kind == "text":
        return text
    if leaf.kind == "list":
        return _list(leaf, text)
    if not text:
        raise InputError("must have a value.", field=leaf.path)
    found = number(text)
    return next((choice for choice in leaf.choices if _word(choice) == text), text if found is None else found)


def _list(leaf: Leaf, text: str) -> object:
    if text.isdecimal() and leaf.high is not None and leaf.high <= 9:
        text = " ".join(text)  # No item has two digits, so 156 is three of them.
    if leaf.low is not None:
        text = re.sub(r"(?<=[0-9])(\s+|\s*;\s*)(?=[-+0-9])", ",", text)
    try:
        found = typed.value(text)
    except InputError:
        raise InputError("must be a list with commas between its items.", field=leaf.path) from None
    return found if isinstance(found, list) else [found]


def number(text: str) -> int | float | None:
    """In a box that holds one number, a comma can only group thousands or start the decimals."""
    if re.fullmatch(_THOUSANDS, text):
        return typed.number(re.sub("[, ]", "", text))
    return typed.number(text.replace(",", "."))


def seconds(text: str) -> float | None:
    """From "20", "20 s", "1.5 min" or "1:30". None if it is blank."""
    if clock := re.fullmatch(r"([0-9]{1,3}):([0-5][0-9])", text):
        return 60 * int(clock[1]) + int(clock[2])
    found = re.fullmatch(r"([0-9., ]+?) *(s|secs?|seconds?|(m|mins?|minutes?))?\.?", text, re.IGNORECASE)
    if found and (count := number(found[1])) is not None:
        return 60 * count if found[3] else count
    if text:
        raise InputError(f'The pace is a time, such as "20 s" or "1:30", not "{text:.40}".')
    return None


def limits_of(leaf: Leaf) -> str:
    """Such as "From 1 to 1,000", or nothing."""
    limits = []
    if leaf.low is not None:
        limits.append(f"at least {leaf.low:,}" if leaf.high is None else f"from {leaf.low:,} to {leaf.high:,}")
    elif leaf.high is not None:
        limits.append(f"up to {leaf.high:,}")
    if leaf.choices and leaf.kind not in ("choice", "flag"):
        limits.append(listed([*map(_word, leaf.choices)], "or"))
    said = ", or ".join(limits)
    if leaf.kind == "list":
        return f"A list, each {said}" if said else "A list"
    return capital(said)


def sweep_text(leaf: Leaf) -> str:
    """Values worth trying, around the present one."""
    if leaf.kind in ("choice", "flag"):
        return ", ".join(map(_word, leaf.choices))
    if leaf.kind == "number":
        near = (round((leaf.value or 1) * scale, 6) for scale in (0.5, 0.75, 1, 1.25, 1.5))
        return ", ".join(f"{value:g}" for value in near if _within(leaf, value))
    now = leaf.value if isinstance(leaf.value, int) else max(int(leaf.low or 0), 10)
    step, reach = leaf.step * max(abs(now) // 10, 1), _SWEEP_STEPS if abs(now) >= 10 else 2
    values = [value for value in range(now - reach * step, now + reach * step + 1, step) if _within(leaf, value)]
    if not values:
        return ""
    return f"{values[0]} to {values[-1]}" + (f" by {step}" if step > 1 else "")


def _within(leaf: Leaf, value: float) -> bool:
    return (leaf.low is None or leaf.low <= value) and (leaf.high is None or value <= leaf.high)


def sweep_values(leaf: Leaf, text: str) -> Sequence[object]:
    """From a list, in which "10 to 30", "10-30" or "10 to 30 by 5" stands for each value in the range."""
    # Beside a wider gap, or before a zero, a bare comma is part of a number.
    gap = r"\s*;\s*|,\s+" if re.search(r";|,\s|,0[0-9]|[0-9] *(to|–) ", text) else ","
    if not (items := [item.strip() for item in re.split(gap, text) if item.strip()]):
        raise InputError("List the values to try.")
    values: list[object] = []
    for item in items:
        span = _RANGE.fullmatch(item.lower())
        values += _range(leaf, item, span) if span else [value_of(leaf, item)]
    if len(values) > _MOST_SWEPT:
        raise InputError(f"Try {_MOST_SWEPT} values at most.", advice='Take larger steps, as in "10 to 300 by 10".')
    if strangers := [value for value in values if isinstance(value, str) and value not in leaf.choices]:
        raise InputError(f'"{strangers[0]}" is no value of {leaf.label}.', advice=f"Try {sweep_text(leaf)}.")
    return values


def _range(leaf: Leaf, text: str, span: re.Match[str]) -> list[float]:
    """Cut short just past the limit."""
    first, last, step = (number(end) if end else None for end in span.groups())
    if first is None or last is None or first > last or (step is not None and step <= 0):
        raise InputError(f'"{text}" is an empty range.', advice='Write the lower end first, as in "10 to 30".')
    step = step or (leaf.step if leaf.kind == "whole" else (last - first) / (2 * _SWEEP_STEPS) or 1)
    count = int((last - first) / step + 1e-9) + 1
    return [round(first + at * step, 9) for at in range(min(count, _MOST_SWEPT + 1))]
