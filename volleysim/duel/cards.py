"""The bonus cards, the deck that holds them, and the events of a match."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias, get_args

from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator, model_validator

from volleysim.core.checks import card_name, plain_name, whole
from volleysim.core.errors import RulesError, unknown
from volleysim.core.fields import RESULT_COLUMNS, FrozenMap, KeepsSpelling, Rules, Word, between

MAX_COPIES = 100
MAX_AMOUNT = 50
MAX_DRAW = 10
MAX_NEW_CARDS = 32
MAX_NAME = 40

Skill: TypeAlias = Literal["serve", "pass", "hit", "block"]
SKILLS: tuple[Skill, ...] = get_args(Skill)

DEFAULT_DECK = {
    **{f"{skill}_boost_{amount}": copies for amount, copies in ((1, 3), (2, 2)) for skill in SKILLS},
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
#: Each card's name follows these.
EVENTS = (*ENDINGS, "server_won", "dig", "loop_reroll", "substitution")

_BOOST = re.compile(rf"({'|'.join(SKILLS)})_boost_([1-9][0-9]{{0,8}})")


def _checked_name(value: object) -> str:
    name = card_name(value) if isinstance(value, str) else ""
    if not re.sub("['’]", "", name).isidentifier() or name.startswith("_") or len(name) > MAX_NAME:
        raise RulesError(
            f"must be up to {MAX_NAME} letters, digits, apostrophes and spaces, a letter first, not {value!r}."
        )
    return name


def _checked_skills(value: object) -> tuple[str, ...]:
    listed = [value] if isinstance(value, str) else value
    if isinstance(listed, Mapping) or not isinstance(listed, Iterable):
        raise RulesError(f"must be a list of skills, such as ['hit', 'block'], not {value!r}.")
    names = [plain_name(str(skill)) for skill in listed]
    if strangers := [name for name in names if name not in SKILLS]:
        raise RulesError(unknown("skill", strangers[0], SKILLS))
    return tuple(skill for skill in SKILLS if skill in names)


class BonusCard(Rules):
    """A bonus card that is played in a contest, such as `BonusCard("jinx", ["pass"], -2, side="other")`."""

    name: Annotated[str, PlainValidator(_checked_name), KeepsSpelling] = Field(
        description="Its name in `deck`, and its event."
    )
    skills: Annotated[tuple[Skill, ...], BeforeValidator(_checked_skills)] = Field(
        (), description="It can be played when the team that it acts on uses one of these. With none, in any contest."
    )
    amount: Annotated[int, between(-MAX_AMOUNT, MAX_AMOUNT)] = Field(0, description="What it adds to that total.")
    side: Annotated[Literal["own", "other"], Word] = Field("own", description="The team that it acts on.")
    draw: Annotated[int, between(0, MAX_DRAW)] = Field(0, description="Bonus cards that its player draws.")

    if not TYPE_CHECKING:

        def __init__(self, name=None, skills=(), amount=0, side="own", draw=0, **unknown_fields):
            super().__init__(name=name, skills=skills, amount=amount, side=side, draw=draw, **unknown_fields)

    @model_validator(mode="after")
    def _has_a_total_to_add_to(self) -> Self:
        if self.amount and not self.skills:
            raise RulesError(
                f'"{self.name}" adds {self.amount} to no skill.', advice=f"Give skills, from {', '.join(SKILLS)}."
            )
        return self


#: Every card by name. The seven published cards that have a rule of their own are None.
CardTable: TypeAlias = Mapping[str, BonusCard | None]


def card_table(deck: Iterable[str], cards: Iterable[BonusCard]) -> CardTable:
    """The cards of a game, in the order of their events, of a hand and of the unshuffled pile."""
    defined = {card.name: card for card in cards}
    names = (*CARDS, *sorted({*deck, *defined}.difference(CARDS)))
    return {name: defined.get(name) or boost_named(name) for name in names}


@cache
def boost_named(name: str) -> BonusCard | None:
    """The card that a name such as "hit_boost_3" stands for."""
    if not (parts := _BOOST.fullmatch(name)):
        return None
    fields: dict[str, Any] = {"skills": parts[1], "amount": int(parts[2])}
    return BonusCard(name=name, **fields)


def check_card_names(deck: Iterable[str], cards: Iterable[BonusCard]) -> None:
    try:
        table = card_table(deck, cards)
    except RulesError:
        raise RulesError(f"deck: a boost adds at most {MAX_AMOUNT} (the limit).") from None
    known = [name for name, card in table.items() if card or name in CARDS]
    if strangers := [name for name in table if name not in known]:
        raise RulesError(f"deck: {unknown('card', strangers[0], known)}", advice="A new card is defined in cards.")
    if (count := len(table) - len(CARDS)) > MAX_NEW_CARDS:
        raise RulesError(f"cards and deck add {count} kinds of bonus card, and the limit is {MAX_NEW_CARDS}.")


def _checked_deck(value: object) -> FrozenMap[str, int]:
    if not isinstance(value, Mapping):
        raise RulesError(f'must map card names to counts, such as {{"ouch": 2}}, not {value!r}.')
    counts: dict[str, int] = {}
    for name, count in value.items():
        card = plain_name(str(name))
        if card in counts:
            raise RulesError(f'"{card}" is listed twice.')
        counts[card] = whole(f"the count of {card}", count, 0, MAX_COPIES, RulesError)
    return FrozenMap({card: counts[card] for card in (*CARDS, *sorted(counts)) if card in counts})


def _checked_cards(value: object) -> tuple[BonusCard, ...]:
    """From a list of cards or of their fields, or from a table of those by name."""
    if isinstance(value, str | bytes | BonusCard) or not isinstance(value, Iterable):
        raise RulesError(f"must be a list of bonus cards, or a table of them by name, not {value!r}.")
    entries = value.items() if isinstance(value, Mapping) else ((None, entry) for entry in value)
    cards: dict[str, BonusCard] = {}
    for number, (name, entry) in enumerate(entries, 1):
        card = _card(name, entry, f'"{name}"' if name else f"card {number}")
        taken = {
            "an event": EVENTS,
            "a published card": CARDS,
            "a result's column": RESULT_COLUMNS,
            "another card": cards,
        }
        for other in (other for other, names in taken.items() if card.name in names):
            raise RulesError(f'"{card.name}" is the name of {other}.', advice="Call the new card something else.")
        cards[card.name] = card
    return tuple(cards.values())


def _card(name: object, entry: object, label: str) -> BonusCard:
    if not isinstance(entry, BonusCard | Mapping):
        raise RulesError(f"{label} must be a BonusCard or a table of its fields, not {entry!r}.")
    fields: dict[str, Any] = {"name": name} | {plain_name(str(field)): value for field, value in dict(entry).items()}
    try:
        card = BonusCard(**fields)
    except RulesError as error:
        raise RulesError(f"{label}: {error}") from None
    if name is not None and plain_name(str(name)) != card.name:
        raise RulesError(f'{label} holds a card called "{card.name}". The two names must agree.')
    return card


Deck: TypeAlias = Annotated[
    Mapping[str, Annotated[int, between(0, MAX_COPIES)]],
    PlainValidator(_checked_deck),
    PlainSerializer(lambda deck: dict(deck)),
]
Cards: TypeAlias = Annotated[tuple[BonusCard, ...], BeforeValidator(_checked_cards)]
