"""The Championship's rulebook, as phases. The fields are in fields.py.

Side 0 has the ball. Throughout a rally, `served` is whether side 0 served it.
"""

from __future__ import annotations

from typing import ClassVar

from volleysim.championship.fields import ChampionshipFields
from volleysim.championship.rolls import FAILURES, Roll, Stage, boosted, rolled
from volleysim.championship.skills import Play
from volleysim.championship.view import Hand, plays, possible_hands, spell, spent, taken_back, told
from volleysim.core.errors import InputError
from volleysim.core.game import checked_game
from volleysim.phases.table import Call, Table, phase

BALL_HOLDER, BLOCKER = range(2)


class Championship(ChampionshipFields):
    """Volleyball World Championship: serve, receive, pass, attack and block, with four skill cards to spend."""

    name: ClassVar[str] = "championship"
    title: ClassVar[str] = "Volleyball World Championship"

    def begin(self) -> Call:
        return self.pick_cards()

    @phase
    def pick_cards(self, table: Table) -> Call:
        """Before the set, each side picks its cards in secret. Hands are then open."""
        table.held[0] = table.held[1] = ()
        if self.hands:
            return self.deal(*self.hands)
        if self.pick == "shared":
            return self.take_card(1)
        hands = possible_hands(self)
        return self.deal(*table.choose_together(hands, hands, roll="pick", value=None, skips=()))

    @phase
    def take_card(self, table: Table, side: int) -> Call:
        """In a shared pick, the sides take one card at a time."""
        own, other = table.held[side], table.held[1 - side]
        if len(own) == self.hand_size:
            return self.deal(table.held[0], table.held[1])
        left = [(skill.name,) for skill in self.skills if skill.name not in own + other]
        own += table.choose(side, left, roll="pick", value=None, skips=())
        table.held[side] = tuple(skill.name for skill in self.skills if skill.name in own)
        return self.take_card(1 - side)

    @phase
    def deal(self, table: Table, first: Hand, second: Hand) -> Call:
        uses = {skill.name: skill.uses for skill in self.skills}
        for side, hand in enumerate((first, second)):
            table.held[side] = tuple(name for name in hand for _ in range(uses.get(name, 1)))
            table.say(f"{{{side}}} holds {{hand}}.", hand=spell(hand))
        table.end_opening()
        return self.serve()

    @phase
    def serve(self, table: Table) -> Call:
        return self.declare(Stage("serve"), 0, True)

    @phase
    def receive(self, table: Table, ball: int, served: bool) -> Call:
        """Side 0 has the ball coming at it, and plays an exchange: reception, pass, attack, and the other's block."""
        table.count("exchange")
        return self.declare(Stage("reception"), ball, served)

    @phase
    def declare(self, table: Table, stage: Stage, value: int, served: bool) -> Call:
        """Before a roll, with the value so far known, its roller may play one card."""
        side = BLOCKER if stage.roll == "block" else BALL_HOLDER
        shown = {"roll": stage.roll, "value": None if stage.roll == "serve" else value, "skips": stage.skips}
        if self.scoring == "side_out":
            shown["serving"] = served if side == BALL_HOLDER else not served
        play = table.choose(side, (None, *plays(self, stage.roll, table.held[side])), **shown)
        return self.play_card(play, stage, value, served) if play else self.throw(stage, value, 0, served)

    @phase
    def play_card(self, table: Table, play: Play, stage: Stage, value: int, served: bool) -> Call:
        """The card is spent, and its Black dice and bonus help its player."""
        side = BLOCKER if stage.roll == "block" else BALL_HOLDER
        self.spend(table, side, play.skill)
        black = table.roll(self.black_die, play.effect.black_dice)
        player = f"{{{side}}}"
        table.say(player + (" plays {play} and rolls {black}." if black else " plays {play}."), play=play, black=black)
        return self.throw(stage.skipping(play.effect.skips), value, sum(black) + play.effect.bonus, served)

    @phase
    def throw(self, table: Table, stage: Stage, value: int, boost: int, served: bool) -> Call:
        dice = table.roll(self.sides, self.reception_dice if stage.roll == "reception" else 1)
        after = rolled(stage.roll, boosted(stage.roll, value, boost), sum(dice))
        table.say(told(stage.roll), value=value, dice=dice, after=after, ball=max(after, 0))
        return self.settle(stage, after, served)

    @phase
    def settle(self, table: Table, stage: Stage, value: int, served: bool) -> Call:
        """Above 0 the ball goes on to the next roll, or over the net. At 0 or below it is lost, or blocked."""
        if stage.roll != "serve" and value <= 0:
            if stage.roll != "block" or self.block == "point":
                return self.lose_rally(stage.roll, served)
            table.count("block_return")
            table.say("Blocked: the ball comes back.")
            return self.receive(-value, served)
        if stage.roll != "serve" and (following := stage.following()):
            return self.declare(following, value, served)
        table.swap()
        return self.receive(max(value, 0), not served)

    @phase
    def lose_rally(self, table: Table, roll: Roll, served: bool) -> Call:
        """Side 0 has lost the rally. The winner scores, and serves next."""
        table.count(FAILURES[roll])
        if not served:
            table.count("server_won")
        failure = FAILURES[roll].replace("_", " ").capitalize()
        if self.scoring == "rally" or not served:
            table.say(f"{failure}: {{1}} scores.")
            table.end_round(0, 1)
        else:
            table.say(f"{failure}: {{1}} wins the serve.")
            table.end_round(0, 0)
        table.swap()
        return self.take_back(0) if self.refresh == "rally" else self.serve()

    @phase
    def take_back(self, table: Table, side: int) -> Call:
        table.held[side] = taken_back(table.held[side])
        return self.serve() if side else self.take_back(1)

    def spend(self, table: Table, side: int, skill: str) -> None:
        """Take one use of a card from a side's hand, and count it as played."""
        table.held[side] = spent(table.held[side], skill, comes_back=self.refresh == "rally")
        table.count(skill)


def checked_rules(game: object) -> Championship:
    if not isinstance(game, Championship):
        raise InputError(f"game must be vs.Championship() or a variant of it, not {checked_game(game).title}.")
    return game
