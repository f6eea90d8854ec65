"""`check`: whether a game does what its designer wants."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, ClassVar, Self, Unpack

from volleysim.analysis.balancing import Balance
from volleysim.analysis.findings import Finding, Row
from volleysim.analysis.goals import KEPT, Goal, Goals, Pace, all_met, default_brief, read_brief, verdicts
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet, count_of_picks
from volleysim.analysis.metrics import ALL_METRICS, DOES_NOT_APPLY, NO_FIGURE, quoted
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.wording import sentences
from volleysim.core.estimates import Estimate, counted
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.results import estimates_frame
from volleysim.core.saved import Data, GameLoader
from volleysim.edits.words import listed

if TYPE_CHECKING:
    import pandas as pd

WORDS = {True: "met", False: "missed", None: "within the noise"}
GUARD = "guards a change"
DEFAULT_BRIEF = (
    "No goals were given, so the brief is the default: fair seats, no more blowouts, skill and length kept, "
    "and several viable hands where there is a pick."
)


@dataclass(frozen=True, kw_only=True, repr=False)
class Verdict(Finding):
    """Whether the rules meet each goal."""

    kind: ClassVar[str] = "verdict"
    _also_saved = ("met", "by_goal")

    #: The name of the policy on both sides.
    policy: str
    goals: dict[str, Goal]
    #: What the rules achieve for each goal.
    metrics: dict[str, Estimate]
    seconds_per_round: float | None
    #: Whether the goals are the default brief.
    default: bool
    #: The goals whose limits were taken from these very rules. They cannot be missed, so they do not count as met.
    guards: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, found: Balance, goals: Mapping[str, Goal] | None, before: Balance | None, pace: Estimate | None
    ) -> Verdict:
        """From figures in hand. With no goals, it is on the default brief, with the limits of `before`."""
        earlier = before or found
        brief = dict(goals or default_brief(earlier.metrics, count_of_picks(found.game)))
        return cls(
            **{field.name: getattr(found, field.name) for field in fields(Finding)},
            policy=found.policy,
            goals=brief,
            metrics={name: found.metrics[name] for name in brief},
            seconds_per_round=None if pace is None else pace.value,
            default=not goals,
            guards=() if goals or earlier.game != found.game else tuple(name for name in brief if name in KEPT),
        )

    @property
    def met(self) -> bool | None:
        """False if any goal is missed, None if any other is within the noise or none applies, or else True."""
        return all_met(self.goals, self.metrics, self.guards)

    def __bool__(self) -> bool:
        return bool(self.met)

    @property
    def by_goal(self) -> dict[str, bool | None]:
        """True, False, or None for one that is within the noise or does not apply. The `guards` are left out."""
        return {name: goal.met_by(self.metrics[name]) for name, goal in self.goals.items() if name not in self.guards}

    @property
    def outcome(self) -> str:
        """Such as "Meets 3 of 5 goals"."""
        found = list(verdicts(self.goals, self.metrics, self.guards).values())
        if not found:
            return "Has no goal that applies"
        if len(found) == 1:
            return {True: "Meets the goal", False: "Misses the goal", None: "May meet the goal"}[found[0]]
        return "Meets every goal" if self.met else f"Meets {found.count(True)} of {len(found)} goals"

    @property
    def sentences(self) -> dict[str, str]:
        """Each goal's figure and its verdict, in plain words."""
        said, found = sentences(self.game, self.policy, self.metrics), verdicts(self.goals, self.metrics, self.guards)
        forms = {True: "That meets", False: "That misses", None: "It is too close to call whether that meets"}
        for name, met in found.items():
            said[name] += f" {forms[met]} the goal of {self.goals[name]}."
        for name in self.guards:
            said[name] += f" A change should keep that to {self.goals[name]}."
        return said

    @property
    def headline(self) -> str:
        found, opening = verdicts(self.goals, self.metrics, self.guards), f"with {self.policy} on both sides"
        if len(found) == 1:
            return f"{opening}, it {self.outcome.lower()} for {quoted(*found)}."
        parts = [f"{opening}, it {self.outcome.lower()}."]
        for verdict, words in (False, "It misses"), (None, "It is too close to call for"):
            if names := [quoted(name) for name, met in found.items() if met is verdict]:
                parts.append(f"{words} {listed(names)}.")
        return " ".join(parts)

    @property
    def columns(self) -> Row:
        return "metric", "goal", "figure", "verdict"

    @property
    def rows(self) -> list[Row]:
        return [
            (name, str(goal), *judged(goal, self.metrics[name], name in self.guards))
            for name, goal in self.goals.items()
        ]

    @property
    def brief(self) -> str:
        """Where the goals came from, unless they were given."""
        return f"{DEFAULT_BRIEF} {guard_note(self.guards)}".rstrip() if self.default else ""

    @property
    def caveats(self) -> tuple[str, ...]:
        return *filter(None, [self.brief, self._pace]), *super().caveats

    @property
    def _pace(self) -> str:
        if "minutes" not in self.goals:
            return ""
        return f"The minutes are at {self.seconds_per_round:.4g} seconds for {counted(1, self.game.length_unit)}."

    def to_frame(self) -> pd.DataFrame:
        """By metric: the `goal` in words, the `value` with its `low` and `high`, and the `verdict`."""
        frame = estimates_frame(self.metrics, "metric")
        frame.insert(0, "goal", list(map(str, self.goals.values())))
        return frame.assign(verdict=[words.partition(":")[0] for *_, words in self.rows])

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader) -> Self:
        found = super().from_data(data, load_game)
        # Release 0.2 did not say whose the limits were, but the figures of the same rules give them again.
        if "guards" not in data and found.default and default_brief(found.metrics, 0).items() <= found.goals.items():
            return replace(found, guards=KEPT)
        return found


def guard_note(guards: Sequence[str]) -> str:
    names = listed([quoted(name) for name in guards])
    return f"The limits on {names} come from these very rules, so only a change can miss them." if guards else ""


def judged(goal: Goal, figure: Estimate, is_guard: bool = False) -> tuple[str, str]:
    """The figure and its verdict as text, with enough decimals that a near miss does not read as a hit."""
    metric, met = ALL_METRICS[goal.metric], goal.met_by(figure)
    if figure is NO_FIGURE:
        return "", DOES_NOT_APPLY
    if is_guard:
        return metric.format(figure), GUARD
    if met is not False:
        return metric.format(figure), WORDS[met]
    over = figure.value > goal.high
    finer = metric.finer_for(Estimate.exactly(figure.value - (goal.high if over else goal.low)))
    return metric.format(figure, finer=finer), f"missed: too {'high' if over else 'low'}"


@takes_run_options
def check(
    game: Game,
    goals: Goals | None = None,
    policy: PolicyLike = None,
    *,
    seconds_per_round: Pace = None,
    before: Game | None = None,
    **options: Unpack[RunOptions],
) -> Verdict:
    """Say whether the rules meet each goal. `.met` is True, False, or None while a goal is within the noise.

    Args:
        game: The rules.
        goals: By metric a number, a bound or a range, as in `{"first_seat": "48%..52%", "minutes": "<=10"}`, or the
            path of a TOML file of them. None is the default brief: fair seats, no more blowouts, skill and length
            kept, and several viable hands where there is a pick.
        policy: Who plays both sides. None is the game's strongest fast policy.
        seconds_per_round: How long a volley, rally or point takes at the table, for `minutes`.
        before: The rules whose blowouts, skill and length the default brief keeps. With None those limits are
            `game`'s own, and are shown but not judged.
    """
    measurer = Measurer(game, options)
    brief, pace = read_brief(goals, seconds_per_round)
    games = [game] if brief or before is None else [game, checked_game(before)]
    player = measurer.player(policy, *games[1:])
    wanted = metrics_for(game, player, brief, pace)
    with measurer.session("check", [player], len(games) * len(wanted.trials(game)), wanted.settings(()), games[1:]):
        readings = measurer.measure([wanted.trials(each) for each in games])
    found = [Balance.of(each, wanted, own, measurer.seed) for each, own in zip(games, readings, strict=True)]
    return Verdict.of(found[0], brief, found[-1], pace)


def default_metrics(game: Game) -> list[str]:
    """Those that the default brief speaks of."""
    return ["first_seat", *KEPT, "viable_picks"] if count_of_picks(game) > 1 else ["first_seat", *KEPT]


def metrics_for(game: Game, policy: Policy, goals: Mapping[str, Goal], pace: Pace, varied: bool = False) -> MetricSet:
    """For the metrics of these goals, or with none, of the default brief."""
    return MetricSet.of(
        [game], policy, goals or default_metrics(game), None, pace if "minutes" in goals else None, varied
    )
