"""The bonus cards, the deck that holds them, and the events of a match."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, NamedTuple, TypeAlias

from pydantic import PlainSerializer, PlainValidator

from volleysim.core.checks import plain_name, whole
from volleysim.core.errors import RulesError, unknown
from volleysim.core.fields import FrozenMap

MAX_COPIES = 100
SKILLS = ("serve", "pass", "hit", "block")


class Boost(NamedTuple):
    skill: str
    amount: int


BOOSTS = {f"{skill}_boost_{amount}": Boost(skill, amount) for amount in (1, 2) for skill in SKILLS}
DEFAULT_DECK = {
    **{card: 3 if boost.amount == 1 else 2 for card, boost in BOOSTS.items()},
    "roll_again": 4,
    "freeze": 3,
    "ouch": 2,
    "swap": 2,
    "free_agent": 1,
    "no_way": 6,
    "smile": 2,
}
CARDS = tuple(DEFAULT_DECK)

#: Every point ends in exactly one of these.
ENDINGS = (
    "serve_fault",
    "pass_fault",
    "ace",
    "hit_fault",
    "block_fault",
    "roof",
    "roll_off",
    "kill",
    "injury",
    "stalled",
)
EVENTS = (*ENDINGS, "server_won", "dig", "loop_reroll", "substitution", *CARDS)


def _checked_deck(value: object) -> FrozenMap[str, int]:
    if not isinstance(value, Mapping):
        raise RulesError(f'must map card names to counts, such as {{"ouch": 2}}, not {value!r}.')
    counts: dict[str, int] = {}
    for name, count in value.items():
        card = plain_name(str(name))
        if card not in CARDS:
            raise RulesError(unknown("card", name, CARDS))
        if card in counts:
            raise RulesError(f'"{card}" is listed twice.')
        counts[card] = whole(f"the count of {card}", count, 0, MAX_COPIES, RulesError)
    return FrozenMap({card: counts[card] for card in CARDS if card in counts})


Deck: TypeAlias = Annotated[Mapping[str, int], PlainValidator(_checked_deck), PlainSerializer(lambda deck: dict(deck))]
