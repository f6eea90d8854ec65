from collections.abc import Sequence
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs, values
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
    goals: Annotated[
        list[str],
        Parameter(
            "--goal",
            metavar="METRIC=AIM",
            help="A measure from balance and its aim, as in first_seat=50%. Repeat it for each goal.",
        ),
    ],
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
      volleysim tune championship win_by=1,2 target=3..9 --goal first_seat=50%
    """
    from volleysim.cli import inputs

    rules = inputs.game_of(game, settings or ())
    grid = inputs.grid_of(rules, fields)
    arguments = [rules, grid, _goals(goals), *inputs.policies_of(policy)]
    best = {".toml": lambda tuning, path: vs.save_rules(tuning.best, path)}
    search = {} if budget is None else {"budget": values.count("--budget", budget)}
    jobs.finding(
        vs.tune, arguments, effort, output, best, [game, *inputs.files_of(rules, grid)], method=method, **search
    )


def _goals(typed: Sequence[str]) -> dict[str, float]:
    goals = {}
    for goal in typed:
        metric, text = values.named(goal, "--goal mean_length=20")
        if (aim := values.number(text)) is None:
            raise InputError(f'the goal for {metric} must be a number, such as 20, 0.5 or 50%, not "{text}".')
        if metric in goals:
            raise InputError(f"{metric} has two goals. Give one.")
        goals[metric] = aim
    return goals
