"""A match on the readable engine: what lies on the table, how a contest stands, and how a team is asked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from volleysim.core.dice import Dice
from volleysim.core.game import Player as Seat
from volleysim.core.race import Race
from volleysim.duel.cards import card_table
from volleysim.duel.fields import DuelFields
from volleysim.duel.roster import FACES, POSITIONS, Player, X
from volleysim.duel.view import ACROSS, Ball, Contest, Decision, Move, Option, Team, Total, View

if TYPE_CHECKING:
    from volleysim.core.replay import Log

T = TypeVar("T", bound=Option)


class Gift(NamedTuple):
    """The one difference that a study makes: an extra bonus card, or a guest in place of a seat's last pick."""

    seat: int
    card: str | None = None
    guest: Player | None = None


@dataclass(eq=False)
class Side:
    """One team."""

    seat: int
    name: str
    score: int
    court: dict[int, str | None] = field(default_factory=lambda: dict.fromkeys(range(1, POSITIONS + 1)))
    bench: list[str] = field(default_factory=list)
    setter: str | None = None
    pairs: dict[str, str] = field(default_factory=dict)
    injured: list[str] = field(default_factory=list)
    hand: list[str] = field(default_factory=list)
    roll: int | None = None
    boost: int = 0
    frozen: bool = False
    substituted: bool = False

    def on_court(self) -> list[str]:
        return [player for player in self.court.values() if player is not None]

    def position_of(self, player: str | None) -> int:
        return next(position for position, there in self.court.items() if there == player)

    def unpair(self, player: str) -> None:
        if player in self.pairs:
            del self.pairs[self.pairs.pop(player)]

    def shown(self) -> Team:
        return Team(
            MappingProxyType(self.court.copy()),
            tuple(self.bench),
            self.setter,
            MappingProxyType(self.pairs.copy()),
            tuple(self.injured),
            self.roll,
            self.boost,
            self.frozen,
            self.substituted,
            len(self.hand),
        )


@dataclass(eq=False)
class Rally:
    """The ball in play."""

    #: The team that serves, sets or hits, and the one that passes or blocks.
    attacker: Side
    defender: Side
    contest: Contest | None = None
    origin: int | None = None
    target: int | None = None
    #: Of a hit that is past the block, without its boosts.
    hit_total: int = 0
    passes: int = 0
    digs: int = 0

    def skill_of(self, side: Side) -> str:
        if side is self.attacker:
            return "serve" if self.contest == "serve" else "hit"
        return "block" if self.contest == "block" else "pass"

    def player_of(self, side: Side) -> str | None:
        """The team's player in this contest. None for a hole."""
        assert self.origin is not None
        assert self.target is not None
        if side is self.attacker:
            return side.court[self.origin]
        return side.court[ACROSS[self.origin] if self.contest == "block" else self.target]


class PointOver(Exception):
    """Ends a rally from wherever it stands."""

    def __init__(self, loser: Side, ending: str) -> None:
        self.loser, self.ending = loser, ending


class Match:
    """Everything on the table, hidden or not."""

    def __init__(
        self, rules: DuelFields, seats: Sequence[Seat], dice: Dice, log: Log, gift: Gift | None = None
    ) -> None:
        self.rules, self.seats, self.dice, self.log, self.gift = rules, seats, dice, log, gift
        self.race = Race.of(rules)
        guests = [gift.guest] if gift and gift.guest else []
        self.players = MappingProxyType({card.name: card for card in (*rules.roster, *guests)})
        self.sides = [Side(seat, log.names[seat], rules.start[seat]) for seat in (0, 1)]
        self.server = self.sides[rules.first_serve == "second"]
        self.cards = card_table(rules.deck, rules.cards)
        self.face_up: list[str] = []
        #: Both hidden piles have their top card first.
        self.face_down: list[str] = []
        self.pile: list[str] = []
        self.discards: list[str] = []
        self.rally: Rally | None = None
        #: Set from the end of a point until its holes are filled.
        self.point_winner: Side | None = None

    def other(self, side: Side) -> Side:
        return self.sides[1 - side.seat]

    def give(self, side: Side, cards: list[str]) -> None:
        side.hand = sorted(side.hand + cards, key=list(self.cards).index)

    def draw(self, side: Side, count: int) -> int:
        """Returns how many cards the pile had for it."""
        drawn, self.pile = self.pile[:count], self.pile[count:]
        self.give(side, drawn)
        return len(drawn)

    def is_over(self) -> bool:
        return bool(self.race.is_over(self.sides[0].score, self.sides[1].score))

    def roll(self) -> int:
        self.dice.new_word()
        return self.dice.roll(FACES)[0]

    def total(self, rally: Rally, side: Side) -> Total | None:
        """A team's total in the contest, with its boosts. None for a hole."""
        if rally.contest == "dig" and side is rally.attacker:
            return rally.hit_total + side.boost
        player = rally.player_of(side)
        if player is None:
            return None
        assert side.roll is not None
        total = rolled(self.players[player], rally.skill_of(side), side.roll)
        return X if total == X else total + side.boost

    def verdict(self, rally: Rally) -> tuple[Side, str | None]:
        """The team that stands to lose the contest, and how the point would end. None if the ball goes on."""
        attack, defense = self.total(rally, rally.attacker), self.total(rally, rally.defender)
        assert attack is not None
        if attack == X:
            return rally.attacker, "serve_fault" if rally.contest == "serve" else "hit_fault"
        if defense is None:
            return rally.defender, None
        if defense == X:
            return rally.defender, "block_fault" if rally.contest == "block" else "pass_fault"
        if rally.contest == "block":
            if attack > defense:
                return rally.defender, None
            return rally.attacker, "roof" if defense > attack else "roll_off"
        if defense < attack:
            return rally.defender, "ace" if rally.contest == "serve" else "kill"
        return rally.attacker, None

    def ask(
        self,
        side: Side,
        decision: Decision,
        options: Sequence[T],
        *,
        position: int | None = None,
        pending: Move | None = None,
        no_ways: int = 0,
    ) -> T:
        """The team's choice. Nobody is asked when there is only one option."""
        if len(options) == 1:
            return options[0]
        other, hidden = self.other(side), set(self.face_down)
        view = View(
            decision=decision,
            options=tuple(options),
            seat=side.seat,
            score=side.score,
            other_score=other.score,
            serving=side is self.server,
            team=side.shown(),
            other_team=other.shown(),
            hand=tuple(side.hand),
            discards=tuple(self.discards),
            pile_size=len(self.pile),
            face_up=tuple(self.face_up),
            face_down=tuple(filter(hidden.__contains__, self.players)),
            ball=self._ball(self.rally, side) if self.rally else None,
            position=position,
            pending=pending,
            no_ways=no_ways,
            won_point=side is self.point_winner if self.point_winner else None,
            players=self.players,
            rules=self.rules,
        )
        return options[options.index(self.seats[side.seat](view))]

    def _ball(self, rally: Rally, side: Side) -> Ball:
        ours = side is rally.attacker
        if rally.contest is None:
            return Ball(ours, None, rally.origin, None, None, None, False, False, rally.digs)
        attack, defense = self.total(rally, rally.attacker), self.total(rally, rally.defender)
        losing, passed = self.verdict(rally)[0] is side, rally.passes == 1
        return Ball(ours, rally.contest, rally.origin, rally.target, attack, defense, losing, passed, rally.digs)


def rolled(card: Player, skill: str, face: int) -> Total:
    """A card's strength in a skill, with its modifier for that face."""
    strength: int = card.pass_ if skill == "pass" else getattr(card, skill)
    modifier: Total = getattr(card, f"{skill}_modifiers")[face - 1]
    return X if modifier == X else strength + modifier
