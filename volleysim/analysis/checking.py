"""`check`: whether a game does what its designer wants."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from volleysim.analysis.findings import Finding, Row, basis_of
from volleysim.analysis.goals import Goal, Goals, all_met, default_brief, goals_to_data, read_brief
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet, Pace, count_of_picks
from volleysim.analysis.metrics import ALL_METRICS, sentences
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.trials import estimates_from_data, estimates_to_data
from volleysim.core.estimates import Estimate, counted
from volleysim.core.game import Game, checked_game
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.saved import GameLoader
from volleysim.edits.words import listed
from volleysim.engines import resolve

if TYPE_CHECKING:
    import pandas as pd

WORDS = {True: "met", False: "missed", None: "within the noise"}
DEFAULT_BRIEF = (
    "No goals were given, so the brief is the default: fair seats, no more blowouts, skill and length kept, "
    "and several viable hands where there is a pick."
)


@dataclass(frozen=True, kw_only=True, repr=False)
class Verdict(Finding):
    """Whether the rules meet each goal."""

    kind: ClassVar[str] = "verdict"

    #: The name of the policy on both sides.
    policy: str
    goals: dict[str, Goal]
    #: What the rules achieve for each goal.
    metrics: dict[str, Estimate]
    seconds_per_round: float | None
    #: Whether the goals are the default brief.
    default: bool

    @property
    def met(self) -> bool | None:
        """False if any goal is missed, None if the rest are met but some are within the noise, or else True."""
        return all_met(self.goals, self.metrics)

    def __bool__(self) -> bool:
        return bool(self.met)

    @property
    def by_goal(self) -> dict[str, bool | None]:
        return {name: goal.met_by(self.metrics[name]) for name, goal in self.goals.items()}

    @property
    def sentences(self) -> dict[str, str]:
        """Each goal's figure and its verdict, in plain words."""
        said, goals = sentences(self.game, self.policy, self.metrics), self.goals
        verdicts = {True: "That meets the goal of {}.", False: "That misses the goal of {}."}
        unsure = "It would take more matches to tell whether that meets the goal of {}."
        return {
            name: f"{said[name]} {(unsure if met is None else verdicts[met]).format(goals[name])}"
            for name, met in self.by_goal.items()
        }

    @property
    def headline(self) -> str:
        missed, unsure = ([name for name, met in self.by_goal.items() if met is verdict] for verdict in (False, None))
        count = len(self.goals)
        met = f"meets {count - len(missed) - len(unsure)} of {counted(count, 'goals')}"
        parts = [
            f"with {self.policy} on both sides, it {'meets every goal' if self.met else met}.",
            f"It misses {listed(missed)}." * bool(missed),
            f"It would take more matches to tell for {listed(unsure)}." * bool(unsure),
        ]
        return " ".join(filter(None, parts))

    @property
    def columns(self) -> Row:
        return "metric", "goal", "figure", "verdict"

    @property
    def rows(self) -> list[Row]:
        return [(name, str(goal), *judged(goal, self.metrics[name])) for name, goal in self.goals.items()]

    @property
    def caveats(self) -> tuple[str, ...]:
        return *filter(None, [DEFAULT_BRIEF * self.default, self._pace]), *super().caveats

    @property
    def _pace(self) -> str:
        if "minutes" not in self.goals:
            return ""
        minutes, unit = self.metrics["minutes"], counted(1, self.game.length_unit)
        doubt = " Their interval is that of the pace: time more matches to narrow it."
        pace = f"The minutes are at {self.seconds_per_round:.4g} seconds for {unit}."
        return pace + doubt * (self.method == "exact" and minutes.low < minutes.high)

    def to_frame(self) -> pd.DataFrame:
        """By metric: the `goal` in words, the `value` with its `low` and `high`, and the `verdict`."""
        import pandas as pd

        rows = [(str(self.goals[name]), *astuple(self.metrics[name]), WORDS[met]) for name, met in self.by_goal.items()]
        return pd.DataFrame(
            rows, pd.Index(list(self.goals), name="metric"), ["goal", "value", "low", "high", "verdict"]
        )

    def _own_data(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("met", "by_goal", *_PLAIN)} | {
            "goals": goals_to_data(self.goals),
            "metrics": estimates_to_data(self.metrics),
        }

    @classmethod
    def _own_fields(cls, data: dict[str, Any], load_game: GameLoader) -> dict[str, Any]:
        goals, _ = read_brief(dict(data["goals"]), None)
        return {name: data[name] for name in _PLAIN} | {"goals": goals, "metrics": estimates_from_data(data["metrics"])}


_PLAIN = ("policy", "seconds_per_round", "default")


def judged(goal: Goal, figure: Estimate) -> tuple[str, str]:
    """The figure and its verdict as text, with enough decimals that a near miss does not read as a hit."""
    metric, met = ALL_METRICS[goal.metric], goal.met_by(figure)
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
        before: The rules whose blowouts, skill and length the default brief keeps. None is `game` itself.
    """
    measurer, player = Measurer(game, options), resolve(game, policy)
    brief, pace = read_brief(goals, seconds_per_round)
    metric_set = metrics_for(game, player, brief, pace)
    games = [game] if brief or before is None else [game, checked_game(before)]
    with measurer.session(
        "check", [player], len(games) * len(metric_set.trials(game)), metric_set.settings(()), games[1:]
    ):
        readings = measurer.measure_each(games, metric_set.trials)
    metrics = metric_set.read(readings[0])
    brief = brief or default_brief(metric_set.read(readings[-1]), count_of_picks(game))
    return Verdict(
        game=game,
        policy=player.name,
        goals=brief,
        metrics={name: metrics[name] for name in brief},
        seconds_per_round=None if pace is None else pace.value,
        default=goals is None,
        **basis_of(readings[0].values(), measurer.seed),
    )


def metrics_for(game: Game, policy: Policy, goals: Mapping[str, Goal], pace: Pace) -> MetricSet:
    """For the metrics of these goals, or with none, of the default brief."""
    usual = goals or ["first_seat", "blowout", "skill", "mean_length", *["viable_picks"] * (count_of_picks(game) > 1)]
    return MetricSet.of([game], policy, usual, None, pace if "minutes" in usual else None)
