"""Skill cards as data, and the six published ones."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from volleysim.championship.rolls import EVENTS, RECEIVERS_ROLLS, ROLLS, Roll, later_rolls
from volleysim.core.checks import card_name
from volleysim.core.fields import RESULT_COLUMNS, Added, KeepsSpelling, Rules, Word, between

MAX_BLACK_DICE, MAX_BONUS, MAX_EFFECTS, MAX_NAME, MAX_COST, MAX_USES = 3, 30, 8, 40, 16, 9

_TAKEN_NAMES = {*EVENTS["point"], *RESULT_COLUMNS}


class Effect(Rules):
    """One way to play a card."""

    roll: Annotated[Roll, Word] = Field(description="The roll that it changes.")
    black_dice: Annotated[int, between(0, MAX_BLACK_DICE)] = Field(
        default=1, description="How many Black dice it adds in the player's favour."
    )
    bonus: Annotated[int, between(-MAX_BONUS, MAX_BONUS)] = Field(
        default=0, description="What else it adds in the player's favour."
    )
    skips: tuple[Annotated[Roll, Word], ...] = Field(default=(), description="Later rolls that are left out.")

    @field_validator("skips")
    @classmethod
    def _in_order_of_play(cls, skips: tuple[Roll, ...]) -> tuple[Roll, ...]:
        return tuple(roll for roll in ROLLS if roll in skips)

    @model_validator(mode="after")
    def _skips_only_later_rolls(self) -> Self:
        allowed = later_rolls(self.roll) if self.roll in RECEIVERS_ROLLS else ()
        for skip in self.skips:
            if skip not in allowed:
                fix = f"It can skip: {', '.join(allowed)}" if allowed else "Only a reception, pass or attack can skip"
                raise ValueError(f"an effect on the {self.roll} cannot skip the {skip}. {fix}.")
        return self

    def __str__(self) -> str:
        black = ("", " + Black die", f" + {self.black_dice} Black dice")[min(self.black_dice, 2)]
        bonus = f" {'+' if self.bonus > 0 else '-'} {abs(self.bonus)}" if self.bonus else ""
        return f"{self.roll}{black}{bonus}" + (f", no {' or '.join(self.skips)}" if self.skips else "")

    def __repr__(self) -> str:
        changed = (f"{name}={value!r}" for name, value in self if value != Effect.model_fields[name].default)
        return f"Effect({', '.join(changed)})"


class Skill(Rules):
    """A card. Its player picks one of its effects. A card with none is for a house rule to give a meaning."""

    name: Annotated[str, KeepsSpelling] = Field(description="Its name, in which letter case and spaces do not matter.")
    effects: tuple[Effect, ...] = Field(default=(), description="The ways to play it.")
    cost: Annotated[int, between(1, MAX_COST), Added] = Field(
        default=1, description="How much of hand_size it takes up in the pick."
    )
    uses: Annotated[int, between(1, MAX_USES), Added] = Field(
        default=1, description="How often it can be played before it is spent."
    )

    @field_validator("name", mode="wrap")
    @classmethod
    def _plain(cls, given: str, is_text: Callable[[object], str]) -> str:
        name = card_name(given if isinstance(given, str) else is_text(given))
        if not 0 < len(name) <= MAX_NAME or not name.isprintable() or "," in name:
            raise ValueError(f"must be 1 to {MAX_NAME} printable characters with no comma, not {given[:60]!r}.")
        if name in _TAKEN_NAMES:
            raise ValueError(f'"{name}" already names a column of the results. Choose another name.')
        return name

    @field_validator("effects")
    @classmethod
    def _a_few_distinct(cls, effects: tuple[Effect, ...]) -> tuple[Effect, ...]:
        if len(effects) > MAX_EFFECTS:
            raise ValueError(f"must hold 1 to {MAX_EFFECTS} effects (the limit), not {len(effects)}.")
        if len(set(effects)) < len(effects):
            raise ValueError("must all differ, but one is given twice.")
        return effects

    def _shortcuts(self) -> dict[str, list[str]]:
        """In a path, `bonus` is that of every effect."""
        return {name: [f"effects.{at}.{name}" for at in range(len(self.effects))] for name in Effect.model_fields}


class Play(NamedTuple):
    """An option on a roll: spend the card named `skill` for this one of its effects."""

    skill: str
    effect: Effect

    def __str__(self) -> str:
        return f"{self.skill} ({self.effect})"


def published_skills() -> tuple[Skill, ...]:
    five = {
        "setter_dump": Effect(roll="pass", skips=("attack", "block")),
        "power_spike": Effect(roll="attack", skips=("block",)),
        "back_row_attack": Effect(roll="attack"),
        "jump_float_serve": Effect(roll="serve"),
        "double_block": Effect(roll="block"),
    }
    lucky_shot = Skill(name="lucky_shot", effects=(*five.values(), Effect(roll="reception")))
    return (*(Skill(name=name, effects=(effect,)) for name, effect in five.items()), lucky_shot)
