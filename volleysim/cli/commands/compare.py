import os
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import jobs
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import (
    DEFAULT_EFFORT,
    DEFAULT_OUTPUT,
    BothSides,
    Effort,
    GameName,
    Method,
    Output,
)
from volleysim.core.errors import InputError

PLACE = DESIGN, 40


def compare(
    game: GameName,
    /,
    *after: Annotated[str, Parameter(help="The rules after the change: another rules file, or field=value.")],
    policy: BothSides = None,
    settings: Annotated[
        list[str] | None,
        Parameter("--set", metavar="FIELD=VALUE", help="Change a rule on the after side only, as in target=21."),
    ] = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Show what a change of rules does to each measure of balance.

    With --out NAME.html it also writes a page with charts.

    For example:
      volleysim compare trolley --set target=15
      volleysim compare duel deck.ouch=0
      volleysim compare championship house.toml --out change.html
    """
    from volleysim.cli import inputs

    changes = [word for word in after if "=" in word and not os.path.exists(word)]
    others = [word for word in after if word not in changes]
    if len(others) > 1 or not (after or settings):
        raise InputError("give one other rules file, or the rules to change, as in --set target=15.")
    sides = [inputs.game_of(game), inputs.game_of((others or [game])[0], [*changes, *(settings or ())])]
    page = dict.fromkeys((".html", ".htm"), lambda comparison, path: vs.report(comparison, path))
    jobs.finding(vs.compare, [*sides, *inputs.policies_of(policy)], effort, output, page, method=method)
