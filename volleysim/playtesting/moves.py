"""Which option a person means, by what they typed at the terminal or wrote in a log."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from volleysim.playtesting.faces import Faces


class HasOptions(Protocol):
    """The part of a view that every game has."""

    @property
    def options(self) -> Sequence[object]: ...


def meant(typed: str, view: HasOptions, labels: Sequence[str]) -> int | None:
    """The option with this number or these words, or that is alone in holding all of these words."""
    typed = typed.strip().casefold()
    whole = [at for at, label in enumerate(labels) if label.casefold() == typed]
    if typed.isdecimal() and not are_numbers(labels):
        return int(typed) - 1 if len(typed) < 10 and 1 <= int(typed) <= len(labels) else None
    if len(whole) == 1:
        return whole[0]
    if not any(map(str.isalpha, typed)):
        return None  # "5 6" would teach that "6" keeps the six, when it is choice number 6.
    words, spelt = _words(typed), [_words(label) for label in labels]
    if (kept := _kept(typed, view)) is not None:
        return next(
            (at for at, own in enumerate(view.options) if isinstance(own, tuple) and Counter(own) == kept), None
        )
    exact = [at for at, label in enumerate(spelt) if label == words]
    # Numbers are left to the exact match: "keep 5 5" must not pass for "keep 5".
    partial = [at for at, label in enumerate(spelt) if set(words) <= set(label) and not any(map(str.isdecimal, words))]
    matches = exact or partial
    return matches[0] if len(matches) == 1 else None


def are_numbers(labels: Sequence[str]) -> bool:
    """Options that are themselves numbers, such as bids, go by those and get no menu's numbers."""
    return all(re.fullmatch("-?[0-9]+", label) for label in labels) and len(set(labels)) == len(labels)


def written(at: int, view: HasOptions, labels: Sequence[str]) -> str:
    """What a log says for an option: its label or, if that would be read as another, its number."""
    return labels[at] if meant(labels[at], view, labels) == at else str(at + 1)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"\bre[- ]roll", "reroll", text.casefold()))


def _kept(typed: str, view: HasOptions) -> Counter[object] | None:
    """Where the options are dice to keep: those that "reroll 1", "keep 6 5", "reroll skull" or "keep all" leaves."""
    dice, order = getattr(view, "dice", None), re.fullmatch(r"(keep|k|re[- ]?roll|roll|r)(?![a-z])[ :]*(.+)", typed)
    if not isinstance(dice, tuple) or dice not in view.options or not order:
        return None
    if order[2] in ("all", "everything", "none", "nothing"):
        named = Counter(dice if order[2] in ("all", "everything") else ())
    elif not (named := Counter(Faces(dice).all_in(order[2]))):
        return None
    if not named <= Counter(dice):
        return None
    return named if order[1] in ("keep", "k") else Counter(dice) - named
