import volleysim as vs
from volleysim.cli import briefs, jobs
from volleysim.cli.briefs import Metrics, Pace
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import DEFAULT_EFFORT, DEFAULT_OUTPUT, BothSides, Effort, GameName, Method, Output, Settings

PLACE = DESIGN, 30


def balance(
    game: GameName,
    /,
    *,
    policy: BothSides = None,
    settings: Settings = None,
    metrics: Metrics = None,
    seconds_per_round: Pace = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Measure how fair, how long, how skilful and how dramatic a game is.

    For example:
      volleysim balance championship
      volleysim balance house.toml --policy rulebook
    """
    from volleysim.cli import inputs

    rules = inputs.game_of(game, settings or ())
    jobs.finding(
        vs.balance,
        [rules, *inputs.policies_of(policy)],
        effort,
        output,
        method=method,
        metrics=briefs.metrics_of(metrics),
        seconds_per_round=seconds_per_round,
    )
