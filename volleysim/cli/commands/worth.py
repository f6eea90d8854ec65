from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs
from volleysim.cli.commands import EXACT
from volleysim.cli.options import DEFAULT_OUTPUT, GameName, Output, Settings
from volleysim.files.errors import InputError

PLACE = EXACT, 35


def worth(
    game: GameName,
    /,
    *,
    never: Annotated[
        str, Parameter(metavar="FILE.py:FUNCTION", help="A function of the view and an option, true of those to bar.")
    ],
    settings: Settings = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find what a side loses by giving up some options.

    For example:
      volleysim worth trolley --never mine.py:reroll_on_defense
    """
    import pandas as pd

    from volleysim.cli import inputs, show
    from volleysim.core.estimates import points_of_chance
    from volleysim.core.study import Study

    rules, (barred,) = inputs.game_of(game, settings or ()), inputs.policies_of(never)
    if not callable(barred):
        raise InputError(
            f"--never takes a function, as in mine.py:barred, not {never!r}.", advice="Or try choices --worth."
        )

    def work() -> Study:
        lost = vs.worth(rules, never=barred).value  # type: ignore[arg-type]
        return Study(
            title=f"A side that never takes these options loses {points_of_chance(lost)} of its chance to win",
            table=pd.DataFrame({"worth": [lost]}, index=pd.Index([never], name="never")),
            chart="bars",
            measure="chance to win that is lost",
            percent=True,
            note="Exact, over both seats, against an opponent who knows it.",
            game=rules,
        )

    jobs.answer(work, show.study, output, inputs.files_of(rules))
