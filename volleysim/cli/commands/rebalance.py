from functools import partial
from typing import Annotated

from cyclopts import Parameter

import volleysim as vs
from volleysim.cli import briefs, jobs, values
from volleysim.cli.commands import DESIGN
from volleysim.cli.options import DEFAULT_OUTPUT, BothSides, GameName, Output, Seed, Settings

PLACE = DESIGN, 47


def rebalance(
    game: GameName,
    /,
    *,
    max_changes: Annotated[str, Parameter(metavar="N", help="The most one-step changes in all.")] = "30",
    goal: Annotated[
        str | None, Parameter(metavar="SPREAD", help="The card_spread to reach, as in 2%. By default half of today's.")
    ] = None,
    within: Annotated[
        list[str] | None,
        Parameter(metavar="FIELD=LOW..HIGH", help='Bounds, as in "roster.*.serve=4..7". By default the cards\' own.'),
    ] = None,
    policy: BothSides = None,
    settings: Settings = None,
    matches: Annotated[str | None, Parameter(("--matches", "-n"), metavar="N", help="Pairs of matches a card.")] = None,
    seed: Seed = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Even out Duel's player cards, so that every one is worth drafting.

    With --out NAME.xlsx or NAME.csv it writes the new roster, and with NAME.toml the new rules.

    For example:
      volleysim rebalance duel --set roster=cards.xlsx --out even.xlsx
    """
    from volleysim.cli import inputs, show

    rules = inputs.game_of(game, settings or ())
    work = partial(
        vs.duel.rebalance,
        rules,
        *inputs.policies_of(policy),
        max_changes=values.count("--max-changes", max_changes) or 0,
        goal=None if goal is None else jobs.share("--goal", goal),
        within=briefs.bounds_of(within or ()),
        matches=values.count("--matches", matches),
        rng=values.count("--seed", seed),
    )
    writers = {".toml": lambda found, path: vs.save_rules(found.best, path)}
    jobs.answer(work, show.finding, output, [game, *inputs.files_of(rules)], writers)
