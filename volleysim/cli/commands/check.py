from typing import Annotated, Any

from cyclopts import Parameter

from volleysim.cli import briefs, jobs
from volleysim.cli.briefs import Brief, GoalFlags, Pace
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import DEFAULT_EFFORT, DEFAULT_OUTPUT, BothSides, Effort, GameName, Method, Output, Settings

PLACE = DESIGN, 44
_MISSED = 1


def check(
    game: GameName,
    /,
    *brief: Brief,
    goals: GoalFlags = None,
    seconds_per_round: Pace = None,
    before: Annotated[
        str | None,
        Parameter(metavar="GAME", help="The rules whose blowouts, skill and length the default brief keeps."),
    ] = None,
    policy: BothSides = None,
    settings: Settings = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Say whether the rules meet your goals.

    The exit status is 1 if a goal is missed, and 0 if each is met or within the noise.

    For example:
      volleysim check trolley --set target=15 first_seat=45%..55% "skill>=90%"
      volleysim check house.toml brief.toml
      volleysim check championship "minutes<=10" --seconds-per-round 40
    """
    from volleysim import analysis
    from volleysim.cli import inputs

    rules, typed, verdicts = inputs.game_of(game, settings or ()), [*brief, *(goals or ())], []

    def judge(*arguments: Any, **options: Any) -> analysis.Verdict:
        verdicts.append(analysis.check(*arguments, **options))
        return verdicts[0]

    jobs.finding(
        judge,
        [rules, briefs.goals_of(typed), *inputs.policies_of(policy)],
        effort,
        output,
        also_read=briefs.files_among(typed),
        seconds_per_round=seconds_per_round,
        before=before and inputs.game_of(before),
        method=method,
    )
    if verdicts[0].met is False:
        raise SystemExit(_MISSED)
