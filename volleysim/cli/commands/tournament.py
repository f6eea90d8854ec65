from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import briefs, jobs
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import DEFAULT_EFFORT, DEFAULT_OUTPUT, Effort, GameName, Method, Output, Settings

PLACE = DESIGN, 10


def tournament(
    game: GameName,
    /,
    *policies: Annotated[str, Parameter(help="Names or file.py:function. By default every built-in policy.")],
    settings: Settings = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Play every policy against every other from both seats, and rate them.

    For example:
      volleysim tournament trolley
      volleysim tournament trolley rulebook greedy mine.py:keep_distinct
      volleysim tournament duel random greedy tactician --matches 20k
    """
    from volleysim.cli import inputs

    rules = inputs.game_of(game, settings or ())
    names = briefs.names_in(policies)
    jobs.finding(vs.tournament, [rules, inputs.policies_of(*names) or None], effort, output, method=method)
