"""The Championship's rules object, which ties the game's parts to the core protocol.

The parts that need Numba are imported when first used, so that reading and writing rules stays quick.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from volleysim.championship import match
from volleysim.championship.policies import Clutch, Eager, Never, Threshold
from volleysim.championship.rolls import EVENTS
from volleysim.championship.skills import MAX_BONUS, Skill, published_skills
from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, unknown
from volleysim.core.fields import Added, Word, between
from volleysim.core.game import Game, Target, checked_game
from volleysim.core.policy import Optimal, Policy, Random, Tabulated, without_functions

if TYPE_CHECKING:
    from volleysim.core.dice import Dice
    from volleysim.core.game import Matchup, Player
    from volleysim.core.replay import Log, Replay
    from volleysim.core.solution import Solution
    from volleysim.core.study import Study

MAX_SIDES, MAX_RECEPTION_DICE, MAX_FACES, MAX_SKILLS, MAX_WIN_BY = 30, 10, 30, 16, 10


class Championship(Game):
    """Volleyball World Championship: serve, receive, pass, attack and block, with four skill cards to spend."""

    name: ClassVar[str] = "championship"
    title: ClassVar[str] = "Volleyball World Championship"
    length_unit: ClassVar[str] = "rallies"
    built_ins: ClassVar[Mapping[Policy, str]] = {
        Never(): "Picks the first cards, and never plays one.",
        Random(): "Picks at random, and takes a random option on each roll, holding included.",
        Eager(): "Picks at random, and plays a card at the first chance.",
        Clutch(): "Picks the strongest cards, and plays them once either side is within 2 points of the target.",
        Threshold(): "Picks the strongest cards, and plays one when it adds enough to the chance of winning the rally.",
        Optimal(): "Picks by the equilibrium, then minimax on the chance to win the set.",
    }
    default_policy: ClassVar[str] = "optimal"
    solvable: ClassVar[bool] = True
    unclear_rules: ClassVar[Mapping[str, tuple[Any, ...]]] = {"block": ("return", "point")}

    target: Target = Field(default=5, description="Points that win.")
    win_by: Annotated[int, between(1, MAX_WIN_BY)] = Field(default=1, description="The lead needed to win.")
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
        "the black_dice and the bonus that it adds in the player's favour, and the later rolls that it skips.",
    )
    hand_size: Annotated[int, between(0, MAX_SKILLS)] = Field(default=4, description="How many cards each side picks.")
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
        if self.hands is None and self.hand_size > len(self.skills):
            raise ValueError(
                f"hand_size is {self.hand_size}, but there are only {len(self.skills)} skills. Lower hand_size."
            )
        return self

    def event_names(self) -> tuple[str, ...]:
        return (*EVENTS[self.block], *(skill.name for skill in self.skills))

    def play_match(self, players: tuple[Player, Player], dice: Dice, log: Log) -> None:
        match.Match(self, players, dice, log).play()

    def matchup(self, first: Policy, second: Policy) -> Matchup:
        from volleysim.championship.matchup import ChampionshipMatchup

        return ChampionshipMatchup(self, first, second)

    def check_limits(self, policy: Policy, exact: bool = False) -> None:
        from volleysim.championship.exact.tabulate import check_limits

        check_limits(self, policy, exact)

    def pick_values(self) -> dict[str, tuple[float, float]]:
        from volleysim.championship.matchup import pick_values

        return pick_values(self)

    def idle_cards(self) -> tuple[str, ...]:
        from volleysim.championship.matchup import idle_cards

        return idle_cards(self)

    def prepare(self, policy: Policy, progress: bool | None = None) -> Policy:
        return without_functions(self, policy, progress)

    def tabulate(self, policy: Policy, progress: bool | None = None) -> Tabulated:
        from volleysim.championship.exact.tabulate import strategy_of

        return Tabulated(policy.name, self, strategy_of(self, policy, progress))

    def solve(self) -> Solution:
        from volleysim.championship.exact.solver import solution

        return solution(self)

    def best_response(self, policy: Policy) -> Policy:
        from volleysim.championship.exact.solver import best_response
        from volleysim.championship.exact.tabulate import strategy_of

        return Tabulated(f"best response to {policy.name}", self, best_response(self, strategy_of(self, policy)))

    def option_values(self, view: match.ChampionshipView) -> Sequence[float]:
        from volleysim.championship.exact.solver import option_win_chances

        return option_win_chances(self, view)

    def win_chances(self, replay: Replay) -> Sequence[float]:
        from volleysim.championship.exact.solver import first_seat_chances

        return first_seat_chances(self, replay)

    def studies(self, *, rng: int = 0, progress: bool | None = None) -> dict[str, Study]:
        from volleysim.championship.studies.report import studies

        return studies(self)

    def describe_view(self, view: match.ChampionshipView) -> str:
        return match.describe(view)

    def describe_option(self, view: match.ChampionshipView, option: Any) -> str:
        if view.roll == "pick":
            return match.spell(option)
        return "hold" if option is None else str(option)


def checked_rules(game: object) -> Championship:
    if not isinstance(game, Championship):
        raise InputError(f"game must be vs.Championship() or a variant of it, not {checked_game(game).title}.")
    return game


def skill_name(typed: str, names: Sequence[str]) -> str:
    """The one of `names` that was typed, whatever its case and spaces."""
    if plain_name(typed) not in names:
        raise ValueError(unknown("skill", typed, names))
    return plain_name(typed)


def checked_hand(typed: Sequence[str], skills: Sequence[Skill]) -> match.Hand:
    """Typed names as a hand, in the order of `skills`."""
    names = [skill.name for skill in skills]
    held = [skill_name(name, names) for name in typed]
    _refuse_repeats(held)
    return tuple(name for name in names if name in held)


def _refuse_repeats(names: Sequence[str]) -> None:
    for at, name in enumerate(names):
        if name in names[:at]:
            raise ValueError(f'"{name}" is given twice. There is one card of each name.')
