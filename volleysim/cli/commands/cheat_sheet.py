from functools import partial
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs
from volleysim.cli.commands import EXACT
from volleysim.cli.options import DEFAULT_OUTPUT, GameName, Output, Settings

PLACE = EXACT, 40


def cheat_sheet(
    game: GameName,
    /,
    *,
    rules: Annotated[int, Parameter(metavar="N", help="The most rules to find. By default 10.")] = 10,
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Boil best play down to a few rules of thumb.

    For example:
      volleysim cheat-sheet trolley
      volleysim cheat-sheet pig.py:Pig --rules 5
    """
    from volleysim.cli import inputs, show

    played = inputs.game_of(game, settings or ())
    jobs.answer(partial(vs.cheat_sheet, played, rules), show.study, output, inputs.files_of(played))
