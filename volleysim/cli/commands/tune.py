from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import briefs, jobs, values
from volleysim.cli.briefs import GoalFlags, Pace
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import (
    DEFAULT_EFFORT,
    DEFAULT_OUTPUT,
    BothSides,
    Effort,
    Fields,
    GameName,
    Method,
    Output,
    Settings,
)
from volleysim.core.errors import InputError

PLACE = DESIGN, 50


def tune(
    game: GameName,
    /,
    *fields: Fields,
    goals: GoalFlags = None,
    seconds_per_round: Pace = None,
    policy: BothSides = None,
    budget: Annotated[
        str | None, Parameter(metavar="N", help="The most variants to try. Past it, Optuna searches.")
    ] = None,
    settings: Settings = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find the rules that come nearest to your goals.

    With --out NAME.toml it writes the best rules as a rules file.

    For example:
      volleysim tune trolley target=10..40 derail_count=3,4 --goal mean_length=20
      volleysim tune championship win_by=1,2 target=3..9 --goal first_seat=48%..52%
    """
    from volleysim.cli import inputs

    if not goals:
        raise InputError("tune needs a goal.", advice="Give one with --goal, as in --goal first_seat=48%..52%.")
    rules = inputs.game_of(game, settings or ())
    grid = inputs.grid_of(rules, fields)
    arguments = [rules, grid, briefs.goals_of(goals), *inputs.policies_of(policy)]
    best = {".toml": lambda tuning, path: vs.save_rules(tuning.best, path)}
    search = {} if budget is None else {"budget": values.count("--budget", budget)}
    read = [game, *inputs.files_of(rules, grid), *briefs.files_among(goals)]
    jobs.finding(
        vs.tune, arguments, effort, output, best, read, method=method, seconds_per_round=seconds_per_round, **search
    )
