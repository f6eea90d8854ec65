"""What a player can see at a glance in a volley, in the words that the studies use."""

from __future__ import annotations

from functools import lru_cache

from volleysim.trolley.scoring import Hand, Volley
from volleysim.trolley.view import TrolleyView

_NUMBERS = "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"
_LONGEST_RUN = 6


def keep_name(dice: Hand, kept: Hand) -> str:
    count = len(dice) - len(kept)
    if not count:
        return "keep every die"
    return f"re-roll {_NUMBERS[count] if count < len(_NUMBERS) else count} {'die' if count == 1 else 'dice'}"


def table_traits(view: TrolleyView, declares_first: bool) -> dict[str, int]:
    table = view.dice + view.other_dice
    traits = {
        "the longest run on the table": max(_run(face, table) for face in table),
        "the longest run in your hand": max(_run(face, view.dice) for face in view.dice),
        "the largest set of like dice on the table": max(map(table.count, table)),
        "the number of different faces in your hand": len(set(view.dice)),
    }
    return traits if declares_first else traits | {"the number of dice that they kept": len(view.other_dice)}


def die_traits(rules: Volley, view: TrolleyView, at: int, declares_first: bool) -> dict[str, bool]:
    """Each completes "a die that …". Of like dice in a hand, all but the first are spare copies."""
    own, other, face = view.dice, view.other_dice, view.dice[at]
    theirs = "one of their dice" if declares_first else "a die that they kept"
    table = own + other
    traits = {
        "is a spare copy": face in own[:at],
        "matches another of yours": own.count(face) > 1,
        f"matches {theirs}": face in other,
        "matches any other die": table.count(face) > 1,
        "matches two other dice": table.count(face) > 2,
        "is one away from another of yours": _run(face, own) > 1,
        f"is one away from {theirs}": face - 1 in other or face + 1 in other,
    }
    for depth in range(1, min(rules.sides + 1, 8) // 2):
        outer = (*range(1, depth + 1), *range(rules.sides - depth + 1, rules.sides + 1))
        traits[f"shows {', '.join(map(str, outer[:-1]))} or {outer[-1]}"] = face in outer
    for length in range(3, _LONGEST_RUN + 1):
        traits[f"is in a run of {length} on the table"] = _run(face, table) >= length
        traits[f"is in a run of {length} in your hand"] = _run(face, own) >= length
    return traits


@lru_cache(maxsize=1 << 16)
def _run(face: int, dice: Hand) -> int:
    """The length of the run of faces among `dice` that holds `face`."""
    low = high = face
    while low - 1 in dice:
        low -= 1
    while high + 1 in dice:
        high += 1
    return high - low + 1
