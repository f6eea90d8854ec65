"""What a side sees, holds and may play. `rules` is a `Championship` throughout."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeAlias

from volleysim.championship.rolls import Roll, roller
from volleysim.championship.skills import Play, Skill
from volleysim.core.checks import titled
from volleysim.edits.words import listed
from volleysim.phases.view import PhaseView

#: Names of skills, in the order of the rules' `skills`. A card stands once for each use that it has left.
Hand: TypeAlias = tuple[str, ...]


class ChampionshipView(PhaseView):
    """What a side knows when it picks its hand, or may play a card."""

    fields = ("roll", "value", "skips", "hand", "other_hand", "score", "other_score", "serves_first", "options")

    roll: Literal["pick"] | Roll
    #: The value so far: the incoming ball on a reception, and None on a pick or a serve.
    value: int | None
    #: The later rolls of this exchange that a card has already skipped.
    skips: tuple[Roll, ...]
    hand: Hand
    other_hand: Hand
    #: On the pick, the possible hands. On a roll, None to hold and then each `Play`.
    options: tuple[Any, ...]

    # The phases and the accelerator each give some of these, and the rest follow.

    @cached_property
    def serves_first(self) -> bool | None:
        """On the pick, whether this side has the first serve. None on a roll."""
        return self.side == 0 if self.roll == "pick" else None

    @cached_property
    def side(self) -> int:  # type: ignore[override]
        return int(not self.serves_first) if self.roll == "pick" else int(self.roll == "block")

    @cached_property
    def decision(self) -> str:  # type: ignore[override]
        return "pick_cards" if self.roll == "pick" else "declare"

    @cached_property
    def secret(self) -> bool:  # type: ignore[override]
        return self.roll == "pick"

    @property
    def picked(self) -> tuple[Hand, Hand] | None:
        """In a match, both hands with the cards that will come back."""
        held = vars(self).get("_held")
        return held and (taken_back(held[self.side]), taken_back(held[1 - self.side]))


class Spent(NamedTuple):
    """In `table.held`, the place of a card that will come back after the rally."""

    skill: str


class Position(NamedTuple):
    """What a replay keeps of the table after each rally."""

    server: int
    hands: tuple[Hand, Hand]


def is_usual(view: ChampionshipView) -> bool:
    """A house rule may ask for other choices than a pick or a play."""
    return "roll" in view.fields and (view.roll == "pick" or all(isinstance(play, Play) for play in view.options[1:]))


def possible_hands(rules: Any) -> tuple[Hand, ...]:
    """Those that fit `hand_size` as a budget, and have no room for another card."""
    costs = {skill.name: skill.cost for skill in rules.skills}
    if set(costs.values()) <= {1}:
        return tuple(combinations(costs, rules.hand_size))
    hands = (hand for size in range(len(costs), -1, -1) for hand in combinations(costs, size))
    left = {hand: rules.hand_size - sum(map(costs.__getitem__, hand)) for hand in hands}
    return tuple(
        hand for hand, room in left.items() if room >= 0 and all(costs[name] > room for name in costs.keys() - hand)
    )


def spent(hand: tuple[Any, ...], skill: str, comes_back: bool) -> tuple[Any, ...]:
    at = hand.index(skill)
    return (*hand[:at], *[Spent(skill)] * comes_back, *hand[at + 1 :])


def taken_back(hand: tuple[Any, ...]) -> Hand:
    return tuple(card.skill if isinstance(card, Spent) else card for card in hand)


def plays(rules: Any, roll: str, hand: Hand) -> tuple[Play, ...]:
    """The ways to play a hand on a roll, in the order of the rules' skills and their effects."""
    held = (skill for skill in rules.skills if skill.name in hand)
    return tuple(Play(skill.name, effect) for skill in held for effect in skill.effects if effect.roll == roll)


def pools(rules: Any) -> tuple[Hand, Hand]:
    """The cards that each seat might hold."""
    every = tuple(skill.name for skill in rules.skills) if rules.hand_size else ()
    return rules.hands or (every, every)


def spell(hand: Hand) -> str:
    return ", ".join(hand) or "no cards"


def hand_name(hand: Hand) -> str:
    return listed([titled(card) for card in hand]) if hand else "no cards"


def option_name(skills: Sequence[Skill], view: ChampionshipView, option: object) -> str:
    """In the rulebook's words. Nothing for a house rule's own option, unless that is a card's name."""
    if not is_usual(view):
        return f"play {titled(str(option))}" if any(option == skill.name for skill in skills) else ""
    if not isinstance(option, Play):
        return f"pick {hand_name(option)}" if isinstance(option, tuple) else "hold"
    name = f"play {titled(option.skill)}"
    if sum(play.skill == option.skill for play in view.options[1:]) == 1:
        return name
    twins = [skill.name for skill in skills if skill.effects == (option.effect,)]
    return f"{name} as {titled(twins[0])}" if twins else f"{name} ({option.effect})"


def describe(view: ChampionshipView) -> str:
    if view.roll == "pick":
        sizes, order = set(map(len, view.options)), "serve" if view.serves_first else "receive"
        if not view.secret:
            return f"Take a card. You {order} first. You hold {spell(view.hand)}. They hold {spell(view.other_hand)}."
        return f"Pick {f'{sizes.pop()} skills' if len(sizes) == 1 else 'a hand'}. You {order} first."
    situation = {
        "serve": "You serve.",
        "reception": f"You receive a ball of {view.value}.",
        "block": f"You block an attack of {view.value}.",
    }.get(view.roll, f"You {view.roll} with a value of {view.value}.")
    skipped = f" There will be no {' or '.join(view.skips)}." if view.skips else ""
    skipped += f" {'You' if view.serving else 'They'} served." if "serving" in view.fields else ""
    return f"{situation}{skipped} You hold {spell(view.hand)}. They hold {spell(view.other_hand)}."


def told(roll: Roll) -> str:
    """A roll's line in a replay."""
    if roll == "serve":
        return "{0} serves with {dice}: ball {ball}."
    verb = {"reception": "receives a ball of {value}", "pass": "passes"}.get(roll, f"{roll}s")
    return f"{{{roller(roll, 0)}}} {verb} with {{dice}}: value {{after}}."
