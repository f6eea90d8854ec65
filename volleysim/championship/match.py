"""The readable engine: one set, told as the rulebook tells it."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from volleysim.championship.rolls import FAILURES, ROLLS, Roll, Stage, boosted, rolled, roller
from volleysim.championship.skills import Play
from volleysim.core.dice import WORD_CAPACITY
from volleysim.core.tabulation import View

if TYPE_CHECKING:
    from volleysim.championship.rules import Championship
    from volleysim.core.dice import Dice
    from volleysim.core.game import Player
    from volleysim.core.replay import Log

#: Names of skills, in the order of the rules' `skills`.
Hand: TypeAlias = tuple[str, ...]

#: The kernel looks the total of dice thrown together up in a table of at most this size.
_MAX_THROW = 1 << 16


class ChampionshipView(View):
    """What a side knows when it picks its hand, or may play a card."""

    fields = ("roll", "value", "skips", "hand", "other_hand", "score", "other_score", "serves_first", "options")

    roll: Literal["pick"] | Roll
    #: The value so far: the incoming ball on a reception, and None on a pick or a serve.
    value: int | None
    #: The later rolls of this exchange that a card has already skipped.
    skips: tuple[Roll, ...]
    hand: Hand
    other_hand: Hand
    score: int
    other_score: int
    #: On the pick, whether this side has the first serve. None on a roll.
    serves_first: bool | None
    #: On the pick, the possible hands. On a roll, None to hold and then each `Play`.
    options: tuple[Any, ...]


class Position(NamedTuple):
    """What a replay keeps of the table after each rally."""

    server: int
    hands: tuple[Hand, Hand]


class Match:
    def __init__(self, rules: Championship, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        self.rules, self.players, self.dice, self.log = rules, players, dice, log
        self.score = list(rules.start)
        self.hands: list[Hand] = [(), ()]
        self._words = Words.of(rules)

    def play(self) -> None:
        self.hands = list(self.rules.hands or (self.pick(0), self.pick(1)))
        for name, hand in zip(self.log.names, self.hands, strict=True):
            self.log.say(f"{name} holds {spell(hand)}.")
        self.log.end_opening()
        server = 0
        while not is_over(self.rules, *self.score):
            winner = self.rally(server)
            if winner == server:
                self.log.count("server_won")
            self.score[winner] += 1
            server = winner
            self.log.end_step((self.score[0], self.score[1]), Position(server, (self.hands[0], self.hands[1])))

    def pick(self, seat: int) -> Hand:
        hands = possible_hands(self.rules)
        hand: Hand = self.ask(seat, hands, roll="pick", value=None, skips=(), serves_first=seat == 0)
        return hand

    def rally(self, server: int) -> int:
        """Play until one side loses, and return the other."""
        receiver = 1 - server
        self.dice.new_word()
        ball = max(self.roll(Stage("serve"), receiver, 0)[1], 0)
        if "reception" in self._words.fresh:
            self.dice.new_word()
        while True:
            last_roll, value = self.exchange(receiver, ball)
            if value > 0:
                receiver, ball = 1 - receiver, value
            elif last_roll == "block" and self.rules.block == "return":
                ball = abs(value)
                self.log.count("block_return")
                self.log.say("Blocked: the ball comes back.")
            else:
                self.log.count(FAILURES[last_roll])
                self.log.say(
                    f"{FAILURES[last_roll].replace('_', ' ').capitalize()}: {self.log.names[1 - receiver]} scores."
                )
                return 1 - receiver
            self.dice.new_word()

    def exchange(self, receiver: int, ball: int) -> tuple[Roll, int]:
        """Roll from the reception on, until the value is 0 or below or the ball is over. Returns where it stopped."""
        self.log.count("exchange")
        stage, value = self.roll(Stage("reception"), receiver, ball)
        while value > 0 and (following := stage.following()):
            if following.roll in self._words.fresh:
                self.dice.new_word()
            stage, value = self.roll(following, receiver, value)
        return stage.roll, value

    def roll(self, stage: Stage, receiver: int, value: int) -> tuple[Stage, int]:
        """One roll, with a card if its roller plays one. Returns what is now skipped, and the new value."""
        roll, seat, boost = stage.roll, roller(stage.roll, receiver), 0
        options = (None, *plays(self.rules, roll, self.hands[seat]))
        shown = None if roll == "serve" else value
        if play := self.ask(seat, options, roll=roll, value=shown, skips=stage.skips, serves_first=None):
            stage, boost = stage.skipping(play.effect.skips), self.spend(seat, play)
        faces = self.throw(self.rules.reception_dice if roll == "reception" else 1)
        after = rolled(roll, boosted(roll, value, boost), sum(faces))
        if self.log.narrated:
            self.log.say(f"{self.log.names[seat]} {_told(roll, value, faces, after)}")
        return stage, after

    def spend(self, seat: int, play: Play) -> int:
        """Give up a card, and return what it adds in its player's favour."""
        self.hands[seat] = tuple(name for name in self.hands[seat] if name != play.skill)
        black = [self.dice.roll_faces(self.rules.black_die) for _ in range(play.effect.black_dice)]
        self.log.count(play.skill)
        if self.log.narrated:
            self.log.say(f"{self.log.names[seat]} plays {play}" + (f" and rolls {_faces(black)}." if black else "."))
        return sum(black) + play.effect.bonus

    def throw(self, count: int) -> list[int]:
        faces: list[int] = []
        for die in range(count):
            if die >= self._words.together:
                self.dice.new_word()
            faces += self.dice.roll(self.rules.sides)
        return faces

    def ask(self, seat: int, options: tuple[Any, ...], **decision: Any) -> Any:
        """A side's choice. Nobody is asked when there is only one option."""
        if len(options) == 1:
            return options[0]
        score, other_score = folded(self.rules, self.score[seat], self.score[1 - seat])
        hands = {"hand": self.hands[seat], "other_hand": self.hands[1 - seat]}
        view = ChampionshipView(options=options, score=score, other_score=other_score, **hands, **decision)
        return self.players[seat](view)


def is_over(rules: Championship, score: Any, other_score: Any) -> Any:
    """Whether one side has the target and the lead that it needs. Takes arrays too."""
    return ((score >= rules.target) | (other_score >= rules.target)) & (abs(score - other_score) >= rules.win_by)


def folded(rules: Championship, score: int, other_score: int) -> tuple[int, int]:
    """Past deuce, both scores lowered equally until the lower is one short of the target."""
    excess = max(min(score, other_score) - (rules.target - 1), 0)
    return score - excess, other_score - excess


def possible_hands(rules: Championship) -> tuple[Hand, ...]:
    return tuple(combinations((skill.name for skill in rules.skills), rules.hand_size))


def plays(rules: Championship, roll: str, hand: Hand) -> tuple[Play, ...]:
    """The ways to play a hand on a roll, in the order of the rules' skills and their effects."""
    held = (skill for skill in rules.skills if skill.name in hand)
    return tuple(Play(skill.name, effect) for skill in held for effect in skill.effects if effect.roll == roll)


def pools(rules: Championship) -> tuple[Hand, Hand]:
    """The cards that each seat might hold."""
    every = tuple(skill.name for skill in rules.skills) if rules.hand_size else ()
    return rules.hands or (every, every)


@dataclass(frozen=True)
class Words:
    """Where an exchange moves to a fresh random word. The kernel needs to know that before any die is thrown.

    Every exchange starts on one, which its serve shares. Under the published rules it needs no other.
    """

    #: The rolls that start on a fresh word, since the last one might have too little left.
    fresh: frozenset[Roll]
    #: How many reception dice share a word. Each further die has its own.
    together: int

    @classmethod
    def of(cls, rules: Championship) -> Words:
        together = max(dice for dice in range(1, rules.reception_dice + 1) if rules.sides**dice <= _MAX_THROW)
        first, second = pools(rules)
        fresh, spent = set(), 1
        for roll in ROLLS:
            black_dice = max((play.effect.black_dice for play in plays(rules, roll, first + second)), default=0)
            outcomes = len(rules.black_die) ** black_dice * rules.sides ** (together if roll == "reception" else 1)
            if spent * outcomes > WORD_CAPACITY:
                fresh.add(roll)
                # A skipped roll starts no word, so each roll that might follow it must start its own.
                spent = 1 if roll == "reception" else WORD_CAPACITY
            spent = rules.sides if roll == "reception" and together < rules.reception_dice else spent * outcomes
        return cls(frozenset(fresh), together)


def spell(hand: Hand) -> str:
    return ", ".join(hand) or "no cards"


def describe(view: ChampionshipView) -> str:
    if view.roll == "pick":
        return f"Pick {len(view.options[0])} skills. You {'serve' if view.serves_first else 'receive'} first."
    situation = {
        "serve": "You serve.",
        "reception": f"You receive a ball of {view.value}.",
        "block": f"You block an attack of {view.value}.",
    }.get(view.roll, f"You {view.roll} with a value of {view.value}.")
    skipped = f" There will be no {' or '.join(view.skips)}." if view.skips else ""
    return f"{situation}{skipped} You hold {spell(view.hand)}. They hold {spell(view.other_hand)}."


def _told(roll: Roll, value: int, faces: list[int], after: int) -> str:
    if roll == "serve":
        return f"serves with {_faces(faces)}: ball {max(after, 0)}."
    verb = {"reception": f"receives a ball of {value}", "pass": "passes"}.get(roll, f"{roll}s")
    return f"{verb} with {_faces(faces)}: value {after}."


def _faces(faces: list[int]) -> str:
    return " ".join(map(str, faces))
