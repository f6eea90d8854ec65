"""How the parts of a game are named, and how a change to one is told.

A game's `_phrases` has a `Phrase` for each pattern of paths, such as `skills.*.cost`. What has none is worded from
its path.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import Enum
from fnmatch import fnmatchcase
from string import Formatter
from typing import Any

from volleysim.core.checks import capital, titled
from volleysim.core.estimates import counted
from volleysim.core.game import Game
from volleysim.core.phrases import Phrase
from volleysim.edits import paths

_LONGEST_VALUE = 60


def _start(seat: str) -> Phrase:
    says = f"The {seat} seat starts with {{new:points}}, not {{old}}"
    return Phrase(f"{seat.capitalize()} seat's starting score", says)


def _sets(old: int, new: int, _: object) -> str:
    if new == 1:
        return f"A match is one set, not the best of {old}"
    return f"A match is the best of {new} sets" + (f", not of {old}" if old > 1 else "")


_EVERY_GAME = {
    "target": Phrase("Points to win", "It takes {new:points} to win, not {old}"),
    "win_by": Phrase("Lead to win", "The winner needs a lead of {new}, not {old}"),
    "start.0": _start("first"),
    "start.1": _start("second"),
}


class Vocabulary:
    def __init__(self, game: object) -> None:
        self._phrases = _EVERY_GAME | ({paths.SETS: Phrase("Sets", _sets)} if paths.has_sets(game) else {})
        self._phrases |= game._rules_class()._phrases if isinstance(game, Game) else {}
        tables = filter(paths.holds_cards, paths.parts_of(game).values())
        #: How each card's name is printed, also where another table counts it.
        self.titles = {name: titled(name) for cards in tables for name in paths.names_of(cards, paths.parts_of(cards))}

    def label(self, names: Sequence[str], card: str, title: str) -> str:
        if not title and (label := self._phrase(names).label):
            return filled(label, card=titled(card), key=self._titled(names[-1]))
        own = names[names.index(card, 1) + 1 :] if card else names
        text = title or " ".join(own).replace("_", " ")
        if card and not title:  # A card's first effect is `effects.0`.
            text = re.sub(r"s (\d+)\b", lambda place: f" {int(place[1]) + 1}", text, count=1)
        return f"{titled(card)}'s {text}" if card and own else titled(card) or capital(text)

    def help(self, names: Sequence[str]) -> str:
        return self._phrase(names).help

    def sentence(self, names: Sequence[str], card: str, label: str, old: Any, new: Any, holder: object) -> str:
        says = self._phrase(names).says
        if paths.is_card(old) and new is None:
            return f"{label} is taken out"
        if callable(says):
            return says(old, new, holder)
        if isinstance(says, Mapping):
            says = next((text for value, text in says.items() if value == new), "")
        if not says and paths.is_card(new) and old is None:
            return f"{label} is added"
        if not says and paths.holds_cards(old) and paths.holds_cards(new):
            return f"The {label.lower()} {'are in another order' if reordered(old, new) else 'are other cards'}"
        says = says or ("{label} is {new}" if old is None or new is None else "{label} is {new}, not {old}")
        return filled(says, label=label, card=titled(card), key=self._titled(names[-1]), old=old, new=new)

    def _titled(self, key: str) -> str:
        return self.titles.get(key) or titled(key)

    def _phrase(self, names: Sequence[str]) -> Phrase:
        for pattern, phrase in self._phrases.items():
            if pattern.count(".") + 1 == len(names) and all(map(fnmatchcase, names, pattern.split("."))):
                return phrase
        return Phrase()


def reordered(old: Sequence[object], new: Sequence[object]) -> bool:
    """Whether two lists of cards differ only in their order."""
    return old != new and len(old) == len(new) and all(card in old for card in new)


def listed(items: Sequence[object], last: str = "and") -> str:
    """Such as "1, 2 and 3"."""
    *others, final = [*map(str, items)] or ["nothing"]
    return f"{', '.join(others)} {last} {final}" if others else final


def spelt(value: object) -> str:
    """A value as a sentence gives it."""
    if isinstance(value, bool) or value is None:
        return {True: "on", False: "off", None: "not set"}[value]
    if isinstance(value, Enum):
        return spelt(value.value)
    if isinstance(value, Mapping):
        text = ", ".join(f"{key}: {spelt(entry)}" for key, entry in value.items()) or "empty"
    elif isinstance(value, tuple | list) and not paths.is_card(value):
        text = f"({', '.join(map(spelt, value))})" if value else "empty"
    else:
        text = str(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


class _Filler(Formatter):
    def format_field(self, value: Any, spec: str) -> str:
        if not spec:
            return value if isinstance(value, str) else spelt(value)
        if spec == "d":
            return str(value or 0)
        return "1 die" if (value, spec) == (1, "dice") else counted(value or 0, spec)


filled = _Filler().format
