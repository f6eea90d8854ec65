"""What a player can see at a glance in a volley, in the words that the studies use."""

from __future__ import annotations

from functools import lru_cache

from volleysim.edits.words import listed
from volleysim.trolley.scoring import Hand, Volley
from volleysim.trolley.view import TrolleyView

_NUMBERS = "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"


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


def die_traits(rules: Volley, view: TrolleyView, declares_first: bool) -> list[tuple[int, dict[str, bool]]]:
    """Each completes "a die that …". Of like dice in a hand, all but the first are spare copies."""
    own, other, table = view.dice, view.other_dice, view.dice + view.other_dice
    theirs = "one of their dice" if declares_first else "a die that they kept"
    points = rules.gains[rules.outcome(own, other) if view.role == "offense" else rules.outcome(other, own)]
    shared = {f"is in a roll that already scores {pay} or more": True for pay in rules.gains if 0 < pay <= points}
    if not declares_first:
        shared |= {f"is up against {count} or more kept dice": True for count in range(1, len(other) + 1)}
    dice = []
    for at, face in enumerate(own):
        traits = shared | {
            "is a spare copy": face in own[:at],
            "matches another of yours": own.count(face) > 1,
            f"matches {theirs}": face in other,
            "matches any other die": table.count(face) > 1,
            "matches two other dice": table.count(face) > 2,
            "is one away from another of yours": _run(face, own) > 1,
            f"is one away from {theirs}": _run(face, other) > 1,
        }
        traits |= dict.fromkeys(_edges(face, rules.sides), True)
        for where, among in ("on the table", table), ("in your hand", own), ("with their dice alone", other):
            traits |= {f"is in a run of {length} {where}": True for length in range(3, _run(face, among) + 1)}
        dice.append((face, traits))
    return dice


@lru_cache(maxsize=256)
def _edges(face: int, sides: int) -> list[str]:
    ends = [(*range(1, depth + 1), *range(sides - depth + 1, sides + 1)) for depth in range(1, min(sides + 1, 8) // 2)]
    return [f"shows {listed(faces, 'or')}" for faces in ends if face in faces]


@lru_cache(maxsize=1 << 16)
def _run(face: int, dice: Hand) -> int:
    """The length of the run of faces among `dice` that holds `face`."""
    low = high = face
    while low - 1 in dice:
        low -= 1
    while high + 1 in dice:
        high += 1
    return high - low + 1
