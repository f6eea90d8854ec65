"""The vocabulary of a cheat sheet: things that a player can see about one die."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from volleysim.trolley.scoring import Hand, Volley


class Die(NamedTuple):
    """One die in a position."""

    face: int
    #: How many of the same face come before it in its hand.
    copies_before: int
    own: Hand
    other: Hand


@dataclass(frozen=True)
class Trait:
    """Something that is true or false of a die, with the words for each: "a die that …"."""

    holds: Callable[[Die], bool]
    yes: str
    no: str


def traits(rules: Volley, role: str) -> list[Trait]:
    theirs = "a defense die" if role == "offense" else "a die that offense kept"
    found = [
        Trait(lambda die: die.copies_before > 0, "is a spare copy of a face you hold", "is not a spare copy"),
        Trait(lambda die: die.own.count(die.face) > 1, "matches another of yours", "matches no other of yours"),
        Trait(lambda die: die.face in die.other, f"matches {theirs}", f"does not match {theirs}"),
        Trait(
            lambda die: _run(die.face, die.own) > 1,
            "is one away from another of yours",
            "has no neighbour in your hand",
        ),
        Trait(
            lambda die: not {die.face - 1, die.face + 1}.isdisjoint(die.other),
            f"is one away from {theirs}",
            f"is not one away from {theirs}",
        ),
    ]
    for depth in range(1, min(rules.sides + 1, 8) // 2):
        outer = (*range(1, depth + 1), *range(rules.sides - depth + 1, rules.sides + 1))
        found.append(_showing(outer, rules.sides))
    for length in range(3, min(rules.sides, rules.offense_dice + rules.defense_dice, 6) + 1):
        found.append(_in_run(length, "on the table", lambda die: die.own + die.other))
        if length <= (rules.offense_dice if role == "offense" else rules.defense_dice):
            found.append(_in_run(length, "in your hand", lambda die: die.own))
    return found


def _showing(faces: Hand, sides: int) -> Trait:
    others = [face for face in range(1, sides + 1) if face not in faces]
    rest = f"{others[0]} to {others[-1]}" if len(others) > 2 else " or ".join(map(str, others))
    return Trait(
        lambda die: die.face in faces, f"shows {', '.join(map(str, faces[:-1]))} or {faces[-1]}", f"shows {rest}"
    )


def _in_run(length: int, where: str, dice: Callable[[Die], Hand]) -> Trait:
    return Trait(
        lambda die: _run(die.face, dice(die)) >= length,
        f"is in a run of {length} or more {where}",
        f"is in no run of {length} {where}",
    )


def _run(face: int, dice: Hand) -> int:
    """The length of the run of faces among `dice` that holds `face`."""
    low = high = face
    while low - 1 in dice:
        low -= 1
    while high + 1 in dice:
        high += 1
    return high - low + 1
