import os
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import briefs, jobs, terminal
from volleysim.cli.briefs import Metrics, Pace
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
    base: Annotated[
        list[str] | None,
        Parameter(
            metavar="FIELD=VALUE",
            help="Set a rule of the baseline, which the change is then made to, as in roster=mine.csv.",
        ),
    ] = None,
    metrics: Metrics = None,
    seconds_per_round: Pace = None,
    method: Method = "auto",
    effort: Effort = DEFAULT_EFFORT,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Show what a change of rules does to each measure of balance.

    With --out NAME.html it also writes a page with charts.

    For example:
      volleysim compare trolley --set target=15
      volleysim compare duel deck.ouch=0
      volleysim compare duel --base roster=mine.csv --set roster=revised.csv
      volleysim compare championship house.toml --out change.html
    """
    from volleysim.cli import inputs

    changes = [word for word in after if "=" in word and not os.path.exists(word)]
    others = [word for word in after if word not in changes]
    if len(others) > 1 or not (after or settings):
        raise InputError("give one other rules file, or the rules to change, as in --set target=15.")
    baseline, changes = inputs.game_of(game, base or ()), [*changes, *(settings or ())]
    sides = [baseline, inputs.game_of(others[0], changes) if others else inputs.changed(baseline, changes)]
    if len(changes) > 1 and not base and any(change.partition("=")[0] in baseline.path_fields for change in changes):
        terminal.note("Your file is on the after side only. To have it on both, give it with --base.")
    page = dict.fromkeys((".html", ".htm"), lambda comparison, path: vs.report(comparison, path))
    jobs.finding(
        vs.compare,
        [*sides, *inputs.policies_of(policy)],
        effort,
        output,
        page,
        method=method,
        metrics=briefs.metrics_of(metrics),
        seconds_per_round=seconds_per_round,
    )
