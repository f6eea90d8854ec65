from functools import partial
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs, values
from volleysim.cli.commands import EXACT
from volleysim.cli.options import DEFAULT_OUTPUT, BothSides, GameName, Output, Seed, Settings

PLACE = EXACT, 30


def choices(
    game: GameName,
    /,
    *,
    worth: Annotated[bool, Parameter(help="Also find what a side loses by never taking each option.")] = False,
    policy: BothSides = None,
    seed: Seed = None,
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Count how often each option is offered and taken, and say when.

    For example:
      volleysim choices championship
      volleysim choices pig.py:Pig --worth
    """
    from volleysim.cli import inputs, show

    rules, (player,) = inputs.game_of(game, settings or ()), inputs.policies_of(policy)
    work = partial(vs.choices, rules, worth, policy=player, rng=values.count("--seed", seed))
    jobs.answer(work, show.study, output, inputs.files_of(rules))
