"""Trolley Volley's rules object, which ties the game's parts to the core protocol."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import comb
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from volleysim.core.checks import whole
from volleysim.core.errors import InputError
from volleysim.core.fields import FrozenMap, Word, between
from volleysim.core.game import Game, Target
from volleysim.core.policy import Greedy, Optimal, Policy, Random, Tabulated, without_functions
from volleysim.core.solution import Solution
from volleysim.trolley import match
from volleysim.trolley.exact import solver
from volleysim.trolley.exact.tabulate import check_limits, strategy_of
from volleysim.trolley.matchup import TrolleyMatchup
from volleysim.trolley.policies import ExpectedPoints, Rulebook, Safe, Stay
from volleysim.trolley.scoring import Volley

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.game import Matchup, Player
    from volleysim.core.replay import Log, Replay
    from volleysim.core.study import Study

MAX_DICE, MAX_SIDES, MAX_POINTS = 8, 20, 1000
#: The most ordered rolls of one side's dice, and the most pairs of keeps: each is a row of a table.
MAX_ROLLS, MAX_KEEP_PAIRS = 2_000_000, 2_500_000


class Trolley(Game):
    """Trolley Volley, by Mattica2000: roll, re-roll once, and score runs that use a defense die."""

    name: ClassVar[str] = "trolley"
    title: ClassVar[str] = "Trolley Volley"
    length_unit: ClassVar[str] = "volleys"
    built_ins: ClassVar[Mapping[Policy, str]] = {
        Random(): "Keeps each die on a coin flip.",
        Stay(): "Never re-rolls.",
        Rulebook(): "Follows the published advice: offense keeps its best run, defense keeps dice that pair.",
        Greedy(): "Plays for expected points, as if the other side kept every die that is still on the table.",
        Safe(): "Minimax on the chance that offense scores at all.",
        ExpectedPoints(): "Minimax on the volley's expected points.",
        Optimal(): "Minimax on the chance to win the match, at this score.",
    }
    default_policy: ClassVar[str] = "optimal"
    solvable: ClassVar[bool] = True
    unclear_rules: ClassVar[Mapping[str, tuple[Any, ...]]] = {"link": ("shown", "needed")}

    target: Target = Field(default=25, description="Points that win.")
    offense_dice: Annotated[int, between(1, MAX_DICE)] = Field(default=4, description="Dice that offense rolls.")
    defense_dice: Annotated[int, between(1, MAX_DICE)] = Field(default=2, description="Dice that defense rolls.")
    sides: Annotated[int, between(2, MAX_SIDES)] = Field(default=6, description="Sides of each die.")
    points: Mapping[int, Annotated[int, between(0, MAX_POINTS)]] = Field(
        default={3: 1, 4: 3, 5: 5, 6: 7}, description="What a trolley of each length scores."
    )
    derail_count: Annotated[int, between(1, 100)] = Field(
        default=3, description="How many alike derail, if a defense die shows that face."
    )
    link: Annotated[Literal["shown", "needed"], Word] = Field(
        default="shown",
        description='"shown": a defense die shows a face of the trolley. "needed": no offense die shows that face.',
    )

    @field_validator("points", mode="plain")
    @classmethod
    def _read_points(cls, points: object) -> FrozenMap[int, int]:
        if not isinstance(points, Mapping):
            raise ValueError(f"must map run lengths to points, as in {{3: 1, 4: 3}}, not {points!r}.")
        pays = {}
        for key, pay in points.items():
            # TOML and JSON keys are text.
            number = int(key) if isinstance(key, str) and key.strip().isdecimal() and len(key) < 9 else key
            length = whole("a run's length", number, 1, MAX_SIDES)
            if length in pays:
                raise ValueError(f"the length {length} is given twice.")
            pays[length] = whole(f"the pay for a run of {length}", pay, 0, MAX_POINTS)
        return FrozenMap(dict(sorted(pays.items())))

    @field_serializer("points")
    def _write_points(self, points: Mapping[int, int]) -> dict[int, int]:
        return dict(points)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        for side, count in ("offense_dice", self.offense_dice), ("defense_dice", self.defense_dice):
            if self.sides**count > MAX_ROLLS:
                raise ValueError(
                    f"{side}={count} with sides={self.sides} makes {self.sides**count:,} rolls; "
                    f"the limit is {MAX_ROLLS:,}. Use fewer dice or sides."
                )
        pairs = comb(self.offense_dice + self.sides, self.sides) * comb(self.defense_dice + self.sides, self.sides)
        if pairs > MAX_KEEP_PAIRS:
            raise ValueError(
                f"offense_dice, defense_dice and sides make {pairs:,} pairs of keeps; "
                f"the limit is {MAX_KEEP_PAIRS:,}. Use fewer dice or sides."
            )
        if reason := self._volley().why_nobody_scores():
            raise ValueError(f"a match could never end, because nobody can score: {reason}.")
        return self

    def _table_keys(self) -> dict[str, Any]:
        """What a path can name in the tables, where a missing entry counts 0."""
        return {"points": range(2, min(self.sides, self.offense_dice + self.defense_dice) + 1)}

    def _volley(self) -> Volley:
        return Volley(self.offense_dice, self.defense_dice, self.sides, self.points, self.derail_count, self.link)

    def event_names(self) -> tuple[str, ...]:
        return self._volley().outcomes

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        match.play(self, players, dice, log)

    def matchup(self, first: Policy, second: Policy) -> Matchup:
        return TrolleyMatchup(self, first, second)

    def check_limits(self, policy: Policy, exact: bool = False) -> None:
        check_limits(self, policy, exact)

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        return without_functions(self, policy, progress)

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        return Tabulated(policy.name, self, strategy_of(self, policy, progress))

    def solve(self) -> Solution:
        chances = solver.win_chances(self)
        return Solution(self, float(chances[self.start]), chances.copy(), "the side on offense")

    def best_response(self, policy: Policy) -> Policy:
        return Tabulated(f"best response to {policy.name}", self, solver.best_response(self, strategy_of(self, policy)))

    def option_values(self, view: match.TrolleyView) -> Sequence[float]:
        return solver.option_win_chances(self, view)

    def win_chances(self, replay: Replay) -> Sequence[float]:
        positions = [(self.start, 0), *((step.score, step.position) for step in replay.steps)]
        return [solver.first_seat_chance(self, score, offense) for score, offense in positions]

    def studies(self, *, rng: int = 0, progress: bool | None = None) -> dict[str, Study]:
        from volleysim.trolley.studies.report import studies

        return studies(self, progress)

    def describe_view(self, view: match.TrolleyView) -> str:
        theirs = "Defense shows" if view.role == "offense" else "Offense kept"
        return f"You are on {view.role} with {match.spell(view.dice)}. {theirs} {match.spell(view.other_dice)}."

    def describe_option(self, view: match.TrolleyView, option: tuple[int, ...]) -> str:
        return f"keep {match.spell(option)}"


def checked_trolley(game: object) -> Trolley:
    if not isinstance(game, Trolley):
        raise InputError(f"this study is for Trolley Volley's rules, such as vs.Trolley(), not {game!r}.")
    return game
