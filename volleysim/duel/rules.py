"""The rules of Volleyball Duel, as fields."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from volleysim.core.errors import RulesError, unknown
from volleysim.core.fields import Added, Word, between
from volleysim.core.game import Game, Player, Target
from volleysim.core.phrases import Phrase
from volleysim.core.policy import Policy
from volleysim.duel.cards import DEFAULT_DECK, EVENTS, MAX_COPIES, MAX_DRAW, Cards, Deck, card_table, check_card_names
from volleysim.duel.phrases import PHRASES
from volleysim.duel.policies import BUILT_INS
from volleysim.duel.roster import MAX_ROSTER, POSITIONS, Roster, invented_roster, name_key, source_of

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.replay import Log


MAX_TEAM = 12
MAX_WIN_BY = 10
MAX_REROLL_AFTER = 1_000_000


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
                raise RulesError(f"team {number} is not all in {source_of(info.data['roster'])}: {problem}")
            if name_key(name) in taken:
                raise RulesError(f'"{cards[name_key(name)]}" is named twice. A player can be in only one place.')
            taken.add(name_key(name))
    return tuple(tuple(cards[name_key(name)] for name in team) for team in seats)


def _entries(value: object) -> list[Any]:
    if isinstance(value, str | bytes | Mapping | set | frozenset) or not isinstance(value, Iterable):
        raise RulesError(f"must be two lists of players' names, one for each seat. {value!r} is not a list.")
    return list(value)


Teams: TypeAlias = Annotated[tuple[tuple[str, ...], tuple[str, ...]] | None, BeforeValidator(_checked_teams)]


class Duel(Game):
    """Volleyball Duel: draft a team of player cards, then play rallies with dice and bonus cards."""

    name: ClassVar[str] = "duel"
    title: ClassVar[str] = "Volleyball Duel"
    length_unit: ClassVar[str] = "points"
    built_ins: ClassVar[Mapping[Policy, str]] = BUILT_INS
    _phrases: ClassVar[Mapping[str, Phrase]] = PHRASES
    default_policy: ClassVar[str] = "tactician"
    strong_policy: ClassVar[str | None] = "coach"
    unclear_rules: ClassVar[Mapping[str, tuple[Any, ...]]] = {"turn_roll": ("point", "action")}
    path_fields: ClassVar[tuple[str, ...]] = ("roster",)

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
        has = f"too few cards for the draft: {source_of(self.roster)} has {len(self.roster)}"
        if len(self.roster) < 2 * self.team_size:
            fix = "Add cards" if len(self.roster) < 2 * POSITIONS else "Add cards or lower team_size"
            raise RulesError(f"{has}, and two teams of {self.team_size} need {2 * self.team_size}. {fix}.")
        if len(self.roster) < self.face_up:
            raise RulesError(f"{has}, and face_up deals {self.face_up}. Add cards or lower face_up.")
        return self

    def _table_keys(self) -> dict[str, Iterable[str]]:
        """What a path can name in the deck, where a missing card counts 0."""
        return {"deck": card_table(self.deck, self.cards)}

    def caveat(self) -> str:
        invented = {name_key(card.name) for card in invented_roster()}
        count = sum(name_key(card.name) in invented for card in self.roster)
        caveats = [f'The deck leaves out "{card.name}".' for card in self.cards if card.name not in self.deck]
        if count == len(self.roster):
            caveats.append("The roster is invented: the real player cards are not public.")
        elif count:
            caveats.append(f"{count} of the {len(self.roster)} player cards come from the invented roster.")
        return " ".join(caveats)

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.changes().items()}
        if "roster" in shown:
            shown["roster"] = f"<{len(self.roster)} cards>"
        return f"{type(self).__name__}({', '.join(f'{name}={text}' for name, text in shown.items())})"

    __str__ = __repr__

    def event_names(self) -> tuple[str, ...]:
        return (*EVENTS, *card_table(self.deck, self.cards))

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        from volleysim.duel.readable import match, state

        match.play(state.Match(self, players, dice, log))

    def _is_house_rule(self) -> bool:
        return bool(overridden(self))

    def describe_view(self, view: Any) -> str:
        from volleysim.duel.readable import wording

        return wording.describe_view(view)

    def describe_option(self, view: Any, option: Any) -> str:
        from volleysim.duel.readable import wording

        return wording.describe_option(view, option)


def overridden(game: Duel) -> list[str]:
    """The parts of the play that a subclass has changed, and that the kernel therefore does not know."""
    return [part for part in ("play_match", "event_names") if getattr(type(game), part) is not getattr(Duel, part)]
