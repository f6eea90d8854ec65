from functools import partial
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs
from volleysim.cli.commands import PLAY
from volleysim.cli.options import (
    DEFAULT_EFFORT,
    DEFAULT_OUTPUT,
    Effort,
    First,
    GameName,
    Output,
    Second,
    Settings,
    SwapSeats,
)
from volleysim.files.errors import InputError

PLACE = PLAY, 10


def simulate(
    game: GameName,
    /,
    *,
    a: First = None,
    b: Second = None,
    settings: Settings = None,
    swap_seats: SwapSeats = False,
    exact: Annotated[bool, Parameter(help="Work the figures out exactly instead. For the dice games.")] = False,
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Play one policy against another many times.

    The rules command lists the game's policies and rules.

    For example:
      volleysim simulate trolley -a optimal -b greedy --matches 10M --seed 0
      volleysim simulate championship --set win_by=2 --precision 0.1% --json
      volleysim simulate trolley -a mine.py:keep_distinct --swap-seats --exact
      volleysim simulate duel --set roster=my-cards.xlsx
    """
    from volleysim.cli import inputs, show

    rules = inputs.game_of(game, settings or ())
    policies = inputs.policies_of(a, b)
    if exact and effort != DEFAULT_EFFORT:
        raise InputError("--exact plays no matches, so it takes none of the simulation options, such as --matches.")
    work = (
        partial(vs.evaluate, rules, *policies, swap_seats=swap_seats)
        if exact
        else jobs.with_effort(vs.simulate, effort, rules, *policies, swap_seats=swap_seats)
    )
    jobs.answer(work, show.result, output, [*inputs.files_of(rules), effort.checkpoint])
