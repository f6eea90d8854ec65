"""The Championship's fields, and changes to them, in the words of its rulebook."""

from typing import Any

from volleysim.championship.skills import Effect, Skill
from volleysim.championship.view import Hand
from volleysim.core.checks import titled
from volleysim.core.estimates import counted
from volleysim.core.phrases import Phrase
from volleysim.edits.words import listed


def _amount(effect: Effect) -> str:
    """Such as "the Black die less 2"."""
    if not effect.black_dice:
        return str(effect.bonus or "nothing")
    dice = "the Black die" if effect.black_dice == 1 else f"{effect.black_dice} Black dice"
    if not effect.bonus:
        return dice
    return f"{dice} {'plus' if effect.bonus > 0 else 'less'} {abs(effect.bonus)}"


def _way(effect: Effect) -> str:
    way = f"{_amount(effect)} to the {effect.roll}"
    return f"{way}, with no {listed(effect.skips, 'or')}" if effect.skips else way


def _does(skill: Skill) -> str:
    return f"adds {', or '.join(map(_way, skill.effects))}" if skill.effects else "adds to no roll"


def _adds(_: object, __: object, skill: Skill) -> str:
    rolls: dict[str, dict[str, None]] = {}
    for effect in skill.effects:
        rolls.setdefault(_amount(effect), {})[effect.roll] = None
    amounts = [f"{amount} to the {listed([*own], 'or')}" if len(rolls) > 1 else amount for amount, own in rolls.items()]
    return f"{titled(skill.name)} adds {', and '.join(amounts)}"


def _effects(_: object, __: object, skill: Skill) -> str:
    return f"{titled(skill.name)} {_does(skill)}"


def _new_card(_: object, skill: Skill, __: object) -> str:
    notes = f", costs {skill.cost}" if skill.cost != 1 else ""
    if skill.uses != 1:
        notes += f", can be played {skill.uses} times"
    return f"A new card, {titled(skill.name)}{notes}{', and' if notes else ','} {_does(skill)}"


def _hand_size(old: int, new: int, game: Any) -> str:
    if any(skill.cost != 1 for skill in game.skills):
        return f"Each side picks cards that cost up to {new} in all, not {old}"
    return f"Each side picks {counted(new, 'cards')}, not {old}"


def _hands(_: object, hands: tuple[Hand, Hand] | None, __: object) -> str:
    if hands is None:
        return "Each side picks its cards"
    first, second = (listed([titled(name) for name in hand]) for hand in hands)
    return f"Both seats hold {first}" if first == second else f"The first seat holds {first}, and the second {second}"


def _black_die(old: tuple[int, ...], new: tuple[int, ...], _: object) -> str:
    changed = [(was, now) for was, now in zip(old, new, strict=False) if was != now]
    if len(old) == len(new) and len(changed) == 1:
        return f"One face of the Black die is {changed[0][1]}, not {changed[0][0]}"
    return f"The Black die shows {', '.join(map(str, new))}"


PHRASES = {
    "sides": Phrase("Sides of a die", "The ordinary dice have {new} sides, not {old}"),
    "reception_dice": Phrase("Dice on a reception", "A reception rolls {new:dice}, not {old}"),
    "black_die": Phrase("Faces of the Black die", _black_die),
    "skills.*": Phrase(says=_new_card),
    "skills.*.bonus": Phrase(says=_adds),
    "skills.*.black_dice": Phrase("{card}'s Black dice", _adds),
    "skills.*.cost": Phrase(says="{card} costs {new}, not {old}"),
    "skills.*.uses": Phrase(says="{card} can be played {new:times}, not {old}"),
    **dict.fromkeys(("skills.*.effects.*.bonus", "skills.*.effects.*.black_dice"), Phrase(says=_adds)),
    **dict.fromkeys(
        ("skills.*.roll", "skills.*.skips", "skills.*.effects", "skills.*.effects.*.*"), Phrase(says=_effects)
    ),
    "hand_size": Phrase("Hand size", _hand_size),
    "hands": Phrase("Fixed hands", _hands),
    "block": Phrase(
        "After a block",
        {"return": "A blocked ball goes back to the attacker", "point": "A block wins the rally"},
    ),
    "refresh": Phrase(
        "Spent cards come back",
        {"never": "Spent cards stay spent for the set", "rally": "Spent cards come back after each rally"},
    ),
    "scoring": Phrase("Scoring", {"rally": "Every rally scores a point", "side_out": "Only the server scores"}),
    "pick": Phrase(
        "The pick",
        {
            "secret": "Each side picks in secret from its own cards",
            "shared": "The sides pick in turn from one set of cards, the second seat first",
        },
    ),
}
