from functools import partial

import volleysim as vs
from volleysim.cli import jobs
from volleysim.cli.commands import EXACT
from volleysim.cli.options import DEFAULT_OUTPUT, GameName, Output, Settings

PLACE = EXACT, 10


def solve(game: GameName, /, *, settings: Settings = None, output: Output = DEFAULT_OUTPUT) -> None:
    """Find each side's chance under best play, at every score.

    For example:
      volleysim solve trolley
      volleysim solve championship --set win_by=2 --out chances.csv
    """
    from volleysim.cli import inputs, show

    rules = inputs.game_of(game, settings or ())
    jobs.answer(partial(vs.solve, rules), show.solution, output)
