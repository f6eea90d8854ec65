"""The Championship's fields, and what they may say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import comb
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from volleysim.championship.phrases import PHRASES
from volleysim.championship.policies import BUILT_INS, habit_of
from volleysim.championship.rolls import EVENTS
from volleysim.championship.skills import MAX_BONUS, MAX_EFFECTS, Skill, published_skills
from volleysim.championship.view import (
    ChampionshipView,
    Hand,
    Spent,
    describe,
    is_usual,
    option_name,
    spell,
)
from volleysim.core.checks import plain_name
from volleysim.core.errors import unknown
from volleysim.core.fields import Added, Word, between
from volleysim.core.game import Target
from volleysim.core.phrases import Phrase
from volleysim.phases.game import PhasedGame
from volleysim.phases.view import PhaseView

if TYPE_CHECKING:
    from volleysim.core.policy import Policy

MAX_SIDES, MAX_RECEPTION_DICE, MAX_FACES, MAX_SKILLS = 30, 10, 30, 16


class ChampionshipFields(PhasedGame):
    """All of `Championship` but its phases."""

    length_unit: ClassVar[str] = "rallies"
    built_ins: ClassVar[Mapping[Policy, str]] = BUILT_INS
    _phrases: ClassVar[Mapping[str, Phrase]] = {**PhasedGame._phrases, **PHRASES}
    view_type: ClassVar[type[PhaseView]] = ChampionshipView
    held_names: ClassVar[tuple[str, str]] = ("hand", "other_hand")
    unclear_rules: ClassVar[Mapping[str, tuple[str, ...]]] = {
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
        return [known[_skill_name(skill, list(known))] if isinstance(skill, str) else skill for skill in skills]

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
        return tuple(_checked_hand(hand, info.data["skills"]) for hand in hands)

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

    def show_held(self, held: Any) -> Any:
        return tuple(card for card in held if not isinstance(card, Spent)) if isinstance(held, tuple) else held

    def event_names(self) -> tuple[str, ...]:
        return (*EVENTS[self.block], *(skill.name for skill in self.skills), *self.events)

    def _behaviour(self, policy: Policy) -> Any:
        return habit_of(self, policy) or super()._behaviour(policy)

    def _effort(self, standings: float, accelerated: bool) -> float:
        def hands(cards: int, size: int) -> int:
            return sum(comb(cards, held) for held in range(size + 1))

        first, second = (
            [2 ** len(hand) for hand in self.hands] if self.hands else [hands(len(self.skills), self.hand_size)] * 2
        )
        size = first * second / hands(6, 4) ** 2 * standings / 5**2
        return max(size, 0.05) * (
            1 if accelerated else 4 * max(skill.uses for skill in self.skills or published_skills())
        )

    def describe_view(self, view: ChampionshipView) -> str:
        return describe(view) if is_usual(view) else super().describe_view(view)

    def describe_option(self, view: ChampionshipView, option: Any) -> str:
        if not is_usual(view):
            return str(option)
        return spell(option) if view.roll == "pick" else "hold" if option is None else str(option)

    def name_choice(self, view: ChampionshipView) -> str:
        return str(view.roll).replace("_", " ") if "roll" in view.fields else super().name_choice(view)

    def name_option(self, view: ChampionshipView, option: Any) -> str:
        return option_name(self.skills, view, option) or super().name_option(view, option)

    def view_traits(self, view: ChampionshipView) -> Mapping[str, float]:
        return {"you serve first": view.side == 0} if is_usual(view) and view.secret else {}


def _skill_name(typed: str, names: Sequence[str]) -> str:
    """The one of `names` that was typed, whatever its case and spaces."""
    if plain_name(typed) not in names:
        raise ValueError(unknown("skill", typed, names))
    return plain_name(typed)


def _checked_hand(typed: Sequence[str], skills: Sequence[Skill]) -> Hand:
    """Typed names as a hand, in the order of `skills`."""
    names = [skill.name for skill in skills]
    held = [_skill_name(name, names) for name in typed]
    _refuse_repeats(held)
    return tuple(name for name in names if name in held)


def _refuse_repeats(names: Sequence[str]) -> None:
    for at, name in enumerate(names):
        if name in names[:at]:
            raise ValueError(f'"{name}" is given twice. There is one card of each name.')
