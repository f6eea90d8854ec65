"""The Championship's rulebook: its fields, and its phases. Side 0 has the ball."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import comb
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from volleysim.championship.phrases import PHRASES
from volleysim.championship.policies import BUILT_INS
from volleysim.championship.rolls import EVENTS, FAILURES, Roll, Stage, boosted, rolled
from volleysim.championship.skills import MAX_BONUS, MAX_EFFECTS, Play, Skill, published_skills
from volleysim.championship.view import (
    ChampionshipView,
    Hand,
    Spent,
    describe,
    is_usual,
    plays,
    possible_hands,
    spell,
    spent,
    taken_back,
    told,
)
from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, unknown
from volleysim.core.fields import Added, Word, between
from volleysim.core.game import Target, checked_game
from volleysim.core.phrases import Phrase
from volleysim.core.race import Race
from volleysim.phases.game import PhasedGame
from volleysim.phases.table import Call, Table, phase

if TYPE_CHECKING:
    from volleysim.core.policy import Policy

MAX_SIDES, MAX_RECEPTION_DICE, MAX_FACES, MAX_SKILLS = 30, 10, 30, 16


class Championship(PhasedGame):
    """Volleyball World Championship: serve, receive, pass, attack and block, with four skill cards to spend."""

    name: ClassVar[str] = "championship"
    title: ClassVar[str] = "Volleyball World Championship"
    length_unit: ClassVar[str] = "rallies"
    built_ins: ClassVar[Mapping[Policy, str]] = BUILT_INS
    _phrases: ClassVar[Mapping[str, Phrase]] = {**PhasedGame._phrases, **PHRASES}
    view_type: ClassVar[type[Any]] = ChampionshipView
    held_names: ClassVar[tuple[str, str]] = ("hand", "other_hand")
    unclear_rules: ClassVar[Mapping[str, tuple[Any, ...]]] = {
        "block": ("return", "point"),
        "refresh": ("never", "rally"),
    }

    target: Target | None = Field(default=5, description="Points that win.")
    # With two sides or more the server can win any rally, so no rally and no deuce can go on for ever.
    sides: Annotated[int, between(2, MAX_SIDES)] = Field(default=6, description="Sides of each ordinary die.")
    reception_dice: Annotated[int, between(1, MAX_RECEPTION_DICE)] = Field(
        default=3, description="Dice rolled on a reception."
    )
    black_die: tuple[Annotated[int, between(-MAX_BONUS, MAX_BONUS)], ...] = Field(
        default=(0, 1, 2, 3, 4, 9), description="The faces of the Black die, which a card adds to a roll."
    )
    skills: tuple[Skill, ...] = Field(
        default_factory=published_skills,
        description="The cards. Each has a name, and effects of which its player picks one. An effect has its roll, "
        "the black_dice and the bonus that it adds in the player's favour, and the later rolls that it skips. "
        "A card's cost counts toward hand_size, and its uses are how often it can be played.",
    )
    hand_size: Annotated[int, between(0, MAX_SKILLS)] = Field(
        default=4, description="How many cards each side picks or, where cards have costs, what they may cost in all."
    )
    hands: tuple[tuple[str, ...], tuple[str, ...]] | None = Field(
        default=None, description='The two seats\' hands, as in [["power_spike"], []]. Left out, the policies pick.'
    )
    block: Annotated[Literal["return", "point"], Word] = Field(
        default="return",
        description='"return": a blocked ball goes back to the attacker. "point": the blocker wins the rally.',
    )
    refresh: Annotated[Literal["never", "rally"], Word, Added] = Field(
        default="never", description='"never": a card is spent for the set. "rally": it comes back after each rally.'
    )
    scoring: Annotated[Literal["rally", "side_out"], Word, Added] = Field(
        default="rally",
        description='"rally": every rally scores. "side_out": only the server scores; a receiver wins just the serve.',
    )
    pick: Annotated[Literal["secret", "shared"], Word, Added] = Field(
        default="secret",
        description='"secret": each side picks from its own cards at the same time. '
        '"shared": the sides take turns to pick from one set, the second seat first.',
    )

    # The rules. Throughout a rally, `served` is whether side 0 served it.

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
        side = int(stage.roll == "block")
        shown = {"roll": stage.roll, "value": None if stage.roll == "serve" else value, "skips": stage.skips}
        if self.scoring == "side_out":
            shown["serving"] = served != side
        play = table.choose(side, (None, *plays(self, stage.roll, table.held[side])), **shown)
        return self.play_card(play, stage, value, served) if play else self.throw(stage, value, 0, served)

    @phase
    def play_card(self, table: Table, play: Play, stage: Stage, value: int, served: bool) -> Call:
        """The card is spent, and its Black dice and bonus help its player."""
        side = int(stage.roll == "block")
        self.spend(table, side, play.skill)
        black = table.roll(self.black_die, play.effect.black_dice)
        table.say(f"{{{side}}} plays {{play}}" + (" and rolls {black}." if black else "."), play=play, black=black)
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
        scores = self.scoring == "rally" or not served
        table.say(
            FAILURES[roll].replace("_", " ").capitalize() + (": {1} scores." if scores else ": {1} wins the serve.")
        )
        table.end_round(0, 1 if scores else 0)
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

    # What the fields may say.

    @field_validator("black_die")
    @classmethod
    def _has_faces(cls, faces: tuple[int, ...]) -> tuple[int, ...]:
        if not 0 < len(faces) <= MAX_FACES:
            raise ValueError(f"must have 1 to {MAX_FACES} faces (the limit), not {len(faces):,}.")
        return faces

    @field_validator("skills", mode="before")
    @classmethod
    def _look_up_published(cls, skills: Any) -> Any:
        """A published card may be given by its name alone."""
        if not isinstance(skills, list | tuple):
            return skills
        if len(skills) > MAX_SKILLS:
            raise ValueError(f"must hold at most {MAX_SKILLS} cards (the limit), not {len(skills):,}.")
        if not any(isinstance(skill, str) for skill in skills):
            return skills
        known = {skill.name: skill for skill in published_skills()}
        return [known[skill_name(skill, list(known))] if isinstance(skill, str) else skill for skill in skills]

    @field_validator("skills")
    @classmethod
    def _named_apart(cls, skills: tuple[Skill, ...]) -> tuple[Skill, ...]:
        _refuse_repeats([skill.name for skill in skills])
        return skills

    @field_validator("hands", mode="before")
    @classmethod
    def _two_lists(cls, hands: Any) -> Any:
        if isinstance(hands, list | tuple) and (len(hands) != 2 or any(isinstance(hand, str) for hand in hands)):
            raise ValueError('must be two lists of skills, one for each seat, as in [["power_spike"], []].')
        return hands

    @field_validator("hands")
    @classmethod
    def _hold_known_skills(cls, hands: Any, info: ValidationInfo) -> Any:
        if hands is None or "skills" not in info.data:
            return hands
        return tuple(checked_hand(hand, info.data["skills"]) for hand in hands)

    @model_validator(mode="after")
    def _has_cards_to_pick(self) -> Self:
        for skill in () if self._is_house_rule() else self.skills:
            if not skill.effects:
                raise ValueError(f"{skill.name} must hold 1 to {MAX_EFFECTS} effects, unless a house rule plays it.")
        costly = any(skill.cost != 1 for skill in self.skills)
        if self.hands is not None and (costly or self.pick == "shared"):
            what = "costs mean" if costly else 'pick="shared" means'
            raise ValueError(f"with fixed hands there is no pick, so {what} nothing. Leave one of them out.")
        if self.pick == "shared" and costly:
            raise ValueError("in a shared pick the sides take one card at a time, so every cost must be 1.")
        if self.pick == "shared" and 2 * self.hand_size > len(self.skills):
            raise ValueError(
                f"a shared pick of {self.hand_size} cards each needs {2 * self.hand_size} skills, but there are only "
                f"{len(self.skills)}. Lower hand_size to {len(self.skills) // 2}."
            )
        if self.hands is None and not costly and self.hand_size > len(self.skills):
            raise ValueError(
                f"hand_size is {self.hand_size}, but there are only {len(self.skills)} skills. Lower hand_size."
            )
        return self

    # The protocol.

    def show_held(self, held: Any) -> Any:
        return tuple(card for card in held if not isinstance(card, Spent)) if isinstance(held, tuple) else held

    def event_names(self) -> tuple[str, ...]:
        return (*EVENTS[self.block], *(skill.name for skill in self.skills), *self.events)

    def _behaviour(self, policy: Policy) -> Any:
        from volleysim.championship.accelerator.engine import behaviour

        return behaviour(self, policy) or super()._behaviour(policy)

    def _idle_cards(self) -> tuple[str, ...]:
        from volleysim.championship.accelerator.engine import idle_cards

        return idle_cards(self)

    def _effort(self, accelerated: bool) -> float:
        def hands(cards: int, size: int) -> int:
            return sum(comb(cards, held) for held in range(size + 1))

        first, second = (
            [2 ** len(hand) for hand in self.hands] if self.hands else [hands(len(self.skills), self.hand_size)] * 2
        )
        size = first * second / hands(6, 4) ** 2 * (Race.of(self).score_count / 5) ** 2
        return max(size, 0.05) * (
            1 if accelerated else 20 * max(skill.uses for skill in self.skills or published_skills())
        )

    def describe_view(self, view: ChampionshipView) -> str:
        return describe(view) if is_usual(view) else super().describe_view(view)

    def describe_option(self, view: ChampionshipView, option: Any) -> str:
        if not is_usual(view):
            return str(option)
        return spell(option) if view.roll == "pick" else "hold" if option is None else str(option)


def checked_rules(game: object) -> Championship:
    if not isinstance(game, Championship):
        raise InputError(f"game must be vs.Championship() or a variant of it, not {checked_game(game).title}.")
    return game


def skill_name(typed: str, names: Sequence[str]) -> str:
    """The one of `names` that was typed, whatever its case and spaces."""
    if plain_name(typed) not in names:
        raise ValueError(unknown("skill", typed, names))
    return plain_name(typed)


def checked_hand(typed: Sequence[str], skills: Sequence[Skill]) -> Hand:
    """Typed names as a hand, in the order of `skills`."""
    names = [skill.name for skill in skills]
    held = [skill_name(name, names) for name in typed]
    _refuse_repeats(held)
    return tuple(name for name in names if name in held)


def _refuse_repeats(names: Sequence[str]) -> None:
    for at, name in enumerate(names):
        if name in names[:at]:
            raise ValueError(f'"{name}" is given twice. There is one card of each name.')
