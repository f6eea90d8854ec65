"""A user's game with a field of every shape."""

from collections.abc import Mapping
from enum import Enum
from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import Field

from volleysim.core.fields import Rules, between
from volleysim.core.game import Game


class Wind(Enum):
    CALM = "calm"
    GALE = "gale"


class Court(NamedTuple):
    width: int
    lit: bool


class Trick(Rules):
    name: str
    power: Annotated[int, between(0, 9)] = Field(1, description="What it adds.")
    limit: Annotated[int, between(0, 9)] = 9


class Beach(Game):
    name: ClassVar[str] = "beach"
    title: ClassVar[str] = "Beach"

    target: int = Field(10, gt=0, lt=100)
    luck: float = Field(0.5, ge=0, le=1, title="Share of luck", description="How much the dice decide.")
    net: Literal["low", "high"] = "low"
    wind: Wind = Wind.CALM
    timeouts: bool = False
    cap: int | None = None
    faces: tuple[Annotated[int, between(1, 8)], ...] = (1, 2, 3)
    prizes: Mapping[str, Annotated[int, Field(ge=0, le=5)]] = {"smash": 2, "dink": 1}
    court: Court = Court(8, False)
    tricks: tuple[Trick, ...] = (Trick(name="J. R. O’Neil"), Trick(name="J", power=2), Trick(name="sky_ball", power=3))

    def event_names(self):
        return ()

    def play_match(self, players, dice, log):
        raise NotImplementedError

    def matchup(self, first, second):
        raise NotImplementedError
