"""The fields by which any phased game may end its own way, and what they may say."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from volleysim.core.checks import plain_name, whole
from volleysim.core.errors import RulesError
from volleysim.core.estimates import counted
from volleysim.core.fields import Added, Word, between
from volleysim.core.game import MAX_TARGET, Game
from volleysim.core.phrases import Phrase
from volleysim.core.race import Race

MAX_WIN_BY, MAX_CAP, MAX_ROUNDS = 10, 2 * MAX_TARGET, 1000
#: The types with which a subclass may declare each field again, to give it another default.
_TYPES: Mapping[str, tuple[object, ...]] = {
    "score_cap": (int, int | None),
    "round_limit": (int, int | None),
    "on_tie": (str, Literal["play_on", "draw"]),
    "lowest_score": (int,),
}


def _target(old: int | None, new: int | None, _: object) -> str:
    if new is None:
        return f"There is no race to {counted(old or 0, 'points')}"
    return f"It takes {counted(new, 'points')} to win" + (f", not {old}" if old else "")


def _cap(old: int | None, new: int | None, _: object) -> str:
    if new is None:
        return f"The winner needs the full lead even at {old} points"
    return f"The first to {new} points wins with any lead" + (f", not the first to {old}" if old else "")


def _limit(old: int | None, new: int | None, game: Game) -> str:
    if new is None:
        return f"A match no longer stops after {counted(old or 0, game.length_unit)}"
    return f"The higher score wins after {counted(new, game.length_unit)}" + (f", not {old}" if old else "")


_TIES = {"draw": "A tie at the end is a draw", "play_on": "A tie at the end is played on until one side is ahead"}


class Endings(Game):
    """Every default is the plain race to `target`."""

    #: False where the race never ends the match, and a phase does, as after a last turn.
    ends_at_target: ClassVar[bool] = True
    _phrases: ClassVar[Mapping[str, Phrase]] = {
        "target": Phrase("Points to win", _target),
        "score_cap": Phrase("Score that wins with any lead", _cap),
        "round_limit": Phrase("Most rounds", _limit),
        "on_tie": Phrase("A tie after the last round", _TIES),
        "lowest_score": Phrase("Lowest score", "A score never falls below {new}, where it stopped at {old}"),
    }

    win_by: Annotated[int, between(1, MAX_WIN_BY)] = Field(default=1, description="The lead needed to win.")
    score_cap: Annotated[Annotated[int, between(2, MAX_CAP)] | None, Added] = Field(
        default=None, description="Reaching this score wins with any lead. It needs win_by above 1."
    )
    round_limit: Annotated[Annotated[int, between(1, MAX_ROUNDS)] | None, Added] = Field(
        default=None, description='After this many rounds the higher score wins. With it, target may be "none".'
    )
    on_tie: Annotated[Literal["play_on", "draw"], Word, Added] = Field(
        default="play_on",
        description='For a tie at the round limit. "play_on": until a round ends with one side ahead. Or "draw".',
    )
    lowest_score: Annotated[int, between(-MAX_TARGET, MAX_TARGET), Added] = Field(
        default=0, description="A score never falls below this. It may be negative."
    )

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in _TYPES.keys() & vars(cls).keys() - inspect.get_annotations(cls).keys():
            raise _taken(cls, name)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        if "ends_at_target" in cls.model_fields:
            raise RulesError(f"in {cls.__name__}, write ends_at_target = False with no type. It is not a field.")
        for name in _TYPES.keys() & inspect.get_annotations(cls).keys():
            field = cls.model_fields.get(name)
            if field is None or field.annotation not in _TYPES[name]:
                raise _taken(cls, name)

    @field_validator("target", "score_cap", "round_limit", mode="wrap")
    @classmethod
    def _may_be_none(cls, value: object, check: Callable[[object], int], info: ValidationInfo) -> int | None:
        """Even where a subclass has declared it as a bare `int`, which also loses the field's limits."""
        if value is None or (isinstance(value, str) and plain_name(value) == "none"):
            return None
        most = {"target": MAX_TARGET, "score_cap": MAX_CAP}.get(str(info.field_name), MAX_ROUNDS)
        return whole("", check(value), 1, most)

    @model_validator(mode="after")
    def _can_end(self) -> Self:
        whole("win_by", self.win_by, 1, MAX_WIN_BY, RulesError)
        if self.on_tie not in _TIES:
            raise ValueError(f'on_tie must be "play_on" or "draw", not {self.on_tie!r}.')
        if self.on_tie == "draw" and not self.round_limit:
            raise ValueError('on_tie="draw" is for a tie at the round limit, and there is none. Set round_limit.')
        if self.lowest_score > min(self.start):
            raise ValueError(f"lowest_score is {self.lowest_score}, but a seat starts at {min(self.start)}.")
        if self.target is None and self.win_by > 1:
            raise ValueError("with no target there is no race, so win_by means nothing. Set it to 1.")
        if self.score_cap is not None:
            if self.target is None or not self.ends_at_target:
                raise ValueError("score_cap cuts a race short, and no race ends this match. Leave it out.")
            if self.score_cap <= self.target:
                raise ValueError(f"score_cap is {self.score_cap}, but it must lie above the target of {self.target}.")
            if self.win_by == 1:
                raise ValueError("with win_by=1 any lead wins already, so score_cap means nothing. Raise win_by.")
        return self

    def _race(self) -> Race:
        return Race(
            self.target or 0,
            self.win_by,
            *self.start,
            score_cap=self.score_cap or 0,
            round_limit=self.round_limit or 0,
            draws=self.on_tie == "draw",
            lowest_score=self.lowest_score,
            ends_at_target=bool(self.ends_at_target),
        )


def _taken(game: type[Endings], name: str) -> RulesError:
    meaning = Endings.model_fields[name].description
    kind = "str" if name == "on_tie" else "int"
    return RulesError(
        f"{game.__name__} has its own {name}, but every phased game has a field of that name: {meaning}",
        advice=f"Rename yours or, if it means the same, write it as {name}: {kind} = ….",
    )
