"""Duel's fields, and what they may say."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from volleysim.core.checks import plain_name
from volleysim.core.errors import RulesError, unknown
from volleysim.core.fields import Added, Word, between
from volleysim.core.game import Game, Target
from volleysim.duel.cards import DEFAULT_DECK, MAX_COPIES, MAX_DRAW, Cards, Deck, check_card_names
from volleysim.duel.roster import MAX_ROSTER, POSITIONS, Player, checked_roster, name_key
from volleysim.duel.roster_file import load_roster

MAX_TEAM = 12
MAX_WIN_BY = 10
MAX_REROLL_AFTER = 1_000_000
#: The fields by which a phased game may end its own way.
_ENDINGS = ("score_cap", "round_limit", "on_tie", "lowest_score")
_ONLY_A_RACE = "Volleyball Duel is always a race to a target, which is won by a lead of win_by."


class _FromFile(tuple[Player, ...]):
    """Cards that remember their file, so that a later complaint about them can name it."""

    source: str


def _source_of(cards: tuple[Player, ...]) -> str:
    """What to call these cards in a message: their file, or "the roster"."""
    return cards.source if isinstance(cards, _FromFile) else "the roster"


def _loaded(value: object) -> tuple[Player, ...]:
    if isinstance(value, str | os.PathLike):
        cards = _FromFile(load_roster(value))
        cards.source = os.fspath(value)
        return cards
    return value if isinstance(value, _FromFile) else checked_roster(value)


def _dumped(cards: tuple[Player, ...]) -> list[dict[str, object]]:
    return [card.model_dump(mode="json", exclude_defaults=True) for card in cards]


#: A field that takes cards, their fields as dicts, or the path of a roster file.
Roster: TypeAlias = Annotated[tuple[Player, ...], PlainValidator(_loaded), PlainSerializer(_dumped)]


@cache
def invented_roster() -> tuple[Player, ...]:
    """The 25 cards that come with the package. They are fiction: the real cards are not public."""
    return tuple(load_roster(Path(__file__).with_name("invented_roster.csv")))


def _checked_teams(value: object, info: ValidationInfo) -> tuple[tuple[str, ...], ...] | None:
    """Each seat's players, spelt as in the roster."""
    if value is None or "roster" not in info.data:  # A bad roster has its own error.
        return None
    seats = [_entries(team) for team in _entries(value)]
    if len(seats) != 2:
        raise RulesError(f"must be two lists of players' names, one for each seat, not {len(seats)}.")
    cards = {name_key(card.name): card.name for card in info.data["roster"]}
    taken: set[str] = set()
    for number, team in enumerate(seats, 1):
        if not POSITIONS <= len(team) <= MAX_TEAM:
            raise RulesError(f"team {number} must have {POSITIONS} to {MAX_TEAM} players, not {len(team)}.")
        for name in team:
            if not isinstance(name, str) or name_key(name) not in cards:
                problem = unknown("player", name, cards.values())
                raise RulesError(f"team {number} is not all in {_source_of(info.data['roster'])}: {problem}")
            if name_key(name) in taken:
                raise RulesError(f'"{cards[name_key(name)]}" is named twice. A player can be in only one place.')
            taken.add(name_key(name))
    return tuple(tuple(cards[name_key(str(name))] for name in team) for team in seats)


def _entries(value: object) -> list[object]:
    if isinstance(value, str | bytes | Mapping | set | frozenset) or not isinstance(value, Iterable):
        raise RulesError(f"must be two lists of players' names, one for each seat. {value!r} is not a list.")
    return list(value)


Teams: TypeAlias = Annotated[tuple[tuple[str, ...], tuple[str, ...]] | None, BeforeValidator(_checked_teams)]


class DuelFields(Game):
    """All that the engines read of a `Duel`."""

    target: Target = Field(15, description="Points that win.")
    win_by: Annotated[int, between(1, MAX_WIN_BY)] = Field(1, description="The lead that the winner needs.")
    roster: Roster = Field(
        default_factory=invented_roster,
        description="The player cards, or the path of a CSV or xlsx file of them. The built-in ones are invented.",
    )
    deck: Deck = Field(DEFAULT_DECK, description="How many of each bonus card. A card that is left out counts 0.")
    face_up: Annotated[int, between(0, MAX_ROSTER)] = Field(15, description="Player cards dealt face up in the draft.")
    team_size: Annotated[int, between(POSITIONS, MAX_TEAM)] = Field(10, description="Players that each team drafts.")
    hand_size: Annotated[int, between(0, MAX_COPIES)] = Field(6, description="Bonus cards dealt to each team.")
    teams: Teams = Field(
        None, description="In place of a draft, each seat's players by name: positions 1 to 6, then the bench."
    )
    turn_roll: Annotated[Literal["point", "action"], Word] = Field(
        "point", description='"point": each team rolls once a point. "action": a roll for each touch of the ball.'
    )
    reroll_after: Annotated[int, between(1, MAX_REROLL_AFTER)] = Field(
        6, description="After every so many dug hits in one point, both teams roll new Turn Rolls."
    )
    draft: Annotated[Literal["alternate", "snake"], Word, Added] = Field(
        "alternate", description='"alternate": the picks go 1, 2, 1, 2. "snake": they go 1, 2, 2, 1, 1.'
    )
    first_serve: Annotated[Literal["first", "second"], Word, Added] = Field(
        "second", description="The seat that serves first."
    )
    side_out_draw: Annotated[int, between(0, MAX_DRAW), Added] = Field(
        1, description="Bonus cards that a team draws when it wins the serve."
    )
    cards: Annotated[Cards, Added] = Field((), description="Bonus cards of your own, which deck can then count.")

    @classmethod
    def _no_such_field(cls, name: str, known: Iterable[str], above: str = "") -> RulesError:
        if plain_name(name) in _ENDINGS:
            return RulesError(f"{_ONLY_A_RACE} It has no {plain_name(name)}.", advice="Leave it out.")
        return super()._no_such_field(name, known, above)

    @field_validator("target", mode="before")
    @classmethod
    def _has_a_target(cls, target: object) -> object:
        if target is None or (isinstance(target, str) and plain_name(target) == "none"):
            raise RulesError(f"must be a number of points. {_ONLY_A_RACE}")
        return target

    @model_validator(mode="after")
    def _knows_its_bonus_cards(self) -> Self:
        check_card_names(self.deck, self.cards)
        return self

    @model_validator(mode="after")
    def _has_cards_for_the_draft(self) -> Self:
        if self.teams is not None:
            if self.draft != "alternate":
                raise RulesError(f'draft is "{self.draft}", but fixed teams have no draft.', advice="Drop one of them.")
            return self
        has = f"too few cards for the draft: {_source_of(self.roster)} has {len(self.roster)}"
        if len(self.roster) < 2 * self.team_size:
            fix = "Add cards" if len(self.roster) < 2 * POSITIONS else "Add cards or lower team_size"
            raise RulesError(f"{has}, and two teams of {self.team_size} need {2 * self.team_size}. {fix}.")
        if len(self.roster) < self.face_up:
            raise RulesError(f"{has}, and face_up deals {self.face_up}. Add cards or lower face_up.")
        return self
