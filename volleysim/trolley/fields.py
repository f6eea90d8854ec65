"""Trolley Volley's fields, and what they may say."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import comb
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from volleysim.core.checks import plain_name, whole
from volleysim.core.errors import unknown
from volleysim.core.fields import Added, FrozenMap, Word, between
from volleysim.core.game import MAX_TARGET, Target
from volleysim.core.phrases import Phrase
from volleysim.phases.endings import MAX_WIN_BY
from volleysim.phases.game import PhasedGame
from volleysim.phases.view import PhaseView
from volleysim.trolley import words
from volleysim.trolley.phrases import PHRASES
from volleysim.trolley.policies import BUILT_INS, behaviour
from volleysim.trolley.scoring import Hand, Volley
from volleysim.trolley.view import ROLES, TrolleyView, is_keep, spell

if TYPE_CHECKING:
    from volleysim.core.policy import Policy

MAX_DICE, MAX_SIDES, MAX_POINTS, MAX_REROLLS = 8, 20, 1000, 3
#: The most ordered rolls of one side's dice, and the most pairs of keeps: each is a row of a table.
MAX_ROLLS, MAX_KEEP_PAIRS = 2_000_000, 2_500_000
#: The outcomes in which offense has no trolley.
STOPS = "derail", "no_trolley"

_Faces = Annotated[tuple[Annotated[int, between(1, MAX_SIDES)], ...] | None, Added]


class TrolleyFields(PhasedGame):
    """All of `Trolley` but its phases."""

    length_unit: ClassVar[str] = "volleys"
    built_ins: ClassVar[Mapping[Policy, str]] = BUILT_INS
    _phrases: ClassVar[Mapping[str, Phrase]] = {**PhasedGame._phrases, **PHRASES}
    view_type: ClassVar[type[PhaseView]] = TrolleyView
    unclear_rules: ClassVar[Mapping[str, tuple[str, ...]]] = {"link": ("shown", "needed")}

    target: Target | None = Field(default=25, description="Points that win.")
    win_by: Annotated[int, between(1, MAX_WIN_BY), Added] = Field(default=1, description="The lead needed to win.")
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
    rerolls: Annotated[int, between(0, MAX_REROLLS), Added] = Field(
        default=1, description="Rounds of keeping and re-rolling. A kept die may be picked up in a later round."
    )
    defense_points: Annotated[Mapping[str, Annotated[int, between(0, MAX_POINTS)]], Added] = Field(
        default={}, description="What defense scores for a derail and for no_trolley."
    )
    next_offense: Annotated[Literal["scorer", "alternate", "trailer"], Word, Added] = Field(
        default="scorer",
        description='"scorer": offense stays on if it scored. "alternate": the roles always swap. '
        '"trailer": the side that is now behind takes offense, and when level it is as "scorer".',
    )
    declares_first: Annotated[Literal["offense", "defense"], Word, Added] = Field(
        default="offense", description="Who picks up first, seeing both rolls. The other then sees what was kept."
    )
    offense_faces: _Faces = Field(default=None, description="Offense's die, in place of 1 to sides. Faces may repeat.")
    defense_faces: _Faces = Field(default=None, description="Defense's die, in place of 1 to sides. Faces may repeat.")
    catch_up: Annotated[int, between(0, MAX_TARGET), Added] = Field(
        default=0, description="Offense rolls one more die in a volley that it begins this far behind. 0 is never."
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

    @field_validator("defense_points", mode="plain")
    @classmethod
    def _read_defense_points(cls, points: object) -> FrozenMap[str, int]:
        if not isinstance(points, Mapping):
            raise ValueError(f'must map outcomes to points, as in {{"derail": 1}}, not {points!r}.')
        pays = {plain_name(str(outcome)): pay for outcome, pay in points.items()}
        for outcome in pays.keys() - STOPS:
            raise ValueError(unknown("outcome", outcome, STOPS))
        if len(pays) < len(points):
            raise ValueError("an outcome is given twice.")
        pays = {stop: whole(f"the pay for {stop}", pays.get(stop, 0), 0, MAX_POINTS) for stop in STOPS}
        return FrozenMap({stop: pay for stop, pay in pays.items() if pay})

    @field_validator("offense_faces", "defense_faces")
    @classmethod
    def _has_faces(cls, faces: Sequence[int] | None) -> Sequence[int] | None:
        if faces is not None and not 0 < len(faces) <= MAX_SIDES:
            raise ValueError(f"must have 1 to {MAX_SIDES} faces (the limit), not {len(faces):,}.")
        return faces

    @field_serializer("points", "defense_points")
    def _write_points(self, points: Mapping[Any, int]) -> dict[Any, int]:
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
        if self.target and self.ends_at_target and self.catch_up >= max(self.target - self.lowest_score, self.win_by):
            raise ValueError(
                f"catch_up is {self.catch_up}, but in a match to {self.target} no side is that far behind."
            )
        if self.offense_faces and self.defense_faces and self.sides != TrolleyFields.model_fields["sides"].default:
            raise ValueError("both roles have their own faces, so sides means nothing. Leave it out.")
        if not self.rerolls and self.declares_first != "offense":
            raise ValueError("with rerolls=0 nobody picks up a die, so declares_first means nothing. Leave it out.")
        offense, defense = (faces or range(1, self.sides + 1) for faces in (self.offense_faces, self.defense_faces))
        gains = [self.defense_points.get(stop, 0) for stop in STOPS]
        # A house rule may score in other ways, and exploring it will tell.
        if not self._is_house_rule() and (reason := self._volley().why_nobody_scores(offense, defense, gains)):
            raise ValueError(f"a match could never end, because nobody can score: {reason}.")
        return self

    def _table_keys(self) -> dict[str, Any]:
        """What a path can name in the tables, where a missing entry counts 0."""
        faces = max(self.sides, *self.offense_faces or (), *self.defense_faces or (), 1)
        longest = min(faces, self.offense_dice + self.defense_dice + bool(self.catch_up))
        return {"points": range(2, longest + 1), "defense_points": STOPS}

    def _volley(self) -> Volley:
        return _shared(self.offense_dice, self.defense_dice, self.sides, self.points, self.derail_count, self.link)

    def event_names(self) -> tuple[str, ...]:
        return (*self._volley().outcomes, *self.events)

    def _behaviour(self, policy: Policy) -> Any:
        return behaviour(self._volley(), policy) or super()._behaviour(policy)

    def _effort(self, standings: float, accelerated: bool) -> float:
        def positions(offense: int, defense: int, sides: int) -> int:
            return comb(offense + 2 * sides - 1, offense) * comb(defense + sides, defense)

        size = positions(self.offense_dice + bool(self.catch_up), self.defense_dice, self.sides) / positions(4, 2, 6)
        return size * standings / 25**2 * (1 if accelerated else 2 + 5 * self.rerolls)

    def _verdict(self, offense: Hand, defense: Hand, outcome: str, points: int) -> str:
        """A volley's outcome, for the replay."""
        if outcome not in STOPS:
            run = self._volley().best_trolley(offense, defense)
            return f"Trolley {spell(tuple(run))} scores {points}" if run else f"Offense scores {points}"
        stop = "Derailed" if outcome == "derail" else "No trolley"
        gain = self.defense_points.get(outcome, 0)
        return f"{stop}, and defense scores {gain}" if gain else stop

    def describe_view(self, view: TrolleyView) -> str:
        if not is_keep(view):
            return super().describe_view(view)
        theirs = f"{ROLES[1 - view.side].capitalize()} {'shows' if view.role == self.declares_first else 'kept'}"
        left = f" Re-roll {self.rerolls - view.rerolls_left + 1} of {self.rerolls}." if self.rerolls > 1 else ""
        return f"You are on {view.role} with {spell(view.dice)}. {theirs} {spell(view.other_dice)}.{left}"

    def describe_option(self, view: TrolleyView, option: Any) -> str:
        return f"keep {spell(option)}" if is_keep(view) else str(option)

    def name_choice(self, view: TrolleyView) -> str:
        return view.role if is_keep(view) else super().name_choice(view)

    def name_option(self, view: TrolleyView, option: Any) -> str:
        return words.keep_name(view.dice, option) if is_keep(view) else super().name_option(view, option)

    def view_traits(self, view: TrolleyView) -> Mapping[str, float]:
        return words.table_traits(view, view.role == self.declares_first) if is_keep(view) else {}

    def die_traits(self, view: TrolleyView) -> Sequence[tuple[int, Mapping[str, bool]]]:
        return words.die_traits(self._volley(), view, view.role == self.declares_first) if is_keep(view) else ()


_shared = lru_cache(maxsize=16)(Volley)
